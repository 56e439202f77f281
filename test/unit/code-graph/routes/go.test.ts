import { expect, test } from 'vitest';
import { edges, indexed, problems } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

const CHI = {
  'go.mod': 'module shop',
  'main.go': `package main
import ("net/http"; "github.com/go-chi/chi/v5"; "shop/users")
type Part interface { Attach(r chi.Router) }
func auth(next http.Handler) http.Handler { return next }
func ping(w http.ResponseWriter, r *http.Request) { r.Header.Get("a"); http.Post("/x", "b", nil) }
func admin() http.Handler {
	r := chi.NewRouter()
	r.Use(auth)
	r.Method("PUT", "/flags", http.HandlerFunc(ping))
	return r
}
func serve(parts []Part) {
	r := chi.NewRouter()
	api := chi.NewRouter()
	r.Mount("/api", api)
	r.Mount("/admin", admin())
	api.Route("/v1", func(r chi.Router) {
		r.Get("/", ping)
		r.Group(func(r chi.Router) {
			r.Use(auth)
			r.Route("/users", users.Setup)
		})
		r.With(auth).Post("/ping", ping)
	})
	for _, part := range parts { part.Attach(api) }
}`,
  'users/users.go': `package users
import "github.com/go-chi/chi/v5"
type Cart struct{}
func show() {}
func Setup(r chi.Router) { r.Get("/{id}", show) }
func (c *Cart) Attach(r chi.Router) { r.Delete("/cart", show) }`,
  'users/users_test.go': `package users
import "github.com/go-chi/chi/v5"
func TestShow() { r := chi.NewRouter(); inner := chi.NewRouter(); r.Mount("/test", inner); Setup(inner) }`,
};

test('chi: bodies, mounts, and routers that are returned or passed through an interface', async () => {
  const repository = await indexed(CHI);
  expect(routes(repository)).toEqual([
    'DELETE /api/cart > show',
    'GET /api/v1 > ping',
    'GET /api/v1/users/{id} > show',
    'POST /api/v1/ping > ping',
    'PUT /admin/flags > ping',
  ]);
  expect(edges(repository, 'GUARDS')).toEqual([
    'auth > GET /api/v1/users/{id}',
    'auth > POST /api/v1/ping',
    'auth > PUT /admin/flags',
  ]);
  await expectSameAfter(repository, CHI, [
    { 'users/users.go': CHI['users/users.go'].replace('func show', 'func first() {}\nfunc show') },
    { 'users/users.go': CHI['users/users.go'].replace('Setup(r', 'Setup(router').replace('r.Get', 'router.Get') },
  ]);
});

test('gorilla/mux, Echo, Fiber and a ServeMux inside another', async () => {
  const repository = await indexed({
    'main.go': `package main
import ("net/http"; "github.com/gorilla/mux"; "github.com/labstack/echo/v4"; "github.com/gofiber/fiber/v2")
func list() {}
func add() {}
func auth(next any) any { return next }
func byStore(store int) any { return nil }
func photos(store int, router *mux.Router) {
	router.HandleFunc("/", list).Methods("GET", "HEAD")
	router.HandleFunc("/", auth(add)).Name("add").Methods(http.MethodPost)
	router.Methods("PUT").Path("/{id}").Handler(byStore(store))
}
func both(open *echo.Group, closed *echo.Group) { open.GET("/a", list, auth); closed.GET("/b", add) }
func main() {
	sub := mux.NewRouter().PathPrefix("/photos").Subrouter()
	photos(1, sub)
	e := echo.New()
	both(e.Group("/open"), e.Group("/closed", auth))
	app := fiber.New()
	app.Group("/fiber").Get("/c", auth, list)
	root, api := http.NewServeMux(), http.NewServeMux()
	api.HandleFunc("GET /d", list)
	root.Handle("/v2/", http.StripPrefix("/v2", auth(api)))
}`,
  });
  expect(routes(repository)).toEqual([
    'GET /closed/b > add',
    'GET /fiber/c > list',
    'GET /open/a > list',
    'GET /photos/ > list',
    'GET /v2/d > list',
    'HEAD /photos/ > list',
    'POST /photos/ > add',
    'PUT /photos/{id} > byStore',
  ]);
  expect(edges(repository, 'GUARDS').map((edge) => edge.split(' ')[3])).toEqual([
    '/closed/b',
    '/fiber/c',
    '/open/a',
    '/v2/d',
    '/photos/',
  ]);
});

const HANDLERS = `func list(w http.ResponseWriter, r *http.Request) {}
func add(w http.ResponseWriter, r *http.Request) {}`;

/** The routes of a program in one file. */
async function routesOf(imports: string, source: string): Promise<string[]> {
  return routes(await indexed({ 'main.go': `package main\nimport ("net/http"; ${imports})\n${HANDLERS}\n${source}` }));
}

const HELD = {
  'go.mod': 'module shop',
  'main.go': `package main
import ("shop/web"; "shop/users")
func main() {
	server := web.New()
	server.Attach("/users", users.New())
}`,
  'web/web.go': `package web
import ("net/http"; "path"; "github.com/go-chi/chi/v5")
const Version = "/v1"
type Server struct { root *chi.Mux; api chi.Router }
func fresh() *chi.Mux { return chi.NewRouter() }
func New() *Server {
	s := &Server{root: fresh()}
	s.api = fresh()
	s.root.Mount("/api", s.api)
	return s
}
func (s *Server) Attach(at string, part http.Handler) { s.api.Mount(path.Join(Version, at), part) }
func (s *Server) health() { s.api.Get("/health", s.ok); s.root.Get("/", s.ok) }
func (s *Server) ok(w http.ResponseWriter, r *http.Request) {}`,
  'users/users.go': `package users
import ("net/http"; "github.com/go-chi/chi/v5")
type Users struct { http.Handler }
${HANDLERS}
func New() *Users {
	u := &Users{}
	u.Handler = u.build()
	return u
}
func (u *Users) build() http.Handler {
	r := chi.NewRouter()
	r.Get("/", list)
	collection(r, "/keys")
	collection(r, "/tags")
	return r
}`,
  'users/collection.go': `package users
import "github.com/go-chi/chi/v5"
func collection(r chi.Router, name string) {
	r.Route(name, func(r chi.Router) { r.Post("/", add) })
}`,
};

test('routers are followed through fields, factories, structs and the paths that functions are passed', async () => {
  const repository = await indexed(HELD);
  expect(routes(repository)).toEqual([
    'GET / > Server.ok',
    'GET /api/health > Server.ok',
    'GET /api/v1/users > list',
    'POST /api/v1/users/keys > add',
    'POST /api/v1/users/tags > add',
  ]);
  await expectSameAfter(repository, HELD, [
    { 'web/web.go': HELD['web/web.go'].replace('"/v1"', '"/v2"') },
    { 'web/web.go': HELD['web/web.go'].replace('{ s.api.Mount(', '{ s.health(); s.root.Mount(') },
    { 'users/collection.go': HELD['users/collection.go'].replace('func coll', 'func first() {}\nfunc coll') },
    { 'users/collection.go': HELD['users/collection.go'].replace('r.Route(name', 'r.Use(nil); r.Route("/my"+name') },
    { 'users/users.go': HELD['users/users.go'].replace('type Users', 'func first() {}\ntype Users') },
    { 'users/collection.go': 'package users\nfunc collection(r any, name string) {}' },
    { 'users/collection.go': HELD['users/collection.go'] },
  ]);
});

test('a wrapper declares a route where it is called, with the handler that it is passed', async () => {
  const source = `type App struct { mux *http.ServeMux }
func (a *App) Get(path string, h http.HandlerFunc) { a.on(http.MethodGet, path, h) }
func (a *App) Delete(path string, h http.HandlerFunc) { a.on(http.MethodDelete, path, h) }
func (a *App) on(method, path string, h http.HandlerFunc) {
	a.mux.HandleFunc(fmt.Sprintf("%s /api%s", method, path), func(w http.ResponseWriter, r *http.Request) { h(w, r) })
}
func setUp(a *App) {
	a.Get("/users", list)
	post := func(path string, h http.HandlerFunc) { a.on("POST", "/admin"+path, h) }
	post("/users", add)
}`;
  expect(await routesOf('"fmt"', source)).toEqual(['GET /api/users > list', 'POST /api/admin/users > add']);
});

test('a type with groups of its own is read by the names of its methods', async () => {
  const source = `type Web struct { stack []string }
type Combo struct{}
func (w *Web) Group(path string, body func()) {}
func (w *Web) Get(path string, handlers ...any) {}
func (w *Web) Combo(path string) *Combo { return nil }
func (c *Combo) Put(handlers ...any) *Combo { return c }
func (c *Combo) Post(handlers ...any) *Combo { return c }
func pages(m *Web) {
	hooks := func() { m.Get("/hooks", list) }
	m.Group("/org", func() {
		m.Group("/:name", func() { hooks() })
		m.Combo("/new").Put(add).Post(add)
	})
	m.Get("/about", list)
}`;
  expect(await routesOf('', source)).toEqual([
    'GET /about > list',
    'GET /org/:name/hooks > list',
    'POST /org/new > add',
    'PUT /org/new > add',
  ]);
});

test('tables of routes are read row by row, also where the loop cannot see its rows', async () => {
  const source = `type Row struct { Name, Method, Path string; Handler gin.HandlerFunc }
type Entry struct { Verb, Pattern string; Serve gin.HandlerFunc }
type Part interface { Entries() []Entry }
type Cart struct{}
func (Cart) Entries() []Entry { return []Entry{{Verb: "PUT", Pattern: "/cart", Serve: add}} }
var table = []Row{
	{"Delete", http.MethodGet, "/users", list},
	{"Add", http.MethodPost, "/users", add},
}
func serve(parts func() []Part) {
	r := gin.New()
	for _, row := range table {
		switch row.Method {
		case http.MethodGet:
			r.GET(row.Path, row.Handler)
		case http.MethodPost:
			r.POST(row.Path, row.Handler)
		}
	}
	for path, h := range map[string]gin.HandlerFunc{"/a": list, "/b": add} { r.HEAD(path, h) }
	for _, part := range parts() {
		for _, entry := range part.Entries() { r.Group("/parts").Handle(entry.Verb, entry.Pattern, entry.Serve) }
	}
}`;
  expect(await routesOf('"github.com/gin-gonic/gin"', source)).toEqual([
    'GET /users > list',
    'HEAD /a > list',
    'HEAD /b > add',
    'POST /users > add',
    'PUT /parts/cart > add',
  ]);
});

test('a computed path or prefix is marked, and one from a setting is left out', async () => {
  const source = `func below(r *gin.Engine, prefix string) { r.Group(prefix).GET("/never-called", list) }
type Part interface { Build() http.Handler }
type Cart struct{}
func (Cart) Build() http.Handler { r := chi.NewRouter(); r.Get("/cart", list); return r }
func attach(r chi.Router, part Part) { r.Mount("/parts", part.Build()) }
func serve() {
	r := gin.New()
	r.Group(pick()).GET("/a", list)
	r.GET(pick()+"/b", list)
	r.GET(pick(), add)
	r.Group(cfg.BasePath).GET("/c", list)
	r.GET(os.Getenv("ROOT")+"/d", list)
}`;
  expect(await routesOf('"os"; "github.com/go-chi/chi/v5"; "github.com/gin-gonic/gin"', source)).toEqual([
    'GET /c > list',
    'GET /d > list',
    'GET /… > add',
    'GET /…/a > list',
    'GET /…/b > list',
    'GET /…/cart > list',
    'GET /…/never-called > list',
  ]);
});

test('routers reach functions through method values, lists of functions, package variables and embedding', async () => {
  const source = `type Admin struct { *gin.RouterGroup }
var V2 *gin.RouterGroup
var modules []func(*gin.RouterGroup)
func init() { modules = append(modules, tags) }
func tags(g *gin.RouterGroup) { g.GET("/tags", list) }
func users(handle func(method, path string, h ...gin.HandlerFunc)) { handle(http.MethodPut, "/users", add) }
func (a Admin) pages() { a.GET("/stats", list) }
func later() { V2.GET("/later", list) }
func serve() {
	r := gin.New()
	v1 := r.Group("/v1")
	users(v1.Handle)
	for _, module := range modules { module(v1) }
	V2 = r.Group("/v2")
	Admin{r.Group("/admin")}.pages()
}`;
  expect(await routesOf('"github.com/gin-gonic/gin"', source)).toEqual([
    'GET /admin/stats > list',
    'GET /v1/tags > list',
    'GET /v2/later > list',
    'PUT /v1/users > add',
  ]);
});

test('huma, httprouter and go-zero', async () => {
  const imports = `"github.com/danielgtaylor/huma/v2"; "github.com/danielgtaylor/huma/v2/adapters/humaecho"
"github.com/labstack/echo/v4"; "github.com/julienschmidt/httprouter"; "github.com/zeromicro/go-zero/rest"`;
  const source = `func operations(api huma.API) {
	huma.Register(api, huma.Operation{Method: http.MethodPost, Path: "/notes"}, add)
	huma.Get(huma.NewGroup(api, "/old"), "/notes", list)
}
func serve(server *rest.Server) {
	e := echo.New()
	operations(humaecho.NewWithGroup(e, e.Group("/api"), nil))
	httprouter.New().HandlerFunc(http.MethodPatch, "/movies/:id", add)
	server.AddRoutes([]rest.Route{{Method: http.MethodGet, Path: "/orders", Handler: list}}, rest.WithPrefix("/shop"))
}`;
  expect(await routesOf(imports, source)).toEqual([
    'GET /api/old/notes > list',
    'GET /shop/orders > list',
    'PATCH /movies/:id > add',
    'POST /api/notes > add',
  ]);
});

test('recursion is followed through a table, and other recursion leaves steps for the routes after it', async () => {
  const repository = await indexed({
    'go.mod': 'module shop',
    'main.go': `package main
import "github.com/gin-gonic/gin"
type Page struct { Path string; Below []Page }
func show(c *gin.Context) {}
func add(g *gin.RouterGroup, pages []Page) {
	for _, page := range pages {
		g.GET(page.Path, show)
		add(g.Group(page.Path), page.Below)
	}
}
func size(t Type) int { ${'size(t.Method(0)); '.repeat(6)}return 0 }
func main() {
	r := gin.New()
	size(root)
	add(r.Group("/v1"), []Page{{Path: "/a", Below: []Page{{Path: "/b", Below: []Page{}}}}})
}`,
  });
  expect(routes(repository).map((route) => route.split(' ', 2).join(' '))).toEqual(['GET /v1/a', 'GET /v1/a/b']);
});

test('a long chain keeps every route, and recursion ends', async () => {
  const chain = Array.from({ length: 100 }, (_, at) => `.\nGET("/r${at}", list)`).join('');
  const source = `func again(g *gin.Engine, path string) { again(g, path+"/a"); again(g, path+"/b") }
func serve() { r := gin.New(); again(r, "/"); r.Group("/v1")${chain} }`;
  const found = await routesOf('"github.com/gin-gonic/gin"', source);
  expect(found.filter((route) => route.startsWith('GET /v1/r'))).toHaveLength(100);
});

test('a condition on what a wrapper is passed is decided for each call', async () => {
  const source = `type App struct { mux *http.ServeMux }
type Registrar interface { Register(method, path string, h http.HandlerFunc) }
const base = "/notes"
const one = "/{id}"
const notePath = base + one
func auth(next http.HandlerFunc) http.HandlerFunc { return next }
func (a *App) Serve(method, group, path string, h http.HandlerFunc, wrappers ...any) {
	whole := path
	if group != "" {
		whole = "/" + group + path
	}
	whole = fmt.Sprintf("%s %s", method, whole)
	a.mux.HandleFunc(whole, func(w http.ResponseWriter, r *http.Request) { h(w, r) })
}
func setUp(a *App, r Registrar) {
	a.Serve(http.MethodGet, "v1", notePath, list, auth)
	a.Serve(http.MethodPost, "", "/login", add)
	r.Register(http.MethodPut, "/flags", add)
}`;
  expect(await routesOf('"fmt"', source)).toEqual([
    'GET /v1/notes/{id} > list',
    'POST /login > add',
    'PUT /flags > add',
  ]);
});

test('a router in a field or an embedding struct is mounted by a method, or by a handler that strips a prefix', async () => {
  const source = `type Server struct { root *http.ServeMux; api *http.ServeMux; tags *Tags }
type Tags struct { *http.ServeMux }
type Notes struct { *http.ServeMux }
func newTags() *Tags { t := &Tags{http.NewServeMux()}; t.HandleFunc("GET /tags", list); t.Handle("GET /old", renamed(t, add)); return t }
func newNotes() (*Notes, error) { n := Notes{ServeMux: http.NewServeMux()}; n.HandleFunc("GET /notes", list); return &n, nil }
func (s *Server) users() { s.api.HandleFunc("GET /users", list) }
func (s *Server) setUp() {
	s.root.Handle("/v1/", http.StripPrefix("/v1", s.api))
	notes, _ := newNotes()
	s.root.Handle("/v2/", http.StripPrefix("/v2", logged(notes)))
}
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { http.StripPrefix("/v3", s.tags).ServeHTTP(w, r) }`;
  expect(await routesOf('', source)).toEqual([
    'GET /v1/users > list',
    'GET /v2/notes > list',
    'GET /v3/old > add',
    'GET /v3/tags > list',
  ]);
});

test('Beego maps methods to those of a controller, in namespaces', async () => {
  const source = `type Users struct { web.Controller }
func (c *Users) Get() {}
func (c *Users) Save() {}
func init() {
	web.Router("/me", &Users{})
	web.AddNamespace(web.NewNamespace("/v1",
		web.NSNamespace("/users", web.NSRouter("/:id", &Users{}, "put,post:Save;*:Get")),
		web.NSGet("/ping", list),
	))
}`;
  expect(await routesOf('"github.com/beego/beego/v2/server/web"', source)).toEqual([
    'ANY /v1/users/:id > Users.Get',
    'GET /me > Users.Get',
    'GET /v1/ping > list',
    'POST /v1/users/:id > Users.Save',
    'PUT /v1/users/:id > Users.Save',
  ]);
});

test('strings, lists and wrappers that double again and again do not stop the index', async () => {
  const doubled = 'p = p + p\nall = append(all, all...)\nh = both(h, h)\n'.repeat(60);
  const source = `func serve() { p := "/a"; all := []string{"/b"}; h := list\n${doubled}
	for _, a := range all { for _, b := range all { use(a, b) } }
	http.HandleFunc(p, h)
	http.HandleFunc("/last", add) }`;
  expect(await routesOf('', source)).toContain('ANY /last > add');
});

test('what a library for configuration gives is a setting, whatever holds it', async () => {
  const repository = await indexed({
    'main.go': `package main
import ("path"; "github.com/knadh/koanf/v2"; "github.com/labstack/echo/v4")
var k = koanf.New(".")
func show(c echo.Context) error { return nil }
func main() {
	public := k.String("public")
	echo.New().GET(path.Join(public, "/:file"), show)
}`,
  });
  expect(routes(repository)).toEqual(['GET /:file > show']);
});

test('a file that ends inside a literal is still read', async () => {
  const source = `package main
func list(w Writer) error {
	for _, p := range posts {
		w.Write(&Item{
			Type: menu.FILE,
			Description: p.Cre`;
  expect(problems(await indexed({ 'main.go': source }))).toEqual([expect.stringContaining('syntax')]);
});
