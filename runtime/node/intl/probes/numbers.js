// Learns a locale's plural rules, symbols and the text around its numbers.

import { WIDTHS } from "../options.js";
import { LISTED_INTEGERS } from "../plural-rules.js";

/** @typedef {import("../parts.js").Template} Template */

/** All 300 would take megabytes. */
const CURRENCIES = `AED ARS AUD BRL BTC CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KRW KWD MXN
  MYR NGN NOK NZD PEN PHP PKR PLN QAR RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR`.split(/\s+/);
const COMPOUND_UNITS = [
  "kilometer-per-hour",
  "mile-per-hour",
  "meter-per-second",
  "mile-per-gallon",
  "liter-per-kilometer",
];
const NUMBER_PARTS = ["integer", "group", "decimal", "fraction", "nan", "infinity"];

/** @param {string} locale */
export function probePlurals(locale) {
  const integers = [...Array(LISTED_INTEGERS + 100).keys(), 1_000_000];
  return Object.fromEntries(
    /** @type {const} */ (["cardinal", "ordinal"]).map((type) => {
      const categories = new Intl.PluralRules(locale, { type }).resolvedOptions().pluralCategories;
      /** @type {(minimumFractionDigits: number, fraction: number) => string} */
      const table = (minimumFractionDigits, fraction) => {
        const rules = new Intl.PluralRules(locale, { type, minimumFractionDigits });
        const indices = integers.map((integer) => categories.indexOf(rules.select(integer + fraction)));
        // The last entry stands for all that follow it.
        while (indices.at(-1) === indices.at(-2)) indices.pop();
        return indices.join("");
      };
      return [type, { categories, whole: table(0, 0), zeros: table(1, 0), fraction: table(1, 0.5) }];
    }),
  );
}

/** @param {string} locale */
export function probeDecimals(locale) {
  const format = new Intl.NumberFormat(locale);
  /** @type {(value: number, type: string) => string | undefined} */
  const symbol = (value, type) => format.formatToParts(value).find((part) => part.type === type)?.value;
  /** @type {Record<string, unknown>} */
  const table = {
    ...probeStyles(locale, [{ style: "decimal" }]),
    symbols: {
      numberingSystem: format.resolvedOptions().numberingSystem,
      digits: digitsOf(locale),
      group: symbol(1e6, "group"),
      decimal: symbol(0.5, "decimal"),
      nan: symbol(NaN, "nan"),
      infinity: symbol(Infinity, "infinity"),
    },
  };
  for (const compactDisplay of /** @type {const} */ (["short", "long"])) {
    const compact = new Intl.NumberFormat(locale, { notation: "compact", compactDisplay, maximumFractionDigits: 1 });
    for (let length = 4; length <= 18; length++) {
      const shown = integerGroups(compact.formatToParts(2 * 10 ** (length - 1))).join("").length;
      const exponent = length - shown;
      const mantissas = [0, 0.5, 1, 1.5, 2, 3, 11].map((extra) => 10 ** (shown - 1) + extra);
      /** @type {(mantissa: number) => Template[]} */
      const form = (mantissa) => signedTemplates(compact, mantissa * 10 ** exponent);
      const forms = pluralForms(
        locale,
        mantissas.filter((value) => value > 1 && value < 10 ** shown),
        form,
      );
      if (shown === 1) {
        forms.exactlyOne = form(1);
        forms.one ??= [
          forms.exactlyOne[1].filter((item) => !Array.isArray(item) || item[0] !== "minusSign"),
          forms.exactlyOne[1],
        ];
      }
      table[`${compactDisplay} ${length}`] = { exponent, forms };
    }
  }
  return table;
}

/** @param {string} locale */
export function probePercent(locale) {
  return probeStyles(locale, [{ style: "percent" }]);
}

/** @param {string} locale */
export function probeCurrencies(locale) {
  const styles = CURRENCIES.flatMap((currency) => [
    ...["symbol", "narrowSymbol", "code", "name"].map((currencyDisplay) => ({
      style: "currency",
      currency,
      currencyDisplay,
      currencySign: "standard",
    })),
    { style: "currency", currency, currencyDisplay: "symbol", currencySign: "accounting" },
  ]);
  return probeStyles(locale, styles);
}

/** @param {string} locale */
export function probeUnits(locale) {
  const units = [...Intl.supportedValuesOf("unit"), ...COMPOUND_UNITS];
  return probeStyles(
    locale,
    units.flatMap((unit) => WIDTHS.map((unitDisplay) => ({ style: "unit", unit, unitDisplay }))),
  );
}

/** @param {string} locale */
export function digitsOf(locale) {
  return [...Array(10).keys()].map(new Intl.NumberFormat(locale).format).join("");
}

/** Between them, these are in every cardinal category of the supported languages. */
export const PLURAL_SAMPLES = [0, 1, 2, 3, 11, 100, 1_000_000];

/**
 * The form for `other`, and for each category whose form differs from it.
 * @template Form
 * @param {string} locale
 * @param {number[]} samples
 * @param {(sample: number) => Form} formOf
 * @returns {Record<string, Form>}
 */
export function pluralForms(locale, samples, formOf) {
  const rules = pluralRules.get(locale) ?? new Intl.PluralRules(locale);
  pluralRules.set(locale, rules);
  const byCategory = new Map(samples.map((sample) => [rules.select(sample), sample]));
  return withoutRepeats(Object.fromEntries([...byCategory].map(([category, sample]) => [category, formOf(sample)])));
}

/**
 * @param {{type: string, value: string}[]} parts
 * @returns {Template}
 */
export function toTemplate(parts) {
  /** @type {Template} */
  const template = [];
  for (const { type, value } of parts) {
    if (!NUMBER_PARTS.includes(type)) template.push(type === "literal" ? value : [type, value]);
    else if (template.at(-1) !== 0) template.push(0);
  }
  return template;
}

/** @param {{type: string, value: string}[]} parts */
export function integerGroups(parts) {
  return parts.filter(({ type }) => type === "integer").map(({ value }) => value);
}

/** @type {Map<string, Intl.PluralRules>} */
const pluralRules = new Map();

/**
 * @param {string} locale
 * @param {Record<string, string>[]} styles
 */
function probeStyles(locale, styles) {
  return Object.fromEntries(
    styles.map((style) => {
      const format = new Intl.NumberFormat(locale, { ...style, minimumFractionDigits: 0 });
      const { minimumFractionDigits, maximumFractionDigits } = new Intl.NumberFormat(locale, style).resolvedOptions();
      const scale = style.style === "percent" ? 100 : 1;
      const forms = withoutRepeats({
        ...pluralForms(locale, PLURAL_SAMPLES, (sample) => signedTemplates(format, sample / scale)),
        nan: signedTemplates(format, NaN),
        infinity: signedTemplates(format, Infinity),
      });
      const entry = {
        forms,
        places: [minimumFractionDigits, maximumFractionDigits],
        group: integerGroups(format.formatToParts(1e9))[1].length,
        groupsFrom: integerGroups(format.formatToParts(1000 / scale)).length > 1 ? 4 : 5,
      };
      return [Object.values(style).join(" "), entry];
    }),
  );
}

/**
 * @param {Intl.NumberFormat} format
 * @param {number} value
 */
function signedTemplates(format, value) {
  return [value, Number.isNaN(value) ? -Infinity : -value].map((signed) => toTemplate(format.formatToParts(signed)));
}

/**
 * @template Form
 * @param {Record<string, Form>} forms
 */
function withoutRepeats(forms) {
  const other = JSON.stringify(forms.other);
  return Object.fromEntries(
    Object.entries(forms).filter(([name, form]) => name === "other" || JSON.stringify(form) !== other),
  );
}
