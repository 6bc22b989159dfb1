// Shows the view's message and its offers, and keeps the result on screen.

import { cells, element } from "./board.js";
import { cancel, desk } from "./desk.js";
import { isEmpty } from "./sheet.js";

const [result, status, detail, copyable, offers, actions] = [
  "result",
  "status",
  "detail",
  "copyable",
  "offers",
  "actions",
].map((id) => document.getElementById(id));

const offersOf = ({ view, job }) => ({ ...view.offers, ...(job && { Cancel: cancel }) });

export function drawStatus({ sheet, view, job }) {
  const invitation =
    isEmpty(sheet) || sheet.isUnread
      ? "Paste a puzzle or type it on the board, then press Solve."
      : "Press Solve, or fill it in yourself. Hint and Check will help.";
  const message = view.message ?? invitation;
  // Screen readers announce every change, even to the same words.
  if (status.textContent !== message) {
    Object.assign(status, { textContent: message, scrollTop: 0 });
    status.tabIndex = status.scrollHeight > status.clientHeight ? 0 : -1;
  }
  detail.textContent = view.detail ?? "";
  result.className = view.tone ?? "";
  result.dataset.busy = Boolean(job);
  document.body.classList.toggle("about-text", Boolean(sheet.isUnread && view.tone));

  const isNewToCopy = view.copyable && (copyable.hidden || copyable.value !== view.copyable);
  Object.assign(copyable, { hidden: !view.copyable, value: view.copyable ?? "" });
  if (isNewToCopy) copyable.select();
  drawOffers(Object.keys(offersOf(desk)));
}

function drawOffers(labels) {
  // Buttons that were made anew at each redraw would lose the focus, and clicks too.
  if (labels.join() === [...offers.children].map((button) => button.textContent).join()) return;
  const hadFocus = offers.contains(document.activeElement);
  const onclick = ({ target }) => offersOf(desk)[target.textContent]();
  offers.replaceChildren(...labels.map((textContent) => element("button", { textContent, onclick })));
  if (hadFocus) (offers.firstChild ?? actions.firstElementChild).focus({ preventScroll: true });
}

/** Scrolls to the board and the message, where the screen is too small to show everything. */
export function reveal() {
  const firstMarked = Object.keys(desk.view.marks ?? {}).find((cell) => desk.view.marks[cell] !== "unit");
  for (const part of [cells[firstMarked], actions, result])
    part?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
