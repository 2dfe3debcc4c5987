import { lookUp, unsupported } from "./host.js";
import { getCanonicalLocales, resolveLocale } from "./locales.js";
import { Options } from "./options.js";

const TYPES = ["calendar", "currency", "dateTimeField", "language", "region", "script"];

export class DisplayNames {
  #data;
  #settings;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [values]
   */
  constructor(locales, values) {
    const options = new Options("Intl.DisplayNames", values);
    const { tag, data } = resolveLocale(options.api, locales);
    const type = options.choice("type", TYPES);
    if (!type) throw new TypeError("invalid_argument");
    options.only("style", "long");
    options.only("languageDisplay", "dialect");
    this.#data = data;
    this.#settings = {
      locale: tag,
      style: "long",
      type,
      fallback: options.choice("fallback", ["code", "none"]) ?? "code",
      ...(type === "language" && { languageDisplay: "dialect" }),
    };
  }

  /**
   * @param {unknown} code
   * @returns {string}
   */
  of(code) {
    const { type } = this.#settings;
    const key = type === "language" ? getCanonicalLocales(`${code}`)[0] : `${code}`;
    return (
      lookUp(`${this.#data}.names`, `${type} ${key}`) ?? unsupported(`Intl.DisplayNames for the ${type} \`${code}\``)
    );
  }

  resolvedOptions() {
    return { ...this.#settings };
  }
}
