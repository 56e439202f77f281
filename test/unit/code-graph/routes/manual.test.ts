// Forms that the manual lists and that no larger example uses.
import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { routes } from '../../../support/code-graph/routes.ts';

interface Example {
  files: Record<string, string>;
  served: string[];
  guarded?: string[];
}

const EXAMPLES: Record<string, Example> = {
  Laravel: {
    files: {
      'routes/web.php': `<?php
Route::singleton('profile', ProfileController::class);
Route::apiSingleton('avatar', AvatarController::class);
Route::redirect('/here', '/there');
Route::livewire('/posts', ShowPosts::class);
Route::group(['prefix' => LaravelLocalization::setLocale()], function () { Route::view('/about', 'about'); });
Route::fallback(function () {});`,
    },
    served: [
      'ANY /here',
      'GET /about',
      'GET /avatar',
      'GET /posts',
      'GET /profile',
      'GET /profile/edit',
      'GET /{fallbackPlaceholder}',
      'PATCH /avatar',
      'PATCH /profile',
      'PUT /avatar',
      'PUT /profile',
    ],
  },
  Lumen: {
    files: {
      'routes/web.php': `<?php
$router->group(['prefix' => 'admin'], function () use ($router) {
  $router->get('users/{id}', ['as' => 'user', 'uses' => 'UserController@show']);
});`,
    },
    served: ['GET /admin/users/{id}'],
  },
  Drupal: {
    files: {
      'modules/shop/shop.routing.yml': `shop.cart:
  path: '/cart'
  defaults:
    _controller: '\\Drupal\\shop\\Controller\\CartController::show'
  methods: [GET]`,
    },
    served: ['GET /cart'],
  },
  Rails: {
    files: {
      'config/routes.rb': `Rails.application.routes.draw do
  with_options only: :index do
    resources :posts
  end
end`,
      'app/controllers/posts_controller.rb': `class PostsController < ApplicationController
  around_action :timed
  def index; end
  def timed; end
end`,
    },
    served: ['GET /posts'],
    guarded: ['PostsController.timed > GET /posts'],
  },
  Sinatra: {
    files: {
      'lib/login.rb': `module Login
  def self.registered(app)
    app.get '/login' do
    end
  end
end`,
    },
    served: ['GET /login'],
  },
  'ASP.NET': {
    files: {
      'Program.cs': `var app = WebApplication.Create();
app.UseMiddleware<Timing>();
app.MapHub<Chat>("/chat");
app.MapHealthChecks("/health");
app.MapForwarder("/old/{**rest}", "https://example.com");`,
      'Types.cs': `class Timing { public void InvokeAsync(HttpContext context) {} }
class Audit : IActionFilter { public void OnActionExecuting(ActionExecutingContext context) {} }
class AController : Controller {
  [HttpGet("/a")] [ServiceFilter(typeof(Audit))] public void A() {}
  [HttpGet("/b")] [TypeFilter(typeof(Audit))] public void B() {}
}`,
    },
    served: ['ANY /chat', 'ANY /health', 'ANY /old/{**rest}', 'GET /a', 'GET /b'],
    guarded: ['Audit.OnActionExecuting > GET /a', 'Audit.OnActionExecuting > GET /b', 'Timing.InvokeAsync > ANY /chat'],
  },
  Micronaut: {
    files: { 'Chat.java': '@ServerWebSocket("/chat/{topic}") class Chat {}' },
    served: ['WEBSOCKET /chat/{topic}'],
  },
  Ktor: {
    files: {
      'App.kt': `import io.ktor.server.routing.*
import io.ktor.server.locations.*
@Location("/type") class Type {
  @Location("/edit") class Edit
}
fun Application.module() {
  routing {
    webSocket("/echo") { }
    sse("/events") { }
    get<Type.Edit> { }
  }
}`,
    },
    served: ['GET /events', 'GET /type/edit', 'WEBSOCKET /echo'],
  },
  Vapor: {
    files: {
      'routes.swift': `import Vapor
struct Log: AsyncMiddleware { func respond(to request: Request) {} }
func routes(_ app: Application) {
    app.middleware.use(Log())
    app.webSocket("echo") { req, ws in }
}`,
    },
    served: ['WEBSOCKET /echo'],
    guarded: ['Log.respond > WEBSOCKET /echo'],
  },
  Hummingbird: {
    files: {
      'App.swift': `import Hummingbird
struct Log: RouterMiddleware { func handle(_ request: Request) {} }
func build() {
    let router = Router()
    router.addMiddleware { Log() }
    router.get("a") { _, _ in }
}`,
    },
    served: ['GET /a'],
    guarded: ['Log.handle > GET /a'],
  },
};

test.each(Object.entries(EXAMPLES))('%s', async (_, { files, served, guarded = [] }) => {
  const repository = await indexed(files);
  expect(routes(repository).map((route) => route.split(' > ')[0])).toEqual(served);
  expect(edges(repository, 'GUARDS')).toEqual(expect.arrayContaining(guarded));
});
