// The steps of a build that run inside the engine, each before a snapshot of its memory.
import { forgetOrigin } from "../builtins/process.js";
import { hasIdleEffects, isTrusted, warmLibraries } from "../sdk/index.js";
import { keepShapes, makeRoom, settleHeap } from "./heap.js";
import { node, nodeProcess } from "./host.js";
import { describeError, findHandler, initialise, isIdle, loadSkill, runLoop, skill } from "./lambda.js";
import { observingZone } from "./local-time.js";
import { forgetTasks } from "./loop.js";
import { builtins, compile, find, hooks, load, provisional } from "./modules.js";
import { observer } from "./purity.js";
import { forgetSeed } from "./random.js";
import { links, resolve } from "./resolve.js";
import { TASK, prepareMap } from "./stack.js";
import { USUAL_OBJECTS } from "./usual.js";

/** @typedef {import('./purity.js').Observed} Observed */

const steps = {
  /**
   * Runs the libraries' top levels.
   * @param {{links: typeof links, imports: {specifier: string, isImport: boolean}[], words: string[]}} step
   */
  libraries({ links: found, imports, words }) {
    Object.assign(links, found);
    observing(() => {
      for (const { specifier, isImport } of imports) {
        try {
          const filename = !builtins[specifier] && resolve(specifier, TASK, isImport);
          if (filename) load(filename);
        } catch {
          // It fails again when the skill asks for it, and then with the skill's line.
        }
      }
      forgetTasks();
      warmLibraries(words);
      USUAL_OBJECTS.forEach(keepShapes);
      runLoop(() => (isIdle() ? { value: null } : undefined));
    });
  },

  /**
   * Compiles the skill's own files, whose top levels are left for each instance.
   * @param {{entry: string, handlerName: string | null, files: Record<string, string[]>}} step
   */
  skill({ entry, handlerName, files }) {
    Object.assign(skill, { entry, handlerName });
    for (const [filename, specifiers] of Object.entries(files)) {
      try {
        const source = compile(filename);
        prepareMap(filename);
        for (const specifier of specifiers) if (!builtins[specifier]) find(specifier, source);
      } catch {
        // A file that is never loaded may hold anything.
      }
    }
    makeRoom();
  },

  /** A trial of the top level, after the snapshot. It reports the faults that no case's settings could mend. */
  trial() {
    const { variables } = (observer.current = { variables: new Set(), effects: false });
    try {
      const module = loadSkill();
      if (module.ready) initialise(module);
      if (variables.size === 0 || Object.keys(module.exports ?? {}).length > 0) findHandler(module.exports);
    } catch (error) {
      if (error?.name === "Runtime.HandlerNotFound") throw error.message;
      // The environment may choose which modules a skill loads, and here it is empty.
      const isCertain = error instanceof SyntaxError || variables.size === 0 || isPlainImport(error?.location);
      if (error?.location && isCertain) throw `${error.location}: ${describeError(error).message}`;
    }
  },
};

/** Whether this line loads a module by a literal name, whatever the circumstances. @param {string} [location] */
function isPlainImport(location = "") {
  const [file, line] = location.split(":");
  const text = node.readText(`${TASK}/${file}`)?.split("\n")[Number(line) - 1] ?? "";
  return /^(import\b|((const|let|var|})[^=]*= *)?require\((['"])[^'"]*\4\))/.test(text);
}

/** @param {string} text @returns {string} */
export function prepare(text) {
  const step = JSON.parse(text);
  forgetTasks();
  const result = steps[step.step](step);
  node.runJobs();
  forgetTasks();
  if (step.step === "libraries") settleHeap();
  forgetSeed();
  forgetOrigin();
  return JSON.stringify(result ?? null);
}

/**
 * Notes what each module that `work` loads takes from the world. One that depends on the case, and with it all that
 * import it, stays in the snapshot only provisionally.
 * @param {() => void} work
 */
function observing(work) {
  /** @type {Map<string, Observed>} */
  const observations = new Map();
  const { around } = hooks;
  let clockReads = nodeProcess.clockReads();
  const noteClock = () => {
    if (nodeProcess.clockReads() > clockReads) observer.current.effects = true;
    clockReads = nodeProcess.clockReads();
  };
  hooks.reused = (filename) => {
    const observed = observations.get(filename);
    observed?.variables.forEach((name) => observer.current.variables.add(name));
    observer.current.effects ||= Boolean(observed?.effects);
  };
  hooks.around = ({ filename }, run) => {
    noteClock();
    const outer = observer.current;
    /** @type {Observed} */
    const own = (observer.current = { variables: new Set(), effects: false });
    try {
      run();
    } finally {
      noteClock();
      observer.current = outer;
      own.effects &&= !hasIdleEffects(filename);
      if (!isTrusted(filename) && (own.effects || own.variables.size > 0)) observations.set(filename, own);
      hooks.reused(filename);
    }
  };
  observer.current = { variables: new Set(), effects: false };
  observingZone(work);
  observer.current = undefined;
  Object.assign(hooks, { around, reused: undefined });
  observations.forEach((observed, filename) => provisional.set(filename, observed));
}
