// Ruby finds a class by the path of its constant, whichever files open it.
import { type Declaration, type Expression, isCompound } from './facts.ts';

export function isNamespace({ kind }: Declaration): boolean {
  return kind === 'class' || kind === 'module';
}

export function isConstantName(name: string): boolean {
  const first = name.charCodeAt(0);
  // Every Ruby name is tested, and the pattern is slow.
  return first < 128 ? first >= 65 && first <= 90 : /^\p{Lu}/u.test(name);
}

/** The names in `A::B`. The first is empty in `::A::B`. */
export function namesIn(path: Expression): string[] {
  if (!isCompound(path)) return typeof path === 'string' ? [path] : [];
  return path[0] === 'member' ? [...namesIn(path[1]), path[2]] : path[0] === 'module' ? [''] : [];
}

/** The full name of the class or module at or around a declaration. */
export function constantPath(declarations: readonly Declaration[], declaration: Declaration): string[] {
  const holder = declarations[declaration.scope];
  const outer = holder ? constantPath(declarations, holder) : [];
  if (!isNamespace(declaration)) return outer;
  const written = [...namesIn(declaration.owner), declaration.name];
  if (written[0] === '') return written.slice(1);
  // Inside `module Shop`, `class Shop::Cart` is not `Shop::Shop::Cart`.
  const repeated = written.length > 1 ? outer.lastIndexOf(written[0]!) : -1;
  return [...(repeated < 0 ? outer : outer.slice(0, repeated)), ...written];
}
