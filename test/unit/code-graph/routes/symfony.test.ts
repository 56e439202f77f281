import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

const SYMFONY = {
  'src/Controller/Blog.php': `<?php namespace App\\Controller;
use Symfony\\Component\\Routing\\Attribute\\Route;
#[Route('/blog', name: 'blog_')]
class Blog { const ID = '/{id}';
  #[Route(path: self::ID, methods: [Request::METHOD_GET, 'HEAD'])] function show() {}
  #[Route(path: ['en' => '/us', 'nl' => '/ons'], methods: 'GET')] function us() {} }`,
  'src/Api/Old.php': `<?php namespace App\\Api;
use Symfony\\Component\\Routing\\Annotation\\Route;
/** @Route("/old") */
class Old {
  /** @Route("/gone") */
  /* public function gone() {} */
  /**
   * Lists them.
   * @Route("/list/{page}", name="list", methods={"GET", "POST"},
   *   requirements={"page"="(\\d+)"})
   */
  public function all() {} }`,
};

test('Symfony: attributes, and annotations in comments', async () => {
  const repository = await indexed(SYMFONY);
  expect(routes(repository)).toEqual([
    'GET /blog/ons > Blog.us',
    'GET /blog/us > Blog.us',
    'GET /blog/{id} > Blog.show',
    'GET /old/list/{page} > Old.all',
    'HEAD /blog/{id} > Blog.show',
    'POST /old/list/{page} > Old.all',
  ]);
});

const CONFIGURED = {
  'config/routes.yaml': `controllers:
    resource:
        path: ../src/Controller/
        namespace: App\\Controller
    prefix: /{_locale}
api:
    resource: '../src/Controller/Api/' # imported again
    prefix: /api
platform:
    resource: .
    type: api_platform
    prefix: /platform
# gone:
#     path: /gone
when@dev:
    more:
        resource: routes/more.yml
        prefix:
            en: /more
            nl: /meer
`,
  'config/routes/more.yml': `about:
  path: /about
  defaults: { _controller: 'App\\Controller\\Blog::about' }
  methods:
  - POST
`,
  'src/Controller/Blog.php': `<?php namespace App\\Controller;
class Blog { #[Route('/blog')] function all() {} function about() {} }`,
  'src/Controller/Api/Tags.php': `<?php namespace App\\Controller\\Api;
class Tags { #[Route('/tags', methods: ['GET'])] function all() {} }`,
};

test('Symfony: routes and prefixes in YAML, where the last import of a file counts', async () => {
  const repository = await indexed(CONFIGURED);
  expect(routes(repository)).toEqual([
    'ANY /{_locale}/blog > Blog.all',
    'GET /api/tags > Tags.all',
    'POST /meer/about > Blog.about',
    'POST /more/about > Blog.about',
  ]);
  await expectSameAfter(repository, CONFIGURED, [
    { 'src/Controller/Shop.php': `<?php class Shop { #[Route('/shop')] function all() {} }` },
    { 'config/routes.yaml': CONFIGURED['config/routes.yaml'].replace('/api', '/v2') },
  ]);
});

const MIXED = {
  'config/routes.php': `<?php use App\\Blog; use Symfony\\Component\\Routing\\Loader\\Configurator\\RoutingConfigurator;
return function (RoutingConfigurator $routes) {
  $routes->add('all', '/all')->controller([Blog::class, 'all'])->methods(['GET']);
  $admin = $routes->collection('admin_')->prefix('/admin');
  $admin->add('one', ['en' => '/one', 'nl' => '/een'])->controller('App\\Blog::one');
  $routes->import('@ShopBundle/Resources/config/routing.xml')->prefix('/shop');
};`,
  'src/ShopBundle.php': '<?php class ShopBundle {}',
  'src/Resources/config/routing.xml': `<routes>
  <!-- <route id="gone" path="/gone"/> -->
  <route id="a" path="/cart" methods="GET|POST"><default key="_controller">App\\Blog::all</default></route>
  <import resource="../../Rest.php" type="attribute" prefix="/rest"/>
</routes>`,
  'config/more_routes/flow.yaml': "flow: { path: '/flow/{id}', controller: App\\Blog::one, methods: [PUT] }",
  'src/Blog.php': '<?php namespace App; class Blog { function all() {} function one() {} }',
  'src/Rest.php': `<?php namespace App; use FOS\\RestBundle\\Controller\\Annotations as Rest; use OpenApi\\Attributes as OA;
class Api { const ID = '/{id}';
  #[Rest\\Get('/tags' . self::ID), OA\\Get(path: '/described')] function one() {}
  /** @Rest\\Post("/tags") */
  function add() {} }`,
};

test('Symfony: configuration in PHP, XML and flow-style YAML, and FOSRestBundle', async () => {
  const repository = await indexed(MIXED);
  expect(routes(repository)).toEqual([
    'ANY /admin/een > Blog.one',
    'ANY /admin/one > Blog.one',
    'GET /all > Blog.all',
    'GET /shop/cart > Blog.all',
    'GET /shop/rest/tags/{id} > Api.one',
    'POST /shop/cart > Blog.all',
    'POST /shop/rest/tags > Api.add',
    'PUT /flow/{id} > Blog.one',
  ]);
  expect(repository.database.prepare("SELECT path FROM files WHERE language = 'php'").all()).toHaveLength(4);
  await expectSameAfter(repository, MIXED, [
    { 'config/routes.php': MIXED['config/routes.php'].replace('/shop', '/s') },
  ]);
});
