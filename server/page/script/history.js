// The sheets that Undo and Redo go through. They are saved, so that a reload loses nothing.

import { emptySheet } from "./sheet.js";

const KEY = "sudoku.sheets.1";
const STEPS_KEPT = 1000;
const STEPS_SAVED = 20;
// A tab gets its own work back. A new tab gets the work that was done last.
const STORES = ["sessionStorage", "localStorage"];

let sheets = STORES.map(load).find(Boolean) ?? [emptySheet()];
let position = sheets.length - 1;

export const current = () => sheets[position];
export const canStep = (steps) => position + steps in sheets;

export function step(steps) {
  if (canStep(steps)) position += steps;
  save();
}

export function push(sheet) {
  sheets = [...sheets.slice(0, position + 1), sheet].slice(-STEPS_KEPT);
  position = sheets.length - 1;
  save();
}

export function replace(sheet) {
  sheets[position] = sheet;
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
  const saved = JSON.stringify(sheets.slice(0, position + 1).slice(-STEPS_SAVED));
  for (const store of STORES) {
    try {
      window[store].setItem(KEY, saved);
    } catch {
      // Storage is full or forbidden. The page works without it.
    }
  }
}
