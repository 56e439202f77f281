import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

test('Flask: a function that adds rules from its parameters, and a prefix that is computed', async () => {
  const files = {
    'helpers.py': `def register_view(bp, routes, view):
    for route in routes:
        bp.add_url_rule(route, view_func=view)`,
    'app.py': `from flask import Blueprint, Flask
from helpers import register_view
def show(): pass
app = Flask(__name__)
forum = Blueprint("forum", __name__)
register_view(forum, routes=["/a", "/b"], view=show)
app.register_blueprint(forum, url_prefix=choose())`,
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual(['GET /…/a > show', 'GET /…/b > show']);
  await expectSameAfter(repository, files, [
    { 'helpers.py': files['helpers.py'].replace('(route,', '("/x" + route,') },
  ]);
});

test('FastAPI: factories, and a loop over routers', async () => {
  const repository = await indexed({
    'app.py': `from fastapi import APIRouter, FastAPI
def make_router(prefix) -> APIRouter:
    return APIRouter(prefix=prefix)
def build() -> APIRouter:
    own = APIRouter(prefix="/own")
    @own.get("/x")
    def x(): pass
    return own
cat_router = make_router("/cats")
@cat_router.get("/all")
def cats(): pass
app = FastAPI()
for one in (cat_router, build()):
    app.include_router(one, prefix="/api")`,
  });
  expect(routes(repository)).toEqual(['GET /api/cats/all > cats', 'GET /api/own/x > build.x']);
});

test('Django: a pattern that is computed as a whole is marked, and Ninja is mounted', async () => {
  const repository = await indexed({
    'urls.py': `from django.urls import include, path
from ninja import NinjaAPI
def home(request): pass
api = NinjaAPI()
api.add_router("/events/", "events.router")
api_urls = api.urls
urlpatterns = [path(choose(), csrf_exempt(home)), path(other(), include([path("in/", home)])), path("api/", api_urls)]`,
    'events.py': `from ninja import Router
router = Router()
@router.get("/{id}")
def show(request): pass`,
  });
  expect(routes(repository)).toEqual(['ANY /… > home', 'ANY /…in/ > home', 'GET /api/events/{id} > show']);
});

test('Starlette, aiohttp, Sanic, Falcon, Litestar and Tornado', async () => {
  const repository = await indexed({
    'a.py': `from starlette.applications import Starlette
from starlette.routing import Mount, Route
def one(request): pass
users = [Route("/{id}", one, methods=["PUT"])]
app = Starlette(routes=[Mount("/star", routes=[Route("/a", one), Mount("/users", routes=users)])])`,
    'b.py': `from aiohttp import web
def two(request): pass
app = web.Application()
sub = web.Application()
sub.add_routes([web.post("/a", two)])
sub.router.add_get("/b", two)
sub.router.add_route("PUT", "/c", two)
app.add_subapp("/aio", sub)`,
    'c.py': `from sanic import Blueprint, Sanic
def three(request): pass
bp = Blueprint("bp", url_prefix="/sanic")
bp.add_route(three, "/a", methods=["POST"])
Sanic("x").blueprint(bp)`,
    'd.py': `import falcon
class Things:
    def on_get(self, req, resp): pass
app = falcon.App()
app.add_route("/falcon", Things())`,
    'e.py': `from litestar import Controller, Litestar, Router, get
class Users(Controller):
    path = "/users"
    @get("/{id:int}")
    def show(self): pass
lite = Router(path="/lite", route_handlers=[Users])
app = Litestar(route_handlers=[lite])`,
    'f.py': `import tornado.web
class Main(tornado.web.RequestHandler):
    def post(self): pass
class Other: pass
app = tornado.web.Application([(r"/tornado/([0-9]+)", Main), ("/etc", Other)])`,
  });
  expect(routes(repository)).toEqual([
    'GET /aio/b > two',
    'GET /falcon > Things.on_get',
    'GET /lite/users/{id:int} > Users.show',
    'GET /star/a > one',
    'POST /aio/a > two',
    'POST /sanic/a > three',
    'POST /tornado/([0-9]+) > Main.post',
    'PUT /aio/c > two',
    'PUT /star/users/{id} > one',
  ]);
});

test('a loop that unpacks its rows, and a lambda in a decorator', async () => {
  const repository = await indexed({
    'app.py': `from fastapi import APIRouter, FastAPI
app = FastAPI()
cats = APIRouter()
dogs = APIRouter()
@cats.get("/a")
@limiter.limit(lambda: "1/s")
def a(): pass
@dogs.get("/b")
def b(): pass
for router, prefix in [(cats, "/cats"), (dogs, "/dogs")]:
    app.include_router(router, prefix=prefix)`,
  });
  expect(routes(repository)).toEqual(['GET /cats/a > a', 'GET /dogs/b > b']);
});

test('Django REST framework: a nested router', async () => {
  const repository = await indexed({
    'urls.py': `from rest_framework import decorators, viewsets
from rest_framework_nested import routers
class Servers(viewsets.GenericViewSet):
    def list(self, request): pass
    @decorators.action(detail=False)
    def up(self, request): pass
top = routers.SimpleRouter()
nested = routers.NestedSimpleRouter(top, "domains", lookup="domain")
nested.register("servers", Servers)`,
  });
  expect(routes(repository)).toEqual([
    'GET /domains/<domain_pk>/servers/ > Servers.list',
    'GET /domains/<domain_pk>/servers/up/ > Servers.up',
  ]);
});

test('a set of methods, and a path in two strings', async () => {
  const repository = await indexed({
    'app.py': `from flask import Flask
app = Flask(__name__)
@app.route("/a" "/b", methods={"PUT"})
def save(): pass`,
  });
  expect(routes(repository)).toEqual(['PUT /a/b > save']);
});
