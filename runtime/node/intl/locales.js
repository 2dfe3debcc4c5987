// Language tags: their syntax, which of them have data, and `Intl.Locale`.

import { lookUp, unsupported } from "./host.js";
import { Options } from "./options.js";

/** The locales with data of their own: Alexa's, Swedish for its ISO dates, and `ar`, which is not `ar-SA`. */
export const DATA_LOCALES = [
  ..."ar-SA de-DE en-AU en-CA en-GB en-IN en-US es-ES es-MX es-US".split(" "),
  ..."fr-CA fr-FR hi-IN it-IT ja-JP nl-NL pt-BR sv-SE ar".split(" "),
];

/** Each supported tag and the locale whose data it uses. A bare language is its default region in CLDR. */
export const DATA_OF = new Map(DATA_LOCALES.map((tag) => [tag, tag]));
for (const tag of "de-DE en-US es-ES fr-FR hi-IN it-IT ja-JP nl-NL pt-BR sv-SE".split(" ")) {
  DATA_OF.set(tag.slice(0, 2), tag);
}

/**
 * @typedef {object} ResolvedLocale
 * @property {string} tag With the extensions that the API uses.
 * @property {string} data The locale whose files to read.
 * @property {boolean} isDefault
 */

/**
 * @param {string} api
 * @param {unknown} locales
 * @param {string[]} [keys] The Unicode extensions that the API uses.
 * @returns {ResolvedLocale}
 */
export function resolveLocale(api, locales, keys = []) {
  const requested = getCanonicalLocales(locales).find((candidate) => isAvailable(api, candidate));
  const [base, extension] = (requested ?? "en-US").split("-u-");
  const used = extension?.match(/\w+-\w+/g)?.filter((keyword) => keys.includes(keyword.slice(0, 2)));
  const tag = used?.length ? [base, "u", ...used].join("-") : base;
  return { tag, data: /** @type {string} */ (DATA_OF.get(base)), isDefault: !requested };
}

/**
 * @param {string} api
 * @param {unknown} locales
 */
export function supportedLocales(api, locales) {
  return getCanonicalLocales(locales).filter((tag) => isAvailable(api, tag));
}

/**
 * @param {any} locales
 * @returns {string[]}
 */
export function getCanonicalLocales(locales) {
  if (locales === undefined) return [];
  if (locales === null) throw new TypeError("Incorrect locale information provided");
  if (typeof locales === "string" || locales instanceof Locale) return [canonicalTag(locales)];
  return [...new Set(Array.from(locales, canonicalTag))];
}

export class Locale {
  /** @type {string} */
  #tag;

  /**
   * @param {unknown} tag
   * @param {unknown} [values]
   */
  constructor(tag, values) {
    this.#tag = canonicalTag(tag);
    if (this.#tag.includes("-u-")) unsupported(`Intl.Locale for \`${this.#tag}\``);
    const options = new Options("Intl.Locale", values);
    for (const name of ["language", "script", "region", ...KEYWORDS]) options.only(name);
  }

  get baseName() {
    return this.#tag;
  }

  get language() {
    return this.#tag.split("-")[0];
  }

  get script() {
    return /-([A-Z][a-z]{3})/.exec(this.#tag)?.[1];
  }

  get region() {
    return /-([A-Z]{2}|\d{3})$/.exec(this.#tag)?.[1];
  }

  get numeric() {
    return false;
  }

  get weekInfo() {
    return this.#fact("weekInfo");
  }

  get textInfo() {
    return this.#fact("textInfo");
  }

  maximize() {
    return new Locale(this.#fact("maximize"));
  }

  minimize() {
    return new Locale(this.#fact("minimize"));
  }

  toString() {
    return this.#tag;
  }

  /** @param {string} name */
  #fact(name) {
    const facts = lookUp("locales", this.#tag) ?? unsupported(`Intl.Locale's ${name} for \`${this.#tag}\``);
    return JSON.parse(JSON.stringify(facts[name]));
  }
}

const KEYWORDS = ["calendar", "collation", "hourCycle", "caseFirst", "numeric", "numberingSystem"];

/** These ask for what every locale but Arabic does anyway. Luxon adds them. */
const USUAL_EXTENSIONS = /^(-u(?=-)(-ca-gregory)?(-hc-h(12|23))?(-nu-latn)?)?$/;
const TAG =
  /^([a-z]{2,3}|[a-z]{5,8})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?((?:-(?:[a-z\d]{5,8}|\d[a-z\d]{3}))*(?:-[a-z\d](?:-[a-z\d]{1,8})+)?)$/;

/**
 * @param {string} api
 * @param {string} tag
 */
function isAvailable(api, tag) {
  if (DATA_OF.has(tag.split("-u-")[0]) && !/^ar.*-nu-/.test(tag)) return true;
  // No language has so long a code. The idiom `toLocaleString("default")` relies on that.
  if (/^[a-z]{5}/.test(tag)) return false;
  return unsupported(`${api} for the locale \`${tag}\``);
}

/** @param {unknown} value */
function canonicalTag(value) {
  if (typeof value !== "string" && Object(value) !== value) {
    throw new TypeError("Language ID should be string or object.");
  }
  const text = `${value}`;
  if (DATA_OF.has(text)) return text;
  const match = TAG.exec(text.toLowerCase());
  if (!match) throw new RangeError("Incorrect locale information provided");
  const [, language, script, region, rest] = match;
  const subtags = [language, script && script[0].toUpperCase() + script.slice(1), region?.toUpperCase()];
  /** @type {string[]} */
  const renamed = lookUp("locales", "renamed");
  const mayBeRenamed = language.length === 3 || /^\d/.test(region ?? "") || script === "qaai";
  if (!USUAL_EXTENSIONS.test(rest) || mayBeRenamed || subtags.some((subtag) => subtag && renamed.includes(subtag))) {
    unsupported(`Intl for the locale \`${text}\``);
  }
  return subtags.filter(Boolean).join("-") + rest;
}
