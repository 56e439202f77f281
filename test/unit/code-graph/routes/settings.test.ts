import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';
import { newFolder, toolsFor, write } from '../../../support/code-graph/tools.ts';

/** Each has a setting as its prefix on line 3, as a whole path, and inside a path. */
const APPLICATIONS = {
  'Users.java': `import org.springframework.web.bind.annotation.*;

@RestController @RequestMapping("\${api.base}/users") class Users {
  @GetMapping void index() {}
  @GetMapping("\${api.name}/x") void inner() {}
}
@RestController class Hooks { @PostMapping("\${hook}") void run() {} }`,
  'App.kt': `import io.ktor.server.routing.*
fun Application.module(config: Options) { routing {
  route(config.prefix) {
    get("/users") { }
    route("/users") { get("\${config.name}/x") { } }
  }
  post(config.hook) { }
} }`,
  'routes.swift': `import Vapor
func routes(_ app: Application) throws {
    let api = app.grouped(config.prefix)
    api.get("users") { _ in }
    api.get("users", config.name, "x") { _ in }
    app.post(config.hook) { _ in }
}`,
  'Program.cs': `var app = WebApplication.Create();

var api = app.MapGroup(settings.Prefix);
api.MapGet("/users", () => 1);
api.MapGet($"/users/{settings.Name}/x", () => 1);
app.MapPost(settings.Hook, () => 1);`,
  'routes/web.php': `<?php

Route::prefix(env('PREFIX'))->group(function () {
  Route::get('users', fn () => 1);
  Route::get('users/' . config('app.name') . '/x', fn () => 1);
});
Route::post(config('app.hook'), fn () => 1);`,
  'config/routes.rb': `Rails.application.routes.draw do
  scope ENV['PREFIX'] do
    get 'users', to: 'users#index'
    get "users/#{Settings.name}/x", to: 'users#inner'
  end
  post ENV['HOOK'], to: 'hooks#run'
end`,
};

const answerFor = (files: Record<string, string>): Promise<string> =>
  toolsFor([write(newFolder(), files)]).ask('routes');

test.each(Object.entries(APPLICATIONS))('%s: only a setting that starts a path is left out', async (path, text) => {
  const answer = await answerFor({ [path]: text });
  expect(answer.match(/^[A-Z]+ \/\S*/gm)).toEqual(['GET /users', 'GET /users/…/x', 'POST /…']);
  expect(answer).toContain(`Paths leave out a prefix that a setting gives, at ${path}:3.`);
});

test('Rails: a setting with a default stands for that', async () => {
  const repository = await indexed({
    'config/routes.rb': `Rails.application.routes.draw do
  scope(ENV.fetch('A', '/a')) { get 'x', to: 'a#x' }
  scope(ENV['B'] || '/b') { get 'x', to: 'a#x' }
end`,
  });
  expect(routes(repository)).toEqual(['GET /a/x', 'GET /b/x']);
});

test("Vapor 3: the container's router, an optional prefix and a type as a parameter", async () => {
  const answer = await answerFor({
    'Provider.swift': `import Vapor
func willBoot(_ container: Container) throws {
    let router = try container.make(Router.self)
    var blog = router
    if let path = path { blog = router.grouped(path) }
    blog.get("posts", BlogPost.parameter, use: show)
}`,
  });
  expect(answer).toContain('GET /posts/:blogpost Provider.swift:6');
  expect(answer).toContain('a setting gives, at Provider.swift:5.');
});

test('a setting that starts a name is no prefix', async () => {
  const repository = await indexed({ 'Program.cs': 'app.MapGet($"/{settings.Key}.txt", Show);' });
  expect(routes(repository)).toEqual(['GET /….txt']);
});

const HEALTH = `import express from 'express';
export function start(config) {
  const app = express();
  app.get(config.health.path, () => {});
  app.put(config.get('health.path'), () => {});
  app.post(config.health.other, () => {});
}`;
const named = (repository): string[] => routes(repository).map((route: string) => route.replace(/ > .*/, ''));

test.each([
  ['config.default.js', "export default { health: { path: process.env.HEALTH || '/status' } };"],
  ['config/default.js', "module.exports = { health: { path: '/status' } };"],
  ['config/config.default.ts', "export const health = { path: '/status' };"],
])("a setting that is a route's whole path has its default in %s", async (path, code) => {
  const repository = await indexed({ 'lib/app.js': HEALTH, [path]: code });
  expect(named(repository)).toEqual(['GET /status', 'POST /…', 'PUT /status']);
});

test("a setting's default is that of its own application, and follows edits", async () => {
  const defaults = (path: string): string => `export default { health: { path: '${path}' } };`;
  const files = { 'a/app.js': HEALTH, 'b/config.default.js': defaults('/other') };
  const repository = await indexed(files);
  expect(named(repository)).toEqual(['GET /…', 'POST /…', 'PUT /…']);
  await expectSameAfter(repository, files, [
    { 'a/config.default.js': 'export default {};' },
    { 'a/config.default.js': defaults('/first') },
    { 'a/config.default.js': defaults('/second') },
  ]);
  expect(named(repository)).toContain('GET /second');
});
