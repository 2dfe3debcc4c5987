// Learns the words for lists, relative times, languages and regions, and the facts about each locale.

import { LIST_TYPES } from "../list-format.js";
import { DATA_OF } from "../locales.js";
import { WIDTHS } from "../options.js";
import { RELATIVE_UNITS } from "../relative-time-format.js";
import { PLURAL_SAMPLES, integerGroups, pluralForms, toTemplate } from "./numbers.js";
import { zoneIdIfKnown } from "./zones.js";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const LANGUAGES = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
const REGIONS = LANGUAGES.map((code) => code.toUpperCase());

/** @param {string} locale */
export function probePhrases(locale) {
  /** @type {Record<string, unknown>} */
  const table = {};
  for (const style of /** @type {Intl.RelativeTimeFormatStyle[]} */ (WIDTHS)) {
    for (const type of /** @type {Intl.ListFormatType[]} */ (LIST_TYPES)) {
      const list = new Intl.ListFormat(locale, { type, style });
      table[`${type} ${style}`] = [2, 4].flatMap((length) =>
        list.format(Array(length).fill("#")).split("#").slice(1, -1),
      );
    }
    const numeric = new Intl.RelativeTimeFormat(locale, { style });
    const auto = new Intl.RelativeTimeFormat(locale, { style, numeric: "auto" });
    for (const unit of /** @type {Intl.RelativeTimeFormatUnit[]} */ (RELATIVE_UNITS)) {
      const [past, future] = [-1, 1].map((sign) =>
        pluralForms(locale, PLURAL_SAMPLES, (sample) => toTemplate(numeric.formatToParts(sign * sample, unit))),
      );
      const worded = [-2, -1, 0, 1, 2].filter((value) => auto.format(value, unit) !== numeric.format(value, unit));
      table[`${unit} ${style}`] = {
        past,
        future,
        phrases: Object.fromEntries(worded.map((value) => [value, auto.format(value, unit)])),
        groupsFrom: integerGroups(numeric.formatToParts(1000, unit)).length > 1 ? 4 : 5,
      };
    }
  }
  return table;
}

/** @param {string} locale */
export function probeNames(locale) {
  const codes = {
    language: [...LANGUAGES, ...DATA_OF.keys()],
    region: REGIONS,
    currency: Intl.supportedValuesOf("currency"),
  };
  return Object.fromEntries(
    /** @type {const} */ (["language", "region", "currency"]).flatMap((type) => {
      const names = new Intl.DisplayNames(locale, { type, fallback: "none" });
      return codes[type].map((code) => [`${type} ${code}`, names.of(code)]).filter(([, name]) => name);
    }),
  );
}

/** @param {Map<string, unknown>} collations By tag. */
export function probeLocales(collations) {
  /** @type {(tag: string) => boolean} */
  const isRenamed = (tag) => `${new Intl.Locale(tag)}` !== tag;
  const plural = Object.entries(new Intl.PluralRules("en").resolvedOptions());
  /** @type {Record<string, unknown>} */
  const table = {
    renamed: [...LANGUAGES.filter(isRenamed), ...REGIONS.filter((region) => isRenamed(`en-${region}`))],
    units: Intl.supportedValuesOf("unit"),
    offsetZones: zoneIdIfKnown("+01:00") !== undefined,
    pluralRounding: Object.fromEntries(plural.filter(([name]) => /^(rounding|trailing)/.test(name))),
  };
  for (const tag of DATA_OF.keys()) {
    /** @type {any} Node 20 has properties where later versions have methods. */
    const locale = new Intl.Locale(tag);
    table[tag] = {
      maximize: `${locale.maximize()}`,
      minimize: `${locale.minimize()}`,
      weekInfo: locale.weekInfo ?? locale.getWeekInfo(),
      textInfo: locale.textInfo ?? locale.getTextInfo(),
      collation: collations.get(tag),
    };
  }
  return table;
}
