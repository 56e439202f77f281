import { isCompound } from '../../../../servers/code-graph/facts/facts.ts';
import { isNode } from '../../../../servers/code-graph/facts/finish.ts';

export { extract } from '../../../../servers/code-graph/engine/parse-file.ts';

function written(expression) {
  if (typeof expression === 'string') return expression;
  if (!isCompound(expression)) return '?';
  if (expression[0] === 'keyword') return written(expression[1]);
  if (expression[0] === 'member') return `${written(expression[1])}.${expression[2]}`;
  return expression[0] === 'module' ? `"${expression[1]}"` : expression[0] === 'this' ? 'this' : '?';
}

/** A line for each import and definition, indented by nesting, with what it calls or extends after a colon. */
export function outline({ declarations, references }) {
  const isShown = (index) => isNode(declarations[index], declarations) || declarations[index].kind === 'import';
  const shown = (index) => (index < 0 || isShown(index) ? index : shown(declarations[index].scope));
  const depth = (index) => (index <= 0 ? 0 : 1 + depth(shown(declarations[index].scope)));
  const uses = declarations.map(() => []);
  for (const { kind, scope, target } of references) {
    if (kind === 'type' || kind === 'value' || target === null) continue;
    uses[shown(scope)].push(kind === 'call' ? `${written(target)}()` : `${kind} ${written(target)}`);
  }
  const lines = declarations.map(({ kind, name, line, endLine, value }, index) => {
    const head =
      kind === 'import'
        ? `import ${written(value)}${name && ` as ${name}`}`
        : `${kind} ${name && `${name} `}${line}-${endLine}`;
    return `${'  '.repeat(depth(index))}${head}${uses[index].length > 0 ? `: ${uses[index].join(', ')}` : ''}\n`;
  });
  return [...declarations.keys()]
    .filter(isShown)
    .sort((a, b) => declarations[a].line - declarations[b].line)
    .map((index) => lines[index])
    .join('');
}
