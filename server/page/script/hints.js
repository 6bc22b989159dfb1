// Hints and mistakes.

import { change, desk, marked, settle, update } from "./desk.js";
import { withPuzzle } from "./reading.js";
import { call, timed } from "./service.js";
import { countFilled, gridOf, labelsOf, nameOf, range, sizeOf, valuesIn } from "./sheet.js";
import { notUnique } from "./solving.js";
import { reveal } from "./status.js";
import { counted, outOfTime } from "./words.js";

const MISTAKES_NAMED = 5;

const blanksIn = ({ givens, entries }) => givens.length - countFilled(givens) - countFilled(entries);

export function hint({ heedsNotes = true } = {}) {
  return ask("Looking for a hint…", "hints", heedsNotes, (sheet, { steps = [], timedOut }, seconds) => {
    if (timedOut) return { message: `${outOfTime(seconds)}, before a hint was found.`, tone: "warning" };
    return viewOfStep(sheet, steps, 0);
  });
}

export function check() {
  return ask("Checking…", "right and wrong answers", true, (sheet) => {
    const verdict = countFilled(sheet.entries) ? "No mistakes so far" : "You have no answers to check yet";
    return { message: `${verdict}. ${counted(blanksIn(sheet), "cell")} to go.`, tone: "good" };
  });
}

let entriesSeen;

/** Checks a board unasked when the player fills its last cell. */
export function checkWhenFull({ sheet }) {
  const isNew = entriesSeen && sheet.entries !== entriesSeen;
  entriesSeen = sheet.entries;
  if (isNew && !sheet.isUnread && countFilled(sheet.entries) && !blanksIn(sheet)) queueMicrotask(check);
}

/** Deals with all that can stand in the way, and leaves an unfinished, faultless board to `onward`. */
function ask(message, wanted, heedsNotes, onward) {
  return withPuzzle(message, async (signal, sheet) => {
    // The service would take a cell's only note for its answer.
    const candidates = sheet.notes.map((mask) => (heedsNotes && valuesIn(mask).length > 1 ? mask : 0));
    const entries = { cells: sheet.entries, candidates };
    const [answer, seconds] = await timed(
      call("hint", { puzzle: gridOf(sheet), entries, symbols: sheet.symbols }, signal),
    );
    if (answer.verdict === "VERDICT_TIMED_OUT") {
      return { message: `${outOfTime(seconds)}, before the puzzle was proved to have one solution.`, tone: "warning" };
    }
    if (answer.verdict !== "VERDICT_UNIQUE") return notUnique(sheet, answer.verdict, wanted);
    if (desk.mode === "givens") update({ mode: "entries" });
    if (answer.mistakes) return viewOfMistakes(sheet, answer.mistakes);
    if (!blanksIn(sheet)) return { message: "Finished, and every cell is right.", tone: "good" };
    return onward(sheet, answer, seconds);
  });
}

function viewOfMistakes(sheet, mistakes) {
  const wrong = marked(
    mistakes.map(({ cell = 0 }) => cell),
    "mistake",
  );
  const erased = (values) => values.map((value, cell) => (cell in wrong ? 0 : value));
  const erase = () => change({ ...sheet, entries: erased(sheet.entries), notes: erased(sheet.notes) });
  const offers = { [mistakes.length > 1 ? "Erase them" : "Erase it"]: erase };
  // Some players note only a few of a cell's values, and mean to.
  if (!mistakes.some(({ entry }) => entry)) offers["Hint without my notes"] = () => hint({ heedsNotes: false });
  const named = mistakes.length > MISTAKES_NAMED ? ["They are marked."] : mistakes.map(({ text }) => text);
  return {
    message: [`${counted(mistakes.length, "mistake")}.`, ...named].join(" "),
    tone: "bad",
    marks: wrong,
    offers,
  };
}

function viewOfStep(sheet, steps, index) {
  const step = steps[index];
  const { units = [], cells = [], placed = [] } = step;
  const turnTo = (index) => () => {
    settle(viewOfStep(sheet, steps, index));
    reveal();
  };
  const marks = {
    ...marked(
      units.flatMap((unit) => cellsIn(sheet, unit)),
      "unit",
    ),
    ...marked(cells, "pattern"),
  };
  const values = {};
  const offers = index + 1 < steps.length ? { "Next step": turnTo(index + 1) } : {};
  for (const { cell = 0, value } of placed) {
    marks[cell] = "placed";
    // A chain's arrows need their pencilmarks, which a value would cover.
    if (!step.links) values[cell] = value;
    const fill = () => change({ ...sheet, entries: sheet.entries.with(cell, value) });
    offers[`Put ${labelsOf(sheet)[value]} in ${nameOf(sheet, cell)}`] = fill;
  }
  if (index) offers.Back = turnTo(index - 1);
  const position = steps.length > 1 ? `Step ${index + 1} of ${steps.length} · ` : "";
  const detail = `${position}${step.technique} · ${(step.rating ?? 0).toFixed(1)}`;
  return { message: step.text, detail, tone: "hint", marks, values, step, offers };
}

function cellsIn(sheet, { kind, index = 0 }) {
  const [size, { rows, columns }] = [sizeOf(sheet), sheet.boxShape];
  return range(size * size).filter((cell) => {
    const [row, column] = [Math.floor(cell / size), cell % size];
    const box = row - (row % rows) + Math.floor(column / columns);
    return index === { UNIT_KIND_ROW: row, UNIT_KIND_COLUMN: column, UNIT_KIND_BOX: box }[kind];
  });
}
