// Frameworks that are read by the rules of a better known one, each written in its own usual way.
import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { routes } from '../../../support/code-graph/routes.ts';

const go = (imports: string, body: string) => ({
  'go.mod': 'module shop',
  'main.go': `package main\nimport (${imports})\n${body}`,
});

const CASES: Record<string, [files: Record<string, string>, routes: string[]]> = {
  Bottle: [
    {
      'app.py': `from bottle import Bottle, post, route
@route('/hello/<name>')
def hello(name): pass
@post('/login')
def login(): pass
@route('/both', method=['GET', 'POST'])
def both(): pass
app = Bottle()
wiki = Bottle()
@wiki.route('/page', 'PUT')
def save(): pass
def show(): pass
wiki.route('/page', 'GET', show)
wiki.route('/old', callback=show)
app.mount('/wiki', wiki)`,
    },
    [
      'GET /both > both',
      'GET /hello/<name> > hello',
      'GET /wiki/old > show',
      'GET /wiki/page > show',
      'POST /both > both',
      'POST /login > login',
      'PUT /wiki/page > save',
    ],
  ],
  Quart: [
    {
      'app.py': `from quart import Blueprint, Quart
app = Quart(__name__)
shop = Blueprint('shop', __name__)
@shop.post('/cart')
async def add(): pass
@app.websocket('/ws')
async def talk(): pass
app.register_blueprint(shop, url_prefix='/shop')`,
    },
    ['POST /shop/cart > add', 'WEBSOCKET /ws > talk'],
  ],
  restify: [
    {
      'app.js': `const restify = require('restify'); function respond(req, res, next) {}
const server = restify.createServer();
server.get('/hello/:name', respond); server.del('/hello/:name', respond);
server.post({ path: '/versioned', version: '1.1.3' }, respond);`,
    },
    ['DELETE /hello/:name > respond', 'GET /hello/:name > respond', 'POST /versioned > respond'],
  ],
  Polka: [
    {
      'app.js': `const polka = require('polka'); function one() {} function show() {}
const users = polka().get('/:id', show);
polka().use(one).use('/users', users).post('/in', show).listen(3000);`,
    },
    ['GET /users/:id > show', 'POST /in > show'],
  ],
  tsoa: [
    {
      'users.ts': `import { Controller, Get, Post, Route } from 'tsoa';
@Route('users') export class Users extends Controller { @Get('{userId}') show() {} @Post() add() {} }`,
    },
    ['GET /users/{userId} > Users.show', 'POST /users > Users.add'],
  ],
  'routing-controllers': [
    {
      'users.ts': `import { Get, JsonController } from 'routing-controllers';
@JsonController('/users') export class Users { @Get('/:id') show() {} }`,
      'app.ts': `import { createExpressServer } from 'routing-controllers'; import { Users } from './users';
createExpressServer({ routePrefix: '/api', controllers: [Users] }).listen(3000);`,
    },
    ['GET /api/users/:id > Users.show'],
  ],
  Inversify: [
    {
      'users.ts': `import { controller, httpDelete, httpGet } from 'inversify-express-utils';
@controller('/users') export class Users { @httpGet('/') list() {} @httpDelete('/:id') remove() {} }`,
      'app.ts': `import { InversifyExpressServer } from 'inversify-express-utils';
new InversifyExpressServer(container, null, { rootPath: '/v1' }).build();`,
    },
    ['DELETE /v1/users/:id > Users.remove', 'GET /v1/users/ > Users.list'],
  ],
  Hertz: [
    go(
      '"context"; "github.com/cloudwego/hertz/pkg/app"; "github.com/cloudwego/hertz/pkg/app/server"',
      `func auth(ctx context.Context, c *app.RequestContext) {}
func ping(ctx context.Context, c *app.RequestContext) {}
func main() {
	h := server.Default()
	h.GET("/ping", ping)
	v1 := h.Group("/v1", auth)
	v1.Handle("PUT", "/ping", ping)
}`,
    ),
    ['GET /ping > ping', 'PUT /v1/ping > ping'],
  ],
  Iris: [
    go(
      '"github.com/kataras/iris/v12"',
      `func auth(ctx iris.Context) {}
func list(ctx iris.Context) {}
func main() {
	app := iris.New()
	books := app.Party("/books", auth)
	books.Get("/{id:uint64}", list)
	app.PartyFunc("/users", func(users iris.Party) { users.Post("/new", list) })
	app.Handle("GET", "/contact", list)
}`,
    ),
    ['GET /books/{id:uint64} > list', 'GET /contact > list', 'POST /users/new > list'],
  ],
  Fuego: [
    go(
      '"github.com/go-fuego/fuego"; "github.com/go-fuego/fuego/option"',
      `func list(c fuego.ContextNoBody) (string, error) { return "", nil }
func main() {
	s := fuego.NewServer()
	fuego.Get(s, "/ping", list)
	api := fuego.Group(s, "/api")
	fuego.Post(api, "/books", list, option.Summary("Add"))
}`,
    ),
    ['GET /ping > list', 'POST /api/books > list'],
  ],
  Macaron: [
    go(
      '"gopkg.in/macaron.v1"',
      `func show(ctx *macaron.Context) {}
func main() {
	m := macaron.Classic()
	m.Group("/books", func() {
		m.Get("/:id", show)
		m.Combo("/new").Get(show).Post(show)
	})
}`,
    ),
    ['GET /books/:id > show', 'GET /books/new > show', 'POST /books/new > show'],
  ],
  Flamego: [
    go(
      '"github.com/flamego/flamego"',
      `func show(c flamego.Context) {}
func main() {
	f := flamego.Classic()
	f.Group("/user", func() { f.Get("/{name}", show) })
}`,
    ),
    ['GET /user/{name} > show'],
  ],
  ntex: [
    {
      'main.rs': `use ntex::web;
#[web::get("/hello")]
async fn hello() {}
async fn index() {}
async fn main() {
    web::HttpServer::new(|| web::App::new().service(web::scope("/app").service(hello).route("/index", web::post().to(index)))).run().await
}`,
    },
    ['GET /app/hello > hello', 'POST /app/index > index'],
  ],
  aide: [
    {
      'main.rs': `use aide::axum::{routing::post_with, ApiRouter};
fn add() {} fn docs() {}
fn app() -> ApiRouter { ApiRouter::new().nest_api_service("/todo", ApiRouter::new().api_route("/new", post_with(add, docs))) }`,
    },
    ['POST /todo/new > add'],
  ],
  okapi: [
    {
      'main.rs': `use rocket::get;
#[openapi]
#[get("/user")]
fn user() {}
fn launch() { rocket::build().mount("/v1", openapi_get_routes![user]); }`,
    },
    ['GET /v1/user > user'],
  ],
};

test.each(Object.entries(CASES))('%s', async (_, [files, expected]) => {
  expect(routes(await indexed(files))).toEqual(expected);
});
