import type { Node, QueryMatch } from 'web-tree-sitter';
import { DECLARATION_KINDS, type DeclarationKind, Flag, type Reference, REFERENCE_KINDS } from '../facts/facts.ts';

type Detail = 'name' | 'type' | 'value' | 'element' | 'owner' | 'callee' | 'receiver' | 'arguments';
type Details = Record<Detail | 'source' | 'alias' | 'wildcard' | 'detail' | 'at' | 'end' | 'prefix', Node | undefined>;

/** The parsed name of a capture. A detail capture, such as `@name`, has neither a role nor a flag. */
interface CaptureName {
  role: string;
  flag: number;
  isDefinition: boolean;
  declares: DeclarationKind | undefined;
  refers: Reference['kind'] | undefined;
}

export interface Item {
  role: string;
  /** The kind of declaration or reference that the role stands for. A format's own kinds have none. */
  declares: DeclarationKind | undefined;
  refers: Reference['kind'] | undefined;
  pattern: number;
  node: Node;
  start: number;
  /** The end offset of a definition; -1 for other items. */
  end: number;
  flags: number;
  details: Details;
  /** The index of the item's own declaration, or else of the enclosing one. */
  at: number;
}

const MAIN = /^(?:definition\.|reference\.|ignore|(?:scope|call|new|decorator|import|return|namespace)$)/;
/** The sort position of an item without a name: past the end of any file, but still a small integer to V8. */
const UNNAMED = 2 ** 29;

const parsedNames = new Map<string, CaptureName>();

/** Sets every key up front, so that all `Details` objects share one V8 hidden class. */
function noDetails(): Details {
  return {
    name: undefined,
    type: undefined,
    value: undefined,
    element: undefined,
    owner: undefined,
    callee: undefined,
    receiver: undefined,
    arguments: undefined,
    source: undefined,
    alias: undefined,
    wildcard: undefined,
    detail: undefined,
    at: undefined,
    end: undefined,
    prefix: undefined,
  };
}

function parseCaptureName(capture: string): CaptureName {
  let parsed = parsedNames.get(capture);
  if (!parsed) {
    const role = capture === 'scope' ? 'definition.block' : MAIN.test(capture) ? capture : '';
    const flag = capture.startsWith('flag.') ? Flag[capture.slice('flag.'.length) as keyof typeof Flag] : 0;
    const declares = DECLARATION_KINDS.find((kind) => role === `definition.${kind}`);
    const refers = REFERENCE_KINDS.find((kind) => role === kind || role === `reference.${kind}`);
    parsedNames.set(capture, (parsed = { role, flag, isDefinition: role.startsWith('definition.'), declares, refers }));
  }
  return parsed;
}

function itemOf({ captures, patternIndex }: QueryMatch): Item | undefined {
  const details = noDetails();
  let main: CaptureName | undefined;
  let node: Node | undefined;
  let flags = 0;
  for (const capture of captures) {
    const parsed = parseCaptureName(capture.name);
    if (parsed.role) {
      main = parsed;
      node = capture.node;
    } else if (parsed.flag) flags |= parsed.flag;
    else if (capture.name[0] !== '_') details[capture.name as Detail] = capture.node;
  }
  if (flags) node ??= captures[0]?.node;
  if (!node) return undefined;
  const end = main?.isDefinition ? (details.end ?? node).endIndex : -1;
  return {
    role: main?.role ?? 'flag',
    declares: main?.declares,
    refers: main?.refers,
    pattern: patternIndex,
    node,
    start: node.startIndex,
    end,
    flags,
    details,
    at: 0,
  };
}

function inTextOrder(a: Item, b: Item): number {
  return (
    a.start - b.start ||
    b.end - a.end ||
    (a.details.name?.startIndex ?? UNNAMED) - (b.details.name?.startIndex ?? UNNAMED) ||
    a.pattern - b.pattern
  );
}

/** Turns a query's matches into items, in source order. captures.ts lists the capture names. */
export function itemsOf(matches: QueryMatch[]): Item[] {
  return matches
    .map(itemOf)
    .filter((item) => item !== undefined)
    .sort(inTextOrder);
}
