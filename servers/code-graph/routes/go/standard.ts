// The functions of Go's standard library that paths and tables are built with.
import { joined, type Value } from './values.ts';

const MAX_ITEMS = 5000;

function formatted(result: Value, format: Value, values: Value[]): Value {
  let next = 0;
  const parts = format.text!.split(/(%[^a-zA-Z%]*[a-zA-Z%])/).map((piece, at) => {
    if (at % 2 === 0 || piece === '%%') return { ...format, text: at % 2 === 0 ? piece : '%' };
    next = Number(/\[(\d+)\]/.exec(piece)?.[1] ?? next + 1);
    // Any other verb, and any flag, changes the text.
    return (/^%(?:\[\d+\])?[sdv]$/.test(piece) && values[next - 1]) || result;
  });
  return joined(result, parts, '');
}

/** `name` is like `fmt.Sprintf`. Undefined for any other function. */
export function callStandard(name: string, result: Value): Value | undefined {
  const [first, ...rest] = result.arguments!;
  if (!first) return undefined;
  switch (name) {
    case 'append': {
      // A local variable that was never set is an empty slice.
      const isEmpty = first.holder?.kind === 'variable' && !first.holder.node;
      const items = first.items ?? (isEmpty ? [] : undefined);
      const isKnown = rest.every(({ isSpread }) => !isSpread) && rest.length + (items?.length ?? 0) <= MAX_ITEMS;
      return { ...result, items: isKnown ? items?.concat(rest) : undefined };
    }
    case 'fmt.Sprintf':
      return first.text === undefined ? undefined : formatted(result, first, rest);
    case 'path.Join':
    case 'path/filepath.Join':
    case 'net/url.JoinPath':
      return joined(result, [first, ...rest], '/');
    case 'strings.TrimSuffix':
    case 'strings.TrimRight':
      return rest[0]?.text === '/' ? { ...first, text: first.text?.replace(/\/$/, '') } : undefined;
    case 'string':
      return first;
    default:
      return undefined;
  }
}
