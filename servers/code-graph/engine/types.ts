import type { Database } from '../../../src/state/database.ts';

export interface Progress {
  phase: 'scan' | 'parse' | 'resolve';
  done: number;
  /** 0 while it is unknown. */
  total: number;
}

export interface UpdateOptions {
  /** Aborting rejects with the signal's reason and leaves the last good graph. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface IndexOptions extends UpdateOptions {
  /** Parse every file again, trusting neither the stored graph nor an exported one. */
  force?: boolean;
}

export interface UpdateSummary {
  parsed: number;
  /** Files whose facts came from the exported file. */
  imported: number;
  removed: number;
  /** Files whose edges were resolved again. */
  resolved: number;
  /** Why the exported graph was not used, if the repository has one. */
  importProblem?: string;
}

/** Why a file was not fully read. With `syntax` or `unlinked`, the rest is in the graph. The others leave the file out. */
export type FileProblem = 'syntax' | 'unlinked' | 'binary' | 'huge' | 'minified' | 'link' | 'unreadable' | 'failed';

export interface IndexedRepository {
  root: string;
  /** ISO 8601; undefined before the first index. */
  updatedAt: string | undefined;
  files: number;
}

export interface Repository {
  /** The real path. */
  readonly root: string;
  /** For opening another read-only connection, such as in a child process. */
  readonly databaseFile: string;
  /** Read-only, with the tables of store/schema.ts. It never shows an update that is under way. */
  readonly database: Database;
  /** Call before every answer. It indexes on first use, and afterwards updates only what saved edits affect. */
  refresh(options?: UpdateOptions): Promise<UpdateSummary>;
  /** Like `refresh`, but always looks at every file. */
  index(options?: IndexOptions): Promise<UpdateSummary>;
  /** Refreshes, then writes the export that a teammate's first index starts from. `file` is relative to the root. */
  export(options?: UpdateOptions): Promise<{ file: string; bytes: number }>;
}

export interface EngineOptions {
  /** The state directory. */
  home: string;
  /** Watch open repositories, which makes `refresh` nearly free. Useful for a server, but not for a single command. */
  watch: boolean;
}

/** The engine does not know who is calling: check a directory against the caller's roots before passing it in. */
export interface Engine {
  /** Cheap, and the same object for the same directory. Throws InputError when it is not a directory. */
  open(directory: string): Repository;
  /** Every indexed repository, in the order of their roots. */
  projects(): IndexedRepository[];
  /** Deletes a repository's graph, even if its directory is gone. False when there was no graph. */
  drop(directory: string): Promise<boolean>;
  close(): Promise<void>;
}
