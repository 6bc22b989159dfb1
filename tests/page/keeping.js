// That no work is lost: undo, reloading, copying and links.

import assert from "node:assert/strict";

import { SUDOKU_SERVER, onPage } from "./browser.js";
import { EASY, EASY_SOLVED, SMALL } from "./puzzles.js";

onPage("a sample can be undone, even after a reload", async (user, page) => {
  await user.pastes(SMALL);
  await user.enters(0, "4");
  await user.presses("16×16 sample");
  await user.readsCaption("16×16");
  await page.reload();
  await user.readsCaption("16×16");
  await user.presses("Undo");
  assert.deepEqual([await user.text.inputValue(), await user.board()], [SMALL, `4${SMALL.slice(1)}`]);
  await page.keyboard.press("Control+z");
  assert.equal(await user.board(), SMALL);
  await user.presses("Redo");
  await user.presses("Redo");
  await user.readsCaption("16×16");
});

onPage("text that is half typed outlasts a reload and a closed tab", async (user, page) => {
  await user.text.pressSequentially("12..\n34");
  await page.reload();
  assert.equal(await user.text.inputValue(), "12..\n34");
  const tab = await page.context().newPage();
  await tab.goto(SUDOKU_SERVER);
  assert.equal(await tab.locator("#text").inputValue(), "12..\n34");
  await tab.close();
});

onPage("givens that are half typed can be finished after a reload", async (user, page) => {
  await user.enters(0, "1");
  await page.reload();
  await user.enters(1, "2");
  assert.deepEqual(await user.marked("given"), [0, 1]);
});

onPage("the puzzle and the solution are copied, by hand where there is no clipboard", async (user, page) => {
  await user.pastes(EASY);
  await user.presses("Copy");
  assert.equal(await user.copied(), EASY);
  await user.presses("Solve");
  await user.presses("Copy the solution");
  assert.equal((await user.copied()).replace(/\D/g, ""), EASY_SOLVED);
  await user.presses("Undo");
  assert.equal(await user.board(), EASY);
  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await user.presses("Copy");
  assert.equal(await page.getByLabel("Text to copy").inputValue(), EASY);
});

onPage("a link gives the puzzle, with the answers if they are wanted", async (user, page) => {
  await user.pastes(".CBA..C..D..BA..");
  await user.enters(0, "D");
  await user.presses("Share");
  const bare = await user.copied();
  await user.presses("Include my answers");
  await user.reads("with your answers");
  for (const [link, board] of [
    [await user.copied(), "DCBA..C..D..BA.."],
    [bare, ".CBA..C..D..BA.."],
  ]) {
    await user.forgets();
    await user.visits(link);
    assert.equal(await user.board(), board);
  }
  await user.visits(bare.slice(0, -3));
  await user.reads("link is damaged");
  assert.equal(await user.board(), ".CBA..C..D..BA..");
});
