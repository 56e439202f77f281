import { Flag, isCompound, lastName, operandsEnd } from '../facts/facts.ts';
import { type Entity, membersOf } from '../resolve/unit.ts';
import type { Resolver } from '../resolve/values.ts';
import { receiverOf } from './arguments.ts';
import { cutIf } from './limits.ts';
import { beside, declarationOf, operandsOf, rowsOf, type Term } from './terms.ts';

const MAX_DEPTH = 6;
const MAX_TURNS = 512;

/** What a variable of a `for` loop, or the parameter of a `forEach` callback, iterates over. */
function iteratedBy(resolver: Resolver, variable: Entity): Term | undefined {
  const { value, parent } = variable;
  if (isCompound(value) && value[0] === 'element') return { value: value[1], from: variable };
  if (parent?.parameters?.[0] !== variable) return undefined;
  resolver.project.dependOn(parent);
  const callee = isCompound(parent.owner) && parent.owner[0] === 'argument' ? parent.owner[1] : null;
  const isLoop = /^(?:forEach|map)$/.test(lastName(callee) ?? '');
  return isLoop ? { value: receiverOf({ target: callee }), from: parent.parent! } : undefined;
}

interface Loop {
  /** For each turn, what the loop's variables stand for. */
  turns: [variable: Entity, value: Term][][];
}

/** A loop that unpacks its rows, as `for router, prefix in rows` does, has no variable for a whole row. */
function unpackingLoop(resolver: Resolver, { value, line, unit }: Entity, term: Term): Loop | undefined {
  const row = isCompound(value) && value[0] === 'item' ? value[1] : null;
  const rows = isCompound(row) && row[0] === 'element' ? rowsOf(resolver, beside(term, row[1])) : undefined;
  if (!rows?.length) return undefined;
  const positions = unit.entities.flatMap((one): [Entity, number][] =>
    one.line === line && isCompound(one.value) && one.value[0] === 'item' ? [[one, one.value[2]]] : [],
  );
  const turns = rows.map((cells) =>
    positions.map(([one, at]): [Entity, Term] => [one, beside(cells, ['item', cells.value, at])]),
  );
  return { turns };
}

/** A loop over a known list, whose variable the term uses and has no value for yet. */
function loopIn(resolver: Resolver, term: Term, line: number, depth: number): Loop | undefined {
  const { value, from, bound } = term;
  if (value === null || depth > MAX_DEPTH) return undefined;
  const within = (parts: Term[]): Loop | undefined =>
    parts.reduce<Loop | undefined>((found, part) => found ?? loopIn(resolver, part, line, depth + 1), undefined);
  if (isCompound(value)) return within(operandsOf(term).slice(0, operandsEnd(value) - 1));
  // In JavaScript, a loop's variable is always local.
  const isLocal = typeof value === 'number' || from.unit.family === 'python';
  const first = isLocal ? declarationOf(resolver, term)?.entity : undefined;
  if (first?.unit !== from.unit || bound?.has(first)) return undefined;
  const fields = first.kind === 'object' ? membersOf(first) : [];
  // Python's loops at the top level of a file may share their variable.
  const written = first.parent?.members?.get(first.name)?.findLast((one) => one.line <= line) ?? first;
  const iterated = iteratedBy(resolver, written);
  if (!iterated) {
    const holders = first.kind === 'variable' ? [written] : fields.filter(({ kind }) => kind === 'field');
    return (
      unpackingLoop(resolver, written, term) ?? within(holders.map((one) => ({ value: one.value, from: one, bound })))
    );
  }
  // `args[args.length - 1]` reads like the variable of a loop.
  if ((declarationOf(resolver, iterated)?.entity.flags ?? 0) & Flag.rest && first.parent?.kind !== 'block')
    return undefined;
  const rows = rowsOf(resolver, { ...iterated, bound });
  return rows?.length ? { turns: rows.map((row) => [[first, row]]) } : within([{ ...iterated, bound }]);
}

/**
 * For a call in a loop over a table, as in `routes.forEach((one) => app.use(one.path, one.router))`, the call that it
 * makes for each row. Any other call is returned as it is.
 */
export function callsPerRow(resolver: Resolver, call: Term, line: number, depth = 0): Term[] {
  const loop = loopIn(resolver, call, line, 0);
  if (!loop || cutIf(resolver, depth >= MAX_DEPTH)) return [call];
  const calls = loop.turns.flatMap((turn) => {
    const bound = new Map([...(call.bound ?? []), ...turn]);
    return callsPerRow(resolver, beside({ ...call, bound }, call.value), line, depth + 1);
  });
  return cutIf(resolver, calls.length > MAX_TURNS) ? calls.slice(0, MAX_TURNS) : calls;
}
