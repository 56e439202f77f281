import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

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
}
fn actix() { App::new().route("/other", web::get().to(stats)); }`,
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

test('a long Axum chain keeps every route', async () => {
  const chain = Array.from({ length: 300 }, (_, at) => `.route("/r${at}", get(h))`).join('\n');
  const source = `use axum::Router;\nfn h() {}\nfn app() -> Router { Router::new().nest("/v1", Router::new()${chain}) }`;
  expect(routes(await indexed({ 'main.rs': source })).filter((route) => route.startsWith('GET /v1/r'))).toHaveLength(
    300,
  );
});

test("utoipa: a handler's own path counts where routes! names it", async () => {
  const repository = await indexed({
    'Cargo.toml': '[package]\nname = "shop"',
    'src/main.rs': `mod users;
fn app() -> OpenApiRouter {
    let inner = OpenApiRouter::new().routes(routes!(users::list, crate::users::save));
    OpenApiRouter::new().nest("/users", inner).route("/plain", get(users::plain))
}`,
    'src/users.rs': `#[utoipa::path(get, path = "/")]
/// Lists them.
#[instrument]
pub async fn list() {}
#[utoipa::path(method(put, patch), tag = "get", path = "/{id}")]
pub async fn save() {}
#[utoipa::path(get, path = "/described")]
pub async fn plain() {}`,
  });
  expect(routes(repository)).toEqual([
    'GET /plain > plain',
    'GET /users > list',
    'PATCH /users/{id} > save',
    'PUT /users/{id} > save',
  ]);
});
