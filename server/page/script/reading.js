// From text to the board: the text fields, pasting and files. The service does the reading.

import { amend, change, desk, run, settle, update } from "./desk.js";
import { call } from "./service.js";
import { emptySheet, isEmpty, parseShape, withReading } from "./sheet.js";
import { capitalized, crossed } from "./words.js";

/** The most that the service takes as one puzzle's text. */
const TEXT_LIMIT_BYTES = 64 << 10;
const PAUSE_BEFORE_READING_MS = 200;
/** Keystrokes that are closer than this are undone together. */
const TYPING_RUN_MS = 2000;
/** The service has no call that only reads, so the page asks for a search that ends at once. */
const NO_TIME = "0.000001s";

const fields = Object.fromEntries(["text", "box", "symbols"].map((id) => [id, document.getElementById(id)]));
const [options, inForce, file] = ["options", "options-in-force", "file"].map((id) => document.getElementById(id));

let lastTyping = {};
let isReplacingAll = false;
let sourceSeen;

/** Starts a new puzzle from `text`. The boxes and symbols that were set for the last one do not carry over. */
export function load(text, { keepsOptions = !desk.sheet.source.text.trim() } = {}) {
  const { source, boxShape } = desk.sheet;
  const kept = keepsOptions ? source : emptySheet().source;
  // One character past the limit is enough to refuse, and a whole large file would freeze the text field.
  text = text.slice(0, TEXT_LIMIT_BYTES + 1).replace(/\r\n?/g, "\n");
  change(
    { ...emptySheet(boxShape), source: { ...kept, text }, isUnread: Boolean(text.trim()) },
    {},
    { mode: "givens", selected: undefined },
  );
}

/** Changes a part of the source. */
export function revise(part, save = change) {
  const { sheet } = desk;
  const source = { ...sheet.source, ...part };
  if (source.text.trim()) return save({ ...sheet, source, isUnread: true });
  if (sheet.source.text.trim()) return load(source.text);
  save({ ...sheet, source });
}

/** Runs `work` on the puzzle once it is on the board, or else says why it cannot be. */
export function withPuzzle(message, work) {
  return run(message, async (signal) => {
    const fault = await read(signal);
    if (!fault) return work(signal, desk.sheet);
    fault.locate?.();
    return fault;
  });
}

/** Brings the board up to date with the text. Returns a view of the fault, if there is one. */
async function read(signal) {
  const { sheet } = desk;
  if (!sheet.isUnread) return;
  const { text, box, symbols } = sheet.source;
  const boxShape = parseShape(box);
  const refuse = (view) => {
    update({ sheet: { ...sheet, givens: sheet.givens.map(() => 0), candidates: undefined }, mode: "givens" });
    return { tone: "bad", ...view };
  };
  if (box.trim() && !boxShape)
    return refuse(optionFault("box", "Write the box shape as rows by columns, such as 2x3."));
  if (new Blob([text]).size > TEXT_LIMIT_BYTES) {
    return refuse({ message: "This is too much text for one puzzle.", offers: { "Use the first puzzle": keepFirst } });
  }
  try {
    const puzzle = { text, boxShape, symbols: symbols.trim() };
    const { outcome } = await call("check-unique", { puzzle, timeLimit: NO_TIME }, signal);
    const next = withReading(sheet, outcome.puzzle);
    update({ sheet: next, mode: isEmpty(next) ? "givens" : "entries" });
  } catch (failure) {
    if (failure.error?.status === "INVALID_ARGUMENT") return refuse(faultOf(failure.error));
    throw failure;
  }
}

function faultOf({ field, reason, message, metadata: { line, cause, remedy, choices } = {} }) {
  if (field === "puzzle.box_shape") {
    return optionFault("box", "A box's rows times its columns must be the grid's size, from 4 to 25.");
  }
  if (field === "puzzle.symbols") {
    return optionFault(
      "symbols",
      "List 4 to 25 different symbols, with no spaces or punctuation, such as 0123456789ABCDEF.",
    );
  }
  if (!cause) return { message: `The server says: ${message}` };
  const { box, symbols } = desk.sheet.source;
  const misfit = (reason === "SHAPE" && box && "box") || (reason === "SYMBOL_COUNT" && "symbols");
  if (misfit) return optionFault(misfit, `${capitalized(cause)}.`);

  const locate = () => selectLine(Number(line));
  const offers = {};
  const option = { GIVE_BOX_SHAPE: "box", GIVE_SYMBOLS: "symbols" }[remedy];
  for (const choice of choices?.split(" ").filter(Boolean) ?? []) {
    offers[option === "box" ? `Use ${crossed(choice)} boxes` : `Use symbols ${choice}`] = () =>
      revise({ [option]: choice });
  }
  if (option && !choices) offers[option === "box" ? "Set the box shape" : "Set the symbols"] = () => openOption(option);
  if (reason === "SECOND_PUZZLE") offers["Use the first puzzle"] = () => keepLinesBefore(Number(line));
  if (box || symbols) offers["Clear boxes and symbols"] = () => revise({ box: "", symbols: "" });
  offers[`Show line ${line}`] = locate;
  return { message: `Line ${line}: ${capitalized(cause)}.`, offers, locate };
}

function optionFault(option, message) {
  return { message, offers: { "Correct it": () => openOption(option) }, locate: () => openOption(option) };
}

function openOption(option) {
  options.open = true;
  fields[option].focus();
  fields[option].select();
}

function selectLine(number) {
  const { text } = fields;
  const lines = text.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  text.focus();
  text.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  text.scrollTo(0, (number - 0.5) * parseFloat(getComputedStyle(text).lineHeight) - text.clientHeight / 2);
}

function keepLinesBefore(number) {
  revise({ text: desk.sheet.source.text.split("\n", number - 1).join("\n") });
}

/** Cuts a collection down to what the service will read, and then to the line where it finds a second puzzle. */
function keepFirst() {
  const head = new TextDecoder().decode(new TextEncoder().encode(desk.sheet.source.text).slice(0, TEXT_LIMIT_BYTES));
  revise({ text: head.slice(0, Math.max(head.lastIndexOf("\n"), 0)) });
  run("Reading…", async (signal) => {
    const fault = await read(signal);
    return fault?.offers?.["Use the first puzzle"]?.() ?? fault;
  });
}

/** Keeps the fields in step with the sheet, and reads a source that is new. */
export function drawSource({ sheet: { source, isUnread } }) {
  for (const [name, field] of Object.entries(fields)) {
    if (field.value !== source[name]) Object.assign(field, { value: source[name], scrollLeft: 0, scrollTop: 0 });
  }
  const set = [source.box, source.symbols].filter((option) => option.trim());
  inForce.textContent = set.length ? `: ${set.join(", ")}` : "";
  if (source === sourceSeen) return;
  sourceSeen = source;
  if (isUnread) setTimeout(readSoon, 0, source);
}

function readSoon(source) {
  const start = () => {
    const isStillWanted = desk.sheet.source === source && desk.sheet.isUnread && !desk.job && !desk.view.message;
    if (isStillWanted) run("Reading…", read);
  };
  if (lastTyping.source === source) setTimeout(start, PAUSE_BEFORE_READING_MS);
  else start();
}

function open(chosen) {
  if (!chosen) return;
  // FileReader, unlike File.text(), heeds a byte-order mark. No character takes over four bytes.
  const reader = new FileReader();
  reader.onload = () => load(reader.result);
  reader.onerror = () => settle({ message: `${chosen.name} cannot be opened.`, tone: "bad" });
  reader.readAsText(chosen.slice(0, 4 * (TEXT_LIMIT_BYTES + 1)));
}

fields.text.addEventListener("beforeinput", ({ target }) => {
  isReplacingAll = target.selectionStart === 0 && target.selectionEnd === target.value.length;
});
for (const [name, field] of Object.entries(fields)) {
  field.addEventListener("input", ({ timeStamp }) => {
    const isSameRun = lastTyping.source === desk.sheet.source && timeStamp - lastTyping.time < TYPING_RUN_MS;
    if (name === "text" && isReplacingAll) return load(field.value);
    revise({ [name]: field.value }, isSameRun ? amend : change);
    lastTyping = { source: desk.sheet.source, time: timeStamp };
  });
}

document.addEventListener("paste", ({ target, clipboardData }) => {
  const text = clipboardData.getData("text");
  if (!target.matches("textarea, input:not([type])") && text.trim()) load(text);
});
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (event.dataTransfer.files.length) event.preventDefault();
  open(event.dataTransfer.files[0]);
});
document.getElementById("open").addEventListener("click", () => file.click());
file.addEventListener("change", () => {
  open(file.files[0]);
  file.value = "";
});
