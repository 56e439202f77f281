import { describe, expect, test } from 'vitest';
import * as projects from './projects.ts';
import { edges, indexed, nodes, problems } from '../../../support/code-graph/engine.ts';

const EXPECTED = {
  typescript: {
    CALLS: [
      'Store.close > src/store/base.ts:Base.close',
      'Store.save > Store.#check',
      'Store.save > Store.close',
      'awaited > src/store/user.ts:Store.all',
      'awaited > src/store/user.ts:User.greet',
      'contextual > src/store/user.ts:User.greet',
      'contextual > src/store/user.ts:each',
      'generic > src/store/user.ts:User.greet',
      'inferred > src/store/user.ts:Store.save',
      'inferred > src/store/user.ts:make',
      'make > Store',
      'renamed > packages/text/src/main.ts:slug',
      'renamed > src/store/base.ts:Base.open',
      'renamed > src/store/user.ts:make',
      'saves > src/main.ts:inferred',
    ],
    MAY_CALL: ['passed > packages/text/src/main.ts:slug', 'untyped > src/store/user.ts:User.greet'],
    IMPORTS: [
      'src/main.test.ts > src/main.ts',
      'src/main.ts > packages/text/src/main.ts',
      'src/main.ts > src/store/index.ts',
      'src/store/index.ts > src/store/base.ts',
      'src/store/index.ts > src/store/user.ts',
      'src/store/user.ts > src/store/base.ts',
    ],
    INHERITS: ['Store > src/store/base.ts:Base', 'Store.close > src/store/base.ts:Base.close'],
    IMPLEMENTS: ['Store > src/store/base.ts:Saver', 'Store.save > src/store/base.ts:Saver.save'],
    TESTS: ['saves > src/main.ts:inferred'],
  },
  javascript: {
    CALLS: [
      'List > Row',
      'Queue.push > Queue.grow',
      'lazy > lib/view.jsx:List',
      'pad > trim',
      'run > lib/queue.js:Queue',
      'run > lib/queue.js:Queue.push',
      'run > lib/tools.js:pad',
      'run > lib/tools.js:trim',
    ],
    IMPORTS: ['main.js > lib/queue.js', 'main.js > lib/tools.js', 'main.js > lib/view.jsx'],
  },
  python: {
    CALLS: [
      'Base.create > Base',
      'Item.__init__ > Cart',
      'Item.save > Base.save',
      'Item.save > Cart.total',
      'aliased > src/shop/tools.py:slug',
      'annotated > src/shop/models.py:Base.create',
      'annotated > src/shop/models.py:Cart.total',
      'direct > src/shop/models.py:Item',
      'direct > src/shop/models.py:Item.save',
      'modules > src/shop/tools.py:slug',
    ],
    MAY_CALL: ['untyped > src/shop/models.py:Cart.total'],
    IMPORTS: [
      'app.py > src/shop/__init__.py',
      'app.py > src/shop/tools.py',
      'src/shop/__init__.py > src/shop/models.py',
      'src/shop/__init__.py > src/shop/tools.py',
    ],
    INHERITS: ['Item > Base', 'Item.save > Base.save'],
  },
  go: {
    CALLS: [
      'Item.touch > store/store.go:Open',
      'Open > Store',
      'Store.Save > Item.touch',
      'Store.Save > store/store.go:base.Close',
      'main > store/save.go:Store.Save',
      'main > store/store.go:Open',
      'narrowed > store/store.go:base.Close',
      'shadowing > store/store.go:Open',
      'through > store/store.go:Saver.Save',
    ],
    IMPORTS: ['main.go > store/store.go'],
    INHERITS: ['Store > base'],
    IMPLEMENTS: ['Store > Saver', 'Store.Save > store/store.go:Saver.Save'],
  },
  java: {
    CALLS: [
      'Main.contract > src/shop/model/Saver.java:Saver.save',
      'Main.lambda > src/shop/model/Store.java:Store.all',
      'Main.lambda > src/shop/model/User.java:User.greet',
      'Main.overload > src/shop/model/Store.java:Store',
      'Main.overload > src/shop/model/Store.java:Store.save',
      'Main.statics > src/shop/model/Base.java:Base.count',
      'Store.save > src/shop/model/Base.java:Base.close',
      'Store.save > src/shop/model/User.java:User.greet',
    ],
    IMPORTS: [
      'src/shop/Main.java > src/shop/model/Base.java',
      'src/shop/Main.java > src/shop/model/Saver.java',
      'src/shop/Main.java > src/shop/model/Store.java',
    ],
    INHERITS: ['Store > src/shop/model/Base.java:Base'],
    IMPLEMENTS: ['Store > src/shop/model/Saver.java:Saver', 'Store.save > src/shop/model/Saver.java:Saver.save'],
  },
  csharp: {
    CALLS: [
      'Program.Extend > Base.cs:Shop.Extensions.Shout',
      'Program.Extend > Base.cs:Shop.Extensions.Wave',
      'Program.Run > Base.cs:Shop.User.Greet',
      'Program.Run > Model/Store.Check.cs:Store',
      'Store.Save > Base.cs:Shop.Base.Close',
      'Store.Save > Model/Store.Check.cs:Store.Check',
    ],
    IMPORTS: ['Program.cs > Base.cs', 'Program.cs > Model/Store.Check.cs'],
    INHERITS: ['Store > Base.cs:Shop.Base'],
    IMPLEMENTS: ['Store > ISaver', 'Store.Save > ISaver.Save'],
  },
  kotlin: {
    CALLS: [
      'Cache.save > src/shop/Store.java:Store.save',
      'Player > src/shop/model/Song.kt:Album',
      'Player.applying > src/shop/model/Song.kt:Song.play',
      'Player.applying > src/shop/model/Song.kt:Song.rate',
      'Player.branches > Player.rate',
      'Player.branches > src/shop/model/Song.kt:Song.rate',
      'Player.building > src/shop/model/Song.kt:Album.rate',
      'Player.building > src/shop/text/format.kt:album',
      'Player.companion > src/shop/model/Song.kt:Song.parse',
      'Player.companion > src/shop/model/Song.kt:Song.rate',
      'Player.delegated > src/shop/model/Song.kt:Album.cover',
      'Player.extension > src/shop/text/format.kt:describe',
      'Player.extensionProperty > src/shop/text/format.kt:describe',
      'Player.indexed > src/shop/model/Song.kt:Song.rate',
      'Player.invoked > Scan.invoke',
      'Player.java > src/shop/Store.java:Store',
      'Player.java > src/shop/model/Song.kt:Song.rate',
      'Player.labelled > Player.rate',
      'Player.lambda > src/shop/model/Song.kt:Library.songs',
      'Player.lambda > src/shop/model/Song.kt:Song.rate',
      'Player.letting > src/shop/model/Song.kt:Album.rate',
      'Player.mapped > src/shop/model/Song.kt:Album.rate',
      'Player.mapped > src/shop/model/Song.kt:Library.songs',
      'Player.named > src/shop/model/Song.kt:Song.rate',
      'Player.named > src/shop/text/format.kt:each',
      'Player.narrowed > src/shop/model/Song.kt:Album.rate',
      'Player.narrowed > src/shop/model/Song.kt:Kind.label',
      'Player.nested > src/shop/model/Song.kt:Song.rate',
      'Player.onString > src/shop/text/format.kt:shout',
      'Player.overloaded > src/shop/text/format.kt:rate',
      'Player.property > src/shop/model/Song.kt:Song.play',
      'Player.proxied > Proxy.forward',
      'Player.safe > src/shop/model/Song.kt:Album.rate',
      'Player.shadowed > src/shop/text/format.kt:album',
      'Player.trailing > src/shop/model/Song.kt:Album.rate',
      'Player.trailing > src/shop/text/format.kt:each',
      'Player.within > src/shop/model/Song.kt:Album.rate',
      'Proxy > src/shop/model/Song.kt:Album',
      'Proxy.forward > src/shop/model/Song.kt:Album.cover',
      'Song.parse > Song',
      'Store.companion > src/shop/model/Song.kt:Album.cover',
      'Store.companion > src/shop/model/Song.kt:Song.parse',
      'Store.facade > src/shop/text/format.kt:shout',
      'Store.object > src/shop/model/Song.kt:Library.songs',
      'annotated > hidden',
      'describe > src/shop/model/Song.kt:Album.rate',
      'describe > src/shop/model/Song.kt:Song.rate',
    ],
    MAY_CALL: [
      'Player.library > src/shop/text/format.kt:use',
      'Player.mixed > src/shop/model/Song.kt:Album.rate',
      'Player.mixed > src/shop/model/Song.kt:Song.rate',
      'Player.referred > src/shop/model/Song.kt:Song.play',
      'Player.unknown > src/shop/model/Song.kt:Album.cover',
      'onLibraryType > asDate',
    ],
    IMPORTS: [
      'src/shop/Player.kt > src/shop/model/Song.kt',
      'src/shop/Player.kt > src/shop/text/format.kt',
      'src/shop/Store.java > src/shop/model/Song.kt',
      'src/shop/Store.java > src/shop/text/format.kt',
      'src/shop/text/format.kt > src/shop/model/Song.kt',
    ],
    INHERITS: ['Cache > src/shop/Store.java:Store', 'Cache.save > src/shop/Store.java:Store.save'],
    IMPLEMENTS: ['Proxy > src/shop/model/Song.kt:Playable', 'Song > Playable', 'Song.play > Playable.play'],
  },
  php: {
    CALLS: [
      'Player.assigned > app/Models/Song.php:Album.cover',
      'Player.cases > app/Models/Song.php:Kind.label',
      'Player.closures > app/Models/Song.php:Album.cover',
      'Player.closures > app/Models/Song.php:Song.play',
      'Player.container > app/Repos/SongRepo.php:SongRepo.recent',
      'Player.documented > app/Models/Song.php:Album.play',
      'Player.enums > app/Models/Song.php:Kind.label',
      'Player.functions > app/helpers.php:App.Text.slug',
      'Player.functions > app/helpers.php:shout',
      'Player.invoked > Scan.__invoke',
      'Player.late > app/Repos/Repo.php:Repo.fresh',
      'Player.late > app/Repos/Repo.php:Repo.make',
      'Player.late > app/Repos/SongRepo.php:SongRepo.recent',
      'Player.loop > app/Models/Song.php:Song.play',
      'Player.loop > app/Repos/Repo.php:Repo.all',
      'Player.promoted > app/Models/Song.php:Song.play',
      'Player.promoted > app/Repos/Repo.php:Repo.getOne',
      'Player.reassigned > app/Models/Song.php:Album.play',
      'Player.reassigned > app/Models/Song.php:Song',
      'Player.typed > app/Models/Song.php:Album.play',
      'Repo.make > Repo',
      'SongRepo.__construct > app/Repos/Repo.php:Repo.__construct',
      'SongRepo.aliased > app/Repos/Repo.php:Logs.flush',
      'SongRepo.chosen > app/Repos/Repo.php:Quiet.flush',
      'SongRepo.inherited > app/Repos/Repo.php:Repo.log',
      'SongRepo.inherited > app/Repos/Repo.php:Repo.make',
      'SongRepo.recent > app/Repos/Repo.php:Logs.log',
      'index.php > app/Player.php:Player',
      'index.php > app/Player.php:Player.typed',
    ],
    MAY_CALL: [
      'Player.callables > Player.songs',
      'Player.callables > app/Models/Song.php:Song.play',
      'Player.union > app/Models/Song.php:Album.play',
      'Player.union > app/Models/Song.php:Song.play',
      'Player.untyped > app/Models/Song.php:Album.cover',
    ],
    IMPORTS: [
      'app/Player.php > app/Models/Song.php',
      'app/Player.php > app/Repos/SongRepo.php',
      'app/Player.php > app/helpers.php',
      'app/Repos/SongRepo.php > app/Repos/Repo.php',
      'index.php > app/Player.php',
      'index.php > app/helpers.php',
    ],
    INHERITS: [
      'SongRepo > app/Repos/Repo.php:Logs',
      'SongRepo > app/Repos/Repo.php:Quiet',
      'SongRepo > app/Repos/Repo.php:Repo',
    ],
    IMPLEMENTS: ['Repo > Finds', 'Repo.getOne > Finds.getOne'],
  },
  rust: {
    CALLS: [
      'Saver.twice > Saver.save',
      'Store.first > src/lib.rs:helper',
      'Store.open > Store',
      'Store.save > src/store/item.rs:Item.touch',
      'main > src/saving.rs:Saver.twice',
      'main > src/store/item.rs:Item.touch',
      'main > src/store/mod.rs:Store.first',
      'main > src/store/mod.rs:Store.open',
      'tests.saves > src/store/mod.rs:Store.open',
    ],
    IMPORTS: [
      'src/lib.rs > src/saving.rs',
      'src/lib.rs > src/store/mod.rs',
      'src/main.rs > src/store/mod.rs',
      'src/saving.rs > src/store/mod.rs',
      'src/store/mod.rs > src/store/item.rs',
    ],
    IMPLEMENTS: ['Store > src/saving.rs:Saver', 'Store.save > Saver.save'],
    TESTS: ['tests.saves > src/store/mod.rs:Store.open'],
  },
  c: {
    CALLS: [
      'list_push > grow',
      'list_push > include/list.h:list_size',
      'main > grow',
      'main > include/list.h:LIST_EMPTY',
      'main > list.c:list_push',
    ],
    MAY_CALL: ['on_open > linux/clock.c:now', 'on_open > win/clock.c:now', 'ops > on_open'],
    IMPORTS: ['list.c > include/list.h', 'main.c > include/list.h'],
  },
  cpp: {
    CALLS: [
      'main > store.cpp:shop.Store.put',
      'main > store.cpp:shop.helper',
      'shop.Store.save > shop.Item.touch',
      'shop.Store.save > store.h:shop.Base.close',
      'through > store.h:shop.Base.save',
    ],
    IMPORTS: ['main.cpp > store.h', 'store.cpp > store.h'],
    INHERITS: ['shop.Store > shop.Base', 'shop.Store.save > store.h:shop.Base.save'],
  },
};

describe.each(Object.keys(EXPECTED))('%s', (language) => {
  test('has exactly the edges that the code states', async () => {
    const repository = await indexed(new Map(Object.entries(projects)).get(language));
    for (const type of ['CALLS', 'MAY_CALL', 'IMPORTS', 'INHERITS', 'IMPLEMENTS', 'TESTS']) {
      expect(edges(repository, type), type).toEqual(EXPECTED[language][type] ?? []);
    }
    expect(problems(repository)).toEqual([]);
  });
});

test('each edge says how it was resolved and on which lines', async () => {
  const { database } = await indexed({
    'a.ts': 'export class A { m() {} }\nexport function f() {}',
    'b.ts': `import { A, f } from './a';
class B extends A { n() {} }
function g(b: B, x) {
  f(); b.m(); b.n(); g(b, x); x.n();
  f();
}`,
  });
  const rows = database
    .prepare(
      `SELECT type, name, resolution, e.line, more_lines FROM edges e JOIN nodes ON id = target WHERE type LIKE '%CALL%' ORDER BY 1, 2`,
    )
    .all();
  expect(rows.map((row) => Object.values(row))).toEqual([
    ['CALLS', 'f', 'import', 4, '5'],
    ['CALLS', 'g', 'scope', 4, null],
    ['CALLS', 'm', 'inheritance', 4, null],
    ['CALLS', 'n', 'receiver', 4, null],
    ['MAY_CALL', 'n', 'name', 4, null],
  ]);
});

test('overloads, repeated assignments and locals add no nodes', async () => {
  const repository = await indexed({
    'a.ts': `export function f(a: string): void;
export function f(a: number): void;
export function f(a) { const local = 1; const inner = () => local; }
export namespace N { export type T = string; export enum E {} }
export class C { field = 1; #hidden() {} arrow = () => {} }`,
    'b.py': 'größe = 1\ngröße = 2',
  });
  expect(nodes(repository)).toEqual([
    'class C',
    'function f',
    'function f.inner',
    'method C.#hidden',
    'method C.arrow',
    'module N',
    'type N.E',
    'type N.T',
    'variable größe',
  ]);
});

test('the argument types choose among overloads, and a tie is only a guess', async () => {
  const { database } = await indexed({
    'A.java': `class A {
  void f(String s) {}
  void f(A a) {}
  void sure() { f(this); }
  void unsure() { f(null); }
}`,
  });
  const rows = database
    .prepare(
      `SELECT s.name AS caller, type, t.line FROM edges JOIN nodes s ON s.id = source JOIN nodes t ON t.id = target WHERE type LIKE '%CALL%' ORDER BY 1, 3`,
    )
    .all();
  expect(rows.map((row) => Object.values(row).join(' '))).toEqual([
    'sure CALLS 3',
    'unsure MAY_CALL 2',
    'unsure MAY_CALL 3',
  ]);
});

test('a folder from the middle of a crate is a crate of its own', async () => {
  const repository = await indexed({ 'mod.rs': 'mod a;\nfn f() {}', 'a.rs': 'fn g() { crate::f(); }' });
  expect(edges(repository, 'CALLS')).toEqual(['g > mod.rs:f']);
});

test('cycles of exports, bases and values end, and spoil nothing else', async () => {
  const repository = await indexed({
    'a.ts': `export * from './b'; import { B, y } from './b'; export class A extends B {} export const x = y;`,
    'b.ts': `export * from './a'; import { A, x } from './a'; export class B extends A {} export const y = x; export function f() {}`,
    'c.ts': `import { A, f, x, nothing } from './a'; function g(a: A) { a.m(); x.m(); nothing(); f(); }`,
  });
  expect(edges(repository, 'CALLS')).toEqual(['g > b.ts:f']);
});

test('a class with a constructor still qualifies calls in its own and derived methods', async () => {
  const repository = await indexed({
    'a.cpp': `class A { public: A(); virtual void f(); static void s(); };
class B : public A { public: B() {} void f() override; void g() { A::f(); } };
A::A() {}
void A::s() {}
void A::f() { A::s(); }
void B::f() { A::f(); }`,
    'C.cs': 'class C { C() {} static void S() {} void F() { C.S(); } }',
    'J.java': 'class J { J() {} static void s() {} void f() { J.s(); } }',
  });
  expect(edges(repository, 'CALLS')).toEqual(['A.f > A.s', 'B.f > A.f', 'B.g > A.f', 'C.F > C.S', 'J.f > J.s']);
  expect(edges(repository, 'MAY_CALL')).toEqual([]);
});

test('a Rust variable named raw can be borrowed', async () => {
  const repository = await indexed({
    'src/lib.rs': `struct File { text: String }
impl File { fn name(&self) -> u8 { 1 } }
fn parse(_: &File) {}
fn read(raw: File) { parse(&raw); let name = &raw.name(); let pointer = &raw const name; }`,
  });
  expect(problems(repository)).toEqual([]);
  expect(edges(repository, 'CALLS')).toEqual(['read > File.name', 'read > parse']);
});
