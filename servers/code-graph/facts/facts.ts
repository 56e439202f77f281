/** What an extractor learns from one file alone. It depends on nothing but the file's name and text. */
export interface Facts {
  /** The first declaration is the file itself. Each comes after its parent. */
  declarations: Declaration[];
  references: Reference[];
  /** The package that the file declares for all of its contents, with dots between the parts. */
  namespace?: string;
  /** The parser had to recover; the facts cover what it could read. */
  syntaxErrorLine?: number;
}

/** A value or type expression, reduced to the parts needed to find the declaration that it refers to. */
export type Expression =
  /** Something the resolver cannot follow. */
  | null
  /** A name, looked up from the scope where it is written. */
  | string
  /** The index of a declaration in this file: a bound local, or an inline function, class or object. */
  | number
  | readonly ['member', Expression, string]
  /**
   * The result of a call. Arguments are present only where `keepsArguments` asks for them. Java, Kotlin and C# give a
   * null for each, since the result depends on the overload.
   */
  | readonly ['call', Expression, ...Expression[]]
  /** A value of the given type: a construction or a cast. */
  | readonly ['instance', Expression]
  | readonly ['generic', Expression, ...Expression[]]
  /** What indexing or iterating gives. */
  | readonly ['element', Expression]
  /** As a type, an array of that type. As a value, a list of those values. */
  | readonly ['list', ...Expression[]]
  /** A tuple of values or types. `item` selects one position of a tuple. */
  | readonly ['tuple', ...Expression[]]
  | readonly ['item', Expression, number]
  | readonly ['either', ...Expression[]]
  /** What `await` or Rust's `?` takes out of its wrapper. */
  | readonly ['unwrap', Expression]
  /** In a type: the type of this value. */
  | readonly ['typeof', Expression]
  /**
   * The type that the callee declares for the argument at this position. A callee in a `keyword` names the parameter
   * instead, and an empty name means the last one.
   */
  | readonly ['argument', Expression, number]
  | readonly ['module', string]
  | readonly ['text', string]
  /** A string joined from these parts. Only one that may be a URL is kept. */
  | readonly ['template', ...Expression[]]
  | readonly ['keyword', Expression, string]
  | readonly ['this']
  | readonly ['super'];

export const DECLARATION_KINDS = [
  // These kinds become graph nodes when they have a name. A variable does so only at file or module level.
  'file',
  'module',
  'class',
  'interface',
  'type',
  'function',
  'method',
  'variable',
  // These kinds are used only by the resolver.
  'field',
  'parameter',
  'typeParameter',
  'import',
  'export',
  'object',
  'block',
  /** Adds members or interfaces to a type declared elsewhere, such as Rust's `impl`. */
  'extension',
  /** A step in declaring routes: see `routes/statements/statement.ts`. */
  'route',
] as const;

export type DeclarationKind = (typeof DECLARATION_KINDS)[number];

export const Flag = {
  exported: 1,
  /** Not visible from other files, as with C's `static`. */
  private: 2,
  static: 4,
  /** A signature whose body is elsewhere, or not written at all. */
  signature: 8,
  /** Used by the resolver, but not a graph node. */
  hidden: 16,
  /** A field declared by an assignment in a method, as in `this.x = 1`. It belongs to the enclosing class. */
  assigned: 32,
  /** A method that is read like a field. */
  getter: 64,
  constructor: 128,
  optional: 256,
  rest: 512,
  /** The receiver parameter, such as Python's `self`. It takes no argument. */
  receiver: 1024,
  test: 2048,
  /** Other files may declare more members of this class. */
  partial: 4096,
  /** Its name is only a title, such as a test's: no code can refer to it. */
  titled: 8192,
  /** A Ruby module, whose instance methods run on whatever includes it. */
  mixin: 16384,
} as const;

export interface Declaration {
  kind: DeclarationKind;
  /**
   * The unqualified name as written, or empty. For an import it is the name that is bound: `*` for a wildcard import,
   * and empty for one that binds nothing.
   */
  name: string;
  /** The index of the parent declaration; -1 for the file. */
  scope: number;
  /** `line` and `endLine` are 1-based and inclusive. */
  line: number;
  endLine: number;
  flags: number;
  /** The declared type: a function's return type, an alias's target, or a type parameter's bound. */
  type: Expression;
  /** The initial value. For a function it is the returned value, and for an import or export its target. */
  value: Expression;
  /**
   * For a member or extension declared outside its type, that type. For an inline function or object, the type that its
   * context expects.
   */
  owner: Expression;
}

/** `value` is a name that is passed along without being called. It makes an edge only if it resolves to a function. */
export const REFERENCE_KINDS = ['call', 'new', 'decorator', 'type', 'inherits', 'implements', 'value'] as const;

export interface Reference {
  kind: (typeof REFERENCE_KINDS)[number];
  /**
   * The index of the enclosing declaration. For a decorator, the one decorated; for a base type, the one that inherits.
   */
  scope: number;
  line: number;
  /** The callee or type. A call on a receiver is `['member', receiver, name]`. */
  target: Expression;
  /** -1 when unknown. */
  argumentCount: number;
  /** Present only where `keepsArguments` asks for them. Routes are read from these. */
  arguments?: Expression[];
}

export function declare(kind: DeclarationKind, name: string, scope: number, line: number, endLine = line): Declaration {
  return { kind, name, scope, line, endLine, flags: 0, type: null, value: null, owner: null };
}

export function refer(kind: Reference['kind'], scope: number, line: number, target: Expression): Reference {
  return { kind, scope, line, target, argumentCount: -1, arguments: undefined };
}

/** The name an expression ends in: `c` for `a.b.c` and for `c<T>`. */
export function lastName(expression: Expression): string | undefined {
  if (typeof expression === 'string') return expression;
  if (expression === null || typeof expression === 'number') return undefined;
  if (expression[0] === 'member') return expression[2];
  return expression[0] === 'generic' ? lastName(expression[1]) : undefined;
}

/** The expression `a.b.c` for these names. */
export function memberPath([first, ...rest]: string[]): Expression {
  return rest.reduce<Expression>((qualifier, name) => ['member', qualifier, name], first ?? null);
}

export function isFunction({ kind }: Declaration): boolean {
  return kind === 'function' || kind === 'method';
}

export function isClassLike({ kind }: Declaration): boolean {
  return kind === 'class' || kind === 'interface' || kind === 'extension';
}

/** Go records a value that is stored in a field as a block around the value. This gives the field. */
export function storedField({ kind, owner }: Declaration): Expression {
  return kind === 'block' && isCompound(owner) && owner[0] === 'typeof' ? owner[1] : null;
}

export function isCompound(expression: Expression | undefined): expression is Extract<Expression, readonly unknown[]> {
  return typeof expression === 'object' && expression !== null;
}

export function textOf(expression: Expression | undefined): string | undefined {
  return isCompound(expression) && expression[0] === 'text' ? expression[1] : undefined;
}

const MAX_TEMPLATE_PARTS = 24;

export function template(parts: Expression[]): Expression {
  const flat = parts.flatMap((part) => (isCompound(part) && part[0] === 'template' ? part.slice(1) : [part]));
  const kept = flat.filter((part) => textOf(part) !== '');
  return [
    'template',
    ...(kept.length > MAX_TEMPLATE_PARTS ? kept.slice(0, MAX_TEMPLATE_PARTS - 1).concat(null) : kept),
  ];
}

/** The index after an expression's last operand. Any item from there on is a name, a text or a position. */
export function operandsEnd(expression: Extract<Expression, readonly unknown[]>): number {
  switch (expression[0]) {
    case 'module':
    case 'text':
      return 1;
    case 'member':
    case 'item':
    case 'argument':
    case 'keyword':
      return 2;
    default:
      return expression.length;
  }
}

/** A list or tuple keeps only this many of its items. */
export const MAX_LIST_ITEMS = 8;
/** A list of strings keeps more, since a loop over it may declare routes. */
export const MAX_LIST_TEXTS = 64;
const LEFT_OUT = '<left out>';

/** The first items of a list. A mark stands for any others, so that routes are not lost unnoticed. */
export function firstItems<Item>(items: readonly Item[], most: number, read: (item: Item) => Expression): Expression[] {
  const kept = items.slice(0, most).map(read);
  return items.length > most ? [...kept, ['keyword', null, LEFT_OUT]] : kept;
}

export function isLeftOut(item: Expression | undefined): boolean {
  return isCompound(item) && item[0] === 'keyword' && item[2] === LEFT_OUT;
}

/** The member name of a call signature, which makes a value of an interface callable. */
export const CALL_SIGNATURE = '()';
/** The member under which a class has its constructors. */
export const CONSTRUCTOR = '<new>';
/** The member under which a Kotlin class has its companion object. */
export const COMPANION = 'Companion';
/** The label of a Swift closure that is written after the parentheses of a call. */
export const TRAILING_CLOSURE = '{';
/** The name of an export that replaces the whole module, as `module.exports = …` does. */
export const WHOLE_EXPORT = '=';
/** The name of the export that holds the import aliases of a bundler's config. */
export const ALIASES = '<aliases>';
