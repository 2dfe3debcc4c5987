import { lookUp } from "./host.js";
import { resolveLocale } from "./locales.js";
import { Options, WIDTHS } from "./options.js";
import { joinParts, literal } from "./parts.js";

export const LIST_TYPES = ["conjunction", "disjunction", "unit"];

export class ListFormat {
  #data;
  #settings;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [values]
   */
  constructor(locales, values) {
    const options = new Options("Intl.ListFormat", values);
    const { tag, data } = resolveLocale(options.api, locales);
    this.#data = data;
    this.#settings = {
      locale: tag,
      type: options.choice("type", LIST_TYPES) ?? "conjunction",
      style: options.choice("style", WIDTHS) ?? "long",
    };
  }

  /** @param {Iterable<string>} [list] */
  format(list) {
    return joinParts(this.formatToParts(list));
  }

  /** @param {Iterable<string>} [list] */
  formatToParts(list = []) {
    const items = [...list];
    const { type, style } = this.#settings;
    const [pair, start, middle, end] = lookUp(`${this.#data}.phrases`, `${type} ${style}`);
    return items.flatMap((value, index) => {
      if (typeof value !== "string") throw new TypeError(`Iterable yielded ${String(value)} which is not a string`);
      const element = { type: "element", value };
      if (index === 0) return [element];
      let joint = index === 1 ? start : middle;
      if (index === items.length - 1) {
        joint = index === 1 ? pair : end;
        if (this.#data.startsWith("es")) joint = spanishJoint(joint, value);
      }
      return joint ? [literal(joint), element] : [element];
    });
  }

  resolvedOptions() {
    return { ...this.#settings };
  }
}

/**
 * Spanish changes its conjunction before a word that starts with the same sound.
 * @param {string} joint
 * @param {string} next
 */
function spanishJoint(joint, next) {
  if (joint === " y " && /^(i|hi(?![ae]))/i.test(next)) return " e ";
  if (joint === " o " && /^(h?o|8|11( |$))/i.test(next)) return " u ";
  return joint;
}
