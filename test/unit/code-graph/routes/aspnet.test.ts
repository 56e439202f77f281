import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

const ASPNET = {
  'Base.cs': `[ApiController, Route("api/[controller]")]
public abstract class ApiBase : ControllerBase { [HttpGet("ping")] public void Ping() {} }
public static class Paths { public const string Items = "items"; }
public class AuditAttribute : ActionFilterAttribute { public override void OnActionExecuting() {} }`,
  'Orders.cs': `public class OrdersController : ApiBase {
  [HttpGet] public void List() {}
  [HttpGet("{id:int}", Name = "one"), Audit] public void One() {}
  [HttpPost($"{{id}}/{Paths.Items}")] public void Add() {}
  [HttpPut] [HttpPatch] [Route("[action]")] public void RenameAsync() {}
  [HttpDelete("~/purge")] public void Purge() {}
  [NonAction] public void Helper() {}
  private void Hidden() {}
}
public class HomeController : Controller { public void About() {} }`,
  'Program.cs': `var app = WebApplication.Create();
app.MapGet("/", () => "hello");
var v1 = app.MapGroup("/v1").RequireAuthorization();
v1.MapGroup("/todos").MapTodos().AddEndpointFilter<Check>();
app.MapControllerRoute(name: "default", pattern: "{controller=Home}/{action=Index}/{id?}");`,
  'Todos.cs': `public class Check { public void InvokeAsync() {} }
public static class Todos {
  public static RouteGroupBuilder MapTodos(this RouteGroupBuilder group) {
    group.MapGet("/", All);
    group.MapMethods("/{id}", new[] { "PUT", "PATCH" }, All).WithName("x");
    return group;
  }
  static void All() {}
}`,
  'Areas/Shop/Pages/Cart/Index.cshtml': '\uFEFF@page "{id?}"\r\n<h1>Cart</h1>',
  'Areas/Shop/Pages/Cart/Index.cshtml.cs':
    'public class CartModel : PageModel { public void OnGet() {} public void OnPostAsync() {} public void OnPostClearAsync() {} }',
  'Pages/Search.cshtml': '@page\n@functions {\n  public void OnGet() {}\n  public void OnPost() {}\n}',
  'Pages/_Layout.cshtml': '<html></html>',
  'Counter.razor': '@page "/counter"\n<p></p>',
};

test('ASP.NET has routes from attributes, minimal APIs and pages', async () => {
  const repository = await indexed(ASPNET);
  expect(routes(repository)).toEqual([
    'ANY /Home/About > HomeController.About',
    'DELETE /purge > OrdersController.Purge',
    'GET / > <anonymous>',
    'GET /Search > OnGet, Pages/Search.cshtml',
    'GET /Shop/Cart/{id?} > Areas/Shop/Pages/Cart/Index.cshtml, CartModel.OnGet',
    'GET /api/Orders > OrdersController.List',
    'GET /api/Orders/ping > ApiBase.Ping',
    'GET /api/Orders/{id:int} > OrdersController.One',
    'GET /counter > Counter',
    'GET /v1/todos > Todos.All',
    'PATCH /api/Orders/Rename > OrdersController.RenameAsync',
    'PATCH /v1/todos/{id} > Todos.All',
    'POST /Search > OnPost',
    'POST /Shop/Cart/{id?} > CartModel.OnPostAsync',
    'POST /Shop/Cart/{id?}?handler=Clear > CartModel.OnPostClearAsync',
    'POST /api/Orders/{id}/items > OrdersController.Add',
    'PUT /api/Orders/Rename > OrdersController.RenameAsync',
    'PUT /v1/todos/{id} > Todos.All',
  ]);
  expect(edges(repository, 'GUARDS').filter((edge) => edge.includes('.'))).toEqual([
    'AuditAttribute.OnActionExecuting > GET /api/Orders/{id:int}',
    'Check.InvokeAsync > GET /v1/todos',
    'Check.InvokeAsync > PATCH /v1/todos/{id}',
    'Check.InvokeAsync > PUT /v1/todos/{id}',
  ]);
  await expectSameAfter(repository, ASPNET, [
    { 'Base.cs': ASPNET['Base.cs'].replace('api/', 'v2/').replace('"items"', '"lines"').replace('Ping', 'Pong') },
    { 'Areas/Shop/Pages/Cart/Index.cshtml': '@page "/basket"' },
    { 'Program.cs': '' },
  ]);
});

test('a filter that is costly to resolve does not cost a controller its routes', async () => {
  const usings = Array.from({ length: 1500 }, (_, at) => `global using Library${at};`).join('\n');
  const repository = await indexed({
    'Usings.cs': usings,
    'Home.cs': `public class HeadersAttribute : ActionFilterAttribute {}
[Headers, Route("home")] public class HomeController : Controller { [HttpGet] public void Index() {} }`,
  });
  expect(routes(repository)).toEqual(['GET /home > HomeController.Index']);
});

test('ASP.NET: templates from constants and named arguments', async () => {
  const repository = await indexed({
    'Program.cs': `var app = builder.Build(); app.MapDefaultControllerRoute();
var todos = app.MapGroup("/todos").WithTags("a"); todos.MapGet("/", () => 1); todos.MapPost(pattern: "/n", handler: () => 1);
app.MapGroup("/a").MapGroup("b").MapGet("c", () => 1);`,
    'Home.cs': `public class HomeController : Controller { public IActionResult Index() => View(); }
[Route("api/v{version:apiVersion}/[controller]")] public class ItemsController : ControllerBase {
 const string Id = "{id}"; [HttpGet(Id + "/a", Name = "x")] public void A() {} [HttpGet(Name = "y")] public void B() {}
 [HttpPost(template: "t")] public void C() {} [HttpPut(nameof(D))] public void D() {} [HttpDelete($"{Id}/e")] public void E() {} }`,
  });
  expect(routes(repository)).toEqual([
    'ANY /Home/Index > HomeController.Index',
    'DELETE /api/v{version:apiVersion}/Items/{id}/e > ItemsController.E',
    'GET /a/b/c > <anonymous>',
    'GET /api/v{version:apiVersion}/Items > ItemsController.B',
    'GET /api/v{version:apiVersion}/Items/{id}/a > ItemsController.A',
    'GET /todos > <anonymous>',
    'POST /api/v{version:apiVersion}/Items/t > ItemsController.C',
    'POST /todos/n > <anonymous>',
    'PUT /api/v{version:apiVersion}/Items/D > ItemsController.D',
  ]);
});

test('ASP.NET: every part of a partial controller has conventional routes', async () => {
  const files = {
    'Program.cs': 'app.MapControllerRoute(name: "default", pattern: "{controller=Home}/{action=Index}/{id?}");',
    'Car.cs': 'public partial class CarController : Controller { public void Index() {} }',
    'Gas.cs': 'public partial class CarController { [HttpPost] public void Fill() {} }',
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual(['ANY /Car/Index > CarController.Index', 'POST /Car/Fill > CarController.Fill']);
  await expectSameAfter(repository, files, [{ 'Car.cs': files['Car.cs'].replace(': Controller', '') }]);
});

const DERIVED = {
  'Attributes.cs': `public class VersionedAttribute : Attribute, IRouteTemplateProvider {
  const string Own = "[controller]";
  public VersionedAttribute(int version, string resource = Own) { Template = $"api/v{version}/{resource}"; }
  public string Template { get; } }
public class AdminAttribute(string name) : RouteAttribute("admin/" + name) {}
public class ByIdAttribute : HttpDeleteAttribute { public ByIdAttribute() : base("{id}") {} }
public class ReadAttribute : Attribute, IActionHttpMethodProvider, IRouteTemplateProvider {
  public IEnumerable<string> HttpMethods => new[] { "GET" }; public string Template => "{id:int}"; }`,
  'V2.cs': `public class V2Attribute : VersionedAttribute { public V2Attribute(string resource = "[controller]") : base(2, resource) {} }`,
  'Rest.cs': `public abstract class Rest : Controller { [Read] public virtual void One(int id) {} [HttpGet("all")] public virtual void All() {} }`,
  'Books.cs': `[V2] public class BookShelfController : Rest { public override void One(int id) {} [NonAction] public override void All() {} }
[V2("tag/all")] public class TagController : Controller { [ById] public void Drop() {} [HttpGet(Outside.Path)] public void Far() {} }
[Admin("users")] public class UserController : Controller { [AcceptVerbs("GET", "POST", Route = "find")] public void Find() {} }`,
};

test('ASP.NET: derived attributes, inherited templates and conventions that rewrite paths', async () => {
  const repository = await indexed(DERIVED);
  expect(routes(repository)).toEqual([
    'DELETE /api/v2/tag/all/{id} > TagController.Drop',
    'GET /admin/users/find > UserController.Find',
    'GET /api/v2/BookShelf/{id:int} > BookShelfController.One',
    'GET /api/v2/tag/all/… > TagController.Far',
    'POST /admin/users/find > UserController.Find',
  ]);
  await expectSameAfter(repository, DERIVED, [
    { 'V2.cs': DERIVED['V2.cs'].replace('base(2', 'base(3') },
    {
      'Program.cs': `services.AddControllers(o => { o.Conventions.Add(new RouteTokenTransformerConvention(new Slugify()));
  o.Conventions.Add(new RoutePrefixConvention(new RouteAttribute("app"))); });`,
    },
  ]);
  expect(routes(repository)).toContain('GET /app/api/v3/book-shelf/{id:int} > BookShelfController.One');
});

const PATTERNS = {
  'Web/Program.cs': `app.MapControllerRoute("upload", "v2/package", new { controller = "Package", action = "Put" },
  new { m = new HttpMethodRouteConstraint("PUT") });
app.MapAreaControllerRoute(name: "a", areaName: "Staff", pattern: "office/{controller}/{action}/{id?}");
app.MapControllerRoute(name: "default", pattern: "{lang}/{controller=Home}/{action=Index}/{id?}");
services.AddRazorPages(o => o.Conventions.AddPageRoute("/Post", "blog/{slug}"));`,
  'Web/All.cs': `public class PackageController : Controller { public void Put() {} }
[Area("Staff")] public class DeskController : Controller { [HttpGet] public void Show() {} }`,
  'Web/Pages/Post.cshtml': '@page',
  'Web/Paths.cs': 'public static class Paths { public const string Home = "/home"; }',
  'Web/Home.razor': '@attribute [Route(Paths.Home)]',
  'Old/Config.cs': `class Config { void Register() { config.Routes.MapHttpRoute(name: "api", routeTemplate: "api/{controller}/{id}",
  defaults: new { id = RouteParameter.Optional }); } }`,
  'Old/Cars.cs': `[RoutePrefix("garage")] public class CarsController : ApiController {
  public void GetAll() {} public void Delete(int id) {} [Route("wash")] public void Wash() {} }`,
};

test('ASP.NET: conventional patterns, Web API 2 and added page routes', async () => {
  const repository = await indexed(PATTERNS);
  expect(routes(repository)).toEqual([
    'ANY /{lang}/Package/Put > PackageController.Put',
    'DELETE /api/Cars/{id} > CarsController.Delete',
    'GET /Post > Web/Pages/Post.cshtml',
    'GET /api/Cars > CarsController.GetAll',
    'GET /blog/{slug} > Web/Pages/Post.cshtml',
    'GET /home > Home',
    'GET /office/Desk/Show > DeskController.Show',
    'POST /garage/wash > CarsController.Wash',
    'PUT /v2/package > PackageController.Put',
  ]);
  await expectSameAfter(repository, PATTERNS, [
    { 'Web/Program.cs': PATTERNS['Web/Program.cs'].replace('office', 'desk').replace('blog', 'news') },
    { 'Old/Config.cs': '' },
  ]);
});

const MODULES = {
  'Program.cs': `var api = app.MapGroup("api"); app.AddAll(api); Setup.Run(app.MapGroup("v2"));
app.MapGroup("auth").MapEndpoint<Login>(); app.Map("/any", () => 1);
app.Map("/branch", b => b.UseEndpoints(e => e.MapGet("/in", () => 1))); app.MapGroup(tenant.Name + "/x").MapGet("y", () => 1);`,
  'Setup.cs': `public interface IEndpoint { void Add(IEndpointRouteBuilder app); }
public interface IStatic { static abstract void Map(IEndpointRouteBuilder app); }
public abstract class Feature { public abstract void Map(WebApplication app); }
public static class Setup {
  public static void Run(IEndpointRouteBuilder app) { foreach (IEndpoint one in all) one.Add(app); }
  public static RouteGroupBuilder MapGroup(this WebApplication app, Feature feature) {
    var name = feature.GetType().Name; return app.MapGroup($"/f/{name}"); } }`,
  'Endpoints.cs': `class Ping : IEndpoint { public void Add(IEndpointRouteBuilder app) { app.MapGet("ping", () => 1); } }
class Login : IStatic { public static void Map(IEndpointRouteBuilder app) => app.MapPost("/login", () => 1); }
class Notes : Feature { public override void Map(WebApplication app) { app.MapGroup(this).MapGet(All).MapPut(All, "{id}"); } void All() {} }
class Shop : CarterModule { public Shop() : base("/shop") {} public override void AddRoutes(IEndpointRouteBuilder app) { app.MapGet("/cart", () => 1); } }
class Jobs { [Function("Run")] public void Run([HttpTrigger(AuthorizationLevel.Function, "post", Route = "jobs/{id}")] HttpRequest r) {} }`,
};

test('ASP.NET: endpoints in classes that are mapped through an interface, a type argument or their name', async () => {
  const repository = await indexed(MODULES);
  expect(routes(repository).map((route) => route.split(' > ')[0])).toEqual([
    'ANY /any',
    'GET /branch/in',
    'GET /f/Notes',
    'GET /shop/cart',
    'GET /v2/ping',
    'GET /…/x/y',
    'POST /api/jobs/{id}',
    'POST /auth/login',
    'PUT /f/Notes/{id}',
  ]);
  await expectSameAfter(repository, MODULES, [{ 'Setup.cs': MODULES['Setup.cs'].replace('/f/', '/g/') }]);
});

test('FastEndpoints: verbs, groups, versions and the global prefix', async () => {
  const files = {
    'Program.cs':
      'app.UseFastEndpoints(c => { c.Endpoints.RoutePrefix = "api"; c.Versioning.PrependToRoute = true; });',
    'Groups.cs': `public class Admin : Group { public Admin() { Configure("admin", ep => {}); } }
public class Sales : SubGroup<Admin> { public Sales() { Configure("sales", ep => {}); } }`,
    'Endpoints.cs': `public class One : Endpoint<Request> { const string Path = "/orders/{id}";
  public override void Configure() { Get(Path); Group<Sales>(); Version(2); } public override Task HandleAsync() {} }
public class Two : EndpointWithoutRequest { public override void Configure() { Verbs(Http.PUT, Http.POST); Routes("two"); } }
[HttpDelete("/three")] public class Three : Endpoint<Request> { public override Task ExecuteAsync() {} }`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    'DELETE /api/three > Three.ExecuteAsync',
    'GET /api/v2/admin/sales/orders/{id} > One.HandleAsync',
    'POST /api/two',
    'PUT /api/two',
  ]);
  await expectSameAfter(repository, files, [
    { 'Groups.cs': files['Groups.cs'].replace('"admin"', '"staff"') },
    { 'Program.cs': '' },
  ]);
});

test("ASP.NET: a repository's own extension methods take paths and return groups", async () => {
  const files = {
    'Wrappers.cs': `public static class Wrappers { static string[] Both = ["GET", "POST"];
  public static IEndpointConventionBuilder MapBoth(this IEndpointRouteBuilder app, string path, Delegate run) { return app.MapMethods(path, Both, run); }
  public static RouteGroupBuilder Versioned(this IEndpointRouteBuilder app, string name, int version = 1) => app.MapGroup($"api/v{version}").MapGroup(name).WithTags(name);
  public static RouteGroupBuilder MapAdmin(this IEndpointRouteBuilder app) { var all = app.MapGroup("admin"); all.MapGet("in", Run); return all; }
  public static void MapFiles(this IEndpointRouteBuilder app, string prefix) { app.MapGroup(prefix).MapGet("list", Run); }
  static void Run() {} }`,
    'Setup.cs': `class Setup { void Run() {} void Add(WebApplication app) {
  app.MapBoth("/both", Run); app.MapFiles(prefix: "/files"); app.MapAdmin().MapGet("out", Run);
  var tags = app.Versioned("tags"); tags.MapGet("all", Run); app.Versioned("notes", 2).MapPut("one", Run); } }`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    'GET /admin/in > Wrappers.Run',
    'GET /admin/out > Setup.Run',
    'GET /api/v1/tags/all > Setup.Run',
    'GET /both > Setup.Run',
    'GET /files/list > Wrappers.Run',
    'POST /both > Setup.Run',
    'PUT /api/v2/notes/one > Setup.Run',
  ]);
  await expectSameAfter(repository, files, [{ 'Wrappers.cs': files['Wrappers.cs'].replace('api/', 'rest/') }]);
});

test('ASP.NET: chains of constants, conditional code, local functions and variables of inner blocks', async () => {
  const repository = await indexed({
    'Paths.cs': `public static class Paths { public const string Root = "api"; const string Slash = "/"; const string Base = Root + Slash;
  const string All = Base + nameof(Paths); const string One = $"{All}/{{id}}"; public const string Tags = One + "/tags"; }`,
    'Posts.cs': `public class PostsController : Controller {
  [HttpGet(Paths.Tags)] public void Tags() {}
#if DEBUG
  [HttpGet("debug")] public void Debug() {}
#endif
}`,
    'Program.cs': `Add(app.MapGroup("v1"));
if (isOn) { var path = "/inner"; app.MapGet(path, Run); }
static void Add(RouteGroupBuilder group) { group.MapGet("local", Run); }`,
    'Home.razor': '@page "/home" @* the start *@',
  });
  expect(routes(repository)).toEqual([
    'GET /api/Paths/{id}/tags > PostsController.Tags',
    'GET /debug > PostsController.Debug',
    'GET /home > Home',
    'GET /inner',
    'GET /v1/local',
  ]);
});
