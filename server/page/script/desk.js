// What is on screen: one sheet, one view of it, and at most one job. Changing the sheet ends the
// job and clears the view, so a result never stands beside a puzzle that it is not about.

import * as history from "./history.js";
import { Failure } from "./service.js";

/**
 * @typedef {object} View A message, and what is drawn over the sheet with it.
 * @property {string} [message]
 * @property {"good" | "warning" | "bad" | "hint"} [tone]
 * @property {string} [detail] A line that may change often, and so is not read aloud.
 * @property {Record<string, () => void>} [offers] Buttons, by their labels.
 * @property {string} [copyable] Text to copy by hand.
 * @property {number[]} [solution]
 * @property {number[]} [guesses] A search's values so far.
 * @property {Record<number, string>} [marks] The kind of mark on each marked cell.
 * @property {Record<number, number>} [values] Values that are drawn in single cells.
 * @property {number[]} [candidates] Masks, drawn in place of the player's notes.
 * @property {object} [step] A hint's step, whose candidates and arrows are drawn.
 * @property {() => void} [locate] Puts the cursor on the fault that the message names.
 * @property {View} [ifStopped] What is still true if the job is cancelled or fails.
 */

export const desk = {
  /** @type {import("./sheet.js").Sheet} */
  sheet: history.current().sheet,
  /** @type {View} */
  view: {},
  /** @type {AbortController | undefined} */
  job: undefined,
  /** @type {"givens" | "entries" | "notes"} What typing sets. */
  mode: history.current().mode,
  /** @type {number | undefined} */
  selected: undefined,
  /** What the service last said about the puzzle's difficulty and repeats. */
  survey: {},
};

const watchers = [];
export const watch = (watcher) => watchers.push(watcher);

/** A sheet among the `changes` takes the place of the current step, and leaves the job running. */
export function update(changes) {
  if (changes.sheet && changes.sheet.givens.length !== desk.sheet.givens.length) desk.selected = undefined;
  Object.assign(desk, changes);
  history.replace(desk);
  for (const watcher of watchers) watcher(desk);
}

/** @param {View} view */
export const show = (view) => update({ view });

/** Ends the job, if there is one, and shows `view`. */
export function settle(view = {}, changes = {}) {
  desk.job?.abort();
  update({ job: undefined, ...history.current(), view, ...changes });
}

/** Makes `sheet` a step that can be undone. */
export function change(sheet, view, changes) {
  history.push(sheet);
  settle(view, changes);
}

/** Makes `sheet` a part of the last step. */
export const amend = (sheet) => settle({}, { sheet });

export function undo() {
  if (!desk.view.solution) history.move(-1);
  settle();
}

export function redo() {
  history.move(1);
  settle();
}

export function cancel() {
  if (desk.job) settle({ message: "Cancelled.", ...desk.view.ifStopped });
}

/**
 * Runs `work` as the job. Calls to the service throw once the signal is aborted, so `work` shows
 * nothing after it has been ended.
 * @param {string} message @param {(signal: AbortSignal) => Promise<View | void>} work
 */
export async function run(message, work) {
  const job = new AbortController();
  settle({ message }, { job });
  try {
    const view = await work(job.signal);
    if (!job.signal.aborted) settle(view);
  } catch (error) {
    if (job.signal.aborted) return;
    if (!(error instanceof Failure)) reportError(error);
    const cause = error instanceof Failure ? error.message : "The page has failed. Reload it: your work is saved.";
    const known = desk.view.ifStopped;
    const offers = { "Try again": () => run(message, work) };
    settle(known ? { ...known, detail: cause } : { message: cause, tone: "bad", offers });
  }
}

/** `{cell: kind}` for each of `cells`. */
export const marked = (cells, kind) => Object.fromEntries(cells.map((cell) => [cell, kind]));
