// Learns the order of characters by having Node sort them.

import { LONG_VOWEL, NO_ACCENT, fileFor } from "../collator.js";
import { DATA_OF } from "../locales.js";

/** @typedef {import("../collator.js").Weights} Weights */

const MARKS = characters([
  [0x300, 0x304],
  [0x306, 0x30c],
  [0x327, 0x328],
]);
const KANA = characters([
  [0x3041, 0x3096],
  [0x30a1, 0x30fa],
]);
const KANJI = characters([[0x4e00, 0x9fff]]);

/** Characters that sort as several letters. */
const LIGATURES = { "\u0622": "\u0621\u0627", ß: "ss", æ: "ae", Æ: "ae", œ: "oe", Œ: "oe", "…": "..." };

/** Characters that sort as one letter or none, whatever is beside them. */
const SINGLES = [
  ...characters([
    [0x09, 0x0d],
    [0x20, 0x7e],
    [0xa0, 0xb6],
    [0xba, 0xbb],
    [0xbf, 0xdd],
    [0xe0, 0xfd],
    [0xff, 0x131],
  ]),
  ...characters([
    [0x134, 0x13e],
    [0x141, 0x148],
    [0x14c, 0x165],
    [0x168, 0x17e],
    [0x391, 0x3a1],
    [0x3a3, 0x3ce],
    [0x410, 0x44f],
  ]),
  ...characters([
    [0x60c, 0x60c],
    [0x61f, 0x61f],
    [0x621, 0x63a],
    [0x640, 0x652],
    [0x660, 0x669],
    [0x901, 0x94d],
    [0x964, 0x96f],
  ]),
  ...characters([
    [0x200b, 0x2022],
    [0x20ac, 0x20ac],
    [0x20b9, 0x20b9],
    [0x3000, 0x3002],
    [0x300c, 0x300f],
    [0x30fb, 0x30fb],
  ]),
  ...characters([
    [0xfe0f, 0xfe0f],
    [0xff01, 0xff5e],
    [0x1f300, 0x1f64f],
  ]),
  ...KANA,
];

export function probeCollations() {
  /** @type {Map<string, Record<string, Weights>>} */
  const files = new Map();
  /** @type {Map<string, unknown>} */
  const collations = new Map();
  for (const tag of DATA_OF.keys()) {
    // Saudi Arabia orders the forms of alef in its own way.
    const language = tag === "ar-SA" ? tag : tag.slice(0, 2);
    const file = `${language}.collation`;
    if (!files.has(file)) {
      const weights = probeWeights(language);
      files.set(file, {}).set(fileFor(file, KANJI[0]), {});
      for (const [key, value] of Object.entries(weights))
        Object.assign(files.get(fileFor(file, key)) ?? {}, { [key]: value });
    }
    const collator = new Intl.Collator(tag);
    collations.set(tag, {
      file,
      locale: collator.resolvedOptions().locale,
      backwardAccents: collator.compare("côte", "coté") < 0,
    });
  }
  return { files, collations };
}

/** @param {string} language */
function probeWeights(language) {
  const base = new Intl.Collator(language, { sensitivity: "base" }).compare;
  const exact = new Intl.Collator(language).compare;
  // English too, as the default locale is what a Japanese skill's plain `localeCompare` uses.
  const singles = ["en", "ja"].includes(language) ? [...SINGLES, ...KANJI] : SINGLES;
  const letters = rank(["", ...singles, ...Object.keys(LIGATURES), LONG_VOWEL], base);
  const marks = rank(["", ...MARKS], exact);
  /** @type {(text: string) => string} */
  const spell = (text) => [...text].map((character) => letters.get(character)).join("");

  /** @type {Record<string, Weights>} */
  const table = {};
  for (const character of singles) {
    const weight = spell(character);
    const [letter, ...accents] = character.normalize("NFD");
    const key = character < " " ? JSON.stringify(character) : character;
    const casing = letter === letter.toLowerCase() ? "0" : "1";
    if (letter <= "~" && weight === spell(letter) && accents.every((mark) => marks.has(mark))) {
      table[key] = [weight, NO_ACCENT + accents.map((mark) => marks.get(mark)).join(""), casing];
    } else {
      table[key] = language === "es" && /ñ/i.test(character) ? [weight, NO_ACCENT, casing] : [weight];
    }
  }
  for (const [ligature, spelled] of Object.entries(LIGATURES)) {
    table[ligature] = [spell(base(ligature, spelled) === 0 ? spelled : ligature)];
  }
  for (const kana of KANA) {
    const vowel = [..."あいうえおん"].find((candidate) => base(kana + LONG_VOWEL, kana + candidate) === 0);
    table[kana + LONG_VOWEL] = [spell(kana + (vowel ?? LONG_VOWEL))];
  }
  return table;
}

/**
 * Gives each text a code unit that sorts as it does. Those equal to the empty text get none.
 * @param {string[]} texts
 * @param {(left: string, right: string) => number} compare
 */
function rank(texts, compare) {
  let weight = NO_ACCENT.charCodeAt(0);
  return new Map(
    texts.sort(compare).map((text, index) => {
      if (compare(text, "") === 0) return [text, ""];
      if (compare(text, texts[index - 1]) !== 0) weight++;
      return [text, String.fromCharCode(weight)];
    }),
  );
}

/** @param {number[][]} ranges Of code points, with both ends included. */
function characters(ranges) {
  return ranges.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => String.fromCodePoint(first + index)),
  );
}
