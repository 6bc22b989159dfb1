// A sheet is a puzzle and the player's work on it. It never changes: each edit makes another.

/**
 * @typedef {object} Sheet
 * @property {{rows: number, columns: number}} boxShape
 * @property {string} symbols One character a value, a range such as "0-15", or "" for 1 to N.
 * @property {number[]} givens A value for each cell, or 0.
 * @property {number[]} [candidates] The masks of a puzzle that came as pencilmarks.
 * @property {number[]} entries The player's values.
 * @property {number[]} notes The player's pencilmarks, as masks.
 * @property {{text: string, box: string, symbols: string}} source The puzzle in the text fields.
 * @property {boolean} [isUnread] The source is newer than the givens.
 */

export const LARGEST_DIGIT = 9;
const FROM_ZERO = /^0-\d+$/;

export const range = (length) => Array.from({ length }, (_, index) => index);
export const sizeOf = ({ boxShape }) => boxShape.rows * boxShape.columns;
export const maskOf = (value) => 1 << (value - 1);
export const valuesIn = (mask) => range(32 - Math.clz32(mask)).flatMap((bit) => ((mask >> bit) & 1 ? [bit + 1] : []));
export const countFilled = (cells) => cells.filter(Boolean).length;
export const isEmpty = (sheet) => !sheet.candidates && !sheet.givens.some(Boolean);
export const writeShape = ({ rows, columns }) => `${rows}x${columns}`;

/** The shape that `text` names, however it is spaced or crossed, if it names one. */
export function parseShape(text) {
  const [, rows, columns] = /^\s*(\d{1,3})\s*(?:[x×*,]|by|\s)\s*(\d{1,3})\s*$/i.exec(text) ?? [];
  return rows && { rows: Number(rows), columns: Number(columns) };
}

/** @returns {Sheet} */
export function emptySheet(boxShape = { rows: 3, columns: 3 }) {
  const blanks = Array(sizeOf({ boxShape }) ** 2).fill(0);
  const source = { text: "", box: "", symbols: "" };
  return { boxShape, symbols: "", givens: blanks, entries: blanks, notes: blanks, source };
}

/** What is written for each value, with "" for a blank at index 0. */
export function labelsOf(sheet) {
  if (sheet.symbols && !FROM_ZERO.test(sheet.symbols)) return ["", ...sheet.symbols];
  return ["", ...range(sizeOf(sheet)).map((index) => String(sheet.symbols ? index : index + 1))];
}

/** A cell as the hints name it. */
export function nameOf(sheet, cell) {
  return `r${Math.floor(cell / sizeOf(sheet)) + 1}c${(cell % sizeOf(sheet)) + 1}`;
}

/** The puzzle as the service takes it. */
export function gridOf({ givens, boxShape, candidates }) {
  return { cells: givens, boxShape, candidates };
}

/** `sheet` with the puzzle that the service read from its source. The player's work stays if it fits. */
export function withReading(sheet, { cells, boxShape, candidates, symbols, text }) {
  const size = sizeOf({ boxShape });
  // The service names no symbols for numbers, whether they start at 0 or at 1.
  const startsAtZero = !symbols && Number(/\d+/.exec(text)?.[0]) === cells.find(Boolean) - 1;
  const base = size === sizeOf(sheet) ? sheet : { ...emptySheet(boxShape), source: sheet.source };
  symbols ??= startsAtZero ? `0-${size - 1}` : "";
  return withoutCoveredWork({ ...base, boxShape, symbols, givens: cells, candidates, isUnread: false });
}

/** `sheet` with other givens, and a source that says the same. */
export function withGivens(sheet, givens) {
  const anyValue = 2 ** sizeOf(sheet) - 1;
  const candidates = sheet.candidates?.map((mask, cell) => (givens[cell] === sheet.givens[cell] ? mask : anyValue));
  const next = withoutCoveredWork({ ...sheet, givens, candidates, isUnread: false });
  if (isEmpty(next)) return { ...next, source: emptySheet().source };
  const box = candidates || isLatin(next) ? writeShape(next.boxShape) : "";
  const text = candidates ? writePencilmarks(next) : writeGrid(next, givens);
  return { ...next, source: { text, box, symbols: next.symbols } };
}

function withoutCoveredWork(sheet) {
  const uncovered = (values) => values.map((value, cell) => (sheet.givens[cell] ? 0 : value));
  return { ...sheet, entries: uncovered(sheet.entries), notes: uncovered(sheet.notes) };
}

export const isLatin = ({ boxShape }) => Math.min(boxShape.rows, boxShape.columns) === 1;

/** `cells` as rows of text. The borders tell a reader the shape of the boxes. */
export function writeGrid(sheet, cells) {
  const [size, labels] = [sizeOf(sheet), labelsOf(sheet)];
  const { rows, columns } = isLatin(sheet) ? { rows: size, columns: size } : sheet.boxShape;
  const written = cells.map((value) => (labels[value] || ".").padStart(labels.at(-1).length));
  const writeRow = (row) =>
    chunks(row, columns)
      .map((part) => part.join(" "))
      .join(" | ");
  const lines = chunks(written, size).map(writeRow);
  const rule = lines[0].replace(/[^|]/gu, "-").replaceAll("|", "+");
  return `${chunks(lines, rows)
    .map((band) => band.join("\n"))
    .join(`\n${rule}\n`)}\n`;
}

/** N characters a cell, on one line: each value's symbol, or a dot where it is ruled out. */
function writePencilmarks(sheet) {
  const symbols = labelsOf(sheet)
    .slice(1)
    .map((label) => (/^\d\d$/.test(label) ? Number(label).toString(36) : label));
  const masks = sheet.candidates.map((mask, cell) => (sheet.givens[cell] ? maskOf(sheet.givens[cell]) : mask));
  return masks.flatMap((mask) => symbols.map((symbol, bit) => ((mask >> bit) & 1 ? symbol : "."))).join("");
}

function chunks(items, length) {
  return range(items.length / length).map((index) => items.slice(index * length, (index + 1) * length));
}
