// Compiles the engine to `engine.wasm`. It runs once, in a folder with `quickjs/` and a copy of `engine/`.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { runClang } from "@yowasp/clang";
import { applyPatches } from "diff";

/** An `async` function takes the most of it, and must go as deep as on Node: about 8,400 calls. */
const STACK_BYTES = 7.5 * 2 ** 20;

/** @param {string} folder @returns {Record<string, any>} */
function readTree(folder) {
  const entries = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = `${folder}/${entry.name}`;
    return [entry.name, entry.isDirectory() ? readTree(path) : readFileSync(path, "utf8")];
  });
  return Object.fromEntries(entries);
}

const { patches, ...ours } = readTree("engine");
const quickjs = readTree("quickjs");

for (const name of Object.keys(patches).sort()) {
  /** @param {{oldFileName: string}} part */
  const fileOf = (part) => part.oldFileName.replace("a/", "");
  applyPatches(patches[name], {
    loadFile: (part, done) => done(undefined, quickjs[fileOf(part)]),
    patched(part, text, done) {
      if (text === false) throw new Error(`the patch ${name} does not fit ${fileOf(part)}`);
      quickjs[fileOf(part)] = text;
      done(undefined);
    },
    complete() {},
  });
}

const command = [
  ["clang", "-O2", "-DNDEBUG", "-D_GNU_SOURCE", `-DSTACK_BYTES=${STACK_BYTES}`, "-I.", "-Iquickjs"],
  ["engine.c", "quickjs/libregexp.c", "quickjs/libunicode.c", "quickjs/dtoa.c", "-o", "engine.wasm"],
  ["-nostartfiles", "-Wl,--no-entry,--import-memory,--strip-debug", `-Wl,--stack-first,-z,stack-size=${STACK_BYTES}`],
].flat();
// The compiler has printed why it failed, and its error would print every file.
const built = await Promise.resolve(runClang(command, { ...ours, quickjs }, { fetchProgress() {} })).catch(() =>
  process.exit(1),
);
writeFileSync("engine.wasm", built["engine.wasm"]);
