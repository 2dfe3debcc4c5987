import { ROUNDING_MODES, readPrecision, round, show, toDecimal } from "./decimal.js";
import { lookUp, unsupported } from "./host.js";
import { resolveLocale } from "./locales.js";
import { Options, WIDTHS } from "./options.js";
import { fill, joinParts, localDigits } from "./parts.js";
import { pluralCategory } from "./plural-rules.js";

/**
 * @typedef {import("./parts.js").Part} Part
 * @typedef {import("./parts.js").Template} Template
 * @typedef {Record<string, [positive: Template, negative: Template]>} Forms By plural category, `other` at least.
 * @typedef {object} NumberStyle
 * @property {Forms} forms
 * @property {[number, number]} places The default least and most fraction digits.
 * @property {number} group The size of every group of digits but the last.
 * @property {number} groupsFrom The number of digits from which they are grouped.
 */

export class NumberFormat {
  #locale;
  #settings;
  /** @type {NumberStyle} */
  #style;
  #precision;
  #display;
  /** @type {((value: unknown) => string) | undefined} */
  #format;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [values]
   */
  constructor(locales, values) {
    const options = new Options("Intl.NumberFormat", values);
    this.#locale = resolveLocale(options.api, locales, ["nu"]);
    options.only("numberingSystem", this.#symbols.numberingSystem);
    this.#settings = readStyle(options);
    const key = Object.values(this.#settings).join(" ");
    this.#style =
      lookUp(`${this.#locale.data}.${this.#settings.style}`, key) ?? unsupported(`${options.api} for \`${key}\``);
    this.#display = readDisplay(options);
    this.#precision = readPrecision(options, ...this.#style.places);
    if (this.#display.notation === "compact") {
      if (key !== "decimal") unsupported(`${options.api} in compact notation for \`${key}\``);
      if (DIGIT_OPTIONS.every((name) => options.values[name] === undefined)) {
        Object.assign(this.#precision, COMPACT_PRECISION);
      }
    }
  }

  get format() {
    return (this.#format ??= (value) => joinParts(this.formatToParts(value)));
  }

  /**
   * @param {any} input
   * @returns {Part[]}
   */
  formatToParts(input) {
    const isExact = typeof input === "bigint" || (typeof input === "string" && /^-?\d+(\.\d+)?$/.test(input));
    const value = isExact ? input : Number(input);
    if (!isExact && !Number.isFinite(value)) {
      const type = Number.isNaN(value) ? "nan" : "infinity";
      const template = this.#signed(this.#style.forms, type, value === -Infinity, type === "nan");
      return fill(template, [{ type, value: this.#symbols[type] }]);
    }
    const decimal = toDecimal(value);
    if (this.#settings.style === "percent" && decimal.digits) decimal.point += 2;
    const { rounded, forms } = this.#scale(decimal);
    const shown = show(rounded, this.#precision);
    let form = "other";
    if (Object.keys(forms).length > 1) {
      const isOne = forms.exactlyOne && !rounded.negative && +shown.integer === 1 && !+shown.fraction;
      form = isOne ? "exactlyOne" : pluralCategory(this.#locale.data, "cardinal", shown);
    }
    const template = this.#signed(forms, form, rounded.negative, !rounded.digits);
    const { notation, useGrouping } = this.#display;
    const grouping = notation === "compact" && useGrouping === "auto" ? "min2" : useGrouping;
    return fill(template, numberParts(this.#locale.data, shown, this.#style, grouping));
  }

  formatRange() {
    unsupported("Intl.NumberFormat.prototype.formatRange");
  }

  formatRangeToParts() {
    unsupported("Intl.NumberFormat.prototype.formatRangeToParts");
  }

  resolvedOptions() {
    const isMixed = "maximumFractionDigits" in this.#precision && "maximumSignificantDigits" in this.#precision;
    return {
      locale: this.#locale.tag,
      numberingSystem: this.#symbols.numberingSystem,
      ...this.#settings,
      ...this.#precision,
      ...this.#display,
      roundingIncrement: 1,
      trailingZeroDisplay: "auto",
      roundingPriority: isMixed ? "morePrecision" : "auto",
    };
  }

  get #symbols() {
    return lookUp(`${this.#locale.data}.decimal`, "symbols");
  }

  /**
   * Rounds the value, in compact notation after dividing it by its word's power of ten.
   * @param {import("./decimal.js").Decimal} value
   * @returns {{rounded: import("./decimal.js").Decimal, forms: Forms}}
   */
  #scale(value) {
    const { compactDisplay, roundingMode } = this.#display;
    if (!compactDisplay) return { rounded: round(value, this.#precision, roundingMode), forms: this.#style.forms };
    /** @type {(length: number) => {exponent: number, forms: Forms}} */
    const wordFor = (length) =>
      length < 4
        ? { exponent: 0, forms: this.#style.forms }
        : (lookUp(`${this.#locale.data}.decimal`, `${compactDisplay} ${length}`) ??
          unsupported(`Intl.NumberFormat in compact notation for a number of ${length} digits`));
    const { exponent } = wordFor(value.point);
    const rounded = round({ ...value, point: value.point - exponent }, this.#precision, roundingMode);
    // Rounding may have reached the next word: 999,999 is 1M.
    const length = rounded.point + exponent;
    const word = wordFor(length);
    return { rounded: { ...rounded, point: length - word.exponent }, forms: word.forms };
  }

  /**
   * @param {Forms} forms
   * @param {string} form
   * @param {boolean} negative
   * @param {boolean} isZero
   * @returns {Template}
   */
  #signed(forms, form, negative, isZero) {
    const [plain, minus] = forms[form] ?? forms.other;
    const { signDisplay } = this.#display;
    if (signDisplay === "never" || (isZero && signDisplay !== "auto" && signDisplay !== "always")) return plain;
    if (negative) return minus;
    if (signDisplay === "auto" || signDisplay === "negative") return plain;
    if (this.#settings.currencySign === "accounting") unsupported("Intl.NumberFormat's plus sign in accounting");
    return minus.map((item) => (Array.isArray(item) && item[0] === "minusSign" ? ["plusSign", "+"] : item));
  }
}

/**
 * @param {string} locale
 * @param {import("./decimal.js").Shown} shown
 * @param {NumberStyle} style
 * @param {string | boolean} useGrouping
 */
export function numberParts(locale, { integer, fraction }, style, useGrouping) {
  const { digits, group, decimal } = lookUp(`${locale}.decimal`, "symbols");
  /** @type {Part[]} */
  const parts = [];
  const groupsFrom = !useGrouping
    ? Infinity
    : useGrouping === "auto"
      ? style.groupsFrom
      : useGrouping === "min2"
        ? 5
        : 4;
  let end = integer.length;
  for (let size = 3; integer.length >= groupsFrom && end > size; end -= size, size = style.group) {
    const value = localDigits(integer.slice(end - size, end), digits);
    parts.push({ type: "integer", value }, { type: "group", value: group });
  }
  parts.push({ type: "integer", value: localDigits(integer.slice(0, end), digits) });
  parts.reverse();
  if (fraction)
    parts.push({ type: "decimal", value: decimal }, { type: "fraction", value: localDigits(fraction, digits) });
  return parts;
}

const DIGIT_OPTIONS = [
  "minimumFractionDigits",
  "maximumFractionDigits",
  "minimumSignificantDigits",
  "maximumSignificantDigits",
];
const COMPACT_PRECISION = { maximumFractionDigits: 0, minimumSignificantDigits: 1, maximumSignificantDigits: 2 };

/**
 * @param {Options} options
 * @returns {Record<string, string>}
 */
function readStyle(options) {
  const style = options.choice("style", ["decimal", "percent", "currency", "unit"]) ?? "decimal";
  const currency = options.choice("currency");
  if (currency !== undefined && !/^[a-z]{3}$/i.test(currency))
    throw new RangeError(`Invalid currency code : ${currency}`);
  const currencyDisplay = options.choice("currencyDisplay", ["code", "symbol", "narrowSymbol", "name"]) ?? "symbol";
  const currencySign = options.choice("currencySign", ["standard", "accounting"]) ?? "standard";
  const unit = options.choice("unit");
  const unitDisplay = options.choice("unitDisplay", WIDTHS) ?? "short";
  if (unit?.split("-per-").some((name, index) => index > 1 || !lookUp("locales", "units").includes(name))) {
    throw new RangeError(`Invalid unit argument for ${options.api}() '${unit}'`);
  }
  if (style === "currency") {
    if (!currency) throw new TypeError("Currency code is required with currency style.");
    return { style, currency: currency.toUpperCase(), currencyDisplay, currencySign };
  }
  if (style !== "unit") return { style };
  if (!unit) throw new TypeError("Unit is required with unit style.");
  return { style, unit, unitDisplay };
}

/** @param {Options} options */
function readDisplay(options) {
  const notation = options.choice("notation", ["standard", "scientific", "engineering", "compact"]) ?? "standard";
  const isCompact = notation === "compact";
  if (!isCompact) options.only("notation", "standard");
  const compactDisplay = options.choice("compactDisplay", ["short", "long"]) ?? "short";
  const grouping = options.values.useGrouping;
  /** @type {string | false} */
  let useGrouping = isCompact ? "min2" : "auto";
  if (grouping === true) useGrouping = "always";
  else if (grouping !== undefined && !grouping) useGrouping = false;
  else if (grouping !== "true" && grouping !== "false") {
    useGrouping = options.choice("useGrouping", ["min2", "auto", "always"]) ?? useGrouping;
  }
  return {
    useGrouping,
    notation,
    ...(isCompact && { compactDisplay }),
    signDisplay: options.choice("signDisplay", ["auto", "never", "always", "exceptZero", "negative"]) ?? "auto",
    roundingMode: options.choice("roundingMode", ROUNDING_MODES) ?? "halfExpand",
  };
}
