// Formatted text as typed parts, and the templates that produce them.

/**
 * @typedef {{type: string, value: string, unit?: string}} Part
 * @typedef {(0 | string | [type: string, value: string])[]} Template Zero is the number; a string is a literal.
 */

/**
 * @param {Template} template
 * @param {Part[]} number
 * @returns {Part[]}
 */
export function fill(template, number) {
  return template.flatMap((item) => {
    if (item === 0) return number;
    return typeof item === "string" ? literal(item) : { type: item[0], value: item[1] };
  });
}

/**
 * @param {string} value
 * @returns {Part}
 */
export function literal(value) {
  return { type: "literal", value };
}

/** @param {Part[]} parts */
export function joinParts(parts) {
  let text = "";
  for (const part of parts) text += part.value;
  return text;
}

/**
 * @param {string} text With ASCII digits.
 * @param {string} digits The locale's ten.
 */
export function localDigits(text, digits) {
  return digits[0] === "0" ? text : text.replace(/\d/g, (digit) => digits[+digit]);
}
