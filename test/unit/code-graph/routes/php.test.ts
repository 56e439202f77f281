import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

const controller = (namespace, name, ...methods) =>
  `<?php namespace App\\Http\\Controllers${namespace};\nclass ${name} { ${methods.map((one) => `function ${one}() {}`).join(' ')} }`;

const LARAVEL = {
  'bootstrap/app.php': `<?php return Application::configure()
  ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php')
  ->withMiddleware(function ($middleware) { $middleware->alias(['admin' => \\App\\Admin::class]); })->create();`,
  'app/Admin.php': '<?php namespace App; class Admin { function handle() {} }',
  'routes/web.php': `<?php
use App\\Http\\Controllers\\{PhotoController, Ping};
Route::get('/', function () {});
Route::controller(PhotoController::class)->prefix('gallery')->group(function () { Route::match(['get', 'post'], 'all/', 'index'); });
Route::group(['prefix' => 'admin', 'namespace' => 'Admin', 'middleware' => 'admin:all'], function () {
  Route::get('users', 'UserController@index');
  Route::any('open', Ping::class)->withoutMiddleware('admin');
  require __DIR__.'/more.php';
});`,
  'routes/more.php': "<?php Route::view('/about', 'about');",
  'routes/api.php': `<?php
use App\\Http\\Controllers\\PhotoController;
Route::prefix('v1')->group(fn () => Route::apiResource('categories.photos', PhotoController::class)->except('update', 'store')->shallow());
Route::resource('user-albums', PhotoController::class, ['only' => ['edit']]);
$all = ['ping' => \\App\\Http\\Controllers\\Ping::class];
foreach ($all as $name => $class) { Route::post("rest/{$name}.view", $class); }
Route::put('cover', [PhotoController::class, 'show']);`,
  'app/Http/Controllers/PhotoController.php': controller('', 'PhotoController', 'index', 'show', 'edit'),
  'app/Http/Controllers/Ping.php': controller('', 'Ping', '__invoke'),
  'app/Http/Controllers/Admin/UserController.php': controller('\\Admin', 'UserController', 'index'),
};

test('Laravel has groups, resources and the api prefix', async () => {
  const repository = await indexed(LARAVEL);
  expect(routes(repository)).toEqual([
    'ANY /admin/open > Ping.__invoke',
    'DELETE /api/v1/photos/{photo}',
    'GET / > <anonymous>',
    'GET /admin/about',
    'GET /admin/users > UserController.index',
    'GET /api/user-albums/{user_album}/edit > PhotoController.edit',
    'GET /api/v1/categories/{category}/photos > PhotoController.index',
    'GET /api/v1/photos/{photo} > PhotoController.show',
    'GET /gallery/all > PhotoController.index',
    'POST /api/rest/ping.view > Ping.__invoke',
    'POST /gallery/all > PhotoController.index',
    'PUT /api/cover > PhotoController.show',
  ]);
  expect(edges(repository, 'GUARDS').filter((edge) => edge.includes('.'))).toEqual([
    'Admin.handle > GET /admin/about',
    'Admin.handle > GET /admin/users',
  ]);
  await expectSameAfter(repository, LARAVEL, [
    { 'bootstrap/app.php': LARAVEL['bootstrap/app.php'].replace('web:', "apiPrefix: 'json', web:") },
    { 'app/Http/Controllers/PhotoController.php': controller('', 'PhotoController', 'destroy') },
    { 'app/Http/Controllers/Admin/UserController.php': '<?php' },
  ]);
});

const PROVIDED = {
  'config/shop.php': "<?php return ['api' => ['prefix' => env('API_PREFIX', 'json')], 'path' => env('SHOP_PATH')];",
  'app/Providers/Routes.php': `<?php use Illuminate\\Support\\Facades\\Route as Router;
class Routes { protected $version = 'v2';
  function boot() {
    Router::prefix(config('shop.api.prefix').'/'.$this->version)->group(function () {
      foreach (glob(base_path('routes/api/*.php')) as $file) { require $file; }
      $this->more();
    });
    Router::group($this->options(), fn () => $this->loadRoutesFrom(dirname(__DIR__, 2).'/routes/admin.php'));
    $tenant = Router::prefix(tenant());
    $tenant->group(base_path('routes/tenant.php'));
    Router::prefix(config('shop.path'))->get(action: fn () => 1, uri: 'plain');
    Router::localized(function () { Router::view('about', 'about'); });
    Router::bind('user', function () { Router::view('never', 'never'); });
  }
  function more() { Router::view('more', 'more'); }
  function options() { return ['prefix' => 'admin']; } }`,
  'routes/api/tags.php': "<?php $base = 'tags'; $one = $base.'/{tag}'; Route::view($one, 'tag');",
  'routes/admin.php': "<?php Route::view('/', 'admin'); Volt::route('stats', 'stats');",
  'routes/tenant.php':
    "<?php Route::get('home')->uses(fn () => 1); $router->match($url); $routes->add('name', new Route('/', [A::class]));",
  'vendor/acme/debug/routes.php': "<?php Route::view('debug', 'debug');",
};

test('Laravel: prefixes from settings, members and variables, and a mark for those that are computed', async () => {
  const repository = await indexed(PROVIDED);
  expect(routes(repository)).toEqual([
    'GET /admin',
    'GET /admin/stats',
    'GET /json/v2/more',
    'GET /json/v2/tags/{tag}',
    'GET /plain > Routes.boot.<anonymous>',
    'GET /…/about',
    'GET /…/home > <anonymous>',
  ]);
  await expectSameAfter(repository, PROVIDED, [
    { 'config/shop.php': PROVIDED['config/shop.php'].replace('json', 'rest') },
    { 'routes/api/new.php': "<?php Route::view('new', 'new');" },
  ]);
});

test('Slim, FastRoute and CodeIgniter, but no container or cache', async () => {
  const repository = await indexed({
    'src/Users.php':
      '<?php namespace Shop; class Users { function all() {} function one() {} } class Auth { function process() {} }',
    'public/index.php': `<?php use Slim\\App; use Shop\\{Users, Auth};
$app->group('/api', function ($g) {
  $g->get('/users', [Users::class, 'all'])->setName('users');
  $g->map(['PUT', 'PATCH'], '/users/{id}', Users::class . ':one');
  $cache->get('/key', function () {});
})->add(new Auth());
$app->group('/old', function () { $this->post('/users', '\\Shop\\Users:all'); $this->get('settings'); });
$app->get('db');`,
    'fast.php': `<?php function more(FastRoute\\RouteCollector $r) { $r->addRoute('GET', '/one', [\\Shop\\Users::class, 'one']); }
simpleDispatcher(function (FastRoute\\RouteCollector $r) { $r->addGroup('/fast', fn ($r) => more($r)); });`,
    'app/Config/Routes.php': `<?php $routes->group('staff', ['filter' => 'auth'], static function ($routes) {
  $routes->get('user/(:num)', 'Users::one/$1'); });`,
  });
  expect(routes(repository)).toEqual([
    'GET /api/users > Users.all',
    'GET /fast/one > Users.one',
    'GET /staff/user/(:num) > Users.one',
    'PATCH /api/users/{id} > Users.one',
    'POST /old/users > Users.all',
    'PUT /api/users/{id} > Users.one',
  ]);
  expect(edges(repository, 'GUARDS')).toContain('Auth.process > GET /api/users');
});

test('PHP values that lead back to themselves come to an end', async () => {
  const repository = await indexed({
    'routes/web.php': `<?php $a = ['uses' => $a]; $a = ['uses' => $a]; $p = 'a'; $p = $p.'b'; Route::get($p, $a); $p .= x(); Route::view("c/$p", 'v');
class A { function p() { return $this->p().'x'; } function f() { Route::view($this->p(), 'v'); } }`,
  });
  expect(routes(repository)).toEqual(['GET /ab', 'GET /c/…', expect.stringMatching(/^GET \/…+x+$/)]);
});
