// The steps that Undo and Redo go through. They are saved, so that a reload loses nothing.

import { emptySheet } from "./sheet.js";

const KEY = "sudoku.steps.1";
const STEPS_KEPT = 1000;
const STEPS_SAVED = 20;
// A tab gets its own work back. A new tab gets the work that was done last.
const STORES = ["sessionStorage", "localStorage"];

/** Each is a sheet, and the mode that it was last worked on in. */
let steps = STORES.map(load).find(Boolean) ?? [{ sheet: emptySheet(), mode: "givens" }];
let position = steps.length - 1;

export const current = () => steps[position];
export const canMove = (distance) => position + distance in steps;

export function move(distance) {
  if (canMove(distance)) position += distance;
  save();
}

export function push(sheet) {
  steps = [...steps.slice(0, position + 1), { ...current(), sheet }].slice(-STEPS_KEPT);
  position = steps.length - 1;
  save();
}

export function replace({ sheet, mode }) {
  if (sheet === current().sheet && mode === current().mode) return;
  steps[position] = { sheet, mode };
  save();
}

function load(store) {
  try {
    return JSON.parse(window[store].getItem(KEY));
  } catch {
    return null;
  }
}

function save() {
  const saved = JSON.stringify(steps.slice(0, position + 1).slice(-STEPS_SAVED));
  for (const store of STORES) {
    try {
      window[store].setItem(KEY, saved);
    } catch {
      // Storage is full or forbidden. The page works without it.
    }
  }
}
