// The steps of a build that run inside the engine. `src/build/node/` says what each is for.
import { installDispatcher } from "../bindings/network/dispatcher.js";
import { engine, host } from "../core/engine.js";
import { observeVariables } from "../core/environment.js";
import { requireBuiltin } from "../core/library.js";
import { drain } from "../core/loop.js";
import { codeOf, compiled, faults, listeners } from "../modules/files.js";
import { isVetted, preload } from "../sdk/preload.js";
import { describeError } from "./failure.js";
import { Module } from "../modules/commonjs.js";
import { listenForFatalErrors, loadHandler } from "./runtime.js";
import { keepUsualShapes } from "./shapes.js";
import { beginProcess, skill } from "./skill.js";
import { DEFAULT_RUNTIME, becomeRuntime } from "./versions.js";

/** Loading one of these takes longer than a whole case does, so every snapshot has them. Others load on demand. */
const USUAL_MODULES =
  "assert async_hooks child_process crypto diagnostics_channel dns fs/promises http http2 https net os perf_hooks " +
  "punycode querystring readline stream stream/promises stream/web string_decoder timers/promises tls tty util/types " +
  "worker_threads zlib internal/abort_controller internal/blob internal/crypto/webcrypto internal/fs/streams " +
  "internal/fs/sync_write_stream";

const steps = {
  runtime() {
    listenForFatalErrors();
    for (const id of USUAL_MODULES.split(" ")) requireBuiltin(id);
    loadFetch();
    installDispatcher();
    // Node makes a second realm for this on first use, such as for a `fetch` with a body.
    requireBuiltin("internal/util").SideEffectFreeRegExpPrototypeExec(/./, "");
    becomeRuntime(DEFAULT_RUNTIME);
    keepUsualShapes();
    settle();
  },

  /**
   * Compiles packages' files, and runs those of vetted packages. Gives one of these that must not be run early.
   * @param {{files: [import("../modules/files.js").Kind, string][], vetted: string[]}} step
   */
  packages({ files, vetted }) {
    beginProcess();
    skill.isPlain = false;
    for (const [kind, path] of files) {
      // A vetted package takes its JSON as it runs, and a plain run can parse it again.
      if (kind !== "json" || !isVetted(path)) compiled.set(`${kind}:${path}`, codeOf(kind, path));
    }
    const unfit = preload(vetted);
    settle();
    return unfit;
  },

  /** Runs the top level, and tells the host what it loads as it goes, since it may never end. */
  trial() {
    beginProcess();
    skill.isPlain = false;
    listeners.onCompile = (kind, path) => host("trial.note", { file: [kind, path] });
    listeners.onMissingSdk = (name) => host("trial.note", { missingSdk: name });
    let vettedDepth = 0;
    let hasReadVariable = false;
    let readingsOfOthers = host("process.readings");
    observeVariables(() => (hasReadVariable ||= vettedDepth === 0 && isReadBySkill()));
    observeRuns((path, run) => {
      if (!isVetted(path)) return run();
      if (vettedDepth++ === 0) host("trial.note", { vetted: path });
      const before = host("process.readings");
      try {
        return run();
      } finally {
        if (--vettedDepth === 0) readingsOfOthers += host("process.readings") - before;
      }
    });
    try {
      loadHandler();
    } catch (error) {
      // Any other error may be down to the trial's lack of a case, and what a case gives may choose what is loaded.
      const isCertain = !hasReadVariable && host("process.readings") === readingsOfOthers;
      if (faults.has(error) && isCertain) return describeError(error)[0];
    }
    return undefined;
  },
};

/** It looks once for two methods that older runtimes hide, and does without them if they are absent. */
function loadFetch() {
  const { isWellFormed, toWellFormed } = String.prototype;
  Object.assign(String.prototype, { isWellFormed: undefined, toWellFormed: undefined });
  requireBuiltin("internal/deps/undici/undici");
  Object.assign(String.prototype, { isWellFormed, toWellFormed });
}

/** Not by Node's library, which reads its own variables all the time. */
function isReadBySkill() {
  const reader = engine
    .runningFiles()
    .find((/** @type {string} */ file) => !file.endsWith("/core/environment.js") && !file.endsWith("/prepare.js"));
  return !reader?.startsWith("node:") || reader === "node:internal/process/per_thread";
}

/** @param {(path: string, run: () => void) => void} around */
function observeRuns(around) {
  const { load } = Module.prototype;
  Module.prototype.load = function (/** @type {string} */ path) {
    around(path, () => load.call(this, path));
  };
}

function settle() {
  drain();
  engine.forgetSeed();
  engine.settleHeap();
}

/** The result as JSON, or an error's message and stack. @param {string} text */
export function prepare(text) {
  const step = JSON.parse(text);
  try {
    return JSON.stringify(steps[step.step](step) ?? null);
  } catch (error) {
    return [String(error?.stack ?? error), undefined];
  }
}
