// Draws the sheet, and the view over it. Text reaches the page only through textContent.

import { LARGEST_DIGIT, isLatin, labelsOf, range, sizeOf, valuesIn, writeShape } from "./sheet.js";

const LARGEST_THAT_FITS_A_PHONE = 16;
const PLACES_ACROSS = 3;
/** The height of pencilmarks, in cells, by how many there are at most. */
const PENCIL_HEIGHTS = [
  [2, 0.4],
  [4, 0.33],
  [9, 0.25],
  [Infinity, 0.16],
];
const PENCIL_HEIGHT_IN_PLACES = 0.26;
/** How far an arrow bends, as a share of its length, so that it misses the values on its way. */
const BEND = 0.14;
const SPOKEN_MARKS = {
  added: "added",
  clash: "clashes",
  differs: "differs between solutions",
  mistake: "mistake",
  pattern: "in the hint",
  placed: "the hint's answer",
  removed: "removed",
  suspect: "likely typo",
};

const [board, playing, scroller, fit, arrows, links] = ["board", "playing", "scroller", "fit", "arrows", "links"].map(
  (id) => document.getElementById(id),
);

/** The cells' elements, row by row. */
export let cells = [];
let shapeDrawn;
let looksDrawn = [];
let stepDrawn;

export function element(tag, properties, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function drawBoard(desk) {
  const { sheet, view } = desk;
  if (writeShape(sheet.boxShape) !== shapeDrawn) layOut(sheet);
  const labels = labelsOf(sheet);
  looksOf(desk).forEach((look, cell) => {
    // A search redraws ten times a second, and most cells stay as they were.
    const key = JSON.stringify([look, sheet.symbols]);
    if (key !== looksDrawn[cell]) drawCell(cell, look, labels);
    looksDrawn[cell] = key;
  });
  if (view.step !== stepDrawn) drawArrows(view.step?.links ?? []);
  stepDrawn = view.step;
}

function layOut(sheet) {
  const size = sizeOf(sheet);
  const hadFocus = board.contains(document.activeElement);
  cells = range(size * size).map(() => element("div", { role: "gridcell", tabIndex: -1 }));
  const rowOf = (row) => element("div", { role: "row" }, cells.slice(row * size, (row + 1) * size));
  board.replaceChildren(...range(size).map(rowOf));
  for (const id of ["row-numbers", "column-numbers"]) {
    const numbers = range(size).map((index) => element("span", { textContent: index + 1 }));
    document.getElementById(id).replaceChildren(...numbers);
  }
  document.documentElement.style.setProperty("--size", size);
  shapeDrawn = writeShape(sheet.boxShape);
  looksDrawn = [];
  setFitted(false);
  // Not now: gaining the focus selects the cell, which draws the board.
  if (hadFocus) queueMicrotask(() => cells[0].focus({ preventScroll: true }));
}

function setFitted(isFitted) {
  fit.ariaPressed = isFitted;
  playing.classList.toggle("large", !isFitted && cells.length > LARGEST_THAT_FITS_A_PHONE ** 2);
  offerToFit();
}

function offerToFit() {
  fit.hidden = fit.ariaPressed === "false" && scroller.scrollWidth <= scroller.clientWidth;
}

fit.addEventListener("click", () => setFitted(fit.ariaPressed === "false"));
window.addEventListener("resize", offerToFit);

/** How each cell looks: its value, its classes and its pencilmarks. */
function looksOf({ sheet, view, selected, survey }) {
  const size = sizeOf(sheet);
  const { rows, columns } = isLatin(sheet) ? { rows: size, columns: size } : sheet.boxShape;
  const placeOf = (cell) => [Math.floor(cell / size), cell % size];
  const [selectedRow, selectedColumn] = placeOf(selected);
  const marks = view.marks ?? survey.marks ?? {};
  const [selectedValue] = selected === undefined ? [] : valueOf(sheet, view, selected);
  const stepPencil = pencilOfStep(view.step);

  return cells.map((_, cell) => {
    const [row, column] = placeOf(cell);
    const [value, kind] = valueOf(sheet, view, cell);
    const isSame = value && value === selectedValue;
    const isInLine = row === selectedRow || column === selectedColumn;
    const shade = marks[cell] ?? (view.step ? "" : isSame ? "same" : isInLine ? "in-line" : "");
    const classes = [kind, shade, row % rows ? "" : "box-top", column % columns ? "" : "box-left"];
    const mask = view.candidates?.[cell] ?? (sheet.notes[cell] || sheet.candidates?.[cell]);
    // A small cell has room for the hint's values or the player's, but not for both.
    const noted = stepPencil[cell] && size > LARGEST_DIGIT ? [] : valuesIn(mask);
    const pencil = value ? {} : { ...Object.fromEntries(noted.map((value) => [value, ""])), ...stepPencil[cell] };
    const isTabStop = cell === (selected ?? 0);
    return { row, column, value, kind, classes, pencil, mark: marks[cell], isSelected: cell === selected, isTabStop };
  });
}

/** What stands in `cell`, and whose it is. */
function valueOf(sheet, view, cell) {
  const entry = sheet.isUnread || view.candidates || view.guesses ? 0 : sheet.entries[cell];
  const solved = view.solution?.[cell] ?? view.values?.[cell];
  if (sheet.givens[cell]) return [sheet.givens[cell], "given"];
  if (solved) return [solved, solved === entry ? "answer" : "solved"];
  if (view.guesses?.[cell]) return [view.guesses[cell], "guess"];
  return [entry, entry ? "answer" : ""];
}

/** `{cell: {value: class}}` for the candidates that a hint's step speaks of. */
function pencilOfStep({ links = [], removed = [] } = {}) {
  const pencil = {};
  const note = ({ cell = 0, value }, kind) => ((pencil[cell] ??= {})[value] = kind);
  for (const statement of links.flatMap((link) => [link.cause, link.consequence])) {
    note(statement, statement.holds ? "holds" : "fails");
  }
  for (const candidate of removed) note(candidate, "ruled-out");
  return pencil;
}

function drawCell(cell, { row, column, value, kind, classes, pencil, mark, isSelected, isTabStop }, labels) {
  const noted = Object.keys(pencil).map((value) => labels[value]);
  const content = value ? `${labels[value]}, ${kind}` : noted.length ? `notes ${noted.join(" ")}` : "blank";
  Object.assign(cells[cell], {
    textContent: labels[value],
    className: classes.filter(Boolean).join(" "),
    ariaLabel: [`r${row + 1}c${column + 1}`, content, SPOKEN_MARKS[mark]].filter(Boolean).join(", "),
    ariaSelected: isSelected,
    tabIndex: isTabStop ? 0 : -1,
  });
  if (noted.length) cells[cell].append(pencilmarks(pencil, labels));
}

function pencilmarks(pencil, labels) {
  const inPlaces = labels.length - 1 <= LARGEST_DIGIT;
  const marks = Object.entries(pencil).map(([value, className]) => {
    const mark = element("span", { textContent: labels[value], className });
    mark.dataset.value = value;
    if (inPlaces) mark.style.gridArea = `${Math.ceil(value / PLACES_ACROSS)} / ${((value - 1) % PLACES_ACROSS) + 1}`;
    return mark;
  });
  const all = element(
    "div",
    { className: inPlaces ? "pencil in-places" : "pencil" },
    marks.flatMap((mark) => [mark, " "]),
  );
  const [, height] = PENCIL_HEIGHTS.find(([most]) => marks.length <= most);
  all.style.setProperty("--pencil", inPlaces ? PENCIL_HEIGHT_IN_PLACES : height);
  return all;
}

function drawArrows(chain) {
  const frame = board.getBoundingClientRect();
  arrows.setAttribute("viewBox", `${frame.x} ${frame.y} ${frame.width} ${frame.height}`);
  const spotOf = ({ cell = 0, value }) => {
    const drawn = cells[cell].querySelector(`[data-value="${value}"]`) ?? cells[cell];
    const { x, y, width, height } = drawn.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2, radius: height / 2 };
  };
  // Within a cell, the two marks touch, and leave no room for an arrow.
  const paths = chain
    .filter(({ cause, consequence }) => cause.cell !== consequence.cell)
    .map(({ cause, consequence }) => {
      const [from, to] = [spotOf(cause), spotOf(consequence)];
      const bend = { x: (from.x + to.x) / 2 + (to.y - from.y) * BEND, y: (from.y + to.y) / 2 - (to.x - from.x) * BEND };
      const edgeOf = ({ x, y, radius }) => {
        const share = radius / Math.hypot(bend.x - x, bend.y - y);
        return `${x + (bend.x - x) * share} ${y + (bend.y - y) * share}`;
      };
      const path = document.createElementNS(arrows.namespaceURI, "path");
      path.setAttribute("d", `M${edgeOf(from)} Q${bend.x} ${bend.y} ${edgeOf(to)}`);
      path.classList.toggle("rules-out", !consequence.holds);
      return path;
    });
  links.replaceChildren(...paths);
}
