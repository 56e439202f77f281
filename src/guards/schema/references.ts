import { followPointer } from '../../protocol/json/pointer.ts';
import { isObject, type Json, type JsonObject } from '../../protocol/json/value.ts';
import { subschemasOf, type Dialect } from './dialect.ts';
import { requireWatchdog } from './worker/watchdog.ts';

const DEFAULT_BASE_URI = 'schema://tool/input';
/** The base URI is parsed again for every reference, so a long one multiplies the cost of compiling. */
const MAX_UNWATCHED_URI_LENGTH = 500;

interface Resource {
  uri: string;
  root: JsonObject;
  anchors: Map<string, JsonObject>;
}

function split(reference: string, base: string): [uri: string, fragment: string] {
  if (base.length > MAX_UNWATCHED_URI_LENGTH) requireWatchdog();
  const hash = reference.includes('#') ? reference.indexOf('#') : reference.length;
  const address = reference.slice(0, hash);
  const uri = URL.canParse(address, base) ? new URL(address, base).href : address;
  return [address === '' ? base : uri, reference.slice(hash + 1)];
}

/** Resolves references within one schema document. Nothing is fetched. */
export class References {
  private readonly document: Resource;
  private readonly byUri = new Map<string, Resource>();
  private readonly resourceOf = new Map<JsonObject, Resource>();

  constructor(
    root: JsonObject,
    private readonly dialect: Dialect,
  ) {
    this.index(root, { uri: DEFAULT_BASE_URI, root, anchors: new Map() });
    this.document = this.resourceOf.get(root)!;
  }

  /** Undefined if the reference leads nowhere. */
  resolve(from: JsonObject, keyword: string, reference: string): JsonObject | boolean | undefined {
    const current = this.resourceOf.get(from) ?? this.document;
    const [uri, fragment] = split(reference, current.uri);
    const resource = uri === current.uri ? current : this.byUri.get(uri);
    // Schema generators often give a subschema an `$id`, yet write its pointers from the document's root.
    const target =
      resource &&
      (this.find(resource, fragment) ?? (resource === current ? this.find(this.document, fragment) : undefined));
    if (typeof target === 'boolean') return target;
    if (!isObject(target)) return undefined;
    if (!this.resourceOf.has(target)) this.index(target, resource ?? current);
    // A dynamic reference goes to the outermost match. The document itself is always the outermost candidate.
    const { root, anchors } = this.document;
    if (keyword === '$recursiveRef' && target.$recursiveAnchor === true && root.$recursiveAnchor === true) return root;
    const outermost = keyword === '$dynamicRef' && target.$dynamicAnchor === fragment && anchors.get(fragment);
    return outermost && outermost.$dynamicAnchor === fragment ? outermost : target;
  }

  private find({ root, anchors }: Resource, fragment: string): Json | undefined {
    return fragment === '' || fragment.startsWith('/') ? followPointer(root, fragment) : anchors.get(fragment);
  }

  private index(schema: JsonObject, outer: Resource): void {
    let current = outer;
    const id = this.dialect === 4 ? schema.id : schema.$id;
    const anchors = [schema.$anchor, schema.$dynamicAnchor];
    if (typeof id === 'string') {
      const [uri, fragment] = split(id, outer.uri);
      if (uri !== outer.uri) current = { uri, root: schema, anchors: new Map() };
      anchors.push(fragment);
    }
    // If an `$id` is repeated, the first one counts.
    if (!this.byUri.has(current.uri)) this.byUri.set(current.uri, current);
    for (const name of anchors)
      if (typeof name === 'string' && !current.anchors.has(name)) current.anchors.set(name, schema);
    this.resourceOf.set(schema, current);
    for (const subschema of subschemasOf(schema)) this.index(subschema, current);
  }
}
