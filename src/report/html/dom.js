// Every element is made here, and text only ever becomes a text node.

/** @typedef {Node | string | null | undefined | false} Child */

const SHAPES = ['svg', 'g', 'path', 'rect', 'text', 'title'];

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...Child} children */
export function make(tag, attributes, ...children) {
  const namespace = SHAPES.includes(tag) ? 'http://www.w3.org/2000/svg' : 'http://www.w3.org/1999/xhtml';
  const element = /** @type {HTMLElement} */ (document.createElementNS(namespace, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** The text in one of the page's compressed blocks. @param {Element} block */
export function unpack(block) {
  const bytes = Uint8Array.from(atob(block.textContent ?? ''), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
}
