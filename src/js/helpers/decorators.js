// What a class with standard decorators calls. `decorators/mod.rs` shows how.
/* eslint no-unused-vars: off -- the converted code uses these */

/**
 * A decorator such as `@a.b` is called as a method of `a`.
 * @param {unknown} owner @param {(owner: unknown) => Function} read
 */
function __sandboxBound(owner, read) {
  const decorator = read(owner);
  return (/** @type {unknown[]} */ ...values) => globalThis.Reflect.apply(decorator, owner, values);
}

/**
 * The state of one evaluation of a class.
 * @param {string} className @param {Function[]} classDecorators
 */
function __sandboxDecorations(className, classDecorators) {
  /**
   * @typedef {object} Member
   * @property {'method' | 'getter' | 'setter' | 'accessor' | 'field'} kind
   * @property {boolean} isStatic
   * @property {boolean} isPrivate
   * @property {Function[]} decorators
   * @property {string | symbol} name
   * @property {string | symbol} key Where the class has it at first. For a field or a private member, a stand-in.
   * @property {Record<string, Function>} access
   * @property {any} descriptor
   * @property {Function[]} valueInitializers
   * @property {Function[]} addedInitializers
   */
  const { Object, Reflect, Symbol, TypeError } = globalThis;
  const slots = { method: 'value', getter: 'get', setter: 'set' };
  /** @type {Member[]} */
  const members = [];
  /** @type {any} */
  let original;
  /** @type {object} */
  let metadata;

  /** @param {unknown} value @param {string} what */
  const checked = (value, what) => {
    if (typeof value !== 'function') throw new TypeError(`${what} must be a function`);
    return value;
  };

  /** @param {Function} decorator @param {unknown} value @param {object} facts @param {Function[]} initializers */
  const call = (decorator, value, facts, initializers) => {
    let hasReturned = false;
    const addInitializer = (/** @type {unknown} */ initializer) => {
      if (hasReturned) throw new TypeError('Cannot add initializers after decoration has completed');
      initializers.push(checked(initializer, 'An initializer'));
    };
    const result = checked(decorator, 'A decorator')(value, { ...facts, metadata, addInitializer });
    hasReturned = true;
    return result;
  };

  /** @param {Member} member @param {Function} decorator */
  const apply = (member, decorator) => {
    const { kind, name, descriptor, valueInitializers, addedInitializers } = member;
    const { has, get, set } = member.access;
    /** @type {Record<string, Function>} */
    const access = { has };
    if (kind !== 'setter') access.get = get;
    if (kind !== 'getter' && kind !== 'method') access.set = set;
    const facts = { kind, name, static: member.isStatic, private: member.isPrivate, access };

    if (kind === 'field') {
      const result = call(decorator, undefined, facts, addedInitializers);
      if (result !== undefined) valueInitializers.unshift(checked(result, "A field decorator's result"));
    } else if (kind === 'accessor') {
      const result = call(decorator, { get: descriptor.get, set: descriptor.set }, facts, addedInitializers);
      if (result === undefined) return;
      if (Object(result) !== result) throw new TypeError("An accessor decorator's result must be an object");
      const { get: getter, set: setter, init } = result;
      if (getter !== undefined) descriptor.get = checked(getter, '`get`');
      if (setter !== undefined) descriptor.set = checked(setter, '`set`');
      if (init !== undefined) valueInitializers.unshift(checked(init, '`init`'));
    } else {
      const result = call(decorator, descriptor[slots[kind]], facts, addedInitializers);
      if (result !== undefined) descriptor[slots[kind]] = checked(result, `A ${kind} decorator's result`);
    }
  };

  /** @param {Member} member */
  const holderOf = (member) => (member.isStatic ? original : original.prototype);

  /** @param {Member} member */
  const removeStandIn = (member) => {
    member.descriptor = Object.getOwnPropertyDescriptor(holderOf(member), member.key);
    delete holderOf(member)[member.key];
    for (const [slot, prefix] of [['value', ''], ['get', 'get '], ['set', 'set ']]) {
      const written = member.descriptor[slot];
      if (written) Object.defineProperty(written, 'name', { value: prefix + member.name.toString() });
    }
  };

  /** @param {Member} member */
  const decorateMember = (member) => {
    const isInPlace = member.key === member.name;
    if (isInPlace) member.descriptor = Object.getOwnPropertyDescriptor(holderOf(member), member.key);
    for (const decorator of member.decorators.reverse()) apply(member, decorator);
    if (isInPlace) Object.defineProperty(holderOf(member), member.key, member.descriptor);
  };

  /** @param {Member} member Static methods and accessors go first, then the others, then the fields likewise. */
  const rank = (member) => (member.kind === 'field' ? 2 : 0) + (member.isStatic ? 0 : 1);

  /** @param {Function[]} initializers @param {unknown} target */
  const run = (initializers, target) => {
    for (const initializer of initializers) Reflect.apply(initializer, target, []);
  };

  return {
    /** A class that extends this puts its fields on the object that it is constructed with. */
    Fields: class {
      /** @param {object} target */
      constructor(target) {
        return target;
      }
    },

    /**
     * Notes the next member, and returns the key to define it with.
     * @param {Member['kind']} kind @param {boolean} isStatic @param {Function[]} decorators @param {any} written
     * @param {Member['access']} [privateAccess]
     */
    member(kind, isStatic, decorators, written, privateAccess) {
      const [name] = Reflect.ownKeys({ [written]: true });
      const isPrivate = privateAccess !== undefined;
      const key = isPrivate || kind === 'field' ? Symbol() : name;
      const access = privateAccess ?? {
        has: (/** @type {any} */ object) => name in object,
        get: (/** @type {any} */ object) => object[name],
        set: (/** @type {any} */ object, /** @type {unknown} */ value) => {
          if (!Reflect.set(object, name, value)) throw new TypeError(`Cannot assign to '${name.toString()}'`);
        },
      };
      const results = { descriptor: undefined, valueInitializers: [], addedInitializers: [] };
      members.push({ kind, isStatic, isPrivate, decorators, name, key, access, ...results });
      return key;
    },

    members,

    /** @param {Function} defined The class as it is written, without its static fields. */
    define(defined) {
      original = defined;
      // A static method may be called `name`.
      const hasOwnName = typeof Object.getOwnPropertyDescriptor(defined, 'name')?.value !== 'string';
      if (!hasOwnName) Object.defineProperty(defined, 'name', { value: className });
    },

    /**
     * Calls the decorators, initialises what is static, and returns the class that results.
     * @param {any} Statics @param {(decorated: Function) => void} bindName
     */
    decorate(Statics, bindName) {
      const metadataKey = /** @type {any} */ (Symbol).metadata ?? Symbol.for('Symbol.metadata');
      const parent = Object.getPrototypeOf(original);
      const isDecorated = classDecorators.length > 0 || members.some((member) => member.decorators.length > 0);
      metadata = Object.create(parent[metadataKey] ?? null);
      members.filter((member) => member.key !== member.name).forEach(removeStandIn);
      [...members].sort((left, right) => rank(left) - rank(right)).forEach(decorateMember);

      let decorated = original;
      /** @type {Function[]} */
      const initializers = [];
      for (const decorator of classDecorators.reverse()) {
        const result = call(decorator, decorated, { kind: 'class', name: className }, initializers);
        if (result !== undefined) decorated = checked(result, "A class decorator's result");
      }
      const attributes = { configurable: true, enumerable: true, writable: true };
      if (isDecorated) Object.defineProperty(decorated, metadataKey, { value: metadata, ...attributes });
      bindName(decorated);

      // So that `super` means in the static fields what it meant where they were written.
      Object.setPrototypeOf(Statics.prototype, parent);
      new Statics(decorated);
      run(initializers, decorated);
      return decorated;
    },

    /**
     * Runs what the decorators of methods, getters and setters added.
     * @param {boolean} isStatic @param {unknown} target
     */
    beforeFields(isStatic, target) {
      for (const member of members) {
        if (member.isStatic === isStatic && member.kind in slots) run(member.addedInitializers, target);
      }
    },

    /** @param {number} index @param {unknown} target @param {unknown} written */
    initialValue(index, target, written) {
      let value = written;
      for (const initializer of members[index].valueInitializers) value = Reflect.apply(initializer, target, [value]);
      return value;
    },

    /** @param {number} index @param {unknown} target */
    afterField(index, target) {
      run(members[index].addedInitializers, target);
    },
  };
}
