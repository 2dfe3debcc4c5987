import { round, show, toDecimal } from "./decimal.js";
import { lookUp } from "./host.js";
import { resolveLocale } from "./locales.js";
import { numberParts } from "./number-format.js";
import { Options, WIDTHS } from "./options.js";
import { fill, joinParts, literal } from "./parts.js";
import { pluralCategory } from "./plural-rules.js";

export const RELATIVE_UNITS = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"];

const PRECISION = { minimumIntegerDigits: 1, maximumFractionDigits: 3 };

export class RelativeTimeFormat {
  #data;
  #settings;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [values]
   */
  constructor(locales, values) {
    const options = new Options("Intl.RelativeTimeFormat", values);
    const { tag, data } = resolveLocale(options.api, locales, ["nu"]);
    const { numberingSystem } = lookUp(`${data}.decimal`, "symbols");
    options.only("numberingSystem", numberingSystem);
    this.#data = data;
    this.#settings = {
      locale: tag,
      style: options.choice("style", WIDTHS) ?? "long",
      numeric: options.choice("numeric", ["always", "auto"]) ?? "always",
      numberingSystem,
    };
  }

  /**
   * @param {number} value
   * @param {string} unit
   */
  format(value, unit) {
    return joinParts(this.#parts("format", +value, `${unit}`));
  }

  /**
   * @param {number} value
   * @param {string} unit
   */
  formatToParts(value, unit) {
    return this.#parts("formatToParts", +value, `${unit}`);
  }

  resolvedOptions() {
    return { ...this.#settings };
  }

  /**
   * @param {string} method
   * @param {number} value
   * @param {string} name
   */
  #parts(method, value, name) {
    const api = `Intl.RelativeTimeFormat.prototype.${method}()`;
    if (!Number.isFinite(value)) throw new RangeError(`Value need to be finite number for ${api}`);
    const unit = name.replace(/s$/, "");
    if (!RELATIVE_UNITS.includes(unit)) throw new RangeError(`Invalid unit argument for ${api} '${name}'`);
    const { past, future, phrases, groupsFrom } = lookUp(`${this.#data}.phrases`, `${unit} ${this.#settings.style}`);
    // ICU takes a value within half a hundredth of a whole number for that number.
    const phrase =
      this.#settings.numeric === "auto" && phrases[(Math.sign(value) * Math.round(Math.abs(value) * 100)) / 100];
    if (phrase) return [literal(phrase)];
    const decimal = toDecimal(value);
    const shown = show(round(decimal, PRECISION, "halfEven"), PRECISION);
    const forms = decimal.negative ? past : future;
    const style = { ...lookUp(`${this.#data}.decimal`, "decimal"), groupsFrom };
    const number = numberParts(this.#data, shown, style, "auto").map((part) => ({ ...part, unit }));
    return fill(forms[pluralCategory(this.#data, "cardinal", shown)] ?? forms.other, number);
  }
}
