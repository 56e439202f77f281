import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { brief } from '../../../support/code-graph/routes.ts';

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

test("Javalin: a call that is named like one of JavaScript's own methods is no route", async () => {
  const repository = await indexed({
    'App.java': `import static io.javalin.apibuilder.ApiBuilder.*;
class App { void routes() { valueOf(port); get("/a", ctx -> {}); } }`,
  });
  expect(brief(repository)).toEqual(['GET /a > lambda']);
});
