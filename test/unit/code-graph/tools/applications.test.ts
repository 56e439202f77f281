import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { committed, newFolder, toolsFor, write } from '../../../support/code-graph/tools.ts';

describe('unresolved calls', () => {
  const classes = ['A', 'B', 'C', 'D'].map((name) => `export class ${name} { save() {} }`);
  const root = committed({
    'stores.js': classes.join('\n'),
    'use.js': `import { B } from './stores';
export function run(store) {
  store.save();
  new B().save();
  store.save();
}`,
    'library.js': "import { db } from 'orm';\ndb.save();\nnew Map().get(1);",
    'closed/more.js': 'export const more = (store) => store.save();',
    'other.py': 'def run(store):\n    store.save()\n',
    'src/lib/api.js': 'export function get() {}',
    'src/page.js': "import * as api from '$shared/api.js';\napi.get();\nnew Map().get(1);",
    'Setup.cs': 'static class Setup { public static void AddCore(this IServiceCollection services) {} }',
    'Program.cs': 'var builder = WebApplication.CreateBuilder(args);\nbuilder.Services.AddCore();',
  });
  const { ask, call } = toolsFor([root], { restrictions: { deniedPaths: ['**/closed'] } });

  test('are counted by callers, without those that are resolved, hidden or go to a library', async () => {
    expect(await ask('callers', { symbol: 'A.save' })).toMatch(
      /^0 known callers .*\n2 unresolved calls may also lead here: save at use.js:3, :5\./,
    );
    expect((await call('callers', { symbol: 'B.save' })).data).toMatchObject({ total: 1, unresolved: { total: 2 } });
    expect((await call('callers', { symbol: 'use.js:run' })).data).toMatchObject({ unresolved: { total: 0 } });
  });

  test('include those through an alias, and of an extension method', async () => {
    expect(await ask('callers', { symbol: 'get' })).toContain(
      '1 unresolved call may also lead here: get at src/page.js:2.',
    );
    expect(await ask('callers', { symbol: 'AddCore' })).toContain('Program.cs:2');
  });

  test('are reported by callees, trace and impact', async () => {
    const places = /2 unresolved calls .*: save at use.js:3, :5\./;
    expect(await ask('callees', { symbol: 'use.js:run' })).toMatch(places);
    expect(await ask('trace', { from: 'use.js:run', to: 'A.save' })).toMatch(places);
    write(root, { 'stores.js': classes.join('\n').replace('{}', '{ return 1; }') });
    expect(await ask('impact')).toMatch(places);
  });
});

describe('text files', () => {
  const root = committed({
    'helper.rb': 'def needle\nend\ndef other\nend\n',
    'views/show.html.haml': '%p\n= needle',
    'config/app.yml': 'hook: needle',
    'NOTES.md': 'needle',
    '.gitignore': 'local.yml',
    'local.yml': 'needle',
    'closed/app.yml': 'needle',
    'node_modules/a/a.yml': 'needle',
    'package-lock.json': '{"needle":1}',
    'data.bin': 'needle\0',
    'deploy.json': `needle -----BEGIN ${'PRIVATE'} KEY-----`,
    ...Object.fromEntries(
      ['.env', '.env.local', 'a.pem', '.npmrc', 'config/secrets.yml', 'secrets/db', 'a.tfstate', 'id_rsa'].map(
        (file) => [file, 'needle'],
      ),
    ),
  });
  if (process.platform !== 'win32') symlinkSync(join(write(newFolder(), { a: 'needle' }), 'a'), join(root, 'link.yml'));
  const { ask, call } = toolsFor([root], { restrictions: { deniedPaths: ['**/closed'] } });

  test('are searched by grep, but not those that are ignored, denied, linked or secret', async () => {
    const { data } = await call('grep', { pattern: 'needle' });
    expect(data.results.map(({ file }) => file)).toEqual([
      'helper.rb',
      'NOTES.md',
      'config/app.yml',
      'views/show.html.haml',
    ]);
    expect(await ask('grep', { pattern: 'needle', path: 'views' })).toBe(
      '1 line in 1 file\nviews/show.html.haml\n  2: = needle',
    );
    expect(await ask('grep', { pattern: 'needle', path: 'closed' })).toMatch(/^Error: No file/);
  });

  test('that name a removed definition are listed by impact', async () => {
    write(root, { 'helper.rb': 'def other\nend\n' });
    expect(await ask('impact')).toContain('removed:\n config/app.yml:1 → needle\n views/show.html.haml:2 → needle');
  });
});

test('dead_code lists nothing that a library, framework or template uses', async () => {
  const root = write(newFolder(), {
    'sort.go':
      'package p\ntype byName []int\nvar _ = byName{}\nfunc (b byName) Less(i, j int) bool { return true }\nfunc (b byName) deadGo() {}',
    'Setup.cs': `static class Setup {
  public static void AddCore(this IServiceCollection services) {}
}
class Mapping : IEntityTypeConfiguration<Order> {
  public void Apply() {}
}
class DeadSharp {}`,
    'Program.cs': 'builder.Services.AddCore();',
    'Launcher.java': 'class Launcher {\n  public static void main(String[] args) {}\n}',
    'Price.php': `<?php
class Price {
  public function __toString() {}
  public function scopeOnSale() {}
  public function sortByName() {}
  private function upgradeTo2() {}
  public function deadPhp($key) { $this->{camel('sort_by_' . $key)}(); $this->{'upgradeTo'.($key + 1)}(); }
}
Price::onSale();`,
    'cart.rb': `class Cart
  def in_view
  end
  def on_paid
  end
  def dead_ruby(event)
    send("on_#{event}")
  end
end`,
    'Clock.swift': 'final class Clock {\n  func timerFired() {}\n  private func deadSwift() {}\n}',
    'Login.swift': 'struct Login: Authenticator {\n  typealias Account = Int\n}',
    'Table.java': 'class Table {\n  public int getiTotal() { return 0; }\n}',
    'Image.swift': 'final class Image {\n  deinit {}\n}\nlet image = Image()',
    'Clock+Timer.swift': 'extension Clock: TimerDelegate {}',
    'patch.rb': 'module Net\n  class HTTP\n    def conn_address\n    end\n  end\nend',
    'init.sh': 'start_web() { :; }\nstart_"$1"\n',
    'cart.html.erb': '<%= Cart.new.in_view %>',
    'src/routes/+page.js': "import '../shared.js';\nexport function load() {}",
    'src/worker.js': 'export function onRequest() {}',
    'src/shared.js': 'export default function Lazy() {}\nexport function deadScript() {}',
    'etc/gunicorn.py': 'def when_ready(server):\n    pass\n',
    'db/versions/1.py': 'def upgrade():\n    pass\n',
    'auth.py':
      'class Base:\n    def get_user(self): pass\nclass Backend(Base):\n    pass\nclass Router:\n    def db_for_read(self): pass\n',
    'app.yml': 'load: [auth.Backend, auth.Router]',
    'Kernel.php': '<?php\nclass Kernel {\n  use MicroKernelTrait;\n  private function configureRoutes() {}\n}',
    'Card.astro': '---\ninterface Props {}\n---',
    'timer.js': 'setTimeout(function tick() {});',
    'jobs.py': '@scheduler.job(\n    hours=1,\n)\ndef nightly():\n    pass\n',
    'show.rs': 'struct P;\nimpl Display for P {\n  fn fmt(&self) {}\n}\nfn dead_rust() {}',
    'query.rs':
      'struct Q;\n#[Object]\nimpl Q {\n  fn api_version() {}\n}\nimpl Suite for Q {\n  type Exchange = u8;\n}\n#[command]\n/// Saves.\nfn save_all() {}',
    'params.go': 'package p\n// swagger:parameters list\n// The query.\ntype listParams struct{}',
    'format.c': `static void bool_format(void) {}
static void alsa_set_device(void) {}
#define OPTION(plugin, name) plugin ## _set_ ## name
int wmain(void) { OPTION(alsa, device)(); }
#define ROW(type) type ## _format
typedef struct point_s { int x; } point;
typedef enum { RED } color;
static int dead_c(point p) { ROW(bool)(); return RED; }`,
    'version.h': '#define VERSION(a) a\n#  define OWN VERSION(1)\nint own = OWN;',
    'loop.cpp': 'int main() {\n  json_foreach(all, key, value) {\n    use(key);\n  }\n}',
    '3rd-party/json.hpp': 'inline void merge_patch() {}',
    'mail.py': 'import smtplib\nclass Logs:\n    def _print_debug(self): pass\nclass Mail(Logs, smtplib.SMTP): pass\n',
    'hooks.js': 'class Hooks {\n  locateFile() {}\n}\nwindow.hooks = new Hooks();',
    'adapter.js': `import { Table } from 'tables';
class Cursor { moveCursor() {} }
class Lines { insertLine() {} }
class Kept { deadMethod() {} }
const cursor = new Cursor();
const kept = new Kept();
new Table(cursor, { lines: new Lines() });`,
    'runtime.min.js': 'function start(e){e.locateFile()}',
    'range.cpp': 'struct Range { typedef int difference_type; };\nRange range;',
    'alias.go': 'package main\n// @Router /users [post]\nfunc postAlias() {}',
    'shop-completion.bash': '_shop() { true; }',
    'Menu.php': "<?php class Menu { public function compose() {} }\nView::composer('*', Menu::class);",
    'overrides/acme/faker/src/Base.php': '<?php function bothify() {}',
    'shop.rb': 'module Shop\n  def self.table_name_prefix; end\nend',
    Makefile: 'release:\n\ttrue\n',
  });
  const { data } = await toolsFor([root]).call('dead_code');
  expect(data.results.map(({ name }) => name).sort()).toEqual([
    'DeadSharp',
    'deadGo',
    'deadMethod',
    'deadPhp',
    'deadScript',
    'deadSwift',
    'dead_c',
    'dead_ruby',
    'dead_rust',
  ]);
});

test('routes marks those that only a test serves', async () => {
  const serve = (path) => `const app = require('express')();\napp.get('${path}', missing);`;
  const root = write(newFolder(), { 'app.js': serve('/real'), 'app.test.js': serve('/mock') });
  expect(await toolsFor([root]).ask('routes')).toBe('2 routes\nGET /real app.js:2\nGET /mock app.test.js:2 [test]');
});

test('routes says why it may be incomplete', async () => {
  const part = "const router = require('express').Router();\nrouter.get('/a', missing);\nmodule.exports = router;";
  const root = write(newFolder(), {
    'app.js': "const app = require('express')();\napp.use(process.env.BASE, require('./mounted'));",
    'mounted.js': part,
    'lost.js': part,
    'views.py': 'import cherrypy',
  });
  expect((await toolsFor([root]).ask('routes')).split('\n').slice(3)).toEqual([
    'Paths may lack a prefix, since no code was seen to mount the router of lost.js:2.',
    'Paths leave out a prefix that a setting gives, at app.js:2.',
    'Routes may be missing, since they are not read from the framework imported at views.py:1.',
  ]);
});

const paths = (count) => Array.from({ length: count }, (_, at) => `/p${at}`).join('\n');
const concerns = Array.from({ length: 18 }, (_, at) => `concern(:c${at + 1}) { concerns :c${at}, :c${at} }`).join('; ');

test.each([
  ['a loop over 1,000 items', 'config/routes.rb', `%w[${paths(1000)}].each { |path| get path }`, false],
  ['a loop over more', 'config/routes.rb', `%w[${paths(1001)}].each { |path| get path }`, true],
  ['a splat of more', 'config/routes.rb', `get *%w[${paths(1001)}]`, true],
  ['a loop over more in Sinatra', 'app.rb', `%w[${paths(1001)}].each do |path|\nget(path) { 1 }\nend`, true],
  ['a method that calls itself', 'config/routes.rb', 'def again = scope(:a) { again }\nagain', true],
  ['too many statements', 'config/routes.rb', `${concerns}; concerns :c18`, true],
])('routes says whether a limit was reached in %s', async (_, path, code, isCut) => {
  const answer = await toolsFor([write(newFolder(), { [path]: `get('/first') { 1 }\n${code}\n` })]).ask('routes');
  expect(answer.match(/reached a limit at (\S+)\./)?.[1]).toBe(isCut ? `${path}:2` : undefined);
});

test("dead_code leaves out Remix's root module, and the methods of a class that calls them by computed names", async () => {
  const root = write(newFolder(), {
    'app/root.tsx': 'export function links() {}',
    'main.ts': `import './app/root';
class Reader {
  read(node) { this[node.type](node); }
  private heading() {}
}
new Reader().read();
function unusedOne() {}`,
  });
  expect((await toolsFor([root]).ask('dead_code')).match(/(?:function|method) \S+/g)).toEqual(['function unusedOne']);
});
