import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';
import { newFolder, toolsFor, write } from '../../../support/code-graph/tools.ts';

const AXUM = {
  'Cargo.toml': '[package]\nname = "shop"',
  'src/main.rs': `use axum::{middleware::from_fn, routing::{get, post}, Router};
mod users;
const HEALTH: &str = "/health";
fn auth() {}
fn stats() {}
async fn main() {
    let users = users::router().layer(from_fn(auth));
    let mut api = Router::new().nest("/users", users).nest("/admin", Router::new().route("/stats", get_cached(stats)));
    if debug { api = api.route("/debug", axum::routing::any(stats)); }
    let app = Router::new().route(HEALTH, get(|| async { "ok" })).nest("/api", api.with_state(state));
    axum::serve(listener, app).await.unwrap();
}`,
  'src/users.rs': `use axum::{routing::{get, on}, Router};
fn list() {} fn create() {} fn show() {}
pub fn router() -> Router { Router::new().route("/", get(list).post(create)).merge(one()) }
#[test] fn alone() { let app = Router::new().merge(router()); }
fn one() -> Router { Router::new().route("/{id}", on(MethodFilter::GET.or(MethodFilter::HEAD), show)) }`,
};

test('Axum routers are nested and merged through variables and functions', async () => {
  const repository = await indexed(AXUM);
  expect(routes(repository)).toEqual([
    'ANY /api/debug > stats',
    'GET /api/admin/stats > stats',
    'GET /api/users > list',
    'GET /api/users/{id} > show',
    'GET /health > main.<anonymous>',
    'HEAD /api/users/{id} > show',
    'POST /api/users > create',
  ]);
  expect(edges(repository, 'GUARDS').map((edge) => edge.split(' ')[3])).toEqual([
    '/api/users',
    '/api/users/{id}',
    '/api/users/{id}',
    '/api/users',
  ]);
  await expectSameAfter(repository, AXUM, [
    { 'src/main.rs': AXUM['src/main.rs'].replace('"/users"', '"/people"') },
    { 'src/users.rs': AXUM['src/users.rs'].replace('fn router', 'fn gone') },
  ]);
});

test('a route in a module of tests is marked as a test', async () => {
  const routed = 'mod tests { fn app() -> Router { Router::new().route("/mock", get(h)) } }';
  const files = {
    'lib.rs': `use axum::Router;\nfn app() -> Router { Router::new().route("/real", get(h)) }\n#[cfg(test)]\n${routed}`,
  };
  const repository = await indexed(files);
  const marked = repository.database.prepare("SELECT name FROM nodes WHERE kind = 'route' AND test").all();
  expect(marked.map(({ name }) => name)).toEqual(['GET /mock']);
  await expectSameAfter(repository, files, [{ 'lib.rs': files['lib.rs'].replace('#[cfg(test)]', '') }]);
});

test('Axum nests what a method returns, and the router of a tuple', async () => {
  const source = `use axum::Router;
struct Api;
impl Api {
    fn new() -> Self { Api }
    fn router(self) -> Router { Router::new().route("/own", get(list)) }
}
#[utoipa::path(post, tag = "get", path = "/documented")]
fn list() {}
fn app() -> Router {
    let api = Api::new();
    let (documented, spec) = OpenApiRouter::new().routes(routes!(list)).split_for_parts();
    Router::new().nest("/a", api.router()).nest("/b", Api::new().router()).nest("/c", documented)
}`;
  expect(routes(await indexed({ 'main.rs': source }))).toEqual([
    'GET /a/own > list',
    'GET /b/own > list',
    'POST /c/documented > list',
  ]);
});

test('a long Axum chain keeps every route', async () => {
  const chain = Array.from({ length: 300 }, (_, at) => `.route("/r${at}", get(h))`).join('\n');
  const source = `use axum::Router;\nfn h() {}\nfn app() -> Router { Router::new().nest("/v1", Router::new()${chain}) }`;
  expect(routes(await indexed({ 'main.rs': source })).filter((route) => route.startsWith('GET /v1/r'))).toHaveLength(
    300,
  );
});

const ACTIX = {
  'Cargo.toml': '[package]\nname = "shop"',
  'src/main.rs': `use actix_web::{guard, middleware::from_fn, web, App, HttpServer};
mod users;
const API: &str = "/api";
fn auth() {} fn health() {} fn upload() {}
async fn main() {
    HttpServer::new(move || {
        let mut api = web::scope(API).wrap(from_fn(auth)).configure(users::config);
        if uploads { api = api.service(web::resource("/files").guard(guard::Put()).to(upload)); }
        App::new()
            .route("/health", web::get().to(health))
            .service(api)
            .service(web::scope(&format!("{API}/{}", version())).configure(|cfg| {
                cfg.route("/a", web::to(health));
                cfg.service(users::avatar);
            }))
    }).bind(address)?.run().await
}`,
  'src/users.rs': `use actix_web::{get, route, web};
fn list() {} fn add() {}
pub fn config(cfg: &mut web::ServiceConfig) {
    more(cfg);
    cfg.service(web::scope("/users").service(web::resource("").route(web::get().to(list)).post(add)).service(show));
}
fn more(cfg: &mut web::ServiceConfig) { cfg.route("/me", web::method(Method::PATCH).to(add)); }
#[get("/{id}")]
async fn show() {}
#[route("/avatar", method = "GET", method = "HEAD")]
pub async fn avatar() {}`,
};

test('Actix has routes from scopes, resources, attributes and configure', async () => {
  const repository = await indexed(ACTIX);
  expect(routes(repository)).toEqual([
    'ANY /api/…/a > health',
    'GET /api/users > list',
    'GET /api/users/{id} > show',
    'GET /api/…/avatar > avatar',
    'GET /health > health',
    'HEAD /api/…/avatar > avatar',
    'PATCH /api/me > add',
    'POST /api/users > add',
    'PUT /api/files > upload',
  ]);
  expect(edges(repository, 'GUARDS')).toEqual([
    'auth > GET /api/users',
    'auth > GET /api/users/{id}',
    'auth > PATCH /api/me',
    'auth > POST /api/users',
    'auth > PUT /api/files',
  ]);
  await expectSameAfter(repository, ACTIX, [
    { 'src/users.rs': ACTIX['src/users.rs'].replace('fn list', 'fn first() {} fn list') },
    { 'src/main.rs': ACTIX['src/main.rs'].replace('"/api"', '"/v2"') },
  ]);
});

test('Rocket mounts lists of handlers, also those that functions return', async () => {
  const repository = await indexed({
    'Cargo.toml': '[package]\nname = "shop"',
    'src/main.rs': `#[macro_use] extern crate rocket;
mod users;
#[get("/")] fn index() {}
fn launch() -> _ {
    let base = &settings.base;
    rocket::build().mount("/", routes![index]).mount(format!("{base}/users"), users::all()).mount(pick(), routes![users::odd])
}`,
    'src/users.rs': `#[get("/?<page>", rank = 2)] fn list() {}
#[post("/<id>", data = "<form>")] fn save() {}
#[route(PUT, uri = "/odd")] pub fn odd() {}
fn writes() -> Vec<rocket::Route> { routes![save] }
pub fn all() -> Vec<rocket::Route> { let mut all = routes![list]; all.extend(writes()); all }`,
  });
  expect(routes(repository)).toEqual([
    'GET / > index',
    'GET /users > list',
    'POST /users/<id> > save',
    'PUT /…/odd > odd',
  ]);
});

test('Axum reads paths and methods through variables, and marks what is computed', async () => {
  const source = `use axum::{routing::get, Router};
static V1: &str = "/v1";
const OLD: &str = concat!("/v", "0");
fn base_path() -> String { format!("{OLD}/api") }
fn list() {} fn add() {}
fn app() -> Router {
    let path = format!("{}/users/{{id}}", V1);
    let methods = get(list).merge(post(add));
    let inner = Router::new().route(&path, methods).route("/service", proxy());
    let inner = if logs { inner.layer(trace()) } else { inner };
    Router::new().nest(&self.config.root, inner).route(&base_path(), get(add)).nest(tenant(), Router::new().route("/a", get(list)))
}`;
  expect(routes(await indexed({ 'main.rs': source }))).toEqual([
    'ANY /service',
    'GET /v0/api > add',
    'GET /v1/users/{id} > list',
    'GET /…/a > list',
    'POST /v1/users/{id} > add',
  ]);
});

test('Poem, Salvo and Loco', async () => {
  const handlers = 'fn list() {} fn add() {}';
  const repository = await indexed({
    'poem.rs': `use poem::{get, Route}; ${handlers}
fn app() -> Route { Route::new().nest("/poem", Route::new().at("/a", get(list).post(add)).at("/b", add)) }`,
    'salvo.rs': `use salvo::prelude::*; ${handlers}
fn app() -> Router { Router::with_path("salvo").get(list).push(Router::new().path("{id}").put(add)) }`,
    'loco.rs': `use loco_rs::prelude::*; ${handlers}
fn notes() -> Routes { Routes::new().prefix("notes").add("/", get(list)) }
fn all() -> AppRoutes { AppRoutes::with_default_routes().prefix("/loco").add_route(notes()) }`,
  });
  expect(routes(repository)).toEqual([
    'ANY /poem/b > add',
    'GET /loco/notes > list',
    'GET /poem/a > list',
    'GET /salvo > list',
    'POST /poem/a > add',
    'PUT /salvo/{id} > add',
  ]);
});

test('the answer says where a setting was left out, what is not mounted and what is not read', async () => {
  const root = write(newFolder(), {
    'main.go':
      'package main\nimport "github.com/gin-gonic/gin"\nfunc main() {\n gin.New().Group(cfg.Root).GET("/a", main) }',
    'rest.go': 'package main\nimport "github.com/emicklei/go-restful/v3"',
    'app.rs': 'use axum::Router;\nfn app() -> Router { Router::new().nest(&config.root, other()) }',
    'loose.rs': '#[get("/loose")]\nfn loose() {}',
    'warp.rs': '\nuse warp::{Filter, Reply};',
  });
  const answer = await toolsFor([root]).ask('routes');
  expect(answer).toContain('a prefix that a setting gives, at app.rs:2, main.go:4.');
  expect(answer).toContain('mount the router of loose.rs:2.');
  expect(answer).toContain('the framework imported at rest.go:2, warp.rs:2.');
});

test('a router that doubles again and again costs only its own file', async () => {
  const doubled = 'let a = Router::new().nest("/x", a.clone()).nest("/y", a);\n'.repeat(60);
  const app = (more: string): string =>
    `use axum::Router;\nfn app() -> Router { let a = Router::new().route("/a", get(h));\n${more} a }`;
  expect(routes(await indexed({ 'huge.rs': app(doubled), 'small.rs': app('') }))).toEqual(['GET /a']);
});

test('the answer names a group that only an injector passes, and Flask-Admin', async () => {
  const part = (name: string): string => `package main\nimport "github.com/gin-gonic/gin"
func ${name}(group *gin.RouterGroup) { group.GET("/${name}", main) }`;
  const root = write(newFolder(), {
    'go.mod': 'module shop',
    'main.go': `package main\nimport ("github.com/gin-gonic/gin"; "go.uber.org/fx")
func main() { called(gin.New().Group("/v1")); fx.New(fx.Invoke(injected)) }`,
    'called.go': part('called'),
    'injected.go': part('injected'),
    'admin.py': 'from flask_admin.base import expose',
  });
  const answer = await toolsFor([root]).ask('routes');
  expect(answer).toContain('mount the router of injected.go:3.');
  expect(answer).toContain('the framework imported at admin.py:1.');
});

test('a function nests and guards the router that it is passed', async () => {
  const files = {
    'Cargo.toml': '[package]\nname = "shop"',
    'src/main.rs': `use axum::{routing::get, Router}; mod wrap;
fn list() {}
fn users() -> Router { Router::new().route("/users", get(list)) }
fn app() -> Router {
    let own = Router::new().route("/own", get(list));
    Router::new().nest("/a", wrap::versioned(users())).nest("/b", wrap::versioned(own))
}`,
    'src/wrap.rs': `use axum::Router; fn auth() {}
pub fn versioned(inner: Router) -> Router { Router::new().nest("/v1", inner).layer(from_fn(auth)) }`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual(['GET /a/v1/users > list', 'GET /b/v1/own > list']);
  expect(edges(repository, 'GUARDS')).toEqual(['auth > GET /a/v1/users', 'auth > GET /b/v1/own']);
  await expectSameAfter(repository, files, [
    { 'src/wrap.rs': files['src/wrap.rs'].replace('/v1', '/v2') },
    { 'src/main.rs': `fn first() {}\n${files['src/main.rs']}` },
  ]);
});

test('a shadowed variable means the earlier one, and only a setting at the start is left out', async () => {
  const source = `use axum::Router;
fn app() -> Router {
    let path = "/api"; let path = format!("{path}/users");
    Router::new().route(&path, get(h)).route(&format!("/v/{}/a", config.version), get(h)).route(&config.metrics, put(h))
}`;
  expect(routes(await indexed({ 'main.rs': source }))).toEqual(['GET /api/users', 'GET /v/…/a', 'PUT /…']);
});

test('strings and arguments that multiply are read in bounded work', async () => {
  const source = `use axum::Router;
fn app() -> Router {
    let a = Router::new().route("/a", get(h));
    ${`let p = format!("${'{p}'.repeat(30)}"); let a = Pair(a.clone(), a); let a = both(a.clone(), a);\n`.repeat(40)}
    a.route(&p, put(h))
}`;
  expect(routes(await indexed({ 'main.rs': source }))).toEqual(['GET /a', expect.stringMatching(/^PUT \/…+$/)]);
});
