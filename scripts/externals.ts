/**
 * The packages that `dist/` loads from `node_modules`, because each finds a native or WebAssembly file beside its own
 * code. Every other entry of `dependencies` is bundled, and is declared so that `npm audit` and `npm sbom` see it.
 */
export const EXTERNALS = ['@napi-rs/keyring', '@photostructure/sqlite', 'libpg-query', 'oxc-parser'];
