import { readPrecision, round, show, toDecimal } from "./decimal.js";
import { lookUp, unsupported } from "./host.js";
import { resolveLocale } from "./locales.js";
import { Options } from "./options.js";

/** Integers below this have a table entry each. Larger ones go by their last two digits, or are whole millions. */
export const LISTED_INTEGERS = 1000;

export class PluralRules {
  #locale;
  #type;
  #precision;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [values]
   */
  constructor(locales, values) {
    const options = new Options("Intl.PluralRules", values);
    this.#locale = resolveLocale(options.api, locales);
    this.#type = options.choice("type", ["cardinal", "ordinal"]) ?? "cardinal";
    options.only("roundingMode", "halfExpand");
    options.only("notation", "standard");
    this.#precision = readPrecision(options, 0, 3);
  }

  /** @param {number} value */
  select(value) {
    if (!Number.isFinite(+value)) return "other";
    const shown = show(round(toDecimal(+value), this.#precision), this.#precision);
    return pluralCategory(this.#locale.data, this.#type, shown);
  }

  selectRange() {
    unsupported("Intl.PluralRules.prototype.selectRange");
  }

  resolvedOptions() {
    const { data, tag, isDefault } = this.#locale;
    const { categories } = lookUp(`${data}.plurals`, this.#type);
    return {
      // ICU lists plural rules by language, without the region.
      locale: isDefault ? tag : tag.slice(0, 2),
      type: this.#type,
      ...this.#precision,
      pluralCategories: [...categories],
      ...lookUp("locales", "pluralRounding"),
    };
  }
}

/**
 * @param {string} locale
 * @param {string} type
 * @param {import("./decimal.js").Shown} shown
 * @returns {string}
 */
export function pluralCategory(locale, type, { integer, fraction }) {
  const rules = lookUp(`${locale}.plurals`, type);
  const table = !fraction ? rules.whole : +fraction ? rules.fraction : rules.zeros;
  // ICU keeps an operand's last 18 digits.
  const operand = integer.slice(-18);
  const index =
    +operand < LISTED_INTEGERS ? +operand : LISTED_INTEGERS + (operand.endsWith("000000") ? 100 : +operand.slice(-2));
  return rules.categories[table[Math.min(index, table.length - 1)]];
}
