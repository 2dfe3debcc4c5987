// Binds a script's clock, random numbers and translations to its case. The host calls this expression's value.

/**
 * @param {() => number} now
 * @param {() => number} random
 * @param {(key: string, options: string) => string} translate
 */
(now, random, translate) => {
  const RealDate = Date;
  globalThis.Date = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, values, kind) => Reflect.construct(target, values.length > 0 ? values : [now()], kind),
  });
  RealDate.now = now;
  RealDate.prototype.constructor = Date;
  Math.random = random;
  Reflect.deleteProperty(globalThis, "performance");

  // The engine has no locale data, and would give some other answer than Node's without a word.
  /** @param {object} prototype @param {string} name */
  const refuse = (prototype, name) =>
    Reflect.set(prototype, name, () => {
      throw new Error(`scripts cannot use ${name}`);
    });
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) refuse(RealDate.prototype, name);
  refuse(Number.prototype, "toLocaleString");

  /** @param {string} key @param {...unknown} values i18next's options, or values for sprintf. */
  const t = (key, ...values) => {
    const [first] = values;
    const isOptions = first === undefined || (typeof first === "object" && !Array.isArray(first));
    return JSON.parse(translate(key, JSON.stringify(isOptions ? (first ?? {}) : { sprintf: values.flat() })));
  };
  const ignore = () => {};
  Object.assign(globalThis, { t, console: { log: ignore, info: ignore, warn: ignore, error: ignore, debug: ignore } });
};
