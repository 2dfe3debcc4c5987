// What Lambda's Node.js runtime does: loads the handler, calls it, and runs the event loop until it has answered.
import { process } from "../builtins/process.js";
import { inspect } from "../builtins/util.js";
import { useCaseEnvironment, variables as env } from "./environment.js";
import { host, node, nodeProcess } from "./host.js";
import { hasTicks, now, rejected, runNextTask, runTicks, tasks, uncaught } from "./loop.js";
import { load } from "./modules.js";
import { displayPath } from "./stack.js";

/** @typedef {{error: unknown} | {value: unknown}} Outcome */
/** @typedef {{outcome?: Outcome, waitsForLoop?: boolean}} Invocation */

/** Counting frees most garbage at once. Cycles are collected after this many requests. */
const REQUESTS_PER_COLLECTION = 100;

/** The build fills this in. */
export const skill = { entry: "", handlerName: /** @type {string | null} */ (null) };
/** What libraries in the snapshot must do once they know the case. @type {(() => void)[]} */
export const onStart = [];

/** @type {((request: string, invocation: Invocation) => void) | undefined} */
let invoke;
/** Why there is no handler. @type {Outcome | undefined} */
let failedStart;
let requests = 0;

export function start() {
  try {
    const module = loadSkill();
    initialise(module);
    invoke = findHandler(module.exports);
  } catch (error) {
    failedStart = fatal(error);
  }
}

/** @param {string} request @returns {string} */
export function handle(request) {
  if (++requests % REQUESTS_PER_COLLECTION === 0) __cqjs.runGc();
  /** @type {Invocation} */
  const invocation = { outcome: failedStart };
  try {
    if (requests > 1 && tasks[0]?.due <= now()) catchUp();
    invoke?.(request, invocation);
  } catch (error) {
    invocation.outcome ??= { error };
  }
  const outcome = runUntilAnswered(invocation);
  if ("value" in outcome) return /** @type {string} */ (outcome.value);
  throw describeError(outcome.error);
}

/** Runs the skill's own top level. */
export function loadSkill() {
  useCaseEnvironment();
  for (const prepare of onStart) prepare();
  return load(skill.entry);
}

/** Lets what the top level began get under way before the first request. @param {import('./modules.js').Module} module */
export function initialise(module) {
  /** @type {Invocation} */
  const loading = {};
  Promise.resolve(module.ready).then(
    () => (loading.outcome = { value: null }),
    (error) => (loading.outcome = { error }),
  );
  const outcome = runLoop(() => loading.outcome);
  if (outcome && "error" in outcome) throw outcome.error;
}

/** What fell due while the process was frozen runs as it thaws. */
function catchUp() {
  const overdue = tasks.filter((task) => task.due <= now());
  const outcome = runLoop(() => (overdue.includes(tasks[0]) ? undefined : { value: null }));
  if ("error" in outcome) throw outcome.error;
}

/** @param {any} exports */
export function findHandler(exports) {
  const handler = exports?.[skill.handlerName ?? "handler"];
  if (typeof handler === "function") return lambdaInvoker(handler);
  if (!skill.handlerName && typeof exports?.handle === "function") return witInvoker(exports.handle);
  const names = Object.keys(exports ?? {}).filter((name) => typeof exports[name] === "function");
  const message = `\`${displayPath(skill.entry)}\` exports no function \`${skill.handlerName ?? "handler"}\``;
  const hint = names.length > 0 ? `\nhint: it exports \`${names.join("`, `")}\`; choose with \`--handler\`` : "";
  throw Object.assign(new Error(message + hint), { name: "Runtime.HandlerNotFound" });
}

/** For a skill that is written against the WIT. @param {(request: string) => unknown} handler */
function witInvoker(handler) {
  return (/** @type {string} */ request, /** @type {Invocation} */ invocation) => {
    Promise.resolve(handler(request)).then(
      (value) => {
        const error = typeof value !== "string" && new TypeError("`handle` must return the response as JSON text");
        invocation.outcome = error ? { error } : { value: /** @type {string} */ (value).toWellFormed() };
      },
      (error) => (invocation.outcome = { error }),
    );
  };
}

/** @param {Function} handler */
function lambdaInvoker(handler) {
  const extra = env.SKILL_SANDBOX_DEBUG_ARGUMENT === "true" ? [true] : [];
  const { AWS_LAMBDA_FUNCTION_NAME: functionName, AWS_LAMBDA_FUNCTION_VERSION: functionVersion } = env;
  const { AWS_LAMBDA_LOG_GROUP_NAME: logGroupName, AWS_LAMBDA_LOG_STREAM_NAME: logStreamName } = env;
  const memoryLimitInMB = env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE;
  const invokedFunctionArn = `arn:aws:lambda:${env.AWS_REGION}:123456789012:function:${functionName}`;
  return (/** @type {string} */ request, /** @type {Invocation} */ invocation) => {
    /** @param {unknown} error @param {unknown} [value] */
    const done = (error, value) => {
      invocation.waitsForLoop = false;
      invocation.outcome ??= error === undefined || error === null ? serialise(value) : { error };
    };
    /** @param {unknown} error @param {unknown} [value] */
    const callback = (error, value) => {
      if (invocation.outcome) return;
      done(error, value);
      invocation.waitsForLoop = "value" in invocation.outcome && context.callbackWaitsForEmptyEventLoop;
    };
    const context = {
      callbackWaitsForEmptyEventLoop: true,
      succeed: (/** @type {unknown} */ value) => done(null, value),
      fail: (/** @type {unknown} */ error) => done(error ?? "handled"),
      done,
      functionName,
      functionVersion,
      memoryLimitInMB,
      logGroupName,
      logStreamName,
      invokedFunctionArn,
      awsRequestId: `00000000-0000-4000-8000-${1e11 + requests}`,
      getRemainingTimeInMillis,
    };
    const result = handler(JSON.parse(request), context, callback, ...extra);
    if (typeof result?.then === "function") result.then(context.succeed, context.fail);
  };
}

const getRemainingTimeInMillis = () => Math.floor(host.remainingTime());

/** @param {unknown} value @returns {Outcome} */
function serialise(value) {
  try {
    return { value: JSON.stringify(value) ?? "null" };
  } catch (error) {
    return { error: new Error(`Unable to stringify response body: ${error.message}`) };
  }
}

/** @param {Invocation} invocation @returns {Outcome} */
function runUntilAnswered(invocation) {
  let reported = false;
  return runLoop(() => {
    if (!invocation.outcome) return isIdle() ? { value: "null" } : undefined;
    const awaited = Boolean(invocation.waitsForLoop);
    if (!reported) for (const { write } of tasks) if (write) host.pendingWrite(write.toWellFormed(), awaited);
    reported = true;
    return invocation.waitsForLoop && !isIdle() ? undefined : invocation.outcome;
  });
}

/** Lambda answers `null` for a handler that has nothing left to wait for. */
export const isIdle = () => tasks.every((task) => task.unreferenced);

/** @param {() => Outcome | undefined} finished Asked whenever only tasks are left. @returns {Outcome | undefined} */
export function runLoop(finished) {
  for (;;) {
    node.runJobs();
    if (hasTicks()) runTicks();
    else if (uncaught.length > 0) {
      const error = uncaught.shift();
      if (!process.emit("uncaughtException", error, "uncaughtException")) return fatal(error);
    } else if (rejected[0] > 0) {
      const promise = rejected.slice(1).find(Boolean) ?? Promise.reject("one of many that were rejected at once");
      /** @type {unknown} */
      let reason;
      promise.catch((/** @type {unknown} */ thrown) => (reason = thrown));
      node.runJobs();
      // Lambda's own listener ends the invocation, whatever the skill's does.
      process.emit("unhandledRejection", reason, promise);
      const { message, stack } = describeError(reason);
      return fatal({ message: `Runtime.UnhandledPromiseRejection: ${message}`, stack });
    } else {
      const outcome = finished();
      if (outcome || tasks.length === 0) return outcome;
      runNextTask();
    }
  }
}

/** The process would end, so the next request is a cold start. @param {unknown} error @returns {Outcome} */
function fatal(error) {
  nodeProcess.retire();
  return { error };
}

/** @param {any} error @returns {{message: string, stack: string | null}} */
export function describeError(error) {
  if (typeof error?.message !== "string") {
    return { message: (typeof error === "string" ? error : inspect(error)).toWellFormed(), stack: null };
  }
  const frames = String(error.stack ?? "")
    .split("\n")
    .filter((line) => /^\s*at /.test(line));
  const message = error instanceof Error ? `${error.name}: ${error.message}` : error.message;
  return {
    message: message.toWellFormed(),
    stack:
      frames
        .map((line) => line.trim())
        .join("\n")
        .toWellFormed() || null,
  };
}
