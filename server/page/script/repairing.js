// Why a puzzle has no solution, and mending one that has none or several.

import { change, marked, show } from "./desk.js";
import { withPuzzle } from "./reading.js";
import { call, timed } from "./service.js";
import { gridOf, labelsOf, nameOf, withGivens } from "./sheet.js";
import { capitalized, counted, listed, outOfTime } from "./words.js";

/** Solve looks for the cause unasked, so it does not look for long. */
const EXPLAINING_TIME = "5s";
const CELLS_NAMED = 4;

/** The service mends givens, but not a puzzle that came as pencilmarks. */
export const offerToRepair = (sheet) => (sheet.candidates ? {} : { "Repair it": repair });

/** The view of a puzzle with no solution. */
export async function explainClash(sheet, conflicts, otherOffers, signal) {
  const known = {
    message: "This puzzle has no solution.",
    tone: "bad",
    offers: { ...offerToRepair(sheet), ...otherOffers },
  };
  if (conflicts) {
    const marks = marked(
      conflicts.flatMap((conflict) => conflict.cells),
      "clash",
    );
    return { ...known, message: `${known.message} The marked givens repeat a value in a row, column or box.`, marks };
  }
  if (sheet.candidates) return known;
  show({ ...known, detail: "Looking for the cause…", ifStopped: known });
  const { clash = [], suspects = [] } = await call(
    "repair",
    { puzzle: gridOf(sheet), timeLimit: EXPLAINING_TIME },
    signal,
  );
  const sentences = [known.message];
  if (clash.length) sentences.push(`The ${clash.length} marked givens cannot all be right.`);
  if (suspects.length) {
    const names = suspects.map((cell) => nameOf(sheet, cell));
    const which = names.length > CELLS_NAMED ? `one of the ${names.length} in frames` : listed(names, "disjunction");
    sentences.push(`The likely typo is ${which}: without that given, it can be solved.`);
  }
  return {
    ...known,
    message: sentences.join(" "),
    marks: { ...marked(clash, "clash"), ...marked(suspects, "suspect") },
  };
}

function repair() {
  return withPuzzle("Repairing…", async (signal, sheet) => {
    const [{ result, added = [], removed = [] }, seconds] = await timed(
      call("repair", { puzzle: gridOf(sheet) }, signal),
    );
    if (!result) return { message: `${outOfTime(seconds)}, before a repair was found.`, tone: "warning" };
    const labels = labelsOf(sheet);
    const told = (verb, cells, values) => {
      const named = cells.map((cell) => `${labels[values[cell]]} in ${nameOf(sheet, cell)}`);
      return cells.length
        ? [`${verb} ${cells.length > CELLS_NAMED ? counted(cells.length, "given") : listed(named)}`]
        : [];
    };
    const done = [...told("removed", removed, sheet.givens), ...told("added", added, result.cells)].join(", and ");
    const message = `${capitalized(done)}. The puzzle now has exactly one solution.`;
    const marks = { ...marked(removed, "removed"), ...marked(added, "added") };
    change(withGivens(sheet, result.cells), { message, tone: "good", marks }, { mode: "entries" });
  });
}
