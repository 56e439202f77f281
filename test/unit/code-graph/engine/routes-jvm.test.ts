import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

const KTOR = {
  'App.kt': `package shop
import io.ktor.server.routing.*
import shop.users.users
fun Route.admin(build: Route.() -> Unit) {}
fun Application.module(client: HttpClient) {
    client.get("/remote") { }
    routing {
        route("/api") { get { client.get("/other") { } } }
        authenticate("jwt") {
            route("v1") { users() }
        }
        admin {
            route("/flags", HttpMethod.Put) { handle { } }
        }
        Cart().attach(this)
        get<Articles.Id> { }
    }
}
class Cart { fun attach(route: Route) { route.delete("/cart") { } } }`,
  'Users.kt': `package shop.users
import io.ktor.server.routing.*
const val USERS = "users"
fun save() {}
fun Route.users() = route(USERS) {
    post("{id}") { save() }
}`,
  'Articles.kt': `package shop
import io.ktor.resources.*
@Resource("/articles")
class Articles {
    @Resource("{id}")
    class Id(val parent: Articles = Articles(), val id: Long)
}`,
};

test('Ktor: nested routes, extension functions and typed resources', async () => {
  const repository = await indexed(KTOR);
  expect(routes(repository)).toEqual([
    'DELETE /cart > Cart.attach.<anonymous>',
    'GET /api > module.<anonymous>',
    'GET /articles/{id} > module.<anonymous>',
    'POST /v1/users/{id} > users.<anonymous>',
    'PUT /flags > module.<anonymous>',
  ]);
  expect(edges(repository, 'GUARDS')).toEqual(['admin > PUT /flags']);
  expect(edges(repository, 'CALLS')).toContain('users.<anonymous> > save');
  await expectSameAfter(repository, KTOR, [
    { 'Articles.kt': KTOR['Articles.kt'].replace('/articles', '/posts') },
    { 'Users.kt': KTOR['Users.kt'].replace('fun save', 'fun first() {}\nfun save') },
  ]);
});

test('JAX-RS and Spring serve inherited methods below the prefix of each derived class', async () => {
  const names = 'ABCDEFGHIJ'.split('');
  const files = {
    'Base.java': 'abstract class Base { @Path("{id}") @DELETE void remove() {} }\nclass Middle extends Base {}',
    'All.java': names.map((name) => `@Path("${name}") class ${name} extends Middle {}`).join('\n'),
    'Remote.java': 'interface Remote { @GET Call fetch(); }',
    'Api.java': 'interface Api { @GetMapping("/pets") void pets(); }',
    'Pets.java': '@RestController @RequestMapping("/v1") class Pets implements Api {}',
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    ...names.map((name) => `DELETE /${name}/{id} > Base.remove`),
    'GET /v1/pets > Api.pets',
  ]);
  await expectSameAfter(repository, files, [{ 'Base.java': files['Base.java'].replace(' extends Base', '') }]);
});

test('JAX-RS and Symfony', async () => {
  const repository = await indexed({
    'Users.java': `@Path("/users") class Users {
  @GET List<User> all() {}
  @Path("{id}") @DELETE void remove() {}
}
interface Remote { @GET("users") Call all(); }`,
    'Blog.php': `<?php
#[Route('/blog', name: 'blog_')]
class Blog {
  #[Route(path: '/{slug}', methods: ['GET', 'POST'])]
  public function show() {}
}
#[Route('/ping')]
class Ping { public function __invoke() {} }`,
  });
  expect(routes(repository)).toEqual([
    'ANY /ping > Ping.__invoke',
    'DELETE /users/{id} > Users.remove',
    'GET /blog/{slug} > Blog.show',
    'GET /users > Users.all',
    'POST /blog/{slug} > Blog.show',
  ]);
});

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

test('Ktor: routes in a class, in scope functions and in a property', async () => {
  const repository = await indexed({
    'App.kt': `import io.ktor.server.routing.*
const val API = "/api"
class Users { fun Route.install() { get("/users") { } }
  fun attach(route: Route) = route.route("/people") { post { } }
  fun applied(route: Route) { route.apply { put("/applied") { } }; with(route) { put("/with") { } } } }
fun Route.orders() = route("orders") { get { }; post<Order>("/new") { }; post<Order> { } }
fun Application.module(users: Users) { routing { route("$API/v1") {
  authenticate("jwt") { orders() }
  users.attach(this)
  users.applied(this)
  with(users) { install() }
  get(path = "/named") { }.describe { }.hide()
  route(method = HttpMethod.Put, path = "/m") { handle { } }
} } }
class Order
val server = embeddedServer(Netty) { routing { get("/top") { } } }`,
  });
  expect(routes(repository)).toEqual([
    'GET /api/v1/named > module.<anonymous>',
    'GET /api/v1/orders > orders.<anonymous>',
    'GET /api/v1/users > Users.install.<anonymous>',
    'GET /top > server.<anonymous>',
    'POST /api/v1/orders > orders.<anonymous>',
    'POST /api/v1/orders/new > orders.<anonymous>',
    'POST /api/v1/people > Users.attach.<anonymous>',
    'PUT /api/v1/applied > Users.applied.<anonymous>',
    'PUT /api/v1/m > module.<anonymous>',
    'PUT /api/v1/with > Users.applied.<anonymous>',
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

/** Each route, with `lambda` for an inline handler. */
const brief = (repository: Parameters<typeof routes>[0]): string[] =>
  routes(repository).map((route: string) => route.replace(/[\w.<>]*<anonymous>/g, 'lambda'));

test('Ktor: functions that are given a path, a handler or a block', async () => {
  const files = {
    'Parts.kt': `package shop
import io.ktor.server.routing.*
fun Route.crud(name: String, id: String = "{id}") {
    route(name) {
        get { }
        item("/$id")
    }
}
fun Route.item(path: String) { delete(path) { } }
fun Route.versioned(version: String, build: Route.() -> Unit) = route("/api/$version") { locked(build) }
fun Route.locked(build: Route.() -> Unit) { authenticate { route("locked", build) } }
fun Route.opaque(build: Route.() -> Unit) { run(this, listOf(build)) }
fun Route.checkedPost(path: String, body: suspend () -> Unit) = post(path) { body() }
fun Route.unused(path: String) { put("/unused/$path") { } }`,
    'App.kt': `package shop
import io.ktor.server.routing.*
fun Application.module() = routing {
    crud("users")
    versioned("v1") {
        crud(id = "{slug}", name = "posts")
        get("/ping") { }
    }
    opaque { get("/kept") { } }
    checkedPost("/login") { }
}`,
  };
  const repository = await indexed(files);
  expect(brief(repository)).toEqual([
    'DELETE /api/v1/locked/posts/{slug} > lambda',
    'DELETE /users/{id} > lambda',
    'GET /api/v1/locked/ping > lambda',
    'GET /api/v1/locked/posts > lambda',
    'GET /kept > lambda',
    'GET /users > lambda',
    'POST /login > lambda, lambda',
    'PUT /…/unused/… > lambda',
  ]);
  await expectSameAfter(repository, files, [
    { 'Parts.kt': files['Parts.kt'].replace('name: String, id: String = "{id}"', 'id: String, name: String') },
    { 'App.kt': files['App.kt'].replace('"v1"', '"v2"') },
  ]);
});

test('Ktor: a server that is started at once, interfaces, descriptions and computed prefixes', async () => {
  const files = {
    'Module.kt': 'package shop\nimport io.ktor.server.routing.*\ninterface Module {\n  fun attach(route: Route)\n}',
    'App.kt': `package shop
import io.ktor.server.routing.*
import io.ktor.server.resources.*
const val SHOP = "/shop"
val docs: RouteConfig.() -> Unit = { }
class Carts : Module {
    override fun attach(route: Route) { route.get("/carts") { } }
}
@Resource(SHOP)
class Shop {
    @Resource("{id}")
    class One(val id: Long, val shop: Shop)
}
fun Route.extra() { get("/extra") { } }
fun Route.again(path: String) { get(path) { }; again("$path/x") }
fun main(modules: List<Module>) {
    embeddedServer(Netty) {
        routing {
            route("/m") { modules.forEach { it.attach(this) } }
            route("/a", { tags = listOf("a") }) { get({ summary = "a" }) { }; post(docs) { } }
            route("/b/*").put { }
            route("/d") { method(custom) { handle { } } }
            route("/c", Route::extra)
            route(tenants.next()) { get("/far") { } }
            get<Shop.One> { }
        }
    }.start(wait = true)
}`,
  };
  const repository = await indexed(files);
  expect(brief(repository)).toEqual([
    'ANY /d > lambda',
    'GET /a > lambda',
    'GET /c/extra > lambda',
    'GET /m/carts > lambda',
    'GET /shop/{id} > lambda',
    'GET /…/far > lambda',
    'GET /…/… > lambda',
    'POST /a > lambda',
    'PUT /b/* > lambda',
  ]);
  await expectSameAfter(repository, files, [{ 'Module.kt': files['Module.kt'].replace('attach', 'other') }]);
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

test('Javalin and Spark', async () => {
  const repository = await indexed({
    'App.java': `import io.javalin.Javalin;
import static io.javalin.apibuilder.ApiBuilder.*;
class App {
  void main(Map<String, String> names) {
    var app = Javalin.create(config -> config.router.apiBuilder(() -> path("api", () -> {
      path("users", () -> { get(Users::all); post("{id}", Users::add, Role.ADMIN); put(Users::add, Role.ADMIN); });
      crud("notes/{id}", new Notes());
      More.INSTANCE.routes();
    }))).get("/", ctx -> names.put("/a", "b"));
    app.ws("/live", ws -> {});
    app.get("/object", new Notes()).get("/field", Users.field);
    names.put("/key", value);
  }
}
class Users { static Handler field = made(); static void all() {} static void add() {} }
class Notes { void handle() {} void getAll() {} void getOne() {} }`,
    'More.kt': `import io.javalin.apibuilder.ApiBuilder.get
object More {
  fun routes() {
    get("more") { }
  }
}`,
    'Old.java': `import static spark.Spark.*;
class Old { void main() { path("/old", () -> get("/:id", (request, response) -> "", json)); } }`,
  });
  expect(brief(repository)).toEqual([
    'DELETE /api/notes/{id}',
    'GET / > lambda',
    'GET /api/more > lambda',
    'GET /api/notes > Notes.getAll',
    'GET /api/notes/{id} > Notes.getOne',
    'GET /api/users > Users.all',
    'GET /field > Users',
    'GET /object > Notes.handle',
    'GET /old/:id > lambda',
    'PATCH /api/notes/{id}',
    'POST /api/notes',
    'POST /api/users/{id} > Users.add',
    'PUT /api/users > Users.add',
    'WEBSOCKET /live > lambda',
  ]);
});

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

test('Ktor: paths in enums and sealed classes, and wrappers of typed resources', async () => {
  const files = {
    'Paths.kt': `enum class Page(val title: String, val path: String) {
    HOME("Home", "/home"),
    HELP(path = "/help", title = "Help")
}
sealed class Endpoint(val path: String) {
    object Users : Endpoint("/users")
}`,
    'App.kt': `import io.ktor.server.routing.*
import io.ktor.server.resources.*
@Resource("/maps")
class Maps
inline fun <reified T : Any> Route.shared(noinline body: () -> Unit) { get<T> { body() } }
inline fun <reified T : Any> Route.shared(about: About, noinline body: () -> Unit) { put<T>(about) { body() } }
fun Application.module() = routing {
    get(Page.HOME.path) { }
    get(Page.HELP.path) { }
    route(Endpoint.Users.path) { post<Order>("new") { } }
    shared<Maps> { }
    route("v2") {
        shared<Maps>(About()) { }
    }
    delete<Maps>("Removes".responds()) { }
}`,
  };
  const repository = await indexed(files);
  expect(brief(repository)).toEqual([
    'DELETE /maps > lambda',
    'GET /help > lambda',
    'GET /home > lambda',
    'GET /maps > lambda, lambda',
    'POST /users/new > lambda',
    'PUT /v2/maps > lambda, lambda',
  ]);
  await expectSameAfter(repository, files, [{ 'Paths.kt': files['Paths.kt'].replace('/users', '/people') }]);
});

test('Ktor: locals, loops, routers in fields, and calls that only look like routes', async () => {
  const repository = await indexed({
    'App.kt': `import io.ktor.server.routing.*
class Held { val routes: Route.() -> Unit = { get("/held") { } } }
class Early(app: Application) { init { app.routing { get("/init") { } } } }
class Field(private val router: Routing) { fun add() { router.get("/field") { } } }
context(Store) fun Route.contextual() { get("/context") { } }
fun Application.api(block: Route.() -> Unit) = routing { route("/api", block) }
fun Application.more() = api { get("/more") { } }
fun Application.module(held: Held) {
    routing {
        val base = "/base"
        val id = "id"
        route("$base/x") { get("{$id}") { } }
        route("/in", held.routes)
        contextual()
        listOf("/a", "/b").forEach { post(it) { } }
        for (name in listOf("c", "d")) { put("/$name") { } }
        val group = route("/group") { }
        group.delete("/one") { }
        val json = buildJsonObject { put("key", value) }
        val service = get<Service> { parametersOf(1) }
    }
}`,
  });
  expect(brief(repository).map((route) => route.replace(' > lambda', ''))).toEqual([
    'DELETE /group/one',
    'GET /api/more',
    'GET /base/x/{id}',
    'GET /context',
    'GET /field',
    'GET /in/held',
    'GET /init',
    'POST /a',
    'POST /b',
    'PUT /c',
    'PUT /d',
  ]);
});

test('functions that pass ever longer paths to one another are followed only so far', async () => {
  const calls = ['a', 'b', 'c', 'd'].map((part) => `grow("$path/${part}")`).join('\n');
  const repository = await indexed({
    'App.kt': `import io.ktor.server.routing.*
fun Route.grow(path: String) {
${calls}
}
fun Route.again(path: String) {
    get(path) { }
    again("$path/x")
}
fun Application.module() = routing {
    grow("/")
    again("/again")
    get("/plain") { }
}`,
  });
  expect(brief(repository)).toEqual(
    expect.arrayContaining(['GET /again > lambda', 'GET /again/x > lambda', 'GET /… > lambda', 'GET /plain > lambda']),
  );
  expect(routes(repository).length).toBeLessThan(20);
});

test("Javalin: a call that is named like one of JavaScript's own methods is no route", async () => {
  const repository = await indexed({
    'App.java': `import static io.javalin.apibuilder.ApiBuilder.*;
class App { void routes() { valueOf(port); get("/a", ctx -> {}); } }`,
  });
  expect(brief(repository)).toEqual(['GET /a > lambda']);
});
