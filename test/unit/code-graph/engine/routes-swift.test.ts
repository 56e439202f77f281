import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

const VAPOR = {
  'routes.swift': `import Vapor
struct Auth: AsyncMiddleware { func respond(to request: Request) {} }
func routes(_ app: Application) throws {
    app.get { req in req.client.get("remote") { _ in } }
    let api = app.grouped("api", Paths.version)
    try api.grouped(Auth()).register(collection: Todos())
    let todos = Todos()
    api.group("admin") { admin in
        admin.on(.PUT, "flags", .parameter("name"), body: .stream, use: todos.index)
    }
}`,
  'Paths.swift': 'import Vapor\nenum Paths { static let version: PathComponent = .constant("v1") }',
  'Todos.swift': `import Vapor
struct Todos: RouteCollection {
    static let version: PathComponent = "other"
    func boot(routes: any RoutesBuilder) throws {
        let todos = routes.grouped("todos")
        todos.get(use: index)
        todos.group(":id") { $0.delete(use: self.remove) }
    }
    func index(req: Request) {}
    func remove(req: Request) { Todo.query(on: req.db).delete() }
}`,
};

test('Vapor: groups, collections and constants from other files', async () => {
  const repository = await indexed(VAPOR);
  expect(routes(repository)).toEqual([
    'DELETE /api/v1/todos/:id > Todos.remove',
    'GET / > routes.<anonymous>',
    'GET /api/v1/todos > Todos.index',
    'PUT /api/v1/admin/flags/:name > Todos.index',
  ]);
  expect(edges(repository, 'GUARDS').filter((edge) => edge.includes('.'))).toEqual([
    'Auth.respond > DELETE /api/v1/todos/:id',
    'Auth.respond > GET /api/v1/todos',
  ]);
  await expectSameAfter(repository, VAPOR, [{ 'Paths.swift': VAPOR['Paths.swift'].replace('v1', 'v2') }]);
});

const VAPOR_HELPERS = {
  'Groups.swift': `import Vapor
struct Auth: AsyncMiddleware { func respond(to request: Request) {} }
protocol Site {}
extension Site {
    var idParam: PathComponent { PathComponent(":id") }
    func pages(_ app: Application, title: Int = 0, path: PathComponent...) -> RoutesBuilder {
        var builder = app.grouped("site").signedIn(under: path)
        if title > 0 { builder = builder.grouped("titled") }
        return builder
    }
    func cache(_ app: Application) -> Cache { app.cache }
}
extension RoutesBuilder {
    func signedIn(under path: PathComponent...) -> RoutesBuilder { self.grouped(path).grouped([Auth()]) }
}`,
  'Posts.swift': `import Vapor
struct Posts: Site {
    func add(_ app: Application) {
        let api = app.grouped("api").signedIn()
        api.get(idParam, use: show)
        pages(app, title: 1, path: "admin", "posts").grouped("all").post(use: show)
        let store = cache(app)
        store.get("key") { _ in }
    }
    func show(req: Request) {}
}`,
};

test('Vapor: groups that a function returns, and computed path components', async () => {
  const repository = await indexed(VAPOR_HELPERS);
  expect(routes(repository)).toEqual(['GET /api/:id > Posts.show', 'POST /site/admin/posts/titled/all > Posts.show']);
  expect(edges(repository, 'GUARDS').filter((edge) => edge.includes('.'))).toEqual([
    'Auth.respond > GET /api/:id',
    'Auth.respond > POST /site/admin/posts/titled/all',
  ]);
  await expectSameAfter(repository, VAPOR_HELPERS, [
    { 'Groups.swift': VAPOR_HELPERS['Groups.swift'].replace('"site"', '"web"') },
    { 'Groups.swift': VAPOR_HELPERS['Groups.swift'].replace('[Auth()]', '[]') },
  ]);
});

test('Vapor: a constant is a path component even if its name is like that of middleware', async () => {
  const repository = await indexed({
    'routes.swift': `import Vapor
enum OAuth {
    static let uri: PathComponent = "oauth"
    static let auth: PathComponent = "auth"
}
func show(req: Request) {}
func routes(_ app: Application) {
    app.grouped(OAuth.uri, OAuth.auth).grouped(app.sessions.middleware).get(use: show)
}`,
  });
  expect(routes(repository)).toEqual(['GET /oauth/auth > show']);
  expect(edges(repository, 'GUARDS')).toEqual([]);
});

test('Vapor: components from constants, cases, interpolation and parameters', async () => {
  const files = {
    'Names.swift': `enum Names { static let id = "userID" }
enum Page: String { case about, terms = "legal" }`,
    'Parts.swift': `import Vapor
extension PathComponent { static let api: PathComponent = "api" }
enum Paths { static let both: [PathComponent] = ["a", .parameter(Names.id)] }
func made() -> PathComponent { random() }
func limiter() -> Middleware { Limiter() }
func crud(_ routes: RoutesBuilder, at name: PathComponent) { routes.grouped(name).post(use: show) }`,
    'routes.swift': `import Vapor
struct Check: Middleware {}
let check = Check()
func show(req: Request) {}
func routes(_ app: Application) {
    app.grouped(.api).grouped(check, limiter()).get(":\\(Names.id)", use: show)
    app.get(Paths.both, use: show)
    app.get(.constant(Page.about.rawValue), PathComponent(stringLiteral: Page.terms.rawValue), use: show)
    app.put("x", made(), use: show)
    app.grouped(made()).delete("y", use: show)
    app.patch("p/q".pathComponents, use: show)
    crud(app.grouped("v1"), at: "cars")
    crud(app, at: "toys")
}
struct Own {
    static let name = "own"
    func add(_ app: Application) { app.grouped(app.sessions.middleware, cors).get("\\(Self.name)", use: show) }
}`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    'DELETE /…/y > show',
    'GET /a/:userID > show',
    'GET /about/legal > show',
    'GET /api/:userID > show',
    'GET /own > show',
    'PATCH /p/q > show',
    'POST /toys > show',
    'POST /v1/cars > show',
    'PUT /x/… > show',
  ]);
  await expectSameAfter(repository, files, [
    { 'Names.swift': files['Names.swift'].replace('userID', 'id').replace('legal', 'law') },
  ]);
});

test('Vapor: routers that are no parameter, lists of collections, and blocks', async () => {
  const collection = (name: string): string =>
    `struct ${name}: RouteCollection { func boot(routes: RoutesBuilder) { routes.get("${name}", use: show) } }`;
  const repository = await indexed({
    'All.swift': ['A', 'B', 'C', 'D'].map(collection).join('\n'),
    'main.swift': `import Vapor
let server = try await Application.make(env)
server.get("top", use: show)`,
    'routes.swift': `import Vapor
func show(req: Request) {}
extension RoutesBuilder {
    func health() { get("health", use: show) }
    func admin(_ configure: (RoutesBuilder) -> Void) { configure(grouped("admin")) }
}
struct Hooks {
    let app: Application
    init(app: Application) { app.post("made", use: show) }
    func own() { self.app.put("own", use: show) }
    func hook(args: Arguments) { args.builder.get("hook", use: show) }
}
func routes(_ app: Application) throws {
    let api = app.grouped("api")
    for one in [A(), B()] as [RouteCollection] { try api.register(collection: one) }
    let more: [RouteCollection] = [C()]
    try more.forEach { try api.grouped("more").register(collection: $0) }
    for one in discovered() { try app.grouped("found").register(collection: one) }
    api.health()
    api.admin { admin in admin.delete("all", use: show) }
    api.groupedOpenAPI(tags: "a").get("told", use: show).openAPI(summary: "b")
}`,
  });
  expect(routes(repository).map((route: string) => route.replace(' > show', ''))).toEqual([
    'DELETE /api/admin/all',
    'GET /api/A',
    'GET /api/B',
    'GET /api/health',
    'GET /api/more/C',
    'GET /api/told',
    'GET /found/D',
    'GET /top',
    'GET /…/hook',
    'POST /made',
    'PUT /own',
  ]);
});

test('Hummingbird: groups, collections, middleware and the result builder', async () => {
  const files = {
    'App.swift': `import Hummingbird
struct Auth: RouterMiddleware { func handle() {} }
func build() -> Router<Context> {
    let router = Router(context: Context.self)
    router.get("/health") { _, _ in .ok }
    router.ws("live") { _, _ in .upgrade() } onUpgrade: { _, _, _ in }
    router.add(middleware: Auth())
    Todos<Context>().addRoutes(to: router.group("todos"))
    router.addRoutes(Todos<Context>().endpoints, atPath: "/v2")
    let own = RouteCollection(context: Context.self)
    own.on("x", method: .put) { _, _ in .ok }
    router.group("own").addRoutes(own)
    return router
}
func other() {
    let router = RouterBuilder(context: Context.self) {
        RouteGroup("b") { Users() }
    }
}`,
    'Todos.swift': `import Hummingbird
struct Todos<Context> {
    func addRoutes(to group: some RouterMethods<Context>) { group.get(use: list).post("{id}", use: self.list) }
    var endpoints: RouteCollection<Context> { RouteCollection(context: Context.self).delete(":id", use: list) }
    func list() {}
}
struct Users: RouterController {
    var body: some RouterMiddleware<Context> {
        Post("signup", handler: self.add)
        Get("me") {
            Auth()
            self.add
        }
    }
    func add() {}
}`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    'DELETE /v2/:id > Todos.list',
    'GET /b/me > Users.add',
    'GET /health > build.<anonymous>',
    'GET /todos > Todos.list',
    'POST /b/signup > Users.add',
    'POST /todos/{id} > Todos.list',
    'PUT /own/x > build.<anonymous>',
    'WEBSOCKET /live > build.<anonymous>',
  ]);
  expect(edges(repository, 'GUARDS').filter((edge) => edge.startsWith('Auth.handle'))).toEqual([
    'Auth.handle > DELETE /v2/:id',
    'Auth.handle > GET /b/me',
    'Auth.handle > GET /todos',
    'Auth.handle > POST /todos/{id}',
    'Auth.handle > PUT /own/x',
  ]);
  await expectSameAfter(repository, files, [{ 'Todos.swift': files['Todos.swift'].replace('endpoints', 'others') }]);
});

test("Vapor: a path that an enum's property gives for each case", async () => {
  const files = {
    'Page.swift': `import Vapor
enum Page: String {
    case home, help, faq, user, odd
    var name: String { "\\(rawValue)-page" }
    var path: [PathComponent] {
        switch self {
        case .home: return []
        case .user: return ["users", ":id"]
        case .odd:
            log()
            return made()
        default: return ["pages", .constant(name)]
        }
    }
}`,
    'routes.swift': `import Vapor
func show(req: Request) {}
func routes(_ app: Application) {
    app.get(Page.home.path, use: show)
    app.get(Page.user.path, use: show)
    app.get(Page.help.path, use: show)
    app.put(Page.odd.path, use: show)
    app.post(Page.faq.name.pathComponents, use: show)
}`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    'GET / > show',
    'GET /pages/help-page > show',
    'GET /users/:id > show',
    'POST /faq-page > show',
    'PUT /… > show',
  ]);
  await expectSameAfter(repository, files, [{ 'Page.swift': files['Page.swift'].replace('"users"', '"people"') }]);
});

test('Vapor: locals that double at each step end as a computed path', async () => {
  const locals = Array.from({ length: 40 }, (_, at) => `let p${at + 1} = [p${at}, p${at}]`).join('\n');
  const repository = await indexed({
    'routes.swift': `import Vapor\nfunc routes(_ app: Application) {\nlet p0 = "a"\n${locals}\napp.get(p40) { _ in }\n}`,
  });
  expect(routes(repository)).toEqual([expect.stringMatching(/^GET \/…/)]);
});

test('Vapor: a call that describes a route is no call on its router', async () => {
  const repository = await indexed({
    'routes.swift': `import Vapor
extension RoutesBuilder { func docs() { get("docs") { _ in } } }
extension Route { func docs() {} }
func routes(_ app: Application) {
    app.grouped("api").get("a") { _ in }.docs()
    app.grouped("help").docs()
    func local(_ routes: RoutesBuilder) { routes.get("b") { _ in } }
    local(app.grouped("inner"))
}`,
  });
  expect(routes(repository).map((one) => one.split(' > ')[0])).toEqual([
    'GET /api/a',
    'GET /help/docs',
    'GET /inner/b',
  ]);
});

test("Hummingbird: every side of a builder's condition is read", async () => {
  const repository = await indexed({
    'App.swift': `import Hummingbird
func build() {
    let router = RouterBuilder(context: Context.self) {
        if a { Get("a", handler: show) } else if b { Get("b", handler: show) } else { Get("c", handler: show) }
    }
}`,
  });
  expect(routes(repository)).toEqual(['GET /a', 'GET /b', 'GET /c']);
});
