// Filling the board from text and files, and what is wrong with them.

import assert from "node:assert/strict";

import { onPage } from "./browser.js";
import { EASY, SMALL, SMALL_SOLVED, fullGrid, withBlanks } from "./puzzles.js";

/** Its boxes are 3 rows by 2 columns. With the default boxes, the first one repeats. */
const TALL_BOXES = "..3456\n345612\n561234\n214365\n436521\n652143";

const selection = (user) => user.text.evaluate((text) => text.value.slice(text.selectionStart, text.selectionEnd));

onPage("a faulty line is named and selected", async (user) => {
  await user.solves(`${"# A comment\n".repeat(26)}12..\n34.\n2143\n4321`);
  await user.reads(/^Line 28: Row has 3 cells/);
  assert.equal(await selection(user), "34.");
  assert.ok(await user.text.evaluate((text) => text === document.activeElement && text.scrollTop > 0));
  assert.match(await user.board(), /^\.+$/);
  await user.findsItAccessible();
  await user.page.keyboard.type("34..");
  await user.readsCaption("4×4 · 12 givens");
});

onPage("a box shape is read however it is typed, and does not carry over to the next puzzle", async (user, page) => {
  const [summary, box] = [page.locator("summary"), page.getByLabel("Box shape")];
  await user.pastes(TALL_BOXES);
  for (const [written, words] of [
    ["3X2", "only solution"],
    ["3 x 2", "only solution"],
    ["tall", "rows by columns"],
    ["3x3", "do not fit a 6x6"],
  ]) {
    if (!(await box.isVisible())) await user.activates(summary);
    await box.fill(written);
    await user.activates(summary);
    await user.presses("Solve");
    await user.reads(words);
    assert.equal(await summary.textContent(), `Boxes and symbols: ${written}`);
    assert.equal(await box.isVisible(), words !== "only solution");
  }
  await page.getByLabel("Symbols").fill("ABCDEF");
  await user.solves(SMALL);
  await user.reads("only solution");
  assert.equal(await summary.textContent(), "Boxes and symbols");
});

onPage("what the text leaves open is settled with a button", async (user) => {
  await user.solves(TALL_BOXES);
  await user.reads("no solution");
  await user.waits();
  await user.presses("Try 3×2 boxes");
  await user.presses("Solve");
  await user.reads("only solution");

  await user.solves(
    fullGrid(4)
      .map((value) => (value - 1).toString(16))
      .join("")
      .replace("0", "1"),
  );
  await user.reads("0 could be a value or a blank");
  assert.doesNotMatch(await user.status.textContent(), /--|box_shape/);
  await user.presses("Use symbols 0123456789abcdef");
  await user.readsCaption("256 givens");
});

onPage("a board that is edited keeps its symbols and its boxes in the text", async (user) => {
  const fromZero = fullGrid(4).map((value) => value - 1);
  const pencilmarks = [...SMALL]
    .map((given) => (given === "." ? "1234" : "1234".replace(RegExp(`[^${given}]`, "g"), ".")))
    .join("");
  const cases = [
    [withBlanks(fromZero, 2).replace(/ 2 /, " . "), "0"],
    [".CBA..C..D..BA..", "D"],
    [`.${pencilmarks.slice(1)}`, "4"],
  ];
  for (const [text, label] of cases) {
    await user.pastes(text);
    await user.chooses("Givens");
    await user.enters(0, label);
    const board = await user.board(" ");
    assert.equal(board.split(" ")[0], label);
    await user.text.press("Control+End");
    await user.text.press("Enter");
    await user.presses("Solve");
    await user.reads("only solution");
    await user.presses("Hide it");
    assert.equal(await user.board(" "), board);
  }
});

onPage("a file is opened, in UTF-16 too, and a collection gives its first puzzle", async (user, page) => {
  const open = async (buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), user.presses("Open a file")]);
    await chooser.setFiles({ name: "puzzles.txt", mimeType: "text/plain", buffer });
  };
  await open(Buffer.from(`\ufeff${SMALL.match(/..../g).join("\r\n")}`, "utf16le"));
  await user.readsCaption("4×4 · 7 givens");
  assert.equal(await user.board(), SMALL);
  await open(Buffer.from(`${EASY}\n`.repeat(5000)));
  await user.reads("too much text for one puzzle");
  await user.presses("Use the first puzzle");
  await user.readsCaption("9×9 · 30 givens");
  assert.equal(await user.text.inputValue(), EASY);
});

onPage("pasting on the board replaces the puzzle", async (user, page) => {
  await page.evaluate((text) => navigator.clipboard.writeText(text), SMALL);
  await user.selects(80);
  await page.keyboard.press("Control+v");
  await user.readsCaption("4×4");
  await page.keyboard.press("Control+Enter");
  await user.reads("only solution");
  assert.equal(await user.board(), SMALL_SOLVED);
  await user.enters(0, "4");
  assert.equal(await user.board(), `4${SMALL.slice(1)}`);
});

onPage("text from a user, a link or the server stays text", async (user, page) => {
  const error = {
    status: "INVALID_ARGUMENT",
    metadata: { line: "1", cause: "<img src=x>", remedy: "GIVE_SYMBOLS", choices: "<img>" },
  };
  await page.route("**/v1/check-unique", (route) =>
    route.fulfill({ status: 400, contentType: "application/json", body: `${JSON.stringify({ error })}\n` }),
  );
  await user.solves("<img src=x>");
  await user.reads("<img src=x>");
  assert.equal(await page.locator("img").count(), 0);
  await user.visits(`${page.url()}#box=2x2&symbols=<b>!&givens=1234000000000000`);
  await user.readsCaption("4 givens");
  assert.equal(await user.board(), "<b>!............");
  assert.equal(await page.locator("b").count(), 0);
});
