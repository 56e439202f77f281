import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { brief } from '../../../support/code-graph/routes.ts';

test('Vert.x: routes, their guards and sub-routers', async () => {
  const repository = await indexed({
    'Server.java': `import io.vertx.ext.web.Router;
class Server {
  void start() {
    Router router = Router.router(vertx);
    Router api = Router.router(vertx);
    router.route().handler(BodyHandler.create());
    router.route("/static/*").handler(StaticHandler.create());
    api.get("/users/:id").produces("a/b").handler(this::check).handler(this::show);
    api.route(HttpMethod.PUT, "/users").respond(context -> null);
    more(api);
    router.route("/api/*").subRouter(api);
    router.mountSubRouter("/admin", admin());
    client.get("/remote").send();
  }
  void more(Router on) { on.route().method(HttpMethod.POST).path("/more").handler(this::show); }
  Router admin() { Router own = Router.router(vertx); own.delete("/cache").handler(this::show); return own; }
  void check() {}
  void show() {}
}`,
  });
  expect(brief(repository)).toEqual([
    'DELETE /admin/cache > Server.show',
    'GET /api/users/:id > Server.show',
    'POST /api/more > Server.show',
    'PUT /api/users > lambda',
  ]);
  expect(edges(repository, 'GUARDS')).toEqual(['Server.check > GET /api/users/:id']);
});
