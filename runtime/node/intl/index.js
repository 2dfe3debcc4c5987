// `Intl` and the `toLocale*` methods for QuickJS. See docs/intl.md.

import { Collator } from "./collator.js";
import { DATE_METHODS, DateTimeFormat } from "./date-time-format.js";
import { DisplayNames } from "./display-names.js";
import { connect, host as connected, lookUp, unsupported } from "./host.js";
import { ListFormat } from "./list-format.js";
import { Locale, getCanonicalLocales, supportedLocales } from "./locales.js";
import { NumberFormat } from "./number-format.js";
import { PluralRules } from "./plural-rules.js";
import { RelativeTimeFormat } from "./relative-time-format.js";

/**
 * Calls nothing on `host`, so it can run before a snapshot.
 * @param {typeof globalThis} global The global object of the realm that this module runs in.
 * @param {import("./host.js").Host} host
 */
export function install(global, host) {
  connect(host);
  define(global, { Intl: createIntl() });

  for (const [name, caller] of Object.entries(DATE_METHODS)) {
    const formatter = withDefault((locales, options) => new DateTimeFormat(locales, options, caller));
    const { getTime } = global.Date.prototype;
    define(global.Date.prototype, {
      /** @param {unknown[]} settings */
      [name](...settings) {
        const time = getTime.call(this);
        return Number.isNaN(time) ? "Invalid Date" : formatter(settings[0], settings[1]).format(time);
      },
    });
  }

  const numberFormat = withDefault((locales, options) => new NumberFormat(locales, options));
  for (const { prototype } of [global.Number, global.BigInt]) {
    const { valueOf } = prototype;
    define(prototype, {
      /** @param {unknown[]} settings */
      toLocaleString(...settings) {
        return numberFormat(settings[0], settings[1]).format(Reflect.apply(valueOf, this, []));
      },
    });
  }

  for (const prototype of [global.Array.prototype, Object.getPrototypeOf(global.Uint8Array.prototype)]) {
    define(prototype, {
      /**
       * @this {any[]}
       * @param {unknown[]} settings
       */
      toLocaleString(...settings) {
        return Array.from(this, (item) => item?.toLocaleString(settings[0], settings[1]) ?? "").join(",");
      },
    });
  }

  const collator = withDefault((locales, options) => new Collator(locales, options));
  define(global.String.prototype, {
    /**
     * @param {unknown} other
     * @param {unknown[]} settings
     */
    localeCompare(other, ...settings) {
      return collator(settings[0], settings[1]).compare(this, other);
    },
    /** @param {unknown} [locales] */
    toLocaleLowerCase(locales) {
      checkCasing(locales);
      return global.String.prototype.toLowerCase.call(this);
    },
    /** @param {unknown} [locales] */
    toLocaleUpperCase(locales) {
      checkCasing(locales);
      return global.String.prototype.toUpperCase.call(this);
    },
  });
}

function createIntl() {
  const intl = tag({}, "Intl");
  define(intl, { getCanonicalLocales, supportedValuesOf, Locale });
  tag(Locale.prototype, "Intl.Locale");
  for (const name of ["calendars", "collations", "hourCycles", "numberingSystems", "timeZones"]) {
    Object.defineProperty(Locale.prototype, name, { get: () => unsupported(`Intl.Locale.prototype.${name}`) });
  }
  const services = {
    Collator: callable(Collator),
    DateTimeFormat: callable(DateTimeFormat),
    NumberFormat: callable(NumberFormat),
    DisplayNames,
    ListFormat,
    PluralRules,
    RelativeTimeFormat,
    Segmenter,
  };
  for (const [name, service] of Object.entries(services)) {
    Object.defineProperty(service, "name", { value: name });
    tag(service.prototype, `Intl.${name}`);
    define(service, {
      supportedLocalesOf: (/** @type {unknown} */ locales) => supportedLocales(`Intl.${name}`, locales),
    });
  }
  define(intl, services);
  return intl;
}

/** Libraries build one while they load, whether or not they need it, so only using it fails. */
class Segmenter {
  segment() {
    unsupported("Intl.Segmenter");
  }

  resolvedOptions() {
    unsupported("Intl.Segmenter");
  }
}

/** @param {string} key */
function supportedValuesOf(key) {
  return [...(lookUp("values", `${key}`) ?? unsupported(`Intl.supportedValuesOf for \`${key}\``))];
}

/**
 * The three oldest constructors also work without `new`.
 * @param {new (locales: unknown, options: unknown) => object} Service
 */
function callable(Service) {
  /** @param {unknown[]} settings */
  function construct(...settings) {
    return Reflect.construct(Service, [settings[0], settings[1]], new.target ?? construct);
  }
  construct.prototype = Service.prototype;
  define(Service.prototype, { constructor: construct });
  return construct;
}

/**
 * Keeps the last service that was made without options, as a sort or a loop asks for it again and again.
 * @template Service
 * @param {(locales: unknown, options: unknown) => Service} create
 * @returns {(locales: unknown, options: unknown) => Service}
 */
function withDefault(create) {
  /** @type {{locales: unknown, zone: unknown, service: Service} | undefined} */
  let last;
  return (locales, options) => {
    if (options !== undefined || typeof locales === "object") return create(locales, options);
    const zone = connected.localZone?.();
    if (!last || last.locales !== locales || last.zone !== zone) {
      last = { locales, zone, service: create(locales, undefined) };
    }
    return last.service;
  };
}

/** @param {unknown} locales */
function checkCasing(locales) {
  const [locale] = getCanonicalLocales(locales);
  if (locale && /^(az|el|lt|tr)\b/.test(locale)) unsupported(`changing case in the locale \`${locale}\``);
}

/**
 * Adds properties that, like built-in ones, are not enumerable.
 * @param {object} target
 * @param {Record<string, unknown>} properties
 */
function define(target, properties) {
  for (const [name, value] of Object.entries(properties)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable: false });
  }
}

/**
 * @param {object} target
 * @param {string} value
 */
function tag(target, value) {
  return Object.defineProperty(target, Symbol.toStringTag, { value, configurable: true });
}
