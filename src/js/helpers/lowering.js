// What oxc's output calls for legacy decorators and for `using`. oxc chooses the names.
/* eslint no-unused-vars: off -- the converted code uses these */
const babelHelpers = {
  /**
   * Decorates a class if there is no `key`. `descriptor` is `null` for a method, and `undefined` for a field.
   * @param {any[]} decorators @param {any} target @param {PropertyKey} [key] @param {any} [descriptor]
   */
  decorate(decorators, target, key, descriptor) {
    const { Object } = globalThis;
    // Metadata is there before any other decorator runs, but oxc lists those of parameters after it.
    const written = decorators.filter((decorator) => decorator && !decorator.isSandboxMetadata);
    const innermostFirst = [...written, ...decorators.filter((decorator) => decorator?.isSandboxMetadata)].reverse();
    if (key === undefined) return innermostFirst.reduce((result, decorator) => decorator(result) || result, target);
    let result = descriptor === null ? Object.getOwnPropertyDescriptor(target, key) : descriptor;
    for (const decorator of innermostFirst) result = decorator(target, key, result) || result;
    if (result) Object.defineProperty(target, key, result);
    return result;
  },

  /** It takes a library such as reflect-metadata to keep it. @param {string} name @param {unknown} value */
  metadata(name, value) {
    const Reflect = /** @type {any} */ (globalThis.Reflect);
    if (typeof Reflect.metadata !== 'function') return undefined;
    const decorator = Reflect.metadata(name, value);
    const marked = (/** @type {unknown[]} */ ...values) => decorator?.(...values);
    return globalThis.Object.assign(marked, { isSandboxMetadata: true });
  },

  /** A type that only a checker could work out matters once a library keeps the metadata. @param {string} written */
  unknownType(written) {
    if (typeof (/** @type {any} */ (globalThis.Reflect).metadata) !== 'function') return;
    const what = `\`emitDecoratorMetadata\` for the type \`${written}\`, which is computed or has no declaration here`;
    // In a skill this fails the case even if the error is caught. A Mocha file has no such function.
    /** @type {any} */ (globalThis).process?.[globalThis.Symbol.for('skill-sandbox.unsupported')]?.(what);
    throw new globalThis.Error(`${what}, is not supported`);
  },

  /** @param {number} index @param {Function} decorator */
  decorateParam(index, decorator) {
    return (/** @type {unknown} */ target, /** @type {unknown} */ key) => void decorator(target, key, index);
  },

  /** The resources of one block: `u` adds one, `a` adds one to await, `e` holds what was thrown, and `d` disposes. */
  usingCtx() {
    const { Error, Object, TypeError } = globalThis;
    const Symbol = /** @type {any} */ (globalThis.Symbol);
    const nothingThrown = {};
    /** @type {{ dispose: () => unknown, isAwaited: boolean }[]} */
    const resources = [];
    /** @param {any} value @param {boolean} isAwaited */
    const add = (value, isAwaited) => {
      if (value === null || value === undefined) return value;
      const asyncMethod = isAwaited ? value[Symbol.asyncDispose ?? Symbol.for('Symbol.asyncDispose')] : undefined;
      const method = asyncMethod ?? value[Symbol.dispose ?? Symbol.for('Symbol.dispose')];
      if (typeof method !== 'function') throw new TypeError('Object not disposable');
      resources.push({ dispose: () => method.call(value), isAwaited });
      return value;
    };
    /** @param {unknown} error */
    const noteError = (error) => {
      if (block.e === nothingThrown) {
        block.e = error;
        return;
      }
      const fields = { name: 'SuppressedError', error, suppressed: block.e };
      block.e = Object.assign(new Error('An error was suppressed during disposal'), fields);
    };
    /** @returns {Promise<void> | undefined} */
    const disposeRest = () => {
      for (let resource = resources.pop(); resource; resource = resources.pop()) {
        try {
          const result = resource.dispose();
          if (resource.isAwaited) return (async () => void (await result))().catch(noteError).then(disposeRest);
        } catch (error) {
          noteError(error);
        }
      }
      if (block.e !== nothingThrown) throw block.e;
      return undefined;
    };
    const block = {
      e: /** @type {unknown} */ (nothingThrown),
      u: (/** @type {unknown} */ value) => add(value, false),
      a: (/** @type {unknown} */ value) => add(value, true),
      d: disposeRest,
    };
    return block;
  },
};
