import { type Expression, isClassLike, isCompound, isFunction, lastName, memberPath } from '../facts/facts.ts';
import { isOutOfLine } from '../facts/globals.ts';
import { call, declaredParameters, elementOf, expand, parameterOf, resultOf, wholeExport } from './calls.ts';
import { DIALECTS } from './dialects/index.ts';
import { container, libraryType } from './library.ts';
import { memberOf, ownerOf } from './members.ts';
import { locate } from './modules/locate.ts';
import { follow, isAlias, lookUp } from './names.ts';
import type { Project } from './project.ts';
import { lookUpInRuby, memberInRuby, selfIn } from './ruby/lookup.ts';
import { enclosingClass, type Entity, holdsValue } from './unit.ts';
import {
  bind,
  either,
  instance,
  type MaybeValue,
  named,
  type Resolver,
  type LookupKind,
  substitute,
} from './values.ts';

const DOTTED_NAME = /^[\p{L}_][\p{L}\p{N}_.]*$/u;

function heldBy(resolver: Resolver, entity: Entity): MaybeValue {
  resolver.project.dependOn(entity);
  if (entity.type !== null) return resolver.typeOf(entity.type, entity);
  const holder = entity.parent!;
  if (entity.kind !== 'parameter' || entity.value !== null)
    return resolver.dereference(resolver.evaluate(entity.value, entity, 'value'));
  resolver.project.dependOn(holder);
  if (holder.owner === null || isOutOfLine(holder, holder.parent!)) return undefined;
  const expected = resolver.typeOf(holder.owner, holder.parent!);
  return parameterOf(resolver, expected, declaredParameters(holder).indexOf(entity));
}

function typeHeldBy(resolver: Resolver, entity: Entity): MaybeValue {
  return resolver.typeOf(entity.value, entity);
}

/** Evaluates the expressions in facts to values, for every language. */
export class Evaluator implements Resolver {
  constructor(readonly project: Project) {}

  evaluate(expression: Expression, from: Entity, lookupKind: LookupKind): MaybeValue {
    if (expression === null) return undefined;
    this.project.tracker.step();
    const dialect = lookupKind === 'type' ? undefined : DIALECTS[from.unit.language.name];
    if (typeof expression === 'string')
      return (from.unit.family === 'ruby' ? lookUpInRuby : (dialect?.name ?? lookUp))(
        this,
        expression,
        from,
        lookupKind,
      );
    if (typeof expression === 'number') {
      const entity = from.unit.entities[expression]!;
      this.project.dependOn(entity);
      if (isAlias(entity)) return follow(this, entity, lookupKind);
      return (lookupKind === 'callee' && dialect?.localCallee?.(this, entity, from)) || named([entity], 'scope');
    }
    switch (expression[0]) {
      case 'member': {
        const qualifier = this.evaluate(expression[1], from, 'qualifier');
        if (dialect?.member) return dialect.member(this, qualifier, expression[2], lookupKind, from);
        return this.member(qualifier, expression[2], lookupKind, from);
      }
      case 'call':
        if (dialect?.call) return dialect.call(this, expression[1], from, expression.length - 2);
        return call(this, this.evaluate(expression[1], from, 'callee'));
      case 'instance':
        return this.typeOf(expression[1], from);
      case 'generic':
        return this.applied(expression, from, lookupKind);
      case 'element':
        return elementOf(this, this.valueOf(expression[1], from));
      case 'list':
        return container(either(this.valuesOf(expression.slice(1), from)));
      case 'tuple':
        return { is: 'tuple', items: this.valuesOf(expression.slice(1), from) };
      case 'item': {
        const whole = expand(this, this.valueOf(expression[1], from));
        if (whole?.is === 'tuple') return whole.items[expression[2]];
        // In Go's `value, ok := …`, the first name gets the whole value and `ok` is unknown.
        return from.unit.family !== 'go' ? elementOf(this, whole) : expression[2] === 0 ? whole : undefined;
      }
      case 'either':
        return either(this.valuesOf(expression.slice(1), from));
      case 'unwrap':
        return this.unwrapped(this.valueOf(expression[1], from));
      case 'module':
        return locate(this.project, expression[1], from);
      case 'text':
      case 'template':
        return { is: 'external', name: 'string' };
      case 'this':
        return dialect?.self ? dialect.self(this, from) : this.self(from);
      case 'super':
        return this.parent(from);
      default:
        return undefined;
    }
  }

  typeOf(expression: Expression, from: Entity): MaybeValue {
    if (expression === null) return undefined;
    if (typeof expression !== 'object') return this.asType(this.evaluate(expression, from, 'type'), []);
    switch (expression[0]) {
      case 'generic': {
        const values = this.typesOf(expression.slice(2), from);
        const base = this.evaluate(expression[1], from, 'type');
        if (base?.is === 'named') return this.asType(base, values);
        return libraryType(lastName(expression) ?? '', values, from.unit.family) ?? base;
      }
      case 'list':
        return container(this.typeOf(expression[1] ?? null, from));
      case 'tuple':
        return { is: 'tuple', items: this.typesOf(expression.slice(1), from) };
      case 'either':
        return either(this.typesOf(expression.slice(1), from));
      case 'typeof':
        return this.valueOf(expression[1], from);
      case 'argument': {
        const [, callee, position] = expression;
        return isCompound(callee) && callee[0] === 'keyword'
          ? parameterOf(this, this.evaluate(callee[1], from, 'callee'), callee[2])
          : parameterOf(this, this.evaluate(callee, from, 'callee'), position);
      }
      case 'text':
        if (from.unit.family !== 'python' || !DOTTED_NAME.test(expression[1])) break;
        return this.typeOf(memberPath(expression[1].split('.', 16)), from);
      default:
    }
    return this.asType(this.evaluate(expression, from, 'type'), []);
  }

  member(value: MaybeValue, name: string, lookupKind: LookupKind, from: Entity): MaybeValue {
    return (from.unit.family === 'ruby' ? memberInRuby : memberOf)(this, value, name, lookupKind, from);
  }

  dereference(value: MaybeValue): MaybeValue {
    if (value?.is !== 'named' || !value.entities.some(holdsValue)) return value;
    for (const entity of value.entities) {
      if (!holdsValue(entity)) continue;
      const held = isFunction(entity)
        ? resultOf(this, entity)
        : this.project.tracker.memoizeCall(heldBy, this, entity, '', '');
      if (held) return substitute(held, value.bindings);
    }
    return undefined;
  }

  private valueOf(expression: Expression, from: Entity): MaybeValue {
    return this.dereference(this.evaluate(expression, from, 'value'));
  }

  private valuesOf(expressions: Expression[], from: Entity): MaybeValue[] {
    return expressions.map((expression) => this.valueOf(expression, from));
  }

  private typesOf(expressions: Expression[], from: Entity): MaybeValue[] {
    return expressions.map((expression) => this.typeOf(expression, from));
  }

  private asType(written: MaybeValue, values: MaybeValue[]): MaybeValue {
    const value = wholeExport(this, written);
    if (value?.is !== 'named') return value;
    const first = value.entities[0]!;
    this.project.dependOn(first);
    if (first.kind === 'typeParameter') return { is: 'parameter', of: first };
    if (isFunction(first) && !first.name) return value;
    if (!holdsValue(first)) return instance(first, bind(first, values, value.bindings));
    return this.project.tracker.memoizeCall(typeHeldBy, this, first, '', '');
  }

  /** Evaluates `value<T>`. In Python the same syntax, `value[T]`, may also be indexing. */
  private applied(
    expression: readonly ['generic', Expression, ...Expression[]],
    from: Entity,
    lookupKind: LookupKind,
  ): MaybeValue {
    const base = this.evaluate(expression[1], from, lookupKind);
    const { family } = from.unit;
    if (base?.is === 'external') return family === 'python' ? undefined : this.typeOf(expression, from);
    if (base?.is !== 'named' || holdsValue(base.entities[0]!))
      return family === 'python' ? elementOf(this, base) : base;
    this.project.dependOn(base.entities[0]!);
    const values = this.typesOf(expression.slice(2), from);
    return named(base.entities, base.via, bind(base.entities[0]!, values, base.bindings));
  }

  private unwrapped(value: MaybeValue): MaybeValue {
    const wrapper = expand(this, value);
    return wrapper?.is === 'container' && wrapper.awaited ? wrapper.element : value;
  }

  private self(from: Entity): MaybeValue {
    if (from.unit.family === 'ruby') return selfIn(this, from);
    for (let scope = from; scope.parent; scope = scope.parent) {
      if (scope.kind === 'extension') return ownerOf(this, scope);
      if (isClassLike(scope)) return instance(scope);
      if (scope.kind !== 'method' || isClassLike(scope.parent)) continue;
      this.project.dependOn(scope);
      if (isOutOfLine(scope, scope.parent)) return ownerOf(this, scope);
    }
    return undefined;
  }

  private parent(from: Entity): MaybeValue {
    const type = enclosingClass(from);
    return type && { is: 'super', of: type };
  }
}
