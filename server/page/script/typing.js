// Typing on the board, by keyboard or by keypad.

import { cells, element } from "./board.js";
import { amend, change, desk, settle, update } from "./desk.js";
import { labelsOf, maskOf, range, sizeOf, withGivens } from "./sheet.js";

/** How long the second digit of a number may take. */
const SECOND_DIGIT_MS = 1500;
const BLANK_KEYS = [".", " ", "0", "-"];
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const ERASE = "⌫";

const [board, keypad, modes] = ["board", "keypad", "modes"].map((id) => document.getElementById(id));

/** A digit that another may follow: `{digit, time, before, after}`, with the sheets around it. */
let firstDigit;
let labelsDrawn;

/** `sheet` with `value` typed into `cell`. 0 erases. */
function typed(sheet, mode, cell, value) {
  if (mode === "givens") return withGivens(sheet, sheet.givens.with(cell, value));
  const entries = sheet.entries.with(cell, mode === "notes" ? 0 : value);
  if (value && mode === "notes")
    return { ...sheet, entries, notes: sheet.notes.with(cell, sheet.notes[cell] ^ maskOf(value)) };
  // Erasing an answer uncovers the notes beneath it.
  return value || sheet.entries[cell] ? { ...sheet, entries } : { ...sheet, notes: sheet.notes.with(cell, 0) };
}

function enter(value, mode = desk.mode) {
  const { sheet, selected } = desk;
  if (mode !== "givens" && sheet.isUnread) return;
  if (mode !== "givens" && sheet.givens[selected]) {
    const offers = { "Change the givens": () => settle({}, { mode: "givens" }) };
    return settle({ message: "That cell holds a given.", offers });
  }
  const next = typed(sheet, mode, selected, value);
  if (["givens", "entries", "notes"].some((part) => next[part][selected] !== sheet[part][selected])) change(next);
}

function select(cell) {
  cells[cell]?.focus();
}

/** Givens are copied row by row, so typing one moves on. */
function advance() {
  if (desk.mode === "givens") select(desk.selected + 1);
}

function typeCharacter(character, mode) {
  const labels = labelsOf(desk.sheet);
  const isPending = firstDigit?.after === desk.sheet && Date.now() - firstDigit.time < SECOND_DIGIT_MS;
  const { digit, before } = isPending ? firstDigit : {};
  firstDigit = undefined;
  if (isPending && labels.includes(digit + character)) {
    const next = typed(before, mode, desk.selected, labels.indexOf(digit + character));
    (before === desk.sheet ? change : amend)(next);
    return advance();
  }
  if (isPending && character === " ") return advance();

  const exact = labels.indexOf(character);
  const value = exact > 0 ? exact : labels.findIndex((label) => label.toLowerCase() === character.toLowerCase());
  if (value < 0 && !BLANK_KEYS.includes(character)) return;
  const sheet = desk.sheet;
  enter(Math.max(value, 0), mode);
  const mayGoOn = labels.some((label) => label !== character && label.startsWith(character));
  const isLocked = mode !== "givens" && sheet.givens[desk.selected];
  if (!mayGoOn) advance();
  else if (!isLocked) firstDigit = { digit: character, time: Date.now(), before: sheet, after: desk.sheet };
}

function onKey(event) {
  const { key, code, shiftKey, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey) return;
  if (desk.selected === undefined) onCell(event);
  const size = sizeOf(desk.sheet);
  const [row, column] = [Math.floor(desk.selected / size), desk.selected % size];
  // With Shift a digit's key gives another character, unless the layout needs Shift for digits.
  const shiftedDigit = shiftKey && !labelsOf(desk.sheet).includes(key) && /^Digit(\d)$/.exec(code)?.[1];
  if (key in MOVES) {
    const [down, right] = MOVES[key];
    select(((row + down + size) % size) * size + ((column + right + size) % size));
  } else if (key === "Home" || key === "End") {
    select(row * size + (key === "End" ? size - 1 : 0));
  } else if (key === "Backspace" || key === "Delete") {
    if (key === "Backspace" && desk.mode === "givens" && !desk.sheet.givens[desk.selected]) select(desk.selected - 1);
    enter(0);
  } else if (shiftedDigit && desk.mode !== "givens") {
    typeCharacter(shiftedDigit, "notes");
  } else if ([...key].length === 1) {
    typeCharacter(key, desk.mode);
  } else {
    return;
  }
  event.preventDefault();
}

/** Whether the selected cell has `value`, in the way that typing would set it. */
function holds(value) {
  const { sheet, mode, selected } = desk;
  return mode === "notes" ? Boolean(sheet.notes[selected] & maskOf(value)) : sheet[mode][selected] === value;
}

export function drawKeys({ sheet, mode, selected }) {
  const labels = labelsOf(sheet);
  if (labels.join() !== labelsDrawn) {
    const keyFor = (value) => {
      const onclick = () => enter(holds(value) && desk.mode !== "notes" ? 0 : value);
      return element("button", { textContent: labels[value], onclick });
    };
    const eraser = element("button", { textContent: ERASE, ariaLabel: "Erase", onclick: () => enter(0) });
    keypad.replaceChildren(...range(sizeOf(sheet)).map((index) => keyFor(index + 1)), eraser);
    labelsDrawn = labels.join();
  }
  for (const index of range(sizeOf(sheet))) keypad.children[index].ariaPressed = holds(index + 1);
  keypad.hidden = selected === undefined;
  modes.querySelector(`[value="${mode}"]`).checked = true;
}

function onCell({ target }) {
  const cell = cells.findIndex((cell) => cell.contains(target));
  if (cell < 0) return;
  firstDigit = undefined;
  update({ selected: cell });
}

board.addEventListener("focusin", onCell);
// A cell keeps the focus when Solve or a new puzzle ends the selection, so a click must select too.
board.addEventListener("click", (event) => {
  onCell(event);
  if (matchMedia("(pointer: coarse)").matches) keypad.scrollIntoView({ block: "nearest" });
});
board.addEventListener("keydown", onKey);
// The board keeps the focus, so that the mouse and the keyboard can take turns.
keypad.addEventListener("mousedown", (event) => event.preventDefault());
modes.addEventListener("change", ({ target }) => update({ mode: target.value }));
modes.addEventListener("pointerup", () => setTimeout(() => select(desk.selected)));
