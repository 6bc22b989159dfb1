// A puzzle's difficulty: briefly in the caption after each change, and in full when it is asked for.

import { desk, marked, update } from "./desk.js";
import { withPuzzle } from "./reading.js";
import { call, timed } from "./service.js";
import { countFilled, gridOf, isEmpty, isLatin, sizeOf, writeShape } from "./sheet.js";
import { notUnique } from "./solving.js";
import { counted, crossed, graded, outOfTime } from "./words.js";

/** Nobody asked for the survey, so it takes little of the server's time. */
const SURVEY_TIME = "1s";
const PAUSE_BEFORE_SURVEY_MS = 150;
const VERDICTS = { VERDICT_MULTIPLE: "several solutions", VERDICT_NO_SOLUTION: "no solution" };

const caption = document.getElementById("caption");
let surveyed;
let surveying;

export function rate() {
  return withPuzzle("Rating…", async (signal, sheet) => {
    const [rated, seconds] = await timed(call("rate", { puzzle: gridOf(sheet) }, signal));
    if (rated.verdict in VERDICTS) return notUnique(sheet, rated.verdict, "a difficulty");
    if (rated.verdict === "VERDICT_UNIQUE" && !rated.technique && !rated.timedOut) {
      return { message: "This grid is full, so there is nothing to rate." };
    }
    if (!rated.technique)
      return { message: `${outOfTime(seconds)}, before the puzzle could be rated.`, tone: "warning" };
    surveying.abort();
    update({ survey: surveyOf(rated) });
    const hardest = rated.timedOut ? `${outOfTime(seconds)}. The hardest step until then` : "Its hardest step";
    return {
      message: `This puzzle is ${graded(rated)}. ${hardest}: ${rated.technique}.`,
      detail: "On Sudoku Explainer's scale: easy is below 1.5, medium below 2.5, hard below 5, and expert from 5 up.",
    };
  });
}

function surveyOf(rated) {
  const repeated = rated.conflicts?.flatMap((conflict) => conflict.cells) ?? [];
  return { summary: VERDICTS[rated.verdict] ?? (rated.technique && graded(rated)), marks: marked(repeated, "clash") };
}

/** Forgets the survey of a puzzle that has gone, and starts another. It must see each change before the board does. */
export function keepSurvey({ sheet }) {
  const puzzle = sheet.isUnread ? undefined : sheet.givens;
  if (puzzle === surveyed) return;
  surveyed = puzzle;
  desk.survey = {};
  surveying?.abort();
  const { signal } = (surveying = new AbortController());
  if (sheet.isUnread || isEmpty(sheet)) return;
  // A failure here leaves the caption short. The user hears of it when they ask for something.
  const survey = () =>
    call("rate", { puzzle: gridOf(sheet), timeLimit: SURVEY_TIME }, signal).then(
      (rated) => update({ survey: surveyOf(rated) }),
      () => {},
    );
  setTimeout(survey, PAUSE_BEFORE_SURVEY_MS);
}

export function drawCaption({ sheet, survey }) {
  const { rows, columns } = sheet.boxShape;
  const boxes = isLatin(sheet) ? "no boxes" : rows !== columns && `${crossed(writeShape(sheet.boxShape))} boxes`;
  const givens = !isEmpty(sheet) && counted(countFilled(sheet.givens), "given");
  caption.textContent = [`${sizeOf(sheet)}×${sizeOf(sheet)}`, boxes, givens, survey.summary]
    .filter(Boolean)
    .join(" · ");
}
