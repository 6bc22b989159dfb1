// Joins the buttons and keys to their actions, and the desk to all that draws it.

import { drawBoard } from "./board.js";
import { cancel, desk, redo, undo, update, watch } from "./desk.js";
import { check, checkWhenFull, hint } from "./hints.js";
import { canMove } from "./history.js";
import { generate, startEmpty, startSample } from "./making.js";
import { drawCaption, keepSurvey, rate } from "./rating.js";
import { drawSource } from "./reading.js";
import { copy, followLink, share } from "./sharing.js";
import { solve } from "./solving.js";
import { drawStatus, reveal } from "./status.js";
import { drawKeys } from "./typing.js";

const button = (id) => document.getElementById(id);

/** `action`, with its result scrolled into view. A field that a fault points to stays in view instead. */
const revealing = (action) => async () => {
  const done = action();
  reveal();
  await done;
  if (!desk.view.locate) reveal();
};

const ANSWERING = { solve, hint, check, rate, generate, copy, share, empty: startEmpty };
for (const [id, action] of Object.entries(ANSWERING)) button(id).addEventListener("click", revealing(action));
for (const choice of document.querySelectorAll("[data-sample]")) {
  choice.addEventListener(
    "click",
    revealing(() => startSample(choice.dataset.sample)),
  );
}
button("undo").addEventListener("click", undo);
button("redo").addEventListener("click", redo);
button("print").addEventListener("click", () => window.print());
window.addEventListener("hashchange", followLink);

function actionFor({ key, target, ctrlKey, metaKey, shiftKey }) {
  const isOnBoard = target.role === "gridcell";
  if (key === "Escape") return cancel;
  if (key === "?" && isOnBoard) return revealing(hint);
  if (key === "Enter" && target.matches("#options input")) return revealing(solve);
  if (!ctrlKey && !metaKey) return;
  return { enter: revealing(solve), z: shiftKey ? redo : undo, y: redo, c: isOnBoard && copy }[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

function drawUndo({ view }) {
  button("undo").disabled = !canMove(-1) && !view.solution;
  button("redo").disabled = !canMove(1);
}

[keepSurvey, drawBoard, drawCaption, drawKeys, drawSource, drawStatus, drawUndo, checkWhenFull].forEach(watch);
update({});
followLink();
// What is pasted first then replaces a puzzle that was saved.
if (desk.sheet.source.text) button("text").setSelectionRange(0, desk.sheet.source.text.length, "backward");
