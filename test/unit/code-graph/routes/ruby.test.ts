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
