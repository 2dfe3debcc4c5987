// Builds the runtime from the glue and the polyfills. It runs once, under Node, in the folder of the tools.
import { copyFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { componentize } from "componentize-qjs";
import { build } from "esbuild";
import { writeData } from "./intl/data.js";

const require = createRequire(import.meta.url);

/** What the polyfills get when they ask for one of Node's modules. */
const alias = {
  "abort-controller": "./web/abort.js",
  http: "./web/no-transport.js",
  https: "./web/no-transport.js",
  "node-fetch": "./node_modules/node-fetch/lib/index.mjs",
  path: "path-browserify",
  process: "./builtins/process.cjs",
  stream: "readable-stream",
  tr46: "./web/tr46.js",
  // Not the older one that node-fetch brings.
  "whatwg-url": "whatwg-url",
  zlib: "browserify-zlib",
};

const { outputFiles } = await build({
  entryPoints: ["main.js"],
  alias,
  external: ["skill-sandbox:*", "encoding"],
  bundle: true,
  format: "esm",
  platform: "browser",
  // Libraries know a `Buffer` or an `AbortSignal` by the name of its class.
  keepNames: true,
  minify: true,
  write: false,
  logLevel: "error",
});
const { component } = await componentize({
  witPath: "wit",
  world: "node-runtime",
  jsSource: outputFiles[0].text,
  // A collection touches every page of a snapshot, so `core/lambda.js` chooses when one runs.
  disableGc: true,
  sync: true,
});
writeFileSync("engine.wasm", component);

await writeData("data");

const executable = process.platform === "win32" ? "esbuild.exe" : "bin/esbuild";
copyFileSync(require.resolve(`@esbuild/${process.platform}-${process.arch}/${executable}`), "esbuild.exe");
