// The conversations as a tree: cases that begin alike share a branch.
import { make } from './dom.js';

/** @typedef {{path: number[], cases: number, failed: number, children: Map<number, Branch>}} Branch */

const MAX_BRANCHES = 400;
const BOX = { width: 190, height: 40, across: 230, down: 50 };
const LABEL_CHARACTERS = 24;

/**
 * @param {{steps: number[], status: string}[]} cases
 * @param {string[]} names The name of each step.
 * @param {(path: number[]) => void} choose
 */
export function drawMap(cases, names, choose) {
  const { root, all } = grow(cases);
  // A parent has at least its child's counts and a shorter path, so whatever is kept stays connected.
  all.sort((one, other) => other.failed - one.failed || other.cases - one.cases || one.path.length - other.path.length);
  const kept = new Set(all.slice(0, MAX_BRANCHES));
  const [lines, boxes] = [make('g', {}), make('g', {})];
  let [rows, columns] = [0, 0];

  /** Draws a branch level with its first child, and gives its row. @param {Branch} branch @returns {number} */
  function place(branch) {
    const row = rows;
    const column = branch.path.length - 1;
    const children = [...branch.children.values()].filter((child) => kept.has(child));
    if (branch !== root) boxes.append(box(branch, names[branch.path[column]], column, row, choose));
    for (const child of children) {
      const childRow = place(child);
      if (branch !== root) lines.append(edge(child, column, row, childRow, root.cases));
    }
    rows += children.length === 0 ? 1 : 0;
    columns = Math.max(columns, column + 1);
    return row;
  }

  place(root);
  const left = all.length > kept.size ? ` The ${all.length - kept.size} least travelled steps are left out.` : '';
  return [
    make('p', { class: 'faint' }, `Each box is a step that conversations took. Choose one to list its cases.${left}`),
    make('svg', { width: columns * BOX.across, height: rows * BOX.down, role: 'group' }, lines, boxes),
  ];
}

/** @param {{steps: number[], status: string}[]} cases */
function grow(cases) {
  /** @type {Branch} */
  const root = { path: [], cases: cases.length, failed: 0, children: new Map() };
  /** @type {Branch[]} */
  const all = [];
  for (const { steps, status } of cases) {
    let branch = root;
    for (const step of steps) {
      const child = branch.children.get(step) ?? { path: [...branch.path, step], cases: 0, failed: 0, children: new Map() };
      if (child.cases === 0) all.push(child);
      branch.children.set(step, child);
      child.cases += 1;
      child.failed += status === 'failed' ? 1 : 0;
      branch = child;
    }
  }
  return { root, all };
}

/** @param {Branch} branch @param {string} name @param {number} column @param {number} row @param {(path: number[]) => void} choose */
function box(branch, name, column, row, choose) {
  const count = `${branch.cases} ${branch.cases === 1 ? 'case' : 'cases'}${branch.failed ? `, ${branch.failed} failed` : ''}`;
  const group = make(
    'g',
    { transform: `translate(${column * BOX.across + 2} ${row * BOX.down + 2})`, class: branch.failed ? 'failed' : '', tabindex: 0, role: 'button' },
    make('title', {}, `${name}: ${count}`),
    make('rect', { width: BOX.width, height: BOX.height, rx: 6 }),
    make('text', { x: 8, y: 17 }, name.length > LABEL_CHARACTERS ? `…${name.slice(1 - LABEL_CHARACTERS)}` : name),
    make('text', { x: 8, y: 33, opacity: 0.75 }, count),
  );
  group.addEventListener('click', () => choose(branch.path));
  group.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    choose(branch.path);
  });
  return group;
}

/** @param {Branch} child @param {number} column @param {number} fromRow @param {number} toRow @param {number} total */
function edge(child, column, fromRow, toRow, total) {
  const [start, end] = [column * BOX.across + BOX.width + 2, (column + 1) * BOX.across + 2];
  const [from, to] = [fromRow, toRow].map((row) => row * BOX.down + 2 + BOX.height / 2);
  const middle = (start + end) / 2;
  const d = `M${start} ${from}C${middle} ${from} ${middle} ${to} ${end} ${to}`;
  return make('path', { d, class: child.failed ? 'failed' : '', 'stroke-width': 1.5 + (5 * child.cases) / total });
}
