import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { brief, expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

test('Spring: mappings on an interface, and constants', async () => {
  const repository = await indexed({
    'Api.java': `@RequestMapping("/pets") interface Api { @GetMapping("/{id}") String one(); }`,
    'Pets.java': `@RestController class Pets implements Api { public String one() { return ""; } }`,
    'Toys.java': `@RestController @RequestMapping(path = {Toys.BASE + "/toys", "/games"}) class Toys {
  static final String BASE = "/v1";
  @RequestMapping(value = "/x", method = {RequestMethod.GET, RequestMethod.POST}) void x() {}
  @GetMapping(produces = "text/plain") void y() {} }`,
    'Cars.kt': `@RestController
@RequestMapping(value = ["/cars"])
class Cars {
  @GetMapping("/a", "/b")
  fun a() {}
}`,
  });
  expect(routes(repository)).toEqual([
    'GET /cars/a > Cars.a',
    'GET /cars/b > Cars.a',
    'GET /games > Toys.y',
    'GET /games/x > Toys.x',
    'GET /pets/{id} > Api.one',
    'GET /v1/toys > Toys.y',
    'GET /v1/toys/x > Toys.x',
    'POST /games/x > Toys.x',
    'POST /v1/toys/x > Toys.x',
  ]);
});

test('Spring: a mapping may have a long list of paths', async () => {
  const paths = Array.from({ length: 20 }, (_, at) => `/page${at}`);
  const repository = await indexed({
    'Pages.java': `@Controller class Pages { @GetMapping({ ${paths.map((path) => `"${path}"`).join(', ')} }) void show() {} }`,
  });
  expect(routes(repository)).toEqual(paths.map((path) => `GET ${path} > Pages.show`).sort());
});

const JAVA = {
  'Users.java': `package shop;
class Users { void list() {} void show() {} void add() {} void audit() {} }`,
  'Routes.java': `package shop;
import org.springframework.web.reactive.function.server.*;
class Routes {
  static final String API = "/api";
  RouterFunction<ServerResponse> built(Users users) {
    return RouterFunctions.route()
      .path(API + "/users", b -> b
        .GET("/{id}", accept(JSON), users::show)
        .nest(accept(JSON), inner -> inner.GET(users::list))
        .POST(accept(JSON), users::add)
        .filter(users::audit))
      .path("/v2", () -> plain(users))
      .GET("/ping", request -> HttpRequest.newBuilder().uri(home).POST(body))
      .PATCH(users.pattern(), JSON_ONLY, users::add, docs -> docs.tag("users"))
      .build();
  }
  RouterFunction<ServerResponse> plain(Users users) {
    RouterFunction<ServerResponse> old = route(GET("/a").or(GET("/b")), users::list);
    HttpRequest.newBuilder().uri(home).POST(body);
    return nest(path("/old").and(accept(JSON)), old)
      .andRoute(method(HttpMethod.PUT).and(path("/c")), users::add)
      .and(route(path("/d"), users::show));
  }
}`,
};

test("Spring: Java's router functions, with predicates, nesting and filters", async () => {
  const repository = await indexed(JAVA);
  expect(routes(repository).map((route) => route.replace(/ > .*(?:anonymous|built).*/, ' > lambda'))).toEqual([
    'ANY /v2/d > Users.show',
    'GET /api/users > Users.list',
    'GET /api/users/{id} > Users.show',
    'GET /ping > lambda',
    'GET /v2/old/a > Users.list',
    'GET /v2/old/b > Users.list',
    'PATCH /… > Users.add',
    'POST /api/users > Users.add',
    'PUT /v2/c > Users.add',
  ]);
  expect(edges(repository, 'GUARDS')).toEqual(Array(3).fill(expect.stringMatching(/audit.*\/api\/users/)));
  await expectSameAfter(repository, JAVA, [{ 'Users.java': JAVA['Users.java'].replace('show', 'other') }]);
});

test("Spring: Kotlin's router and coRouter", async () => {
  const repository = await indexed({
    'Routes.kt': `package shop
import org.springframework.web.reactive.function.server.*
const val API = "/api"
class Users {
  fun list() {}
  fun show() {}
}
fun api(users: Users) = coRouter {
  (accept(JSON) and API).nest {
    "/users".nest {
      GET("/{id}", users::show)
      GET(users::list)
      method(HttpMethod.DELETE).nest { "/all"(users::list) }
    }
    path("/v2").nest { add(more(users)) }
  }
  (GET("/a") or POST("/b")).invoke(users::show)
  (GET("/c") and accept(JSON)) { ok().build() }
}
fun more(users: Users) = router {
  (1..3).forEach { year -> GET("/year/$year", users::show) }
  POST("/ping") { ok().build() }
}`,
  });
  expect(routes(repository).map((route) => route.replace(/ > .*(?:anonymous|more).*/, ' > lambda'))).toEqual([
    'DELETE /api/users/all > Users.list',
    'GET /a > Users.show',
    'GET /api/users > Users.list',
    'GET /api/users/{id} > Users.show',
    'GET /api/v2/year/… > Users.show',
    'GET /c > lambda',
    'POST /api/v2/ping > lambda',
    'POST /b > Users.show',
  ]);
});

test("Spring: a router's prefix is marked where only running the code would tell it", async () => {
  const repository = await indexed({
    'Routes.java': `import org.springframework.web.reactive.function.server.*;
interface Endpoint { RouterFunction<ServerResponse> endpoint(); }
class Posts implements Endpoint {
  @Override public RouterFunction<ServerResponse> endpoint() { return route().GET("/posts", r -> ok()).build(); }
}
class Config {
  static final RequestPredicate JSON_ONLY = accept(JSON);
  @Bean RouterFunction<ServerResponse> all() {
    return route()
      .path(settings.base(), b -> b.GET("/a", r -> ok()))
      .nest(JSON_ONLY, b -> b.GET("/b", r -> ok()))
      .add(under("/c"))
      .build();
  }
  RouterFunction<ServerResponse> under(String base) { return route().GET(base + "/d", r -> ok()).build(); }
}`,
  });
  expect(brief(repository)).toEqual([
    'GET /b > lambda',
    'GET /c/d > lambda',
    'GET /…/a > lambda',
    'GET /…/posts > lambda',
  ]);
});
