// `process`, as on Lambda's Node.js 22.
import EventEmitter from "events";
import { env } from "../core/environment.js";
import { unsupported, withLacking } from "../core/errors.js";
import { log } from "../core/host.js";
import { nextTick, now, uncaught } from "../core/loop.js";
import { TASK } from "../core/stack.js";

const VERSION = "22.14.0";
const MEGABYTE = 2 ** 20;
/** The engine's monotonic clock is the case's, but starts from the time of the build. So this one counts from first use. */
let origin = 0;

export function forgetOrigin() {
  origin = 0;
}

const elapsed = () => now() - (origin ||= now());

export const performance = withLacking(
  "performance",
  {
    now: elapsed,
    get timeOrigin() {
      return now() - elapsed();
    },
  },
  "mark measure getEntries getEntriesByName getEntriesByType",
);

/** @param {[number, number]} [since] */
function hrtime([seconds, nanoseconds] = [0, 0]) {
  const total = elapsed() * 1e6 - seconds * 1e9 - nanoseconds;
  return [Math.floor(total / 1e9), total % 1e9];
}
hrtime.bigint = () => BigInt(elapsed()) * 1000000n;

/** @param {number} fd */
function output(fd) {
  /** @param {unknown} chunk @param {...unknown} rest */
  const write = (chunk, ...rest) => {
    log(fd === 2, typeof chunk === "string" ? chunk : Buffer.from(/** @type {Uint8Array} */ (chunk)).toString());
    const callback = rest.at(-1);
    if (typeof callback === "function") nextTick(callback);
    return true;
  };
  return Object.assign(new EventEmitter(), { fd, write, writable: true });
}

export const process = Object.assign(new EventEmitter(), {
  env,
  nextTick,
  hrtime,
  title: "node",
  version: `v${VERSION}`,
  versions: { node: VERSION },
  release: { name: "node" },
  platform: "linux",
  arch: "x64",
  pid: 8,
  ppid: 1,
  execPath: "/var/lang/bin/node",
  argv: ["/var/lang/bin/node", "/var/runtime/index.mjs"],
  execArgv: [],
  features: {},
  stdout: output(1),
  stderr: output(2),
  cwd: () => TASK,
  umask: () => 0o22,
  uptime: () => elapsed() / 1000,
  memoryUsage: () => ({
    rss: 64 * MEGABYTE,
    heapTotal: 32 * MEGABYTE,
    heapUsed: 16 * MEGABYTE,
    external: 0,
    arrayBuffers: 0,
  }),
  emitWarning: (/** @type {unknown} */ warning) => log(true, `Warning: ${warning}\n`),
  dlopen: () => unsupported("native add-ons"),
  exit(status = 0) {
    // The process would be gone, so no `catch` may save the request.
    const error = Object.assign(new Error(`the skill exited with status ${status}`), { name: "Runtime.ExitError" });
    process.removeAllListeners("uncaughtException");
    uncaught.push(error);
    throw error;
  },
  [Symbol.toStringTag]: "process",
});
withLacking("process", process, "abort binding chdir cpuUsage kill resourceUsage");
