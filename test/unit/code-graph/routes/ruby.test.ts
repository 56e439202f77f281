import { expect, test } from 'vitest';
import { edges, indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

const RAILS = {
  'config/routes.rb': `Rails.application.routes.draw do
  root 'stories#index'
  concern(:votable) { post :vote, on: :member }
  resources :stories, only: %i[index update], concerns: :votable do
    collection { get 'top/:page', action: :index }
    get :print, format: true
    resources :replies, only: [:create, :show], shallow: true
  end
  resource :profile, except: [:new, :create, :update, :destroy]
  scope '/v2', module: :admin do
    match 'users/export', via: [:get, :post]
  end
  %w[about terms].each { |page| get "/#{page}" => redirect('/') }
  namespace(:admin) { draw :admin }
  mount Blog::Engine, at: '/blog'
end`,
  'config/routes/admin.rb': 'resources :users, only: :show, param: :name',
  'blog/config/routes.rb': 'Blog::Engine.routes.draw { resources :posts, only: :index }',
  'blog/app/controllers/blog/posts_controller.rb':
    'module Blog\n  class PostsController\n    def index; end\n  end\nend',
  'app/controllers/application_controller.rb':
    'class ApplicationController\n  before_action :auth\n  def auth; end\nend',
  'app/controllers/stories_controller.rb': `class StoriesController < ApplicationController
  skip_before_action :auth, except: [:vote]
  def index; end
  def update; end
  def vote; end
end`,
  'app/controllers/profiles_controller.rb': 'class ProfilesController\n  def show; end\nend',
  'app/controllers/admin/users_controller.rb': 'class Admin::UsersController\n  def show; end\n  def export; end\nend',
};

test('Rails has resources, scopes, concerns, drawn files and engines', async () => {
  const repository = await indexed(RAILS);
  expect(routes(repository)).toEqual([
    'ANY /blog',
    'GET / > StoriesController.index',
    'GET /about',
    'GET /admin/users/:name > Admin.UsersController.show',
    'GET /blog/posts > Blog.PostsController.index',
    'GET /profile > ProfilesController.show',
    'GET /profile/edit',
    'GET /replies/:id',
    'GET /stories > StoriesController.index',
    'GET /stories/:story_id/print.:format',
    'GET /stories/top/:page > StoriesController.index',
    'GET /terms',
    'GET /v2/users/export > Admin.UsersController.export',
    'PATCH /stories/:id > StoriesController.update',
    'POST /stories/:id/vote > StoriesController.vote',
    'POST /stories/:story_id/replies',
    'POST /v2/users/export > Admin.UsersController.export',
    'PUT /stories/:id > StoriesController.update',
  ]);
  expect(edges(repository, 'GUARDS')).toEqual(['ApplicationController.auth > POST /stories/:id/vote']);
  await expectSameAfter(repository, RAILS, [
    { 'config/routes.rb': RAILS['config/routes.rb'].replace('namespace(:admin)', 'namespace(:staff)') },
    { 'config/application.rb': 'config.api_only = true' },
    { 'app/controllers/application_controller.rb': 'class ApplicationController\n  def auth; end\nend' },
    { 'app/controllers/replies_controller.rb': 'class RepliesController\n  def show; end\nend' },
  ]);
});

test('a concern that uses itself, and a file that draws itself, come to an end', async () => {
  const repository = await indexed({
    'config/routes.rb':
      "Rails.application.routes.draw do\n concern(:a) { concerns :a, :a }\n get 'x' => 'a#b'\n concerns :a\n draw :loop\nend",
    'config/routes/loop.rb': 'draw :loop',
  });
  expect(routes(repository)).toEqual(['GET /x']);
});

const COMPUTING = {
  'config/routes.rb': `KINDS = { posts: 'blog', notes: 'memo' }.freeze
Rails.application.routes.draw do
  def listing(name, path: 'all')
    get "#{name.to_s.pluralize}/#{path}", to: 'a#b'
  end
  shared = -> { get 'shared', to: 'a#b' }
  few = { only: :index }
  KINDS.each { |name, path| resources name, path: path, **few }
  concern(:tagged) { |options| resources :tags, { only: :index }.merge(options), other }
  concerns :tagged
  api_version(module: 'V2', path: { value: 'v2' }) { get 'tree', to: 'a#b', path: nil }
  root to: 'a#b', via: :post
  resource :cart, only: (open? ? [:show] : [:create])
  listing :story
  scope('v1') { shared.call }
  scope(Paths::API, &shared)
  scope(Tenant.current) { get 'deep', to: 'a#b' }
  Plugin.all.each { |name| get "plugins/#{name}", to: 'a#b' }
  direct(:help) { get 'never' }
  devise_for :users, skip: :passwords, path: 'me', path_names: { sign_in: 'login' }, controllers: { sessions: 'logins' }
end`,
  'lib/paths.rb': "module Paths\n  API = '/api'\nend",
  'app/models/user.rb': 'class User\n  devise :database_authenticatable, :recoverable,\n    :lockable\nend',
  'app/controllers/admin/notes_controller.rb': 'class Admin::NotesController\n  def index; end\nend',
  'app/controllers/more/logins_controller.rb': 'class LoginsController\n  include Limited\n  def create; end\nend',
  'app/controllers/concerns/limited.rb':
    'module Limited\n  included do\n    before_action :limit, only: :create\n  end\n  def limit; end\nend',
  'shop/config/routes.rb': 'Shop::Core::Engine.routes.draw { resources :carts, only: :show }',
  'shop/app/controllers/shop/carts_controller.rb': 'class Shop::CartsController\n  def show; end\nend',
};

test('Rails: constants, helper methods, lambdas, Devise, and a mark for what is computed', async () => {
  const repository = await indexed(COMPUTING);
  expect(routes(repository)).toEqual([
    'DELETE /me/sign_out',
    'GET /api/shared',
    'GET /blog',
    'GET /cart',
    'GET /carts/:id > Shop.CartsController.show',
    'GET /me/login',
    'GET /me/unlock',
    'GET /me/unlock/new',
    'GET /memo',
    'GET /plugins/…',
    'GET /stories/all',
    'GET /tags',
    'GET /v1/shared',
    'GET /v2/tree',
    'GET /…/deep',
    'POST /',
    'POST /cart',
    'POST /me/login > LoginsController.create',
    'POST /me/unlock',
  ]);
  expect(edges(repository, 'GUARDS')).toEqual(['Limited.limit > POST /me/login']);
  await expectSameAfter(repository, COMPUTING, [
    { 'app/models/user.rb': 'class User\n  devise :registerable\nend' },
    { 'lib/paths.rb': "module Paths\n  API = '/json'\nend" },
  ]);
});

const RACK = {
  'config.ru': "map '/wiki' do\n  run Wiki.new\nend\nmap('/svc') { run API::Root }",
  'wiki.rb': `class Wiki < Sinatra::Base
  get('/') { client.get '/other' }
  get %r{
    /log/ # any page
    (.+)  # its name
  }x do
  end
  namespace '/pages' do
    %w[/a /b].each { |path| post(path) { 1 } }
  end
end`,
  'api/root.rb': `module API
  class Root < Grape::API
    prefix 'api'
    mount Users
    namespace(:admin) { mount Users }
  end
end`,
  'api/defaults.rb':
    "module API\n  module Defaults\n    included do\n      prefix 'api'\n      version 'v1', using: :path\n    end\n  end\nend",
  'api/users.rb': `module API
  class Users < Grape::API
    include Defaults
    resource :users do
      get do
      end
      route_param :id do
        put(:name) { 1 }
      end
    end
  end
end`,
  'lib/client.rb': "class Client\n  def all\n    get '/users' do |request|\n    end\n  end\nend",
  'spec/users_spec.rb': "get '/users' do\nend",
};

test('Sinatra and Grape, below what mounts them', async () => {
  const repository = await indexed(RACK);
  expect(routes(repository)).toEqual([
    'GET /svc/api/v1/admin/users > API.Users',
    'GET /svc/api/v1/users > API.Users',
    'GET /wiki/ > Wiki',
    'GET /wiki/log/(.+) > Wiki',
    'POST /wiki/pages/a > Wiki',
    'POST /wiki/pages/b > Wiki',
    'PUT /svc/api/v1/admin/users/:id/name > API.Users',
    'PUT /svc/api/v1/users/:id/name > API.Users',
  ]);
  await expectSameAfter(repository, RACK, [
    { 'api/root.rb': RACK['api/root.rb'].replace(':admin', ':staff') },
    { 'api/defaults.rb': RACK['api/defaults.rb'].replace(':path', ':header') },
    { 'api/root.rb': '' },
  ]);
});
