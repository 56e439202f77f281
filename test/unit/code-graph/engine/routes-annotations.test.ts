import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

test('Spring: composed annotations, on a class and on a method', async () => {
  const files = {
    'Admin.java': '@RestController @RequestMapping("/admin") @interface Admin {}',
    'Open.java': '@RequestMapping(method = RequestMethod.POST) @interface Open { String[] value() default {}; }',
    'Api.kt': '@RestController\n@RequestMapping\nannotation class Api(val path: String)',
    'Users.java': '@Admin class Users { @Open("/login") void login() {} @GetMapping void all() {} }',
    'Toys.java': '@Admin("/toys") class Toys { @org.spring.GetMapping void all() {} }',
    'Cars.kt': '@Api(path = "/cars")\nclass Cars {\n  @Open(value = ["a", "b"])\n  fun add() {}\n}',
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    'GET /admin > Users.all',
    'GET /toys > Toys.all',
    'POST /admin/login > Users.login',
    'POST /cars/a > Cars.add',
    'POST /cars/b > Cars.add',
  ]);
  await expectSameAfter(repository, files, [
    { 'Admin.java': files['Admin.java'].replace('/admin', '/staff') },
    { 'Open.java': '@interface Open {}' },
    { 'Open.java': files['Open.java'].replace('POST', 'PUT') },
  ]);
});

test('Spring: the nearest prefix and the nearest mapping win, and an abstract class serves nothing itself', async () => {
  const files = {
    'Base.java': `@RestController @RequestMapping("/api") abstract class Base {
  @GetMapping("/all") void all() {}
  @DeleteMapping("/one") void remove(int id) {} }`,
    'Users.java': `@RequestMapping("/users") class Users extends Base { @PostMapping("/drop") void remove(int id) {} }`,
    'Notes.java': '@RestController class Notes extends Base { @PutMapping("/note") void put() {} }',
    'Search.java':
      '@Controller("bean") @RequestMapping(value = "/s/*", method = GET) class Search { @RequestMapping("q") void q() {} }',
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    'DELETE /api/one > Base.remove',
    'GET /api/all > Base.all',
    'GET /s/q > Search.q',
    'GET /users/all > Base.all',
    'POST /users/drop > Users.remove',
    'PUT /api/note > Notes.put',
  ]);
  await expectSameAfter(repository, files, [
    { 'Base.java': files['Base.java'].replace('/api', '/v2') },
    { 'Base.java': files['Base.java'].replace('int id', '') },
    { 'Base.java': 'abstract class Base {}' },
    { 'Base.java': files['Base.java'] },
  ]);
});

test("Spring: a client's interface is served only where a controller implements it", async () => {
  const repository = await indexed({
    'Apis.java': `@FeignClient("a") interface Own { @GetMapping("/own") void own(); }
@FeignClient("b") interface Other { @GetMapping("/other") void other(); }
@HttpExchange("/pets") interface Pets { @PostExchange("/new") void add(); }
interface Remote { @GetExchange("/remote") void remote(); }
@RestController class Server implements Own {}
@RestController class Shop implements Pets {}`,
  });
  expect(routes(repository)).toEqual(['GET /own > Own.own', 'POST /pets/new > Pets.add']);
});

test('Spring: sums of constants, placeholders, and what is known only at run time', async () => {
  const repository = await indexed({
    'Paths.java':
      'interface Paths { String API = "/api"; String V = "/v"; String V1 = API + V + "1"; String BOTH = API + V; }',
    'A.java': `@RestController class A {
  @GetMapping(Paths.V1 + Paths.V) void sum() {}
  @GetMapping(Paths.BOTH) void both() {}
  @GetMapping("\${shop.base:/shop}/{id:\\\\d+}") void usual() {}
  @GetMapping("\${shop.base}/set") void set() {}
  @GetMapping(Library.BASE + "/outside") void outside() {} }`,
    'B.kt': `const val NAME = "b"
const val ROOT = Paths.API + Paths.V
@RestController
@RequestMapping(ROOT)
class B {
  @GetMapping("$NAME-list")
  fun list() {}
  @PutMapping("\\\${b.path:put}")
  fun put() {}
  @PostMapping(value = [])
  fun post() {}
}`,
  });
  expect(routes(repository)).toEqual([
    'GET /api/v > A.both',
    'GET /api/v/b-list > B.list',
    'GET /api/v1/v > A.sum',
    'GET /set > A.set',
    'GET /shop/{id:\\d+} > A.usual',
    'GET /…/outside > A.outside',
    'POST /api/v > B.post',
    'PUT /api/v/put > B.put',
  ]);
});

test('Spring: addPathPrefix, by annotation, by package and by a predicate that is not understood', async () => {
  const config = (calls: string): string =>
    `class Config { void configurePathMatch(PathMatchConfigurer paths) { ${calls} } }`;
  const files = {
    'Config.java': config(`paths.addPathPrefix("/api", HandlerTypePredicate.forAnnotation(RestController.class))
      .addPathPrefix("/staff", HandlerTypePredicate.forBasePackage("shop.admin"));`),
    'A.java': 'package shop; @RestController class A { @GetMapping("/a") void a() {} }',
    'B.java': 'package shop.admin.web; @Controller class B { @GetMapping("/b") void b() {} }',
    'C.java': 'package shop; @Controller class C { @GetMapping("/c") void c() {} }',
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual(['GET /api/a > A.a', 'GET /c > C.c', 'GET /staff/b > B.b']);
  await expectSameAfter(repository, files, [{ 'Config.java': config('paths.addPathPrefix("/api", this::fits);') }]);
  expect(routes(repository)).toEqual(['GET /…/a > A.a', 'GET /…/b > B.b', 'GET /…/c > C.c']);
});

test('JAX-RS: sub-resources, and the path of the application', async () => {
  const files = {
    'App.java': '@ApplicationPath("/rest/*") class App extends Application {}',
    'Users.java': `@Path("users") class Users {
  @Path("{id}") User one() {}
  @Path("keys") Class<Keys> keys() {}
  @Path("any") Object any() {} }`,
    'User.java': '@Path("/") class User { @GET void show() {} @Path("keys") Keys keys() {} }',
    'Keys.java': 'class Keys { @DELETE @Path("{key}") void remove() {} }',
    'Lost.java': 'import jakarta.ws.rs.*;\nclass Lost { @PUT @Path("lost") void put() {} }',
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    'DELETE /rest/users/keys/{key} > Keys.remove',
    'DELETE /rest/users/{id}/keys/{key} > Keys.remove',
    'GET /rest/users/{id} > User.show',
    'PUT /rest/…/lost > Lost.put',
  ]);
  await expectSameAfter(repository, files, [
    { 'Keys.java': files['Keys.java'].replace('} }', '} @POST void add() {} }') },
    { 'App.java': 'class App {}' },
  ]);
});

test('Micronaut, servlets and WebSocket endpoints', async () => {
  const repository = await indexed({
    'Books.java': `@Controller("/books") class Books implements Shelf { @Get(uris = {"/a", "/b"}) void list() {} }
interface Shelf { @Post void add(); }
@Client("/far") interface Far { @Get("/x") void x(); }`,
    'Files.java': `@WebServlet(name = "files", urlPatterns = "/files/*") class Files extends HttpServlet { void doGet() {} void doPost() {} }
@WebServlet("/all") class All extends HttpServlet { void service() {} }
@ServerEndpoint("/chat") class Chat {}`,
  });
  expect(routes(repository)).toEqual([
    'ANY /all > All.service',
    'GET /books/a > Books.list',
    'GET /books/b > Books.list',
    'GET /files/* > Files.doGet',
    'POST /books > Shelf.add',
    'POST /files/* > Files.doPost',
    'WEBSOCKET /chat > Chat',
  ]);
});

test('Spring: view controllers', async () => {
  const repository = await indexed({
    'Web.java': `class Web { void addViewControllers(ViewControllerRegistry views) {
  views.addViewController("/login").setViewName("login");
  views.addRedirectViewController("/", "/home"); } }`,
  });
  expect(routes(repository)).toEqual(['GET / > Web.addViewControllers', 'GET /login > Web.addViewControllers']);
});

test.each([
  ['a list over several lines', '@RequestMapping(value = [\n  "/a",\n  "/b"\n])\nclass C('],
  ['an indented end', '@RequestMapping(\n  value = ["/a",\n    "/b"])\n@Tag(name = "x")\nclass C('],
  ['one line', '@RestController @RequestMapping("/a", "/b") class C('],
  ['comments', '@RequestMapping("/a", "/b") // both\n/** Doc. */\n@Suppress("x") // why\nopen class C('],
  ['an empty line', '@RequestMapping(\n  "/a",\n\n  // old\n  "/b",\n)\n\ninternal class C @Autowired constructor('],
  [
    'nested annotations',
    '@RequestMapping(path = arrayOf("/a", "/b"))\n@Tags(value = [\n  Tag(name = "a"),\n  Tag(name = "b", description = """\nText\n""")\n])\nclass C(',
  ],
])("Spring: a Kotlin class's prefix, with %s", async (_, head) => {
  const repository = await indexed({
    'C.kt': `package shop

import a.B

@RestController
${head}
  private val b: B,
) {
  @PostMapping(value = ["/x"], consumes = [JSON])
  @Operation(summary = "s")
  fun x(@RequestBody @Valid body: B): B = b
}

class Other`,
  });
  expect(routes(repository)).toEqual(['POST /a/x > C.x', 'POST /b/x > C.x']);
});

test("Spring: a mapping on a Kotlin getter is not taken for the next function's", async () => {
  const repository = await indexed({
    'C.kt': `@RestController
class C {
  val first: String
    @GetMapping("/first")
    get() = ""

  @PostMapping("/second")
  fun second() {}

  @get:GetMapping("/third")
  val third = ""

  val last: String
    @GetMapping("/last")
    get() = ""
}`,
  });
  expect(routes(repository)).toEqual(['GET /first > C', 'GET /last > C', 'GET /third > C', 'POST /second > C.second']);
});

test('JAX-RS: locators that lead back to one another', async () => {
  const repository = await indexed({
    'All.java': `import jakarta.ws.rs.*;
@Path("a") class A { @GET void show() {} @Path("b") B b() {} }
class B { @PUT void put() {} @Path("back") A back() {} }`,
  });
  expect(routes(repository)).toEqual(['GET /a > A.show', 'GET /…/back > A.show', 'PUT /a/b > B.put']);
});

test('Spring: a mapping in a bean that is no controller serves nothing', async () => {
  const repository = await indexed({
    'Errors.java': `@ControllerAdvice class Errors { @GetMapping("/error") void show() {} }
@Component @RequestMapping("/old") class Old { @GetMapping void show() {} }`,
  });
  expect(routes(repository)).toEqual(['GET /old > Old.show']);
});

test('Spring: WebSocket handlers and STOMP endpoints', async () => {
  const repository = await indexed({
    'Sockets.java': `class Sockets {
  void stomp(StompEndpointRegistry registry) { registry.addEndpoint("/a", "/b").withSockJS(); }
  void plain(WebSocketHandlerRegistry registry) { registry.addHandler(new Echo(), "/echo"); }
}`,
  });
  expect(routes(repository)).toEqual([
    'WEBSOCKET /a > Sockets.stomp',
    'WEBSOCKET /b > Sockets.stomp',
    'WEBSOCKET /echo > Sockets.plain',
  ]);
});
