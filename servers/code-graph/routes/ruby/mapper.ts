// Runs the statements of Rails's routing language, by the rules of ActionDispatch's Mapper.
import { namesIn } from '../../facts/constants.ts';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import type { Entity, Unit } from '../../resolve/unit.ts';
import { itemsOf, positional, textsIn, verbOf } from '../arguments.ts';
import { plural, singular } from '../inflection.ts';
import { ownPath, SETTING } from '../setting-marks.ts';
import { LIMIT_REACHED } from '../statements/statement.ts';
import { ANY_METHOD, COMPUTED } from '../types.ts';
import type { StoredStatement } from '../frameworks/stored-statements.ts';

const MAX_STEPS = 200_000;
const MAX_DEPTH = 100;
const CANONICAL = /^(?:index|create|new|show|update|destroy)$/;
const ACTIONS: [action: string, on: Level, methods: string[]][] = [
  ['index', 'collection', ['GET']],
  ['create', 'collection', ['POST']],
  ['new', 'new', ['GET']],
  ['edit', 'member', ['GET']],
  ['show', 'member', ['GET']],
  ['update', 'member', ['PATCH', 'PUT']],
  ['destroy', 'member', ['DELETE']],
];

type Level = 'resources' | 'resource' | 'collection' | 'member' | 'new' | 'nested';
type Options = Record<string, Expression | undefined>;

interface Resource {
  path: string;
  /** What follows the path for one member, and for what is nested in it. Both are empty for a singular resource. */
  member: string;
  nested: string;
  isShallow: boolean;
}

interface Scope {
  router: string;
  path: string;
  /** Where a shallow resource's members are: the path without the resources around them. */
  shallowPath: string;
  module: string;
  /** The module of the engine that draws these routes. */
  engine?: string;
  /** Options that the routes inherit, such as `controller`, `only` and `shallow`. */
  options: Options;
  /** What `with_options` adds to each call. */
  given?: Options;
  level?: Level;
  resource?: Resource;
}

export interface RailsRoute {
  router: string;
  method: string;
  path: string;
  controller?: string;
  action?: string;
  /** The module of its engine. The controller is in it, or in a module around it. */
  engine?: string;
  /** The key of what is mounted here. */
  mounted?: string;
  statement: Entity;
}

/** What the mapper needs to know from other files. */
export interface Application {
  isApiOnly: boolean;
  /** The statements of the file that `draw :name` reads. */
  drawn(name: string): StoredStatement[];
  /** The text of a value, with a mark for each part that is computed. */
  pathOf(value: Expression, from: Entity): string;
  /** The statements that a package's call, such as `devise_for`, stands for. */
  expanded(statement: StoredStatement): StoredStatement[] | undefined;
}

/** The key by which an engine, or an application of Sinatra or Grape, is mounted. */
export function mountKey(names: string[]): string {
  return `rails ${names.join('::')}`;
}

/** What is not known after a call's first argument is taken for its options. */
function subjectsOf(values: Expression[]): Expression[] {
  return positional(values).filter((value, at) => (value !== null && textOf(value) !== SETTING) || at === 0);
}

export function optionsOf(values: Expression[]): Options {
  return Object.fromEntries(
    values.flatMap((one) => (isCompound(one) && one[0] === 'keyword' ? [[one[2], one[1]]] : [])),
  );
}

/** Whether `only` and `except` leave an action in. */
export function allows({ only, except }: Options, action: string): boolean {
  const isUnknown = only === undefined || only === null || textOf(only) === SETTING;
  return (isUnknown || textsIn(only).includes(action)) && !textsIn(except).includes(action);
}

/** `Shop::GiftCards` is in `shop/gift_cards`. */
function folderOf(module: string): string {
  return module
    .replaceAll('::', '/')
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
    .toLowerCase();
}

function methodsIn(via: Expression | undefined): string[] {
  const methods = textsIn(via).map((one) => verbOf(one) ?? ANY_METHOD);
  return methods.length > 0 ? methods : [ANY_METHOD];
}

function join(...pieces: string[]): string {
  return `/${pieces.join('/')}`.replace(/\/+/g, '/').replace(/(?<=.)\/$/, '');
}

function within(outer: Scope, { path, module, shallow_path: shallowPath, ...options }: Options): Scope {
  const added = textOf(path) ?? '';
  const replacesActions = 'only' in options || 'except' in options;
  return {
    ...outer,
    path: join(outer.path, added),
    shallowPath: join(outer.shallowPath, textOf(shallowPath) ?? (outer.level === 'nested' ? '' : added)),
    module: [outer.module, textOf(module)].filter(Boolean).join('/'),
    options: { ...outer.options, ...(replacesActions && { only: undefined, except: undefined }), ...options },
  };
}

function pathName({ options }: Scope, action: string): string {
  return textOf(optionsOf(itemsOf(options.path_names))[action]) ?? action;
}

function on(scope: Scope, level: Level): Scope {
  const { resource } = scope;
  if (!resource) return scope;
  const isBelowMember = level === 'member' || level === 'nested';
  const start = isBelowMember && resource.isShallow ? scope.shallowPath : scope.path;
  const end = isBelowMember ? resource[level] : level === 'new' ? pathName(scope, 'new') : '';
  return { ...scope, level, path: join(start, resource.path, end) };
}

function outsideResource(scope: Scope): Scope {
  return scope.level === 'resources' || scope.level === 'resource' ? on(scope, 'nested') : scope;
}

export class Mapper {
  readonly routes: RailsRoute[] = [];
  /** For each file, the first line from which a limit has left routes out. */
  readonly limits = new Map<Unit, number>();
  private readonly concerns = new Map<string, StoredStatement[]>();
  private steps = 0;
  private depth = 0;

  constructor(private readonly application: Application) {}

  run(
    statements: StoredStatement[],
    scope: Scope = { router: '', path: '/', shallowPath: '/', module: '', options: {} },
  ): void {
    this.depth++;
    for (const statement of statements) {
      const { unit, line } = statement.entity;
      // A concern may use itself, and a file may draw itself.
      if (statement.name !== LIMIT_REACHED && this.depth <= MAX_DEPTH && ++this.steps <= MAX_STEPS)
        this.step(statement, scope);
      else if (!this.limits.has(unit)) this.limits.set(unit, line);
    }
    this.depth--;
  }

  private step(statement: StoredStatement, scope: Scope): void {
    const { name, values, children } = statement;
    const pathOf = (value: Expression): string => this.application.pathOf(value, statement.entity);
    const options = { ...scope.given, ...optionsOf(values) };
    if (options.path !== undefined) options.path = ['text', pathOf(options.path)];
    const names = /^(?:resources?|namespace|scope|concerns?|draw)$/.test(name)
      ? subjectsOf(values).flatMap((value) => (value === null ? [COMPUTED] : itemsOf(value).map(pathOf)))
      : [];
    switch (name) {
      case 'routes': {
        const owner = namesIn(values[0] ?? null);
        if (owner.at(-1) !== 'Engine') return this.run(children, scope);
        const module = folderOf(owner.slice(0, -1).join('::'));
        return this.run(children, { ...scope, router: mountKey(owner), engine: module });
      }
      case 'resources':
      case 'resource':
        return names.forEach((one) => this.addResource(statement, one, options, outsideResource(scope)));
      case 'namespace': {
        const first: Expression = ['text', names[0] ?? ''];
        return this.run(
          children,
          within(outsideResource(scope), {
            path: first,
            module: first,
            shallow_path: options.path ?? first,
            ...options,
          }),
        );
      }
      case 'scope':
        return this.run(
          children,
          within(scope, { ...options, ...(names.length > 0 && { path: ['text', names.join('/')] }) }),
        );
      // The gem versionist gives a path as `path: { value: 'v1' }`.
      case 'api_version': {
        const { value: path } = optionsOf(itemsOf(optionsOf(values).path));
        return this.run(children, within(scope, { path, module: ['text', folderOf(textOf(options.module) ?? '')] }));
      }
      case 'controller':
        return this.run(children, within(scope, { controller: values[0] }));
      case 'shallow':
        return this.run(children, within(scope, { shallow: 'true' }));
      case 'with_options':
        return this.run(children, { ...scope, given: options });
      case 'collection':
      case 'member':
      case 'new':
      case 'nested':
        return this.run(children, on(scope, name));
      case 'concern':
        return void this.concerns.set(names[0] ?? '', children);
      case 'concerns':
        return names.forEach((one) => this.run(this.concerns.get(one) ?? [], scope));
      case 'draw':
        return this.run(this.application.drawn(names[0] ?? ''), scope);
      case 'root':
        return this.add(
          statement,
          scope.resource && scope.level?.startsWith('resource') ? on(scope, 'collection') : scope,
          methodsIn(options.via ?? ['text', 'get']),
          '/',
          { to: positional(values)[0], ...options },
        );
      case 'mount':
        return this.addMount(statement, scope, options);
      default:
        // Blocks such as `constraints` and `authenticate` leave the paths as they are.
        return name === 'match' || verbOf(name)
          ? this.addMatch(statement, scope, options)
          : this.run(this.application.expanded(statement) ?? children, scope);
    }
  }

  private addResource(statement: StoredStatement, name: string, options: Options, outer: Scope): void {
    const isSingular = statement.name === 'resource';
    const { path, param, as, concerns, controller, only, except, symbol: _symbol, block: _block, ...others } = options;
    const inner = within(outer, { ...others, controller: controller ?? ['text', isSingular ? plural(name) : name] });
    const id = textOf(param) ?? 'id';
    const resource = {
      path: ownPath(textOf(path) ?? name),
      member: isSingular ? '' : `:${id}`,
      nested: isSingular ? '' : `:${singular(textOf(as) ?? name)}_${id}`,
      isShallow: !isSingular && inner.options.shallow === 'true',
    };
    const scope: Scope = { ...inner, resource, level: isSingular ? 'resource' : 'resources' };
    this.run(statement.children, scope);
    for (const concern of textsIn(concerns)) this.run(this.concerns.get(concern) ?? [], scope);
    const filter = only !== undefined || except !== undefined ? options : scope.options;
    for (const [action, level, methods] of ACTIONS) {
      const isLeftOut =
        (isSingular && action === 'index') ||
        (this.application.isApiOnly && !filter.only && /^(?:new|edit)$/.test(action));
      if (!isLeftOut && allows(filter, action))
        this.add(statement, on(scope, level), methods, action === 'edit' ? pathName(scope, action) : '', {
          action: ['text', action],
        });
    }
  }

  private addMatch(statement: StoredStatement, outer: Scope, options: Options): void {
    const via = methodsIn(options.via ?? outer.options.via);
    const methods = statement.name === 'match' ? via : [statement.name.toUpperCase()];
    const level =
      textOf(options.on) ?? (outer.level === 'resources' ? 'nested' : outer.level === 'resource' ? 'member' : '');
    const scope = level ? on(outer, level as Level) : outer;
    for (const value of subjectsOf(statement.values)) {
      const isPair = isCompound(value) && value[0] === 'tuple';
      const name = this.application.pathOf(isPair ? value[1]! : value, statement.entity);
      const isCanonical =
        options.symbol && CANONICAL.test(name) && /^(?:collection|member|new)$/.test(scope.level ?? '');
      const path = ownPath(textOf(options.path) ?? (isCanonical ? '' : name));
      const bare = name.replace(/\(\.:format\)$/, '');
      const inherited = { ...scope.options, ...options };
      // `get 'photos/search'` is short for `to: 'photos#search'`.
      const short = !('action' in inherited || 'to' in inherited) && /^\/?([\w-]+(?:\/[\w-]+)*)\/([\w-]+)$/.exec(bare);
      const implied: Options = short
        ? { to: ['text', `${short[1]}#${short[2]}`.replaceAll('-', '_')] }
        : {
            action:
              inherited.action ??
              (/^\/?[\w-]+$/.test(bare) ? ['text', bare.replace('/', '').replaceAll('-', '_')] : null),
          };
      this.add(statement, scope, methods, path, { ...implied, ...options, ...(isPair && { to: value[2] }) });
    }
  }

  private addMount({ values, entity }: StoredStatement, { router, path: prefix }: Scope, options: Options): void {
    const [first] = positional(values);
    const isPair = isCompound(first) && first[0] === 'tuple';
    const application = (isPair ? first[1] : first) ?? null;
    const path = join(prefix, ownPath(this.application.pathOf((isPair ? first[2] : options.at) ?? null, entity)));
    const names = namesIn(application);
    const mounted = names.length > 0 ? mountKey(names) : undefined;
    this.routes.push({ router, method: ANY_METHOD, path, mounted, statement: entity });
  }

  private add({ entity }: StoredStatement, scope: Scope, methods: string[], path: string, own: Options): void {
    const options = { ...scope.options, ...own };
    const to = textOf(options.to);
    const [first, second] = to?.split('#') ?? [];
    const name = second === undefined ? textOf(options.controller) : first || textOf(options.controller);
    // A target that is no text is a redirect or a Rack application.
    const action =
      options.to !== undefined && to === undefined ? undefined : (second ?? first ?? textOf(options.action));
    const controller = name && (name.startsWith('/') ? name : join(scope.module, name)).slice(1);
    const whole = join(scope.path, path.replace(/\(\.:format\)$/, ''))
      .replace(/\/(\(+)\/?/g, '$1/')
      .replace(/^(\(+)\/(?=[^)]*\)$)/, '/$1');
    const format = options.format === 'true' && !whole.includes(':format') ? '.:format' : '';
    for (const method of methods)
      this.routes.push({
        router: scope.router,
        method,
        path: whole + format,
        controller,
        action,
        engine: scope.engine,
        statement: entity,
      });
  }
}
