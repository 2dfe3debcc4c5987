// Evaluates source, and gives errors the stack traces that V8 would.
//
// The engine calls all evaluated code `<input>`. So each file gets a range of line numbers of its own,
// by blank lines in front of it, and a frame's line says which file it is in.
import { TraceMap, originalPositionFor } from "@jridgewell/trace-mapping";
import { node } from "./host.js";

/** @typedef {{path: string, start: number, map?: TraceMap | null}} Script */
/** @typedef {{name: string, file: string, line: number, column: number}} Frame */

export const TASK = "/var/task";
const MAPS = "/.sandbox/maps";
/** What a skill evaluates for itself starts at line 1. */
const FIRST_LINE = 1000;
const MAX_FRAMES = 10;
const evaluate = eval;

/** @type {Script[]} */
const scripts = [];
let nextLine = FIRST_LINE;
/** @type {Frame[]} */
let lastFrames = [];

/** @param {string} path */
export const displayPath = (path) => (path.startsWith(`${TASK}/`) ? path.slice(TASK.length + 1) : path);

/** @param {string} path @param {string} header @param {string} source @returns {Function} */
export function compileFunction(path, header, source) {
  const script = { path, start: nextLine };
  scripts.push(script);
  nextLine += source.split(/\r\n?|[\n\u2028\u2029]/).length + 2;
  try {
    return evaluate(`${"\n".repeat(script.start - 1)}(${header} {\n${source.replace(/^#!/, "//")}\n})`);
  } catch (error) {
    if (error instanceof SyntaxError) Object.defineProperty(error, "location", { value: describe(lastFrames[0]) });
    throw error;
  }
}

/** The innermost place in the skill's own code that is running, or failing that in a library. */
export function callerLocation() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 64;
  Error.captureStackTrace({});
  Error.stackTraceLimit = limit;
  return describe(lastFrames.find(({ file }) => !file.includes("node_modules/")) ?? lastFrames[0]);
}

/** Reads a file's source map now, so that no instance has to. @param {string} path */
export function prepareMap(path) {
  const script = scripts.findLast((script) => script.path === path);
  if (script) locate(script.start + 1, 1);
}

/** @param {Frame | undefined} frame */
const describe = (frame) => (frame?.line ? `${frame.file}:${frame.line}:${frame.column}` : (frame?.file ?? ""));

/** @param {number} line @param {number} column */
function locate(line, column) {
  let [low, high] = [0, scripts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (scripts[middle].start <= line) low = middle + 1;
    else high = middle;
  }
  const script = scripts[low - 1];
  if (!script) return { file: "<anonymous>", line, column };
  // To read a package's map in each instance would cost more than its line numbers are worth.
  if (script.path.startsWith(`${TASK}/node_modules/`) && node.kindOf(MAPS + script.path)) {
    return { file: displayPath(script.path), line: 0, column: 0 };
  }
  if (script.map === undefined) {
    const text = node.readText(MAPS + script.path);
    script.map = text === null ? null : new TraceMap(text);
  }
  const place = { file: displayPath(script.path), line: line - script.start, column };
  if (!script.map || place.line < 1) return place;
  const original = originalPositionFor(script.map, { line: place.line, column: Math.max(column - 1, 0) });
  // Helpers that the compiler added have no place in the source.
  return original.line === null ? undefined : { ...place, line: original.line, column: original.column + 1 };
}

/** The commonest error of all, in V8's words. @param {Error} error */
function reword(error) {
  const match = /^cannot (read|set) property '(.*)' of (undefined|null)$/s.exec(error.message);
  if (!match) return;
  const [, verb, property, value] = match;
  error.message = `Cannot ${verb} properties of ${value} (${verb === "read" ? "reading" : "setting"} '${property}')`;
}

/** @param {Error} error @param {NodeJS.CallSite[]} sites */
export function prepareStackTrace(error, sites) {
  if (error instanceof TypeError) reword(error);
  /** @type {Frame[]} */
  const frames = [];
  for (const site of sites) {
    const place = site.getFileName() === "<input>" && locate(site.getLineNumber(), site.getColumnNumber());
    if (place) frames.push({ name: site.getFunctionName(), ...place });
  }
  lastFrames = frames;
  const lines = frames.slice(0, MAX_FRAMES).map((frame) => {
    return frame.name ? `\n    at ${frame.name} (${describe(frame)})` : `\n    at ${describe(frame)}`;
  });
  return Error.prototype.toString.call(error) + lines.join("");
}
