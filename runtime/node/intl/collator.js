// Compares as the Unicode collation algorithm does: by letters, then accents, then case.

import { lookUp, unsupported } from "./host.js";
import { resolveLocale } from "./locales.js";
import { Options } from "./options.js";

/**
 * A character's weights, one code unit each. Some characters have only their letters known.
 * @typedef {[letters: string, accents?: string, cases?: string]} Weights
 * @typedef {{letters: string, accents: string, cases: string, unranked: string}} SortKey
 */

/** The accent weight of a letter itself, below that of every mark. */
export const NO_ACCENT = "!";

/** Stands for the vowel before it, so it has weights only together with that character. */
export const LONG_VOWEL = "ー";

/**
 * Kanji are many, so they have a file of their own, which most skills never read.
 * @param {string} file
 * @param {string} character
 */
export function fileFor(file, character) {
  return character >= "\u4e00" && character <= "\u9fff" ? `${file}.kanji` : file;
}

const LEVELS = {
  base: ["letters"],
  accent: ["letters", "accents"],
  case: ["letters", "cases"],
  variant: ["letters", "accents", "cases"],
};
const CACHED_KEYS = 4096;

export class Collator {
  #file;
  #backwardAccents;
  #settings;
  /** @type {Map<string, SortKey>} */
  #keys = new Map();
  /** @type {((left: unknown, right: unknown) => number) | undefined} */
  #compare;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [values]
   */
  constructor(locales, values) {
    const options = new Options("Intl.Collator", values);
    const { tag } = resolveLocale(options.api, locales);
    const { file, locale, backwardAccents } = lookUp("locales", tag).collation;
    options.only("usage", "sort");
    options.only("collation", "default");
    if (options.flag("ignorePunctuation")) unsupported(`${options.api} with \`ignorePunctuation\``);
    this.#file = file;
    this.#backwardAccents = backwardAccents;
    this.#settings = {
      locale,
      usage: "sort",
      sensitivity: /** @type {keyof LEVELS} */ (options.choice("sensitivity", Object.keys(LEVELS)) ?? "variant"),
      ignorePunctuation: false,
      collation: "default",
      numeric: options.flag("numeric") ?? false,
      caseFirst: options.choice("caseFirst", ["upper", "lower", "false"]) ?? "false",
    };
  }

  get compare() {
    return (this.#compare ??= (left, right) => this.#order(`${left}`, `${right}`));
  }

  resolvedOptions() {
    return { ...this.#settings };
  }

  /**
   * @param {string} left
   * @param {string} right
   */
  #order(left, right) {
    if (left === right) return 0;
    const first = this.#key(left);
    const second = this.#key(right);
    for (const level of /** @type {(keyof SortKey)[]} */ (LEVELS[this.#settings.sensitivity])) {
      if (level !== "letters" && first.unranked !== second.unranked) {
        unsupported(`Intl.Collator for the variant spellings \`${left}\` and \`${right}\``);
      }
      if (first[level] === second[level]) continue;
      const isReversed = level === "cases" && this.#settings.caseFirst === "upper";
      return first[level] < second[level] !== isReversed ? -1 : 1;
    }
    return 0;
  }

  /** @param {string} text */
  #key(text) {
    let key = this.#keys.get(text);
    if (key) return key;
    key = { letters: "", accents: "", cases: "", unranked: "" };
    const characters = [...(this.#settings.numeric ? this.#withLengths(text) : text).normalize()];
    for (let index = 0; index < characters.length; index++) {
      let character = characters[index];
      if (characters[index + 1] === LONG_VOWEL) character += characters[++index];
      /** @type {Weights} */
      const [letters, accents, cases = ""] =
        lookUp(fileFor(this.#file, character), character < " " ? JSON.stringify(character) : character) ??
        unsupported(`Intl.Collator for the character \`${character}\``);
      if (accents === undefined) key.unranked += `${key.letters.length}:${character}`;
      key.letters += letters;
      key.accents += accents ?? NO_ACCENT;
      key.cases += cases;
    }
    if (this.#backwardAccents) key.accents = [...key.accents].reverse().join("");
    if (this.#keys.size === CACHED_KEYS) this.#keys.clear();
    this.#keys.set(text, key);
    return key;
  }

  /**
   * Puts each number's length before it, after which digits sort by value.
   * @param {string} text
   */
  #withLengths(text) {
    if (/[\u0660-\u0669\u0966-\u096f\uff10-\uff19]/.test(text))
      unsupported("Intl.Collator's `numeric` beyond ASCII digits");
    return text.replace(/0*(\d+)/g, (_, digits) => `${digits.length}`.padStart(3, "0") + digits);
  }
}
