// A class's method that maps endpoints is often called through an interface, a type argument or reflection.
import { isFunction, lastName, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import { textsIn } from '../arguments.ts';
import { lineageOf } from '../frameworks/lineage.ts';
import { nearestTo, statementsNamed, statementsOf } from '../frameworks/stored-statements.ts';
import type { RouteFile } from '../types.ts';
import { markedText } from '../marked-text.ts';

function keyOf({ node }: Entity): string {
  return `aspnet ${node}`;
}

/** The prefix that reflection gives to each class of a base. A property that the same code reads overrides it. */
function classPrefix(file: RouteFile, type: Entity): string | undefined {
  const bases = type.bases?.map(({ target }) => lastName(target)) ?? [];
  const groups = statementsNamed(file.resolver, '@class group');
  const [group] = nearestTo(
    file.unit,
    groups.filter(({ values }) => textsIn(values[1]).some((name) => bases.includes(name))),
  );
  if (!group) return undefined;
  const overrides = textsIn(group.values[1]).filter((name) => /Prefix$|^GroupName$/.test(name));
  const [own] = overrides.flatMap((name) => type.members?.get(name) ?? []);
  const name = own ? markedText(file, own.value, type) : type.name;
  if (own?.name.endsWith('Prefix')) return name;
  return textOf(group.values[0])!.replace('[class]', name).replace('[lower]', name.toLowerCase());
}

export function mountModules(file: RouteFile): void {
  const { resolver, unit, routing } = file;
  for (const { name, entity } of statementsOf(resolver, unit)) {
    const method = [entity.parent, entity.parent?.parent].find((one) => one && isFunction(one));
    const type = method?.parent;
    if (name !== 'group' || !method || !type?.bases) continue;
    const child = keyOf(method);
    const declared = lineageOf(resolver, type)
      .slice(1)
      .flatMap((base) => resolver.project.membersNamed(base, method.name) ?? []);
    if (declared.length === 0) continue;
    // The class counts as mounted on its base's method only where nothing mounts it by name.
    routing.mounts.push({ parent: keyOf(type), child, prefix: '', byDefault: true });
    const prefix = classPrefix(file, type) ?? '';
    routing.mounts.push({ parent: keyOf(declared.at(-1)!), child: keyOf(type), prefix, byDefault: true });
  }
}
