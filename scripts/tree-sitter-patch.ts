import type { Plugin } from 'esbuild';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The library's code looks for this file beside itself. */
export const TREE_SITTER_WASM = fileURLToPath(import.meta.resolve('web-tree-sitter/web-tree-sitter.wasm'));

/** None of these changes a result. Together they take about 7% off the CPU time of the parsing threads. */
const EDITS: [pattern: RegExp, replacement: string][] = [
  // V8 defines a field with a numeric name in its slow runtime, once for every node.
  [/(var Node = class \{[^]*?)\[0\] = 0;/, '$1other = 0;'],
  [/this\[0\] = other;/, 'this.other = other;'],
  [/\bnode\[0\]/g, 'node.other'],
  // Emscripten's accessors parse the name of the type at each call, and every use of a node makes five calls.
  [/C\.getValue\((.*?), "i32"\)/g, 'heapView.getInt32($1, true)'],
  [/C\.setValue\((.*), "i32"\)/g, 'heapView.setInt32($1, true)'],
  [/HEAP_DATA_VIEW = (?=new DataView)/, '$&heapView = '],
  [/^/, 'var heapView;\n'],
  // No grammar embeds JavaScript, and code that calls eval cannot be bundled safely.
  [/\beval\(func\)/g, 'undefined'],
];

/** Speeds up web-tree-sitter's JavaScript as it is bundled. The build fails if an edit no longer applies. */
export const treeSitterPatch: Plugin = {
  name: 'tree-sitter-patch',
  setup(build) {
    build.onLoad({ filter: /[\\/]web-tree-sitter\.js$/ }, ({ path }) => {
      let contents = readFileSync(path, 'utf8');
      for (const [pattern, replacement] of EDITS) {
        if (contents.search(pattern) < 0) throw new Error(`web-tree-sitter no longer has ${String(pattern)}`);
        contents = contents.replace(pattern, replacement);
      }
      return { contents };
    });
  },
};
