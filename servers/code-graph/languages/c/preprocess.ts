// Strips comments and indentation before parsing. They are a third of most files, and parse time grows with every
// character. Line numbers stay the same.

/**
 * Matches only what is safe to drop even inside a string literal: indentation, a comment line with no quote in it, a doc
 * comment whose quotes come in pairs, or a block comment with a star on each line.
 */
const STRIPPABLE =
  /^[ \t]*(?:\/\/[^"`\\*\n]*$|\/\/[/!][^"`\\*\n]*(?:(["`])[^"`\\*\n]*\1[^"`\\*\n]*)*$|\/\*\*?[^*"`\n]*(?:\n[ \t]*\*(?!\/)[^*\n]*)+\n[ \t]*\*\/)|^[ \t]+/gm;
/** `#define NAME value`. Generated headers hold millions of these, and the graph has no nodes for them. */
const CONSTANT = /^#define[ \t]+\w+[ \t][^\n\\/]*(?:\/\*[^\n*]*\*\/)?$/gm;

/** The grammar does not expand macros, so an attribute macro such as `__init` makes it lose the whole declaration. */
const ANNOTATION =
  /\b(?:__(?:(?:mem)?init(?:data|const|_memblock)?|exit|ref|ro_after_init|read_mostly|user|iomem|percpu|rcu|force|packed|weak|cold|sched|maybe_unused|always_unused|always_inline|must_check)|asmlinkage|noinline|notrace)\b(?!\()/g;
const AFTER_KEYWORD =
  /^((?:static |inline )*(?:void|int|bool|long)|class) (?:__[a-z]\w*|[A-Z][A-Z_\d]{2,}) (?=\**\w+(?:\(| *[:{]))(?!final\b)/gm;
const EXPORT_MACRO = /^[A-Z][A-Z_\d]*(?:API|EXPORT|EXTERN|INLINE)_? (?=[\w:]+[ *&]+[\w:*])/gm;
/** A macro that stands for a keyword of C++11 after a method's parameters, such as `Q_DECL_OVERRIDE`. */
const SPECIFIER_MACRO = /(?<=(?:\)|\bconst)\s)[A-Z\d_]{0,40}(?:OVERRIDE|FINAL|NOEXCEPT|NOTHROW)\b(?=\s*[;{=])/g;

/** Works for any language with C-style comments. */
export function withoutComments(source: string): string {
  return source.replace(STRIPPABLE, (match) => (match.endsWith('*/') ? match.replace(/[^\n]+/g, '') : ''));
}

export function withoutMacros(source: string): string {
  return withoutComments(source.replace(CONSTANT, ''))
    .replace(ANNOTATION, '')
    .replace(SPECIFIER_MACRO, '')
    .replace(EXPORT_MACRO, '')
    .replace(AFTER_KEYWORD, '$1 ');
}
