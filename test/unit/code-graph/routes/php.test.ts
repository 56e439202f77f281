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
    'GET /…',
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
