import { expect, test } from 'vitest';
import { indexed, problems } from '../../../support/code-graph/engine.ts';
import { newFolder, toolsFor, write } from '../../../support/code-graph/tools.ts';

const lines = (count: number, line: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => line(at)).join('\n');

function controllers(count: number): Promise<string> {
  const derived = lines(count, (at) => `@RestController @RequestMapping("/c${at}") class C${at} extends Base {}`);
  const root = write(newFolder(), { 'All.java': `abstract class Base { @GetMapping("/x") void x() {} }\n${derived}` });
  return toolsFor([root]).ask('routes');
}

test("a base's routes are listed below each of hundreds of controllers", async () => {
  const answer = await controllers(400);
  expect(answer).toMatch(/^400 routes/);
  expect(answer).not.toContain('…');
});

test('the answer says when a router has more prefixes than are listed', async () => {
  const answer = await controllers(600);
  expect(answer).toMatch(/^513 routes/);
  expect(answer).toContain('…more stands for the prefixes of a router after its first 512');
});

const list = (count: number, item: (at: number) => string): string => lines(count, item).replaceAll('\n', ', ');
const row = (count: number, item: (at: number) => string): string => lines(count, item).replaceAll('\n', ' ');
const paths = (count: number): string => list(count, (at) => `"/p${at}"`);
const table = (count: number): string =>
  `const rows = [${lines(count, (at) => `{ path: '/p${at}', handler() {} },`)}];`;

const EXPRESS = "import express from 'express'; const app = express();";
const FLASK = 'from flask import Flask; app = Flask(__name__)';
const KTOR = 'import io.ktor.server.routing.*';
const SPRING = 'import org.springframework.web.reactive.function.server.router';

/** Each gives a file for a size. The first size is within the limit and the second beyond it, on the file's second line. */
const LIMITS: [what: string, path: string, within: number, beyond: number, code: (size: number) => string][] = [
  [
    'mounts within mounts',
    'api.rb',
    8,
    9,
    (size) =>
      `\nclass A0 < Grape::API\nget('x') {}\nend\n${lines(size, (at) => `class A${at + 1} < Grape::API\nmount A${at} => '/m'\nend`)}`,
  ],
  [
    'a loop over strings',
    'app.js',
    64,
    65,
    (size) => `${EXPRESS}\nfor (const path of [${paths(size)}]) app.get(path, () => {});`,
  ],
  ['a list of paths', 'app.js', 64, 65, (size) => `${EXPRESS}\napp.get([${paths(size)}], () => {});`],
  [
    'a table',
    'app.js',
    256,
    257,
    (size) =>
      `${EXPRESS}\nfunction start() { for (const one of rows) app.get(one.path, one.handler); }\n${table(size)}`,
  ],
  [
    'loops in loops',
    'app.js',
    22,
    23,
    (size) =>
      `${EXPRESS} const all = [${paths(size)}];\nfor (const a of all) for (const b of all) app.get(\`/x\${a}\${b}\`, () => {});`,
  ],
  [
    'deeply nested loops',
    'app.js',
    6,
    7,
    (size) =>
      `${EXPRESS}\n${row(size, (at) => `for (const v${at} of ['a'])`)} app.get(\`${row(size, (at) => `/\${v${at}}`)}\`, () => {});`,
  ],
  [
    'wrappers',
    'app.js',
    3,
    4,
    (size) =>
      `${EXPRESS} function addRoute0(path, handler) { app.get(path, handler); } ${row(size, (at) => `function addRoute${at + 1}(path, handler) { addRoute${at}(path, handler); }`)}\naddRoute${size}('/a', () => {});`,
  ],
  [
    "Nest's tree of modules",
    'app.ts',
    6,
    7,
    (size) =>
      `import { RouterModule } from '@nestjs/core'; class Users {}\nRouterModule.register([${"{ path: 'a', children: [".repeat(size)} Users ${'] }'.repeat(size)}]);`,
  ],
  [
    'a loop',
    'app.py',
    64,
    300,
    (size) => `${FLASK}\nfor path in [${paths(size)}]: app.add_url_rule(path, view_func=print)`,
  ],
  [
    'a list of pairs',
    'app.py',
    8,
    9,
    (size) =>
      `${FLASK}; ROUTES = [${list(size, (at) => `('/p${at}', print)`)}]\nfor path, view in ROUTES: app.add_url_rule(path, view_func=view)`,
  ],
  [
    "Django's includes",
    'urls.py',
    60,
    70,
    (size) =>
      `from django.urls import include, path\nurlpatterns = [${"path('a/', include([".repeat(size / 2)} path('b', print) ${']))'.repeat(size / 2)}]`,
  ],
  [
    "an annotation's paths",
    'A.java',
    64,
    65,
    (size) => `\n@RestController class A { @GetMapping({${paths(size)}}) void a() {} }`,
  ],
  [
    'composed annotations',
    'A.java',
    3,
    4,
    (size) =>
      `@GetMapping("/a") @interface A0Mapping {} ${row(size, (at) => `@A${at}Mapping @interface A${at + 1}Mapping {}`)}\n@RestController class A { @A${size}Mapping void a() {} }`,
  ],
  [
    "Vert.x's sub-routers",
    'A.java',
    3,
    40,
    (size) =>
      `import io.vertx.ext.web.Router;\nclass App { void start() { ${row(size + 1, (at) => `Router r${at} = Router.router(vertx);`)} ${row(size, (at) => `r${at + 1}.mountSubRouter("/a", r${at}); r${at + 1}.mountSubRouter("/b", r${at});`)} } }`,
  ],
  [
    "a predicate's alternatives",
    'A.kt',
    64,
    65,
    (size) => `${SPRING}\nfun routes() = router { (${paths(size).replaceAll(',', ' or')}).nest { GET("/x", ::show) } }`,
  ],
  [
    'nested predicates',
    'A.kt',
    3,
    24,
    (size) =>
      `${SPRING}\nfun routes() = router { ${'("/a" or "/b").nest {'.repeat(size)} GET("/x", ::show) ${'}'.repeat(size)} }`,
  ],
  [
    "Ktor's loops",
    'A.kt',
    64,
    65,
    (size) => `${KTOR}\nfun Application.module() = routing { for (path in listOf(${paths(size)})) { get(path) { } } }`,
  ],
  [
    'loops in loops',
    'routes/web.php',
    3,
    14,
    (size) =>
      `<?php\n${"foreach (['a', 'b'] as $path) { ".repeat(size)} Route::get($path, fn () => 1); ${'}'.repeat(size)}`,
  ],
  [
    "Symfony's locales",
    'A.php',
    8,
    9,
    (size) => `<?php class A {\n#[Route(path: [${list(size, (at) => `'l${at}' => '/p${at}'`)}])] function a() {} }`,
  ],
  [
    'method routers',
    'main.rs',
    3,
    4,
    (size) =>
      `use axum::Router; fn app() -> Router { let m0 = get(list); ${row(size, (at) => `let m${at + 1} = m${at}.post(add);`)}\nRouter::new().route("/a", m${size}) }`,
  ],
  [
    'calls',
    'main.go',
    7,
    8,
    (size) =>
      `package main; import "net/http"\nfunc main() { mux := http.NewServeMux(); mux.HandleFunc("/a", nil); add${size}(mux) }\nfunc add0(mux *http.ServeMux) { mux.HandleFunc("/b", nil) }\n${lines(size, (at) => `func add${at + 1}(mux *http.ServeMux) { add${at}(mux) }`)}`,
  ],
  [
    'loops in loops',
    'main.go',
    3,
    16,
    (size) =>
      `package main; import "net/http"\nfunc main() { ${'for _, path := range []string{"/a", "/b"} { '.repeat(size)} http.HandleFunc(path, nil) ${'}'.repeat(size)} }`,
  ],
  [
    'nested blocks',
    'main.go',
    90,
    110,
    (size) =>
      `package main; import "net/http"\nfunc main() { http.HandleFunc("/a", nil); ${'{'.repeat(size)} http.HandleFunc("/b", nil) ${'}'.repeat(size)} }`,
  ],
];

async function limitIn(files: Record<string, string>): Promise<string | undefined> {
  const answer = await toolsFor([write(newFolder(), files)]).ask('routes');
  expect(answer).toMatch(/^[\d,]+ routes?/);
  return /reached a limit at (.+)\./.exec(answer)?.[1];
}

test.each(LIMITS)('the answer says where a limit has cut %s in %s', async (_, path, within, beyond, code) => {
  expect(await limitIn({ [path]: `${code(within)}\n` })).toBeUndefined();
  expect(await limitIn({ [path]: `${code(beyond)}\n` })).toBe(`${path}:2`);
});

test.each([
  ['app.js', `${EXPRESS} ${table(256)}\nfor (const one of rows) app.get(one.path, one.handler);`],
  ['app.js', `${EXPRESS} ${table(256)}\nrows.forEach(({ path, handler }) => app.get(path, handler));`],
])('each row of the longest table is a route, in %s (%#)', async (path, code) => {
  expect(await toolsFor([write(newFolder(), { [path]: code })]).ask('routes')).toMatch(/^256 routes/);
});

test('a limit that cuts no routes is not named', async () => {
  const files = {
    'app.js': `const names = [${paths(65)}];\nfor (const name of names) api.post('/names', name);`,
    'pass.js': `function show(api, name) {}\nfunction all(api) { for (const name of [${paths(65)}]) show(api, name); }`,
    'A.java': '@Marked @interface Marked {}\n@RestController class A { @Marked @GetMapping("/a") void a() {} }',
  };
  expect(await limitIn(files)).toBeUndefined();
});

test('a file whose routes take too many steps stays in the graph', async () => {
  const repository = await indexed({
    'routes/web.php': `<?php function kept() {}\n${"foreach (['a', 'b'] as $path) { ".repeat(14)} Route::get($path, 'kept'); ${'}'.repeat(14)}`,
  });
  expect(problems(repository)).toEqual([]);
  expect(repository.database.prepare("SELECT name FROM nodes WHERE kind = 'function'").all()).toEqual([
    { name: 'kept' },
  ]);
});
