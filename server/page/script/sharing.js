// Copying, and links. A link holds its puzzle after the #, which a browser does not send to the server.

import { change, desk, settle, show } from "./desk.js";
import { emptySheet, labelsOf, parseShape, sizeOf, withGivens, writeGrid, writeShape } from "./sheet.js";

const SIZES = { least: 4, most: 25 };
const RADIX = 36;
/** What joins the numbers of each list in a link. A value is one character, but a mask may be more. */
const SEPARATORS = { givens: "", entries: "", notes: "-", candidates: "-" };

/** Copies the solution if one is on the board, or else the puzzle. */
export function copy() {
  const { sheet, view } = desk;
  if (view.solution) return toClipboard("solution", writeGrid(sheet, view.solution));
  return toClipboard("puzzle", sheet.source.text || writeGrid(sheet, sheet.givens));
}

export function share() {
  const { sheet } = desk;
  if (sheet.isUnread) return show({ ...desk.view, detail: "There is no puzzle on the board to share." });
  const hasWork = [...sheet.entries, ...sheet.notes].some(Boolean);
  const withWork = () => toClipboard("link with your answers", linkTo(sheet, Object.keys(SEPARATORS)));
  return toClipboard("link", linkTo(sheet, ["givens", "candidates"]), hasWork && { "Include my answers": withWork });
}

async function toClipboard(what, text, offers) {
  const { sheet } = desk;
  // A page that came over plain HTTP from another machine has no clipboard.
  const isCopied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  if (desk.sheet !== sheet) return;
  const outcome = isCopied
    ? { message: `Copied the ${what}.` }
    : { message: `Copy the ${what} from here.`, copyable: text };
  show({
    ...desk.view,
    tone: undefined,
    detail: undefined,
    copyable: undefined,
    offers: offers || desk.view.offers,
    ...outcome,
  });
}

function linkTo(sheet, lists) {
  const parts = new URLSearchParams({
    box: writeShape(sheet.boxShape),
    ...(sheet.symbols && { symbols: sheet.symbols }),
  });
  for (const list of lists.filter((list) => sheet[list])) {
    parts.set(list, sheet[list].map((number) => number.toString(RADIX)).join(SEPARATORS[list]));
  }
  return new URL(`#${parts}`, location.href).href;
}

/** The sheet in a link, unless the link is damaged. */
function sheetIn(parts) {
  const boxShape = parseShape(parts.get("box") ?? "");
  const size = boxShape ? sizeOf({ boxShape }) : 0;
  if (size < SIZES.least || size > SIZES.most) return;
  const sheet = { ...emptySheet(boxShape), symbols: parts.get("symbols") ?? "" };
  for (const [list, separator] of Object.entries(SEPARATORS).filter(([list]) => parts.has(list))) {
    sheet[list] = parts
      .get(list)
      .split(separator)
      .map((written) => parseInt(written, RADIX));
    const most = separator ? 2 ** size - 1 : size;
    if (sheet[list].length !== size ** 2 || !sheet[list].every((number) => number >= 0 && number <= most)) return;
  }
  if (parts.has("givens") && labelsOf(sheet).length === size + 1) return withGivens(sheet, sheet.givens);
}

export function followLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  if (!parts.has("box")) return;
  // Without its link, the page reloads to the work that was done since.
  history.replaceState(null, "", location.pathname + location.search);
  const sheet = sheetIn(parts);
  if (sheet) change(sheet, {}, { mode: "entries", selected: undefined });
  else settle({ message: "This link is damaged: a part of it may have been cut off.", tone: "bad" });
}
