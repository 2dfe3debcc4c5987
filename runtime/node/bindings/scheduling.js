// Ticks, timers, promises and asynchronous context.
import { engine, hooks } from "../core/engine.js";
import { unsupported } from "../core/errors.js";
import { loopTime, shared } from "../core/loop.js";

const nothing = () => {};

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  task_queue: ({ promiseRejectEvents: { kPromiseHandlerAddedAfterReject, kPromiseRejectWithNoHandler } }) => ({
    tickInfo: shared.tickInfo,
    runMicrotasks: engine.runJobs,
    enqueueMicrotask: engine.enqueueJob,
    setTickCallback: (/** @type {() => void} */ callback) => (shared.processTicks = callback),
    /** @param {Function} callback */
    setPromiseRejectCallback(callback) {
      /** @param {Promise<unknown>} promise @param {unknown} reason @param {boolean} isHandled */
      hooks.promiseRejected = (promise, reason, isHandled) =>
        callback(isHandled ? kPromiseHandlerAddedAfterReject : kPromiseRejectWithNoHandler, promise, reason);
    },
  }),

  timers: () => ({
    immediateInfo: shared.immediateInfo,
    getLibuvNow: loopTime,
    /** @param {() => void} processImmediates @param {(now: number) => number} processTimers */
    setupTimers: (processImmediates, processTimers) => Object.assign(shared, { processImmediates, processTimers }),
    scheduleTimer: (/** @type {number} */ delay) => (shared.timersDue = loopTime() + delay),
    toggleTimerRef: (/** @type {boolean} */ isReferenced) => (shared.areTimersReferenced = isReferenced),
    // The loop reads the count in `immediateInfo`.
    toggleImmediateRef: nothing,
  }),

  async_context_frame: () => ({
    getContinuationPreservedEmbedderData: engine.getAsyncContext,
    setContinuationPreservedEmbedderData: engine.setAsyncContext,
  }),

  async_wrap(outline) {
    const { async_hook_fields: fields, async_id_fields: ids, constants } = outline;
    ids[constants.kAsyncIdCounter] = 1;
    ids[constants.kDefaultTriggerAsyncId] = -1;
    return {
      // Node would grow it natively.
      async_ids_stack: new Float64Array(2048),
      setupHooks: nothing,
      setCallbackTrampoline: nothing,
      queueDestroyAsyncId: nothing,
      registerDestroyHook: nothing,
      executionAsyncResource: nothing,
      getPromiseHooks: () => [],
      /** @param {unknown[]} promiseHooks */
      setPromiseHooks(...promiseHooks) {
        if (promiseHooks.some(Boolean)) unsupported("`async_hooks.createHook` and `v8.promiseHooks`");
      },
      clearAsyncIdStack() {
        ids[constants.kExecutionAsyncId] = ids[constants.kTriggerAsyncId] = fields[constants.kStackLength] = 0;
        outline.execution_async_resources.length = 0;
      },
    };
  },
};
