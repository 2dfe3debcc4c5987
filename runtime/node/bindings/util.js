// What `util`, `assert` and Node's errors need to know about values and about the stack.
import { engine, host } from "../core/engine.js";
import { requireBuiltin } from "../core/library.js";
import { raiseUncaught } from "../core/loop.js";
import { callSites } from "../core/stack.js";
import { parseEnv } from "./dotenv.js";

const { className, classTests } = engine;
const nothing = () => {};
/** @param {...string} names The engine's names for classes. */
function isOneOf(...names) {
  return (/** @type {unknown} */ value) => names.includes(className(value));
}

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  types: () => ({
    ...Object.fromEntries(Object.getOwnPropertyNames(classTests).map((name) => [name, classTests[name]])),
    isAnyArrayBuffer: (/** @type {unknown} */ value) =>
      classTests.isArrayBuffer(value) || classTests.isSharedArrayBuffer(value),
    isArgumentsObject: isOneOf("Arguments"),
    isAsyncFunction: isOneOf("AsyncFunction", "AsyncGeneratorFunction"),
    isBoxedPrimitive: isOneOf("BigInt", "Boolean", "Number", "String", "Symbol"),
    isGeneratorFunction: isOneOf("GeneratorFunction", "AsyncGeneratorFunction"),
    isGeneratorObject: isOneOf("Generator", "AsyncGenerator"),
    isEventTarget: (/** @type {unknown} */ value) => requireBuiltin("internal/event_target").isEventTarget(value),
    isExternal: () => false,
  }),

  util: ({ constants }) => ({
    getPromiseDetails: engine.promiseDetails,
    getProxyDetails(/** @type {unknown} */ value, wantsHandler = true) {
      const details = engine.proxyDetails(value);
      return wantsHandler ? details : details?.[0];
    },
    /** @param {object} value @param {boolean} [wantsKind] */
    previewEntries(value, wantsKind) {
      const preview = engine.previewEntries(value);
      return wantsKind === undefined ? preview[0] : preview;
    },
    /** @param {object} value @param {number} filter */
    getOwnNonIndexProperties(value, filter) {
      const keys = classTests.isProxy(value)
        ? Reflect.ownKeys(value).filter((key) => isListedName(value, key, filter & constants.ONLY_ENUMERABLE))
        : engine.namedKeys(value, filter & constants.ONLY_ENUMERABLE);
      return filter & constants.SKIP_SYMBOLS
        ? keys.filter((/** @type {unknown} */ key) => typeof key === "string")
        : keys;
    },
    getConstructorName,
    isConstructor: (/** @type {any} */ value) => isConstructor(value),
    arrayBufferViewHasBuffer: () => true,
    // The standard streams are written to at once, as files are.
    guessHandleType: () => ["TCP", "TTY", "UDP", "FILE"].indexOf("FILE"),
    isInsideNodeModules() {
      const file = engine.runningFiles().find((/** @type {string} */ file) => !/^(node|sandbox):/.test(file));
      return file?.includes("/node_modules/") ?? false;
    },
    getCallSites: (/** @type {number} */ count) =>
      callSites()
        .slice(1, count + 1)
        .map((site) => ({
          __proto__: null,
          functionName: site.getFunctionName() ?? "",
          scriptId: "0",
          scriptName: site.getFileName() ?? "",
          lineNumber: site.getLineNumber(),
          column: site.getColumnNumber(),
          columnNumber: site.getColumnNumber(),
        })),
    getSystemErrorName: (/** @type {number} */ code) => requireBuiltin("util").getSystemErrorName(code),
    sleep: (/** @type {number} */ milliseconds) => host("clock.sleep", milliseconds),
    defineLazyProperties,
    parseEnv,
  }),

  errors: () => ({
    setPrepareStackTraceCallback: engine.setPrepareStackTraceCallback,
    setEnhanceStackForFatalException: nothing,
    setGetSourceMapErrorSource: nothing,
    setMaybeCacheGeneratedSourceMap: nothing,
    setSourceMapsEnabled: nothing,
    triggerUncaughtException: raiseUncaught,
    getErrorSourcePositions,
    /** @param {any} value */
    noSideEffectsToString(value) {
      if (classTests.isNativeError(value)) return Error.prototype.toString.call(value);
      return typeof value === "object" && value ? `#<${getConstructorName(value)}>` : String(value);
    },
  }),
};

/** @param {object} owner @param {string | symbol} key @param {number} onlyEnumerable */
function isListedName(owner, key, onlyEnumerable) {
  if (typeof key === "string" && /^(0|[1-9]\d*)$/.test(key)) return false;
  return !onlyEnumerable || Object.prototype.propertyIsEnumerable.call(owner, key);
}

/** @param {object} value @returns {string} */
function getConstructorName(value) {
  for (let owner = value; owner; owner = Object.getPrototypeOf(owner)) {
    const name = Object.getOwnPropertyDescriptor(owner, "constructor")?.value?.name;
    if (typeof name === "string" && name) return name;
  }
  return className(value);
}

/** @param {Function} value */
function isConstructor(value) {
  try {
    Reflect.construct(Object, [], value);
    return true;
  } catch {
    return false;
  }
}

/** @param {object} target @param {string} id @param {string[]} names */
function defineLazyProperties(target, id, names, enumerable = true) {
  for (const name of names) {
    /** @param {unknown} value */
    const set = (value) => {
      Object.defineProperty(target, name, { value, enumerable, writable: true, configurable: true });
      return value;
    };
    Object.defineProperty(target, name, {
      get: () => set(requireBuiltin(id)[name]),
      set,
      enumerable,
      configurable: true,
    });
  }
}

/** `assert.ok` quotes the call that failed. @param {{stack: string}} error */
function getErrorSourcePositions(error) {
  const [, file = "", line = 1, column = 1] = /^ +at .*?(\/[^(]*):(\d+):(\d+)\)?$/m.exec(error.stack) ?? [];
  const bytes = host("file.read", file.replace(/^\/+/, "/"));
  const sourceLine = bytes ? host("text.decode", bytes, "utf8").split("\n")[Number(line) - 1] : "";
  return { sourceLine, scriptResourceName: file, lineNumber: Number(line), startColumn: Number(column) - 1 };
}
