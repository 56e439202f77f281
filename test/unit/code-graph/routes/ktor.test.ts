import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { brief, expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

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
