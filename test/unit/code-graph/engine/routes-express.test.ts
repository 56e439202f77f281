import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

test("Hono's mounts and NestJS's global prefix", async () => {
  const repository = await indexed({
    'app.ts': `import { Hono } from 'hono'; import books from './books';
const app = new Hono().basePath('/api'); app.route('/books', books).get('/ping', function ping() {});`,
    'books.ts': `import { Hono } from 'hono'; function list() {} function add() {}
const books = new Hono().get('/', list).post('/:id', add); export default books;`,
    'main.ts': `async function start(app) { app.setGlobalPrefix('v1'); }
@Controller('cats') class Cats { @Get() all() {} }`,
  });
  expect(routes(repository)).toEqual([
    'GET /api/books > list',
    'GET /api/ping > ping',
    'GET /v1/cats > Cats.all',
    'POST /api/books/:id > add',
  ]);
});

test('Express: several mount paths, routers in a class, and mounts of a required file', async () => {
  const repository = await indexed({
    'app.js': `const express = require('express'); const app = express(); const show = () => {};
const admin = express.Router(); admin.get('/x', show); app.use(['/adm', '/manager'], admin);
const BASE = '/v2'; app.get(\`\${BASE}/t\`, show); app.get(/^\\/re$/, show);
app.use('/birds', require('./birds'));
require('./setup')(app);
class Cats { constructor() { this.router = express.Router(); this.router.get('/c', show); } }
app.use('/cats', new Cats().router);`,
    'birds.js': `const router = module.exports = require('express').Router(); router.route('/b').get(() => {}).post(() => {});`,
    'setup.js': `module.exports = function (app) { app.get('/setup', () => {}); };`,
  });
  expect(routes(repository)).toEqual([
    'GET /adm/x > show',
    'GET /birds/b > <anonymous>',
    'GET /cats/c > show',
    'GET /manager/x > show',
    'GET /re > show',
    'GET /setup > default.<anonymous>',
    'GET /v2/t > show',
    'POST /birds/b > <anonymous>',
  ]);
});

test('Express: a router keeps its prefixes through properties, aliases and re-exports', async () => {
  const files = {
    'server.js': `const routes = require('./routes');
const app = require('express')();
const { api } = routes;
app.use('/api', routes.api);
app.use('/v2', api);`,
    'routes/index.js': `module.exports = require('./all');`,
    'routes/all.js': `const { Router } = require('express');
const apiRouter = Router();
function list() {}
apiRouter.get('/links', list);
module.exports = { api: apiRouter };`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual(['GET /api/links > list', 'GET /v2/links > list']);
  await expectSameAfter(repository, files, [{ 'routes/all.js': files['routes/all.js'].replace('api:', 'other:') }]);
});

const EXPRESS = {
  'app.js': `const express = require('express');
const { both } = require('./both');
const app = express();
const v1 = express.Router();
const adminRouter = express.Router();
const router = express.Router();
function auth() {}
adminRouter.use(auth);
require('./users')(v1);
both(v1, adminRouter);
app.use('/v1', v1);
app.use('/admin', adminRouter);
app.use('/tags', require('./tags')(router));`,
  'users.js': `const addPosts = require('./posts').addPosts;
function list() {}
module.exports = function (router) { router.get('/users', list); addPosts(router); };`,
  'posts.ts': `import type { Router } from 'express';
function posts() {}
export const addPosts = (r: Router) => { r.get('/posts', posts); };`,
  'both.js': `function show() {}
exports.both = (router, adminRouter) => { router.get('/open', show); adminRouter.get('/closed', show); };`,
  'tags.js': `function tags() {}
module.exports = (router) => { router.get('/all', tags); return router; };`,
  'users.test.js': `const express = require('express');
const router = express.Router();
require('./users')(router);
express().use('/test', router);`,
};

test('Express: a router that is passed to a function keeps its prefix and its guards', async () => {
  const repository = await indexed(EXPRESS);
  expect(routes(repository)).toEqual([
    'GET /admin/closed > show',
    'GET /tags/all > tags',
    'GET /v1/open > show',
    'GET /v1/posts > posts',
    'GET /v1/users > list',
  ]);
  expect(edges(repository, 'GUARDS').filter((edge) => edge.startsWith('auth'))).toEqual(['auth > GET /admin/closed']);
  await expectSameAfter(repository, EXPRESS, [
    { 'both.js': EXPRESS['both.js'].replace('(router, adminRouter)', '(adminRouter, router)') },
    { 'both.js': EXPRESS['both.js'].replace('(router, adminRouter)', '(db, adminRouter)') },
    { 'both.js': EXPRESS['both.js'] },
    { 'app.js': EXPRESS['app.js'].replace("'/v1'", "'/v2'") },
  ]);
});
