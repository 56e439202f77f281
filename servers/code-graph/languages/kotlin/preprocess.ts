// Rewrites what the grammar rejects or misreads into code that gives the same facts on the same lines.
import { withoutComments } from '../c/preprocess.ts';

type Rewrite = [written: RegExp, readable: string | ((written: string) => string)];

/** Moves the line breaks to the end. */
const onOneLine = (written: string): string => written.replace(/\s+/g, ' ') + written.replace(/[^\n]+/g, '');

/**
 * At the top level, the grammar can take an annotated declaration for an annotated expression. These add what no
 * expression can hold: brackets around the annotation, and a type parameter or a base.
 */
const TOP_LEVEL: Rewrite[] = [
  [/^@([\w.]+\((?:.*|\r?\n(?:[ \t].*\r?\n)*)\))$/gm, '@[$1]'],
  [/^((?:[a-z]+ )+fun )(?=[\w`])/gm, '$1<_> '],
  [/^((?:@.*|\)\])\r?\n(?:[a-z]+ )*(?:class|interface) \w+)(?=[ (]|$)/gm, '$1<_:_>'],
  [/^((?:@.*|\)\])\r?\n(?:[a-z]+ )*object \w+)(?= \{|$)/gm, '$1:Any'],
];

const ANYWHERE: Rewrite[] = [
  [/\bfun (?:<_> )?(?=interface\b)|^context\([^()\n]*\)(?: (?=(?:[a-z]+ )*fun )|$)/gm, ''],
  // A trailing comma in a list, in type arguments, or before a branch.
  [/,(?=\s{0,200}(?:\/\/.*\r?\n\s{0,200})?(?:[\]>]|->))/g, ''],
  [/(?<=[=(] ?)\[\]/g, '[0]'],
  [/,(?=\r?\n\) ->)/g, ''],
  [/\.\.</g, '..'],
  [/\b0b[01_]+/g, '0'],
  // An explicit backing field.
  [/^((?:[a-z]+ )*val \w+: .*)(\r?\n)field =/gm, '$1 =$2'],
  // In `class A : B by b() {`, the class's body would be a lambda that is passed to `b`.
  [
    /( by [\w.]+(?:\([^()\n]*\))?)(?= \{$)(?<=(?:^|[:,] )[A-Z][\w.]*(?:<[^\n]{1,80}>)?\1)(?<!\bva[lr] [^()\n]{1,200}\1)/gm,
    '$1, Any',
  ],
  [/\$\$"[^"\n$]*\$[^"\n]*"/g, '""'],
  [/\$\$(?=")/g, ''],
  // A delegate, a cast or a constraint on its own line.
  [/(?<=[\w?>)])(\r?\n)(by|as\??|where(?= \w+ ?:)) /g, ' $2$1'],
  // Branches of `when`: one with a guard, and one that would continue the branch above it.
  [/^(!?is [\w.<>*?]+) if (?=.*->)/gm, '$1, '],
  [/(?<=[\w)"}]|\+\+|--)(?=\r?\n(?:!?in .*|else )->)/g, ';'],
  // A nested or nullable class as the receiver of a function type.
  [/(?<=[ (])(?:[A-Z]\w*\.)+(?=[A-Z]\w*\??\.\()|\?(?=\.\()/g, ''],
  // A primary constructor below the name of its class.
  [/\bclass \w+(?:<[^\n(]{1,200}>)?(?:\s+@[\w.]+(?:\(.*\))?){0,4}\s+(?:[a-z]+\s+)?constructor\(/g, onOneLine],
  // The last member of a body that is on one line.
  [/^((?:[a-z]+ ){0,4}(?:class|interface|object) [^\n{]{0,200}\{[^\n]{0,300}[^\s{;,]) \}(?=\r?$)/gm, '$1;}'],
  // A call of a function that has the name of a modifier.
  [/^(open|data|inner|actual|expect|override|final|external|annotation|operator)(?=\()/gm, '`$1`'],
  // The type of a lambda's parameter that is taken apart.
  [/(\{ \([\w, ]{1,200}\)): [\w.<>?, ]{1,200}(?=->)/g, '$1'],
  // An assignment to a part of a call's result.
  [/([)}](?:!!)?(?:\??\.\w+|\[\w+\]){1,8}) [-+*]?=(?=\s)/g, '$1 =='],
  // The grammar ends a statement before any word that starts with `e`, and `eq` is common in queries.
  [/(?<=[\w)]) eq (?=[\w("])/g, ' == '],
];

function rewritten(source: string, rewrites: Rewrite[]): string {
  return rewrites.reduce((text, [written, readable]) => text.replace(written, readable as string), source);
}

export function preprocess(source: string): string {
  return rewritten(withoutComments(rewritten(source, TOP_LEVEL)), ANYWHERE);
}
