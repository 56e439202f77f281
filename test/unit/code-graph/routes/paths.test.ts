import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { routes } from '../../../support/code-graph/routes.ts';

const names = async (files: Record<string, string>): Promise<string[]> =>
  routes(await indexed(files)).map((route) => route.split(' > ')[0]);
const EXPRESS = "const express = require('express'); const app = express(); function show() {}\n";
const GIN = 'package main\nimport ("fmt"; "github.com/gin-gonic/gin")\nfunc show(c *gin.Context) {}\n';

test('JavaScript: escapes and a change of case', async () => {
  const source = "app.get(`/caf\\u00e9`, show); app.get('/UP'.toLowerCase(), show);";
  expect(await names({ 'app.js': EXPRESS + source })).toEqual(['GET /café', 'GET /up']);
});

test('JavaScript: a path that takes too many steps is computed', async () => {
  const constants = [1, 2, 3, 4, 5, 6, 7].map((at) => `const p${at} = \`${`/\${p${at - 1}}`.repeat(6)}\`;`);
  const source = `const p0 = '/a'; ${constants.join('')} app.get(p7, show);`;
  expect(await names({ 'app.js': EXPRESS + source })).toEqual(['GET /…']);
});

test('routers that mount each other get no path without its start', async () => {
  const source = `const a = express.Router(), b = express.Router();
a.use('/b', b); b.use('/a', a); app.use('/x', a); a.get('/z', show);`;
  const starts = (await names({ 'app.js': EXPRESS + source })).map((name) => name.split('/')[1]);
  expect(new Set(starts)).toEqual(new Set(['x', '…']));
});

test("Python: an f-string's double braces", async () => {
  const source = `from fastapi import FastAPI
app = FastAPI()
BASE = "/api"
@app.get(f"{BASE}/{{id}}")
def show(): pass
@app.put(f"/{{id}}")
def save(): pass`;
  expect(await names({ 'app.py': source })).toEqual(['GET /api/{id}', 'PUT /{id}']);
});

test("Go: Sprintf's indexes, flags and percent sign", async () => {
  const source = `func main() {
	r := gin.New()
	r.GET(fmt.Sprintf("/a/%[1]s/%[1]s", "x"), show)
	r.GET(fmt.Sprintf("/b%%20/%02d/%s", 1, "y"), show)
}`;
  expect(await names({ 'main.go': GIN + source })).toEqual(['GET /a/x/x', 'GET /b%20/…/y']);
});

test("Rust: format's indexes and styles, a router in both branches, and a test's case", async () => {
  const source = `use axum::Router;
const V: &str = "v1";
fn app() -> Router {
    let own = Router::new().route(&format!("/a/{0}/{0}", V), get(h)).route(&format!("/b/{:02}/{}", n, V), get(h));
    if config.root.is_empty() { own } else { Router::new().nest(&config.root, own).route(&config.root, get(h)) }
}
#[case::delete("abc")]
fn parses() {}`;
  expect(await names({ 'main.rs': source })).toEqual(['GET /', 'GET /a/v1/v1', 'GET /b/…/v1']);
});
