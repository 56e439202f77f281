import { expect, test } from 'vitest';
import { indexed } from '../../../support/code-graph/engine.ts';
import { expectSameAfter, routes } from '../../../support/code-graph/routes.ts';

test('JAX-RS and Spring serve inherited methods below the prefix of each derived class', async () => {
  const names = 'ABCDEFGHIJ'.split('');
  const files = {
    'Base.java': 'abstract class Base { @Path("{id}") @DELETE void remove() {} }\nclass Middle extends Base {}',
    'All.java': names.map((name) => `@Path("${name}") class ${name} extends Middle {}`).join('\n'),
    'Remote.java': 'interface Remote { @GET Call fetch(); }',
    'Api.java': 'interface Api { @GetMapping("/pets") void pets(); }',
    'Pets.java': '@RestController @RequestMapping("/v1") class Pets implements Api {}',
  };
  const repository = await indexed(files);
  expect(routes(repository)).toEqual([
    ...names.map((name) => `DELETE /${name}/{id} > Base.remove`),
    'GET /v1/pets > Api.pets',
  ]);
  await expectSameAfter(repository, files, [{ 'Base.java': files['Base.java'].replace(' extends Base', '') }]);
});

test('JAX-RS and Symfony', async () => {
  const repository = await indexed({
    'Users.java': `@Path("/users") class Users {
  @GET List<User> all() {}
  @Path("{id}") @DELETE void remove() {}
}
interface Remote { @GET("users") Call all(); }`,
    'Blog.php': `<?php
#[Route('/blog', name: 'blog_')]
class Blog {
  #[Route(path: '/{slug}', methods: ['GET', 'POST'])]
  public function show() {}
}
#[Route('/ping')]
class Ping { public function __invoke() {} }`,
  });
  expect(routes(repository)).toEqual([
    'ANY /ping > Ping.__invoke',
    'DELETE /users/{id} > Users.remove',
    'GET /blog/{slug} > Blog.show',
    'GET /users > Users.all',
    'POST /blog/{slug} > Blog.show',
  ]);
});
