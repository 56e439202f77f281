import { followLocalRef } from '../../protocol/json/pointer.ts';
import { isObject, objectOr, type Json } from '../../protocol/json/value.ts';
import type { GuardedCall } from '../guard.ts';
import type { Trail } from './strings.ts';

/** A schema is the server's, so the search for one argument in it has a budget. */
const MAX_NODES = 1000;

function declares(root: Json | undefined, trail: Trail): boolean {
  const open: [Json | undefined, number][] = [[root, 0]];
  for (const [node, depth] of open) {
    if (node === undefined) continue;
    const step = trail[depth];
    if (step === undefined) return true;
    if (!isObject(node) || open.length > MAX_NODES) continue;
    const properties = objectOr(node.properties);
    if (typeof step === 'number') open.push([node.items, depth + 1]);
    else if (Object.hasOwn(properties, step)) open.push([properties[step], depth + 1]);
    for (const part of [node.anyOf, node.oneOf, node.allOf, followLocalRef(root, node.$ref)].flat())
      if (part !== undefined) open.push([part, depth]);
  }
  return false;
}

/**
 * Whether the call names a path in an argument that its tool declares. Servers ignore other arguments, so a path there
 * says nothing about what the call reads or writes.
 */
export function takesPath({ paths, target }: GuardedCall): boolean {
  if (target.noun === 'resource') return paths.length > 0;
  return paths.some(({ trail }) => declares(target.definition?.inputSchema, trail));
}
