import { CALL_SIGNATURE, CONSTRUCTOR, Flag, isFunction, textOf, WHOLE_EXPORT } from '../facts/facts.ts';
import { basesOf } from './members.ts';
import type { Entity } from './unit.ts';
import { either, instance, type MaybeValue, type Named, named, type Resolver, substitute } from './values.ts';

const MAX_ALIASES = 8;

/** Resolves a value through variables and type aliases, and a CommonJS module to its `module.exports`. */
export function expand(resolver: Resolver, value: MaybeValue): MaybeValue {
  let expanded = resolver.dereference(value);
  for (let count = 0; count < MAX_ALIASES && expanded?.is === 'instance' && expanded.of.kind === 'type'; count++) {
    const meant = substitute(basesOf(resolver, expanded.of)[0], expanded.bindings);
    if (!meant) break;
    expanded = meant;
  }
  return wholeExport(resolver, expanded);
}

export function wholeExport(resolver: Resolver, value: MaybeValue): MaybeValue {
  const file = value?.is === 'named' ? value.entities[0] : undefined;
  return file?.kind === 'file' && !file.unit.language.component
    ? resolver.member(value, WHOLE_EXPORT, 'callee', file)
    : value;
}

export function declaredParameters(callee: Entity): Entity[] {
  return callee.parameters?.filter(({ flags }) => !(flags & Flag.receiver)) ?? [];
}

/** A parameter by its position or its name. An empty name means the last one. */
export function parameterAt(callee: Entity, position: number | string): Entity | undefined {
  const parameters = declaredParameters(callee);
  if (typeof position === 'number') return parameters[position];
  return position === ''
    ? parameters.at(-1)
    : parameters.find(({ name, owner }) => (textOf(owner) ?? name) === position);
}

/** The functions or signatures that apply when a value is called. */
export function signaturesOf(resolver: Resolver, value: MaybeValue, depth = 0): Named | undefined {
  const callee = expand(resolver, value);
  if (!callee || depth > 3) return undefined;
  if (callee.is === 'either') return callee.items.map((item) => signaturesOf(resolver, item, depth + 1)).find(Boolean);
  if (callee.is === 'named') {
    const first = callee.entities[0]!;
    if (isFunction(first)) return callee;
    const made = first.kind === 'class' ? instance(first, callee.bindings) : undefined;
    return signaturesOf(resolver, resolver.member(made, CONSTRUCTOR, 'callee', first), depth + 1);
  }
  if (callee.is !== 'instance') return undefined;
  const { of } = callee;
  resolver.project.dependOn(of);
  // In Java, calling a functional interface means calling its one method.
  const only = of.unit.family === 'java' && of.kind === 'interface' ? of.members?.keys().next().value : undefined;
  const name =
    only ?? of.unit.language.crossFile?.callOperator ?? (of.unit.family === 'python' ? '__call__' : CALL_SIGNATURE);
  return signaturesOf(resolver, resolver.member(callee, name, 'callee', of), depth + 1);
}

export function resultOf(resolver: Resolver, callee: Entity): MaybeValue {
  return resolver.project.tracker.memoizeCall(findResult, resolver, callee, '', '');
}

function findResult(resolver: Resolver, callee: Entity): MaybeValue {
  resolver.project.dependOn(callee);
  return callee.type === null
    ? resolver.dereference(resolver.evaluate(callee.value, callee, 'value'))
    : resolver.typeOf(callee.type, callee);
}

function constructs(entity: Entity): boolean {
  const isConstructorFunction = entity.kind === 'function' && entity.value === null && entity.type === null;
  return (
    entity.kind === 'class' ||
    (isConstructorFunction && entity.unit.family === 'javascript' && /^[A-Z]/.test(entity.name))
  );
}

export function call(resolver: Resolver, value: MaybeValue): MaybeValue {
  const callee = wholeExport(resolver, resolver.dereference(value));
  switch (callee?.is) {
    case 'operation':
      return callee.result;
    case 'container':
      return callee;
    case 'external':
      // A built-in function may return one of the repository's types, so its result is unknown rather than external.
      return callee.package !== undefined || /^[A-Z]|^(?:dict|list|set|str|tuple|open)$/.test(callee.name)
        ? callee
        : undefined;
    case 'either':
      return either(callee.items.map((item) => call(resolver, item)));
    case 'named': {
      const first = callee.entities[0]!;
      resolver.project.dependOn(first);
      if (constructs(first) || first.kind === 'type' || first.kind === 'interface')
        return instance(first, callee.bindings);
      break;
    }
    default:
  }
  const signatures = signaturesOf(resolver, callee);
  if (signatures) return substitute(resultOf(resolver, signatures.entities[0]!), signatures.bindings);
  // In `std::make_unique<T>()` and `Self()`, the callee already evaluates to the type that is constructed.
  return callee?.is === 'instance' &&
    callee.of.kind === 'class' &&
    callee.of.unit.language.crossFile?.modules !== 'node'
    ? callee
    : undefined;
}

/** The type of a callee's parameter at `position`, from the first signature that declares a useful one. */
export function parameterOf(resolver: Resolver, value: MaybeValue, position: number | string): MaybeValue {
  const callee = expand(resolver, value);
  if (callee?.is === 'operation') return position ? undefined : { is: 'callback', element: callee.element };
  if (callee?.is === 'callback') return position === 0 ? callee.element : undefined;
  const signatures = signaturesOf(resolver, callee);
  const options = (signatures?.entities ?? []).slice(0, 4).map((signature) => {
    resolver.project.dependOn(signature);
    const parameter = parameterAt(signature, position);
    return parameter && resolver.dereference(named([parameter], 'scope', signatures!.bindings));
  });
  return options.find((option) => option && option.is !== 'external') ?? options[0];
}

export function elementOf(resolver: Resolver, value: MaybeValue): MaybeValue {
  const collection = expand(resolver, value);
  if (collection?.is === 'container') return collection.element;
  if (collection?.is === 'either') return either(collection.items.map((item) => elementOf(resolver, item)));
  // Indexing a C pointer gives the same type, because the resolver does not tell a pointer from its target.
  return collection?.is === 'instance' && collection.of.unit.family === 'c' ? collection : undefined;
}
