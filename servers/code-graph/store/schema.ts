export const NODE_KINDS = [
  'file',
  'module',
  'function',
  'method',
  'class',
  'interface',
  'type',
  'variable',
  'route',
] as const;
export type NodeKind = (typeof NODE_KINDS)[number];

/**
 * Each reads from source to target: a caller CALLS, a file IMPORTS a file, a file or class DEFINES its member, a
 * handler HANDLES a route, middleware GUARDS it, a test TESTS what it calls.
 */
export const EDGE_TYPES = [
  'CALLS',
  'MAY_CALL',
  'IMPORTS',
  'DEFINES',
  'INHERITS',
  'IMPLEMENTS',
  'USES_TYPE',
  'HANDLES',
  'GUARDS',
  'TESTS',
] as const;
export type EdgeType = (typeof EDGE_TYPES)[number];

/** How an edge was resolved. `name` and `ambiguous` are guesses, and only MAY_CALL has them. */
export type Resolution =
  | 'syntax'
  | 'scope'
  | 'import'
  | 'package'
  | 'linkage'
  | 'receiver'
  | 'inheritance'
  | 'url'
  | 'ambiguous'
  | 'name';

/**
 * A node's id is `fileId * SLOTS_PER_FILE + slot`. The slot survives edits elsewhere in the file, and is 0 for the
 * file's own node.
 */
export const SLOTS_PER_FILE = 2 ** 20;

/** The condition on `files` for those that have nodes. */
export const IN_GRAPH = "language IS NOT NULL AND (problem IS NULL OR problem IN ('syntax', 'unlinked'))";

/** A first index fills the tables without these and builds them afterwards, which is several times faster. */
export const NODE_INDEXES = {
  nodes_by_name: 'nodes (name)',
  nodes_by_file: 'nodes (file, line)',
  nodes_by_kind: 'nodes (kind)',
  globals_by_key: 'globals (key)',
};
export const EDGE_INDEXES = { edges_by_target: 'edges (target, type)' };

export function createIndexes(indexes: Record<string, string>): string {
  return Object.entries(indexes)
    .map(([name, columns]) => `CREATE INDEX IF NOT EXISTS ${name} ON ${columns};`)
    .join('\n');
}

export const MIGRATIONS = [
  `
CREATE TABLE files (
  id INTEGER PRIMARY KEY,
  path TEXT NOT NULL UNIQUE,  -- relative, with forward slashes
  language TEXT,              -- NULL for what is no source: links, manifests such as tsconfig.json, LICENSE
  size INTEGER NOT NULL,
  lines INTEGER NOT NULL,
  problem TEXT,               -- a FileProblem; only 'syntax' and 'unlinked' leave the file in the graph
  detail TEXT,
  stamp TEXT NOT NULL,
  hash TEXT NOT NULL
);

CREATE TABLE nodes (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,         -- one of NODE_KINDS
  name TEXT NOT NULL,         -- bare; for a file its base name, for a route 'GET /users/:id'
  qualified TEXT NOT NULL,    -- within the file: 'Class.method'; for a file its path
  file TEXT NOT NULL,
  line INTEGER NOT NULL,
  end_line INTEGER NOT NULL,
  language TEXT NOT NULL,
  parent INTEGER,             -- the node it is written in; NULL for a file
  exported INTEGER NOT NULL,  -- 1 when code outside the file or class may use it
  test INTEGER NOT NULL,      -- 1 in test code
  signature TEXT              -- the line that names it; NULL for files and variables; for a route its framework
);

-- One row for each pair and type.
CREATE TABLE edges (
  source INTEGER NOT NULL,
  type TEXT NOT NULL,         -- one of EDGE_TYPES
  target INTEGER NOT NULL,
  origin INTEGER NOT NULL,    -- the id of the file that states the edge, or 0 when that is the source's own
  resolution TEXT NOT NULL,
  line INTEGER NOT NULL,      -- the first place, in the file that states the edge
  more_lines TEXT,            -- further places: '14,20'
  PRIMARY KEY (source, type, target, origin)
) WITHOUT ROWID;
CREATE INDEX edges_by_origin ON edges (origin) WHERE origin > 0;

-- Imports of what is not in the repository.
CREATE TABLE packages (file_id INTEGER NOT NULL, name TEXT NOT NULL, PRIMARY KEY (file_id, name)) WITHOUT ROWID;

-- The remaining tables are the engine's own.
CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
CREATE TABLE facts (file_id INTEGER PRIMARY KEY, declarations TEXT NOT NULL, uses TEXT NOT NULL);
CREATE TABLE globals (id INTEGER PRIMARY KEY, key TEXT NOT NULL);
CREATE TABLE routing (file_id INTEGER PRIMARY KEY, entries TEXT NOT NULL);
CREATE VIRTUAL TABLE dependencies USING fts5 (keys, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
${createIndexes({ ...NODE_INDEXES, ...EDGE_INDEXES })}
`,
];
