// Solving, and what follows when there is not exactly one solution.

import { marked, show, update } from "./desk.js";
import { revise, withPuzzle } from "./reading.js";
import { explainClash, offerToRepair } from "./repairing.js";
import { call, follow } from "./service.js";
import { copy } from "./sharing.js";
import { gridOf, isLatin, range, valuesIn, writeShape } from "./sheet.js";
import { reveal } from "./status.js";
import { counted, crossed, duration, outOfTime } from "./words.js";

/** Enough to count any 9x9. A large, open grid would run to the server's limit for little gain. */
const COUNTING_TIME = "10s";
const COMPARING_TIME = "2s";
const UNPROVED = "This solution is valid, but it is not proved to be the only one.";

export function solve() {
  return withPuzzle("Solving…", async (signal, sheet) => {
    update({ selected: undefined });
    const request = { puzzle: gridOf(sheet), checkUnique: true, includePartialGrid: true };
    const outcome = await follow("solve", request, signal, (progress) => show(viewOfProgress(progress)));
    const [solution, detail] = [outcome.solution?.cells, effort(outcome.stats)];
    if (outcome.verdict === "VERDICT_UNIQUE") {
      const wrong = range(solution.length).filter(
        (cell) => sheet.entries[cell] && sheet.entries[cell] !== solution[cell],
      );
      const yours = wrong.length ? ` You had something else in ${counted(wrong.length, "marked cell")}.` : "";
      const offers = { "Copy the solution": copy, "Hide it": () => show({}) };
      const message = `Solved. This is the only solution.${yours}`;
      return { message, tone: "good", detail, solution, marks: marked(wrong, "differs"), offers };
    }
    if (outcome.verdict === "VERDICT_TIMED_OUT") {
      const found = solution ? `. ${UNPROVED}` : ", before a solution was found or ruled out.";
      return { message: outOfTime(parseFloat(outcome.stats.elapsed)) + found, tone: "warning", detail, solution };
    }
    update({ mode: "givens" });
    const shapes = otherShape(sheet);
    if (outcome.verdict === "VERDICT_NO_SOLUTION") return explainClash(sheet, outcome.conflicts, shapes, signal);
    return compare(sheet, [solution, outcome.otherSolution.cells], shapes, signal);
  });
}

/** The view for an action that needs exactly one solution, to give what is `wanted`. */
export function notUnique(sheet, verdict, wanted) {
  const [has, more] = verdict === "VERDICT_MULTIPLE" ? ["several solutions", "Show them"] : ["no solution", "Show why"];
  const message = `This puzzle has ${has}. Only a puzzle with exactly one has ${wanted}.`;
  return { message, tone: "warning", offers: { [more]: solve, ...offerToRepair(sheet) } };
}

function effort({ elapsed = "0s", backtracks = 0 } = {}) {
  return `${duration(parseFloat(elapsed))}, ${counted(backtracks, "backtrack")}`;
}

function viewOfProgress({ phase, stats, filledCells = 0, totalCells, partialGrid, solution }) {
  if (solution) {
    const found = { solution: solution.cells, detail: effort(stats) };
    const ifStopped = { ...found, message: `Stopped. ${UNPROVED}`, tone: "warning" };
    return { ...found, message: "Found a solution. Checking that there is no other…", ifStopped };
  }
  if (phase === "PHASE_QUEUED") return { message: "Waiting for the server, which is busy…" };
  return {
    message: "Solving…",
    detail: `${effort(stats)}, ${filledCells} of ${totalCells} cells filled`,
    guesses: partialGrid?.cells,
  };
}

/** The offer to turn the boxes on their side, since a puzzle's text seldom says which way they lie. */
function otherShape(sheet) {
  const { rows, columns } = sheet.boxShape;
  if (rows === columns || isLatin(sheet) || !sheet.source.text) return {};
  const box = writeShape({ rows: columns, columns: rows });
  return { [`Try ${crossed(box)} boxes`]: () => revise({ box }) };
}

/** Shows where the solutions differ, and then how many there are. */
async function compare(sheet, solutions, otherOffers, signal) {
  const puzzle = gridOf(sheet);
  const cells = range(sheet.givens.length);
  let differing = cells.filter((cell) => solutions[0][cell] !== solutions[1][cell]);
  let possible;
  let count;
  let countSoFar;
  let shown = 0;

  const view = () => {
    const howMany = count
      ? `${count.exact ? "" : "at least "}${counted(count.count, "solution")}`
      : "more than one solution";
    const where = `${possible ? "They" : "Two of them"} differ in the ${counted(differing.length, "marked cell")}.`;
    const turnTo = (next) => () => {
      shown = next;
      draw();
    };
    const offers = {
      ...offerToRepair(sheet),
      "Show another": turnTo(shown === 0 ? 1 : 0),
      ...(possible && { "Show possible values": turnTo("possible") }),
      ...otherOffers,
    };
    const agreed = solutions[0].map((value, cell) => (differing.includes(cell) ? 0 : value));
    const drawn = shown === "possible" ? { values: agreed, candidates: possible } : { solution: solutions[shown] };
    return {
      message: `This puzzle has ${howMany}. ${where}`,
      tone: "warning",
      marks: marked(differing, "differs"),
      offers,
      ...drawn,
    };
  };
  const draw = () => {
    const soFar = countSoFar && `At least ${counted(countSoFar, "solution")}.`;
    const detail = signal.aborted ? soFar : `Counting… ${soFar ?? ""}`;
    const cutShort =
      count && !count.exact ? `Counting stopped after ${duration(parseFloat(count.stats.elapsed))}.` : "";
    const known = view();
    show({ ...known, detail: count ? cutShort : detail, ifStopped: { ...known, detail: soFar } });
    return { ...known, detail: cutShort };
  };

  draw();
  reveal();
  const { verdict, candidates } = await call("find-candidates", { puzzle, timeLimit: COMPARING_TIME }, signal);
  if (verdict === "VERDICT_MULTIPLE") {
    possible = candidates;
    differing = cells.filter((cell) => valuesIn(candidates[cell]).length > 1);
  }
  // Two solutions are in hand, whatever the count has reached.
  const atLeastTwo = (count = 0) => (BigInt(count) > solutions.length ? count : solutions.length);
  const outcome = await follow("count", { puzzle, timeLimit: COUNTING_TIME }, signal, (progress) => {
    countSoFar = atLeastTwo(progress.count);
    draw();
  });
  count = { ...outcome, count: atLeastTwo(outcome.count) };
  return draw();
}
