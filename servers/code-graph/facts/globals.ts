import { familyOf } from '../languages/registry.ts';
import type { Language } from '../languages/language.ts';
import { constantPath, isConstantName, isNamespace } from './constants.ts';
import { type Declaration, Flag, isCompound, lastName, storedField } from './facts.ts';

/** A pseudo-member that stands for the interfaces which an extension, such as a Rust `impl`, adds to a type. */
export const BASES = '<bases>';

/** Keys of the global index, which finds what other files can use without importing the file by path. */
export const globalKey = {
  name: (family: string, namespace: string, name: string) => `${family} ${namespace} ${name}`,
  namespace: (family: string, namespace: string) => `${family}:${namespace}`,
  /** Whether any namespace has this name in it. C# would otherwise try each `using` for every name of a library. */
  anywhere: (family: string, name: string) => `${family}~${name}`,
  member: (family: string, owner: string, name: string) => `${family}.${owner} ${name}`,
  /** Extension members by their name alone, for receivers whose type is not known. */
  extension: (family: string, name: string) => `${family}+${name}`,
  stored: (family: string, field: string) => `${family}=${field}`,
  requirement: (family: string, method: string) => `${family}?${method}`,
  /** A route statement whose name starts with `@`, such as a setting for the whole application. */
  statement: (name: string) => name,
  sharedImports: (family: string) => `${family}*`,
};

export function sharesNamespaces({ crossFile }: Language): boolean {
  return crossFile?.modules === 'go' || crossFile?.modules === 'namespace' || crossFile?.modules === 'include';
}

export function joinNamespace(outer: string, name: string): string {
  return outer && name ? `${outer}.${name}` : outer || name;
}

export function isOutOfLine(declaration: Declaration, holder: Declaration): boolean {
  return declaration.kind === 'method' && declaration.owner !== null && holder.kind !== 'object';
}

const GLOBAL_KINDS = new Set(['class', 'interface', 'type', 'function', 'variable']);

/** Ruby's constants, the modules that their paths imply, and under BASES each class body that has methods or bases. */
function forEachConstant(declarations: readonly Declaration[], visit: (key: string, index: number) => void): void {
  declarations.forEach((declaration, index) => {
    const { kind, name, flags } = declaration;
    const isType = isNamespace(declaration);
    if (!isType && !((kind === 'variable' || kind === 'field') && isConstantName(name))) return;
    const path = constantPath(declarations, declaration);
    if (isType && flags & Flag.partial) visit(globalKey.member('ruby', path.join('.'), BASES), index);
    if (isType) path.pop();
    visit(globalKey.name('ruby', path.join('.'), name), index);
    for (; declaration.owner !== null && path.length > 0; path.pop())
      visit(globalKey.namespace('ruby', path.join('.')), index);
  });
}

/** Calls `visit` with each of the file's global keys and the index of its declaration. */
export function forEachGlobal(
  declarations: readonly Declaration[],
  fileNamespace: string,
  language: Language,
  visit: (key: string, index: number) => void,
): void {
  for (let index = declarations.length - 1; declarations[index]!.kind === 'route'; index--) {
    const { value } = declarations[index]!;
    if (isCompound(value) && value[0] === 'keyword' && value[2].startsWith('@'))
      visit(globalKey.statement(value[2]), index);
  }
  if (language.crossFile?.modules === 'constants') return forEachConstant(declarations, visit);
  const isShared = sharesNamespaces(language);
  if (!isShared && language.crossFile?.modules !== 'rust') return;
  const family = familyOf(language);
  const namespaces: (string | undefined)[] = [];
  const enter = (namespace: string, index: number): void => {
    namespaces[index] = namespace;
    for (let end = namespace.length; end > 0; end = namespace.lastIndexOf('.', end - 1)) {
      visit(globalKey.namespace(family, namespace.slice(0, end)), index);
    }
    if (family === 'csharp') for (const part of namespace.split('.')) visit(globalKey.anywhere(family, part), index);
  };
  if (isShared) enter(fileNamespace, 0);

  declarations.forEach((declaration, index) => {
    const { kind, name, scope, flags } = declaration;
    const holder = declarations[scope];
    if (!holder) return;
    const namespace = namespaces[scope];
    const isExtensionMember =
      holder.kind === 'extension' &&
      (kind === 'method' || kind === 'field' || (family === 'swift' && GLOBAL_KINDS.has(kind)));
    if (kind === 'extension' || isExtensionMember || isOutOfLine(declaration, holder)) {
      const owner = lastName(isExtensionMember ? holder.owner : declaration.owner);
      if (owner) visit(globalKey.member(family, owner, kind === 'extension' ? BASES : name), index);
      if (kind === 'method' && (family === 'csharp' || family === 'swift'))
        visit(globalKey.extension(family, name), index);
    } else if (storedField(declaration) !== null) {
      visit(globalKey.stored(family, lastName(storedField(declaration)) ?? ''), index);
    } else if (kind === 'method' && holder.kind === 'interface' && language.crossFile?.modules === 'go') {
      visit(globalKey.requirement(family, name), index);
    } else if (kind === 'import' && flags & Flag.exported && language.name === 'csharp') {
      visit(globalKey.sharedImports(family), index);
    } else if (namespace !== undefined && !(flags & Flag.private)) {
      if (kind === 'module') enter(joinNamespace(namespace, name), index);
      else if (name && GLOBAL_KINDS.has(kind)) {
        visit(globalKey.name(family, namespace, name), index);
        if (family === 'csharp') visit(globalKey.anywhere(family, name), index);
      }
    }
  });
}
