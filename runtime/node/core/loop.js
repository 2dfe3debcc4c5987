// The event loop, on the case's virtual clock.
import clock from "skill-sandbox:skill/clock@0.1.0";
import { nodeProcess } from "./host.js";
import { noteEffect } from "./purity.js";

/**
 * @typedef {object} Task
 * @property {number} due
 * @property {() => void} run
 * @property {boolean} [isTimer] Whether the skill asked for the wait, which then shows among its calls.
 * @property {boolean} [unreferenced] Whether the process would end without waiting for it.
 * @property {string} [write] What it is the end of, if that changes stored data.
 */

export const now = Date.now;

/** In the order in which they run. @type {Task[]} */
export const tasks = [];
/** @type {(() => void)[]} */
let ticks = [];
/** Errors that nothing caught. @type {unknown[]} */
export const uncaught = [];

/**
 * How many promises were rejected and have no handler, then as many of them as fit. The engine itself fills and
 * clears these slots, through a hook that the build adds. It finds them by this mark (see `promises.rs`).
 * @type {any[]}
 */
export const rejected = Array.from({ length: 32 }, () => 0x5ca1ab1e ^ 0x7e57);

/** @param {Task} task */
export function schedule(task) {
  noteEffect();
  let position = tasks.length;
  while (position > 0 && tasks[position - 1].due > task.due) position--;
  tasks.splice(position, 0, task);
  return task;
}

/** @param {Task | undefined} task */
export function cancel(task) {
  const position = tasks.indexOf(task);
  if (position >= 0) tasks.splice(position, 1);
}

/** @param {Function} callback @param {...unknown} values */
export function nextTick(callback, ...values) {
  noteEffect();
  ticks.push(() => callback(...values));
}

/** @param {() => void} callback */
export function guarded(callback) {
  try {
    callback();
  } catch (error) {
    uncaught.push(error);
  }
}

export const hasTicks = () => ticks.length > 0;

export function runTicks() {
  while (ticks.length > 0) {
    const batch = ticks;
    ticks = [];
    batch.forEach(guarded);
  }
}

/** Lets time pass until the next task is due, and runs it. */
export function runNextTask() {
  const task = tasks.shift();
  const wait = task.due - now();
  if (wait > 0 && task.isTimer) clock.sleep(BigInt(wait));
  else if (wait > 0) nodeProcess.wait(wait);
  guarded(task.run);
  runTicks();
}

export function forgetTasks() {
  tasks.length = ticks.length = uncaught.length = 0;
  for (const promise of rejected) promise.catch?.(() => {});
  rejected.fill(0);
}
