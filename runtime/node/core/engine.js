// What the engine's C code offers. `engine/*.c` describes each function.

/** @type {Record<string, any>} */
export const engine = Reflect.get(globalThis, "engine");
Reflect.deleteProperty(globalThis, "engine");

/** The functions that the engine calls. @type {Record<string, Function>} */
export const hooks = engine.hooks;

/**
 * Calls a function of `src/host/node/`. Text, numbers, flags and bytes cross as they are, and other values as JSON.
 * No result is `undefined`, one is itself, and more are an array. A refusal is thrown as one of Node's errors.
 * @type {(name: string, ...values: unknown[]) => any}
 */
export const host = engine.host;
