import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

const names = async (files) => routes(await indexed(files)).map((route) => route.split(' > ')[0]);
const many = Array.from({ length: 24 }, (_, at) => at + 10);

test('a router is followed into a function whatever its name, and a client is not', async () => {
  const files = {
    'app.js': `const express = require('express'); const { add, load, nested } = require('./add');
const app = express(); const shop = express.Router();
add(shop); nested({ router: shop }); load(require('axios')); app.use('/shop', shop);`,
    'add.js': `function list() {}
function more(x) { x.get('/more', list); }
exports.add = (r) => { r.get('/items', list); more(r); };
exports.nested = ({ router }) => router.get('/nested', list);
exports.load = (http) => http.get('/remote', list);`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual(['GET /shop/items > list', 'GET /shop/more > list', 'GET /shop/nested > list']);
  await expectSameAfter(repository, files, [{ 'add.js': files['add.js'].replace('(r)', '(db, r)') }]);
});

test('what makes a router is no guard of its routes', async () => {
  const repository = await indexed({
    'app.js': `const express = require('express'); const app = express(); const router = express.Router();
function auth() {} function list() {}
function make(router) { router.get('/a', list); return router; }
function build() { const own = express.Router(); own.get('/b', list); return own; }
app.use('/x', auth, make(router));
app.use('/x', build());
app.get('/x/c', list);`,
  });
  expect(edges(repository, 'GUARDS')).toEqual(['auth > GET /x/a', 'auth > GET /x/b', 'auth > GET /x/c']);
});

test('what is computed is marked, and a setting at the start is left out', async () => {
  expect(
    await names({
      'app.js': `const express = require('express'); const app = express(); function show() {}
const a = express.Router(), b = express.Router(), c = express.Router();
a.get('/a', show); b.get('/b', show); c.get('/c', show);
app.use(findPrefix(), a); app.use(process.env.BASE, b); app.use(process.env.API ?? '/api', c);
app.get(choose(), show); app.get(\`/users/\${kind()}/all\`, show); app.get(/^\\/files\\/(.+)$/, show);
app.get('port'); cache.get(key, show);`,
    }),
  ).toEqual(['GET /api/c', 'GET /b', 'GET /files/(.+)', 'GET /users/…/all', 'GET /…', 'GET /…/a']);
});

test('a function that declares routes from its parameters is read at each call', async () => {
  const files = {
    'helpers.js': `const helpers = module.exports;
helpers.page = function (router, verb, path, handler) { router[verb](path, handler); router.get(\`/api\${path}\`, handler); };`,
    'app.js': `const { page } = require('./helpers'); const router = require('express').Router();
function save() {}
page(router, 'post', '/save', save);`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual(['GET /api/save > save', 'POST /save > save']);
  await expectSameAfter(repository, files, [{ 'helpers.js': files['helpers.js'].replace('/api', '/json') }]);
  expect(routes(repository)).toContain('GET /json/save > save');
});

test('each subclass has its own router, and a table of any length is followed into a constructor', async () => {
  const files = {
    'base.ts': `import { Router } from 'express';
export class Base { private own: Router; constructor() { this.own = Router(); }
  route(options) { this.own[options.method](options.path, options.handler); }
  get router(): Router { return this.own; } }`,
    'parts.ts': `import { Base } from './base';
export class Cats extends Base { constructor() { super(); this.route({ method: 'get', path: '/meow', handler: this.meow }); } meow() {} }
export class Dogs extends Base { constructor() { super(); this.route({ method: 'put', path: '/bark', handler: this.bark }); } bark() {} }`,
    'app.ts': `import express from 'express'; import { Cats, Dogs } from './parts';
class App { app = express(); constructor(rows) { rows.forEach(({ path, controller }) => this.app.use(path, controller.router)); } }
new App([${many.map((at) => `{ path: '/${at}', controller: new Cats() }`).join()}, { path: '/dogs', controller: new Dogs() }]);`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    ...many.map((at) => `GET /${at}/meow > Cats.meow`),
    'PUT /dogs/bark > Dogs.bark',
  ]);
  await expectSameAfter(repository, files, [
    { 'base.ts': files['base.ts'].replace('options.path', "'/v1' + options.path") },
  ]);
});

test('a factory with a return type, and a variable that holds its result', async () => {
  expect(
    await names({
      'make.ts': `import { Router } from 'express';
export function make(db): Router { const r = Router(); r.get('/a', () => {}); return r; }`,
      'app.ts': `import express from 'express'; import { make } from './make';
const app = express(); const held = make(db); app.use('/held', held);`,
    }),
  ).toEqual(['GET /held/a']);
});

test('Koa, hapi and Elysia', async () => {
  expect(
    await names({
      'koa.js': `import Koa from 'koa'; import Router from '@koa/router'; import mount from 'koa-mount';
const app = new Koa(), api = new Koa(), top = new Router(), users = new Router({ prefix: '/users' });
users.get('user', '/:id', () => {}); users.del('/:id', () => {}); top.prefix('/v1');
top.use('/in', users.routes(), users.allowedMethods()); api.use(top.routes()); app.use(mount('/koa', api));`,
      'hapi.js': `const Hapi = require('@hapi/hapi'); const server = Hapi.server({ port: 1 });
const plugin = { name: 'p', register(server) { server.route([{ method: ['GET', 'PUT'], path: '/{id}', handler() {} }]); } };
server.register(plugin, { routes: { prefix: '/hapi' } });`,
      'elysia.ts': `import { Elysia } from 'elysia';
const users = new Elysia({ prefix: '/users' }).model({}).get('/', () => 1, { query: 1 });
new Elysia({ prefix: '/e' }).use(users).group('/v1', (app) => app.post('/in', () => 1));`,
    }),
  ).toEqual([
    'DELETE /koa/v1/in/users/:id',
    'GET /e/users',
    'GET /hapi/{id}',
    'GET /koa/v1/in/users/:id',
    'POST /e/v1/in',
    'PUT /hapi/{id}',
  ]);
});

test("Hono: long chains, `on` and OpenAPI's routes", async () => {
  expect(
    await names({
      'app.ts': `import { OpenAPIHono, createRoute } from '@hono/zod-openapi';
const one = createRoute({ method: 'put', path: '/{id}' });
const books = new OpenAPIHono()${many.map((at) => `.get('/${at}', () => 1)`).join('')}.openapi(one, () => 1);
books.on(['POST'], '/on', () => 1);
new OpenAPIHono().route('/books', books);`,
    }),
  ).toEqual([...many.map((at) => `GET /books/${at}`), 'POST /books/on', 'PUT /books/{id}']);
});

test("Fastify's autoload, and plugins that are wrapped", async () => {
  const files = {
    'app.js': `import autoload from '@fastify/autoload'; import { join } from 'node:path'; import wrapped from './wrapped.js';
export default async function (fastify) {
  fastify.register(autoload, { dir: join(import.meta.dirname, 'routes'), options: { prefix: '/api' } });
  fastify.register(wrapped);
}`,
    'wrapped.js': "import fp from 'fastify-plugin'; export default fp(async (f) => { f.get('/w', () => 1); });",
    'routes/users/_id/show.js': "export default async (f) => { f.get('/', () => 1); };",
    'routes/other.js': "export const autoPrefix = '/named'; export default async (f) => { f.get('/x', () => 1); };",
  };
  const repository = await indexed(files);
  expect(routes(repository).map((route) => route.split(' > ')[0])).toEqual([
    'GET /api/named/x',
    'GET /api/users/:id',
    'GET /w',
  ]);
  await expectSameAfter(repository, files, [{ 'routes/new/index.js': files['routes/users/_id/show.js'] }]);
});

test("NestJS: a controller's version holds for inherited routes, and a computed path is marked", async () => {
  expect(
    await names({
      'main.ts': `function start(app) { app.enableVersioning(); }
class Base { @Get('all') all() {} }
@Controller({ path: 'cats', version: '2' }) class Cats extends Base {}
@Controller({ path: 'dogs', version: '3' }) class Dogs extends Base { @Put(name()) put() {} }`,
    }),
  ).toEqual(['GET /v2/cats/all', 'GET /v3/dogs/all', 'PUT /v3/dogs/…']);
});

test('Remix, React Router and Astro', async () => {
  const page = 'export default function Page() {}';
  const files = {
    'flat/package.json': '{"devDependencies":{"@remix-run/dev":"2"}}',
    'flat/app/routes/_auth.tsx': page,
    'flat/app/routes/_auth.login.tsx': `${page} export function action() {}`,
    'flat/app/routes/($lang).users_.$id/route.tsx': page,
    'flat/app/routes/($lang).users_.$id/Card.tsx': page,
    'flat/app/routes/robots[.]txt.ts': 'export function loader() {}',
    'listed/react-router.config.ts': 'export default {}',
    'listed/app/routes.ts': `export default [layout('frame.tsx', [...prefix('shop', [index('routes/a.tsx'), route(':id', './routes/b.tsx')])])];`,
    'listed/app/routes/a.tsx': page,
    'listed/app/routes/b.tsx': page,
    'site/astro.config.mjs': 'export default {}',
    'site/src/pages/blog/[slug].astro': '<p></p>',
    'site/src/pages/feed.xml.ts': 'export function GET() {}',
  };
  const repository = await indexed(files);
  expect(routes(repository).map((route) => route.split(' > ')[0])).toEqual([
    'GET /:lang?/users/:id',
    'GET /blog/:slug',
    'GET /feed.xml',
    'GET /login',
    'GET /robots.txt',
    'GET /shop',
    'GET /shop/:id',
    'POST /login',
  ]);
  await expectSameAfter(repository, files, [
    { 'listed/app/routes/b.tsx': 'export function action() {}' },
    { 'listed/app/routes.ts': 'export default flatRoutes();' },
  ]);
});

test('routers that are assigned late, cast, kept in an object, or required by a computed name', async () => {
  const part = (path) =>
    `const { Router } = require('express'); const r = module.exports = Router(); r.get('${path}', () => 1);`;
  const files = {
    'app.js': `const express = require('express'); const app = express();
let late; late = express.Router(); late.get('/a', () => 1); app.use('/late', late);
const table = { '/table': require('./own').router };
Object.entries(table).forEach(([path, router]) => app.use(path, router));
['one'].forEach((name) => app.use(\`/\${name}\`, require(\`./named/\${name}\`)));
list().forEach((file) => app.use('/found', require('./found/' + file)));
app.use('/cast', require('./cast').default);`,
    'own.js': "exports.router = require('express').Router(); exports.router.get('/b', () => 1);",
    'named/one.js': part('/c'),
    'found/two.js': part('/d'),
    'cast.ts':
      "import { Router } from 'express'; const r = Router(); r.get('/e', () => 1); export default r as Router;",
  };
  expect(await names(files)).toEqual(['GET /cast/e', 'GET /found/d', 'GET /late/a', 'GET /one/c', 'GET /table/b']);
  await expectSameAfter(await indexed(files), files, [{ 'found/three.js': part('/f') }]);
});

test("other values of a framework's package declare no routes", async () => {
  expect(
    await names({
      'app.ts': `import { Context } from 'hono';
function save(c: Context) { c.env.KV.put(key(), value); c.env.KV.get('key', 'json'); }`,
    }),
  ).toEqual([]);
});

test('a wrapper that runs the handler from a function of its own', async () => {
  const repository = await indexed({
    'app.js': `const router = require('express').Router(); function list() {}
function route(method, path, handler) { router[method](path, (request) => handler(request)); }
route('get', '/a', list);`,
  });
  expect(routes(repository)).toEqual(['GET /a > list']);
});

test('each NestJS application of a repository has its own global prefix', async () => {
  const controller = (name) => `@Controller('${name}') class Own { @Get() all() {} }`;
  const files = {
    'a/main.ts': "function start(app) { app.setGlobalPrefix('api'); }",
    'a/own.ts': controller('a'),
    'b/main.ts': '',
    'b/own.ts': controller('b'),
    'library/own.ts': controller('library'),
  };
  expect(await names(files)).toEqual(['GET /api/a', 'GET /api/library', 'GET /b']);
  await expectSameAfter(await indexed(files), files, [{ 'library/main.ts': '' }]);
});

test('a request is not linked to a path that is computed', async () => {
  const repository = await indexed({
    'app.js': `const app = require('express')(); function show() {}
app.get(choose(), show); app.get(\`/users/\${kind()}\`, show); app.get('/known', show);`,
    'client.js': "function load() { fetch('/other'); fetch('/users/1'); fetch('/known'); }",
  });
  expect(edges(repository, 'CALLS').filter((edge) => edge.includes('GET'))).toEqual(['load > GET /known']);
});

test('a function in `use` that has no `next` handles its path', async () => {
  const repository = await indexed({
    'app.js': `const app = require('express')(); function auth(req, res, next) {} function feed(req, res) {}
app.use('/api', auth); app.use(['/rss', '/atom'], auth, feed);
app.use((req, res) => res.sendStatus(404));`,
    'nest.ts': `import { INestApplication } from '@nestjs/common'; function talk(req, res) {}
export function start(app: INestApplication) { app.use('/mcp', talk); app.get('/token', { strict: false }); }`,
  });
  expect(routes(repository)).toEqual(['ANY /atom > feed', 'ANY /mcp > talk', 'ANY /rss > feed']);
  expect(edges(repository, 'GUARDS')).toEqual(['auth > ANY /atom', 'auth > ANY /rss']);
});

test("a path whose only slash is in a setting's default", async () => {
  expect(
    await names({
      'app.js': `const app = require('express')(); const login = (config) => \`\${config.base || '/'}login\`;
app.get(login(options), () => 1); app.post((options.base ?? '/') + 'logout', () => 1);`,
    }),
  ).toEqual(['GET /login', 'POST /logout']);
});
