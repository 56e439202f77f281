import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { routes } from '../../../support/code-graph/routes.ts';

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
