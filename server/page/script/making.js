// Other puzzles: a new one, an empty board, or a sample.

import { change, run, show } from "./desk.js";
import { load } from "./reading.js";
import { call, sample } from "./service.js";
import { emptySheet, parseShape, withGivens } from "./sheet.js";
import { duration, outOfTime } from "./words.js";

const [size, difficulty] = ["size", "difficulty"].map((id) => document.getElementById(id));

export function generate() {
  const boxShape = parseShape(size.value);
  const request = { boxShape, difficulty: difficulty.value, symmetry: "SYMMETRY_ROTATE180" };
  const kind = `${difficulty.selectedOptions[0].text.toLowerCase()} ${size.selectedOptions[0].text} puzzle`;
  const message = `Making a new ${kind}…`;
  const onProgress = ({ progress }) => show({ message, detail: duration(parseFloat(progress.elapsed ?? 0)) });
  return run(message, async (signal) => {
    try {
      const { puzzle: made, outcome } = await call(
        "generate",
        request,
        signal,
        ({ progress }) => !progress,
        onProgress,
      );
      if (!made)
        return { message: `${outOfTime(parseFloat(outcome.elapsed))}, before the ${kind} was ready.`, tone: "warning" };
      change(withGivens(emptySheet(boxShape), made.puzzle.cells), {}, { mode: "entries", selected: undefined });
    } catch (failure) {
      if (failure.error?.field !== "difficulty") throw failure;
      return {
        message: `No ${kind} was found: there are none, or very few. Choose a larger size, or an easier puzzle.`,
        tone: "warning",
      };
    }
  });
}

export function startEmpty() {
  change(emptySheet(parseShape(size.value)), {}, { mode: "givens", selected: undefined });
}

export function startSample(name) {
  return run("Fetching the sample…", async (signal) => load(await sample(name, signal), { keepsOptions: false }));
}
