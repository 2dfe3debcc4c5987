// One case as a chat. Its data is a case of the JSON report.
import { make } from './dom.js';

/** A long conversation shows its end, where it failed. */
const SHOWN_TURNS = 200;
const SHOWN_EFFECTS = 500;

/** @param {any} testCase @param {string | null} rerun @returns {HTMLElement[]} */
export function chat(testCase, rerun) {
  const { turns, mismatches, warnings } = testCase;
  /** @param {(turn: number) => boolean} isHere */
  const findings = (isHere) => [
    ...mismatches.filter((/** @type {any} */ one) => isHere(one.turn)).map((/** @type {any} */ one) => finding(one, 'error')),
    ...warnings.filter((/** @type {any} */ one) => isHere(one.turn)).map((/** @type {any} */ one) => finding(one, 'warning')),
  ];
  /** @param {number} start @param {number} end @returns {HTMLElement[]} */
  const drawn = (start, end) =>
    turns.slice(start, end).map((/** @type {any} */ turn, /** @type {number} */ offset) =>
      exchange(turn, start + offset + 1, findings((number) => number === start + offset + 1)),
    );
  const first = Math.max(0, turns.length - SHOWN_TURNS);
  const parts = [
    make('h2', {}, make('span', { class: testCase.status }, `${testCase.status} `), testCase.name),
    make('p', { class: 'faint' }, [`${testCase.file}:${testCase.line}`, testCase.locale, ...testCase.tags].join(' · ')),
    make('p', {}, testCase.skipReason),
    first > 0 && folded(`${first} earlier turns`, () => make('div', {}, ...drawn(0, first))),
    ...drawn(first, turns.length),
    ...findings((number) => number > turns.length),
    rerun && make('pre', { class: 'faint' }, `rerun: ${rerun}`),
  ];
  return parts.filter((part) => part instanceof HTMLElement);
}

/** @param {any} turn @param {number} number @param {HTMLElement[]} findings */
function exchange(turn, number, findings) {
  /** @type {any[]} */
  const exchanges = turn.exchanges;
  const failure = exchanges.find((one) => one.error)?.error;
  const bodies = exchanges.map((one) => one.response?.response ?? {});
  const directives = bodies.flatMap((body) => (Array.isArray(body.directives) ? body.directives : []));
  const notes = [...directives.map((directive) => String(directive?.type)), turn.sessionEnded && 'no session is open'];
  const effects = turn.effects.length > 0 && folded(`Mock calls and logs (${turn.effects.length})`, () => effectList(turn.effects), findings.length > 0);
  return make(
    'section',
    { class: 'turn', 'aria-label': `Turn ${number}` },
    make('p', { class: 'bubble user' }, `${number}. ${turn.input}`),
    turn.speech && make('p', { class: 'bubble' }, turn.speech),
    turn.reprompt && make('p', { class: 'bubble faint' }, `Reprompt: ${turn.reprompt}`),
    ...bodies.map((body) => body.card && card(body.card)),
    make('p', { class: 'faint' }, notes.filter(Boolean).join(' · ')),
    ...findings,
    failure?.stack && make('pre', { class: 'failed' }, failure.stack),
    effects,
    exchanges.length > 0 && folded('Raw JSON', () => make('pre', {}, JSON.stringify(exchanges, null, 2))),
  );
}

/** Its images are named and not loaded, since the page makes no request. @param {any} details */
function card(details) {
  const lines = [details.content, details.text, details.image?.smallImageUrl, details.image?.largeImageUrl, details.permissions];
  return make('div', { class: 'card' }, make('h3', {}, String(details.title ?? details.type)), lines.filter(Boolean).join('\n'));
}

/** @param {any[]} effects */
function effectList(effects) {
  const lines = effects.slice(0, SHOWN_EFFECTS).map((effect) => {
    if (effect.type === 'log') return `${effect.stream.padEnd(9)} ${effect.text}`;
    const ending = effect.fault ? ` (fault: ${effect.fault})` : effect.status >= 300 ? ` (status ${effect.status})` : '';
    return `${effect.service.padEnd(9)} ${effect.operation} ${effect.summary}${ending}${effect.body ? `\n          ${effect.body}` : ''}`;
  });
  if (effects.length > SHOWN_EFFECTS) lines.push(`(${effects.length - SHOWN_EFFECTS} more are in the JSON report)`);
  return make('pre', {}, lines.join('\n'));
}

/** @param {any} mismatch @param {'error' | 'warning'} severity */
function finding(mismatch, severity) {
  const { message, rule, file, line, expected, actual, hint } = mismatch;
  const difference = expected === null || actual === null ? [actual !== null && make('ins', {}, `+ ${actual}`)] : diff(expected, actual);
  return make(
    'div',
    { class: `finding ${severity}` },
    make('h3', {}, `${severity}: ${message}${rule ? ` [${rule}]` : ''}`),
    make('p', { class: 'faint' }, `${file}:${line}`),
    make('pre', {}, ...difference),
    hint && make('pre', {}, `hint: ${hint}`),
  );
}

/** Both texts, with what lies between their common start and end marked. @param {string} expected @param {string} actual */
function diff(expected, actual) {
  const [old, now] = [[...expected], [...actual]];
  const shortest = Math.min(old.length, now.length);
  let start = 0;
  while (start < shortest && old[start] === now[start]) start += 1;
  let end = 0;
  while (start + end < shortest && old.at(-1 - end) === now.at(-1 - end)) end += 1;
  /** @param {string} tag @param {string} sign @param {string[]} characters */
  const side = (tag, sign, characters) => {
    const cuts = [0, start, characters.length - end, characters.length];
    const [before, inside, after] = [0, 1, 2].map((part) => characters.slice(cuts[part], cuts[part + 1]).join(''));
    return make(tag, {}, sign + before, make('mark', {}, inside), after);
  };
  return [side('del', '- ', old), side('ins', '+ ', now)];
}

/** Its content is only made once it opens. @param {string} title @param {() => HTMLElement} content */
function folded(title, content, isOpen = false) {
  const details = make('details', isOpen ? { open: '' } : {}, make('summary', {}, title));
  details.addEventListener('toggle', () => details.append(content()), { once: true });
  return details;
}
