declare module "skill-sandbox:*";

// The polyfills are only ever installed in the cache.
declare module "@jridgewell/trace-mapping";
declare module "@ungap/structured-clone";
declare module "componentize-qjs";
declare module "esbuild";
declare module "event-target-shim";
declare module "node-fetch";
declare module "node-inspect-extracted";
declare module "punycode/punycode.js";
declare module "querystring-es3";
declare module "resolve.exports";
declare module "web-streams-polyfill";
declare module "whatwg-url";

/** What componentize-qjs adds to the engine. */
declare const __cqjs: { runGc(): void };
