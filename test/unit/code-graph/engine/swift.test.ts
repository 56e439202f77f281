import { beforeAll, expect, test } from 'vitest';
import { edges, indexed, problems } from '../../../support/code-graph/engine.ts';
import { targetLines, targetsOf } from '../../../support/code-graph/targets.ts';
import { swift } from './projects/swift.ts';

let repository;
beforeAll(async () => {
  repository = await indexed(swift);
});

test.each([
  ['an extension sees its type, but nothing private to another file', 'Cart.reset', ['Cart.Owner.greet', 'Cart.clear']],
  ['initializers call each other', 'Cart.init', ['Base.init', 'Cart.init']],
  ['`.init` makes the type that is returned', 'Cart.empty', ['Cart']],
  ['labels choose an overload, and so its result', 'Screen.labelled', ['Cart.add', 'Cart.find', 'Coupon.weigh']],
  ['optionals are unwrapped', 'Screen.unwrapped', ['Cart.find', 'Item.weigh']],
  ['a closure takes its types from the callee', 'Screen.closed', ['Cart.load', 'Coupon.weigh']],
  ['`$0` is an element', 'Screen.shorthand', ['Item.weigh']],
  ['a computed property is called by reading it', 'Screen.body', ['Item.weigh', 'Screen.header']],
  ['a protocol types generic and existential values', 'Screen.generic', ['Priced.price', 'Priced.twice']],
  ['a conformance in an extension gives the default methods', 'Screen.conforming', ['Cart', 'Priced.twice']],
  ['`.member` belongs to the parameter’s type', 'Screen.implicit', ['Cart.empty', 'Screen.show']],
  ['a library’s type can be extended', 'Screen.library', ['Color.init', 'String.slug']],
  ['an extension is found after a library’s own call', 'Screen.header', ['Cart.title', 'View.cardStyle']],
  ['self is implicit in the extension of a library’s type', 'String.withoutTags', ['String.slug']],
  ['a parameter hides a method', 'Screen.shadowed', []],
])('%s', (_, source, targets) => {
  expect(targetsOf(repository, source)).toEqual(targets);
});

test('overloads are told apart by their labels', () => {
  expect(targetLines(repository, 'Screen.labelled', 'add')).toEqual([22]);
  expect(targetLines(repository, 'Screen.labelled', 'find')).toEqual([24]);
  expect(targetLines(repository, 'Screen.unwrapped', 'find')).toEqual([23]);
});

test('an extension that a library may also have is only a guess', () => {
  expect(edges(repository, 'MAY_CALL')).toEqual(['Screen.library > Sources/Shop/Cart+Owner.swift:View.font']);
});

test('a method fulfils a protocol that another file adds to its type', () => {
  expect(targetsOf(repository, 'Cart.price', 'IMPLEMENTS')).toEqual(['Priced.price']);
  expect(targetsOf(repository, 'Cart.clear', 'INHERITS')).toEqual(['Base.clear']);
});

test('directives, macros and `if await` do not break a class', async () => {
  const graph = await indexed({
    'a.swift': [
      'typealias Both = A',
      '  & B',
      'class Feed {',
      '  #if os(iOS)',
      '  func load() async throws -> Int? { nil }',
      '  #endif',
      '  func show() async {',
      '    if #available(iOS 17, *) {} else if let page = try? await load() { draw(page) } else {}',
      '  }',
      '  func draw(_ page: Int) -> Int { 1 + Feed().count(page) }',
      '  func count(_ page: Int) -> Int { 0 }',
      '}',
      '#Preview { Feed().draw(1) }',
    ].join('\r\n'),
  });
  expect(problems(graph)).toEqual([]);
  expect(targetsOf(graph, 'Feed.show')).toEqual(['Feed.draw', 'Feed.load']);
  expect(targetsOf(graph, 'Feed.draw')).toEqual(['Feed', 'Feed.count']);
  expect(targetsOf(graph, 'a.swift')).toEqual(['Feed', 'Feed.draw']);
});

test('names in backticks, regular expressions and `nonisolated(unsafe)` do not break a type', async () => {
  const graph = await indexed({
    'a.swift': `struct Tests {
  nonisolated(unsafe) static var count = 0
  @Test func \`a user's name is shown\`() {
    let pattern = #/href="(?<url>[^"]*)"/#
    let bits = check() << 8
      | check()
  }
  func check() -> Int { 0 }
}`,
  });
  expect(problems(graph)).toEqual([]);
  expect(targetsOf(graph, 'Tests.a_user_s_name_is_shown')).toEqual(['Tests.check']);
});

test('raw strings and the key path of a model’s id do not break a type', async () => {
  const graph = await indexed({
    'a.swift': String.raw`struct Posts {
  func find(_ text: String) {
    let json = #"{"text":"\#(text)"}"#
    let spaces = text.range(of: #"\s+"#)
    Post.query().filter(\._$id == text)
    check()
  }
  func check() {}
}`,
  });
  expect(problems(graph)).toEqual([]);
  expect(targetsOf(graph, 'Posts.find')).toEqual(['Posts.check']);
});
