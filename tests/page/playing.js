// Working on the board: typing, hints, mistakes, difficulty and new puzzles.

import assert from "node:assert/strict";

import { onPage } from "./browser.js";
import { CHAINED, EASY, EASY_SOLVED, SMALL, SMALL_SOLVED, TWO_WAYS, fullGrid, withBlanks } from "./puzzles.js";

onPage("a puzzle is typed row by row", async (user, page) => {
  await page.getByLabel("Size").selectOption("4×4");
  await user.presses("Empty board");
  await user.selects(0);
  await page.keyboard.type(".321 .4");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("3..4002");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowDown");
  await user.presses("1");
  assert.equal(await user.board(), SMALL);
  assert.equal(await user.text.inputValue(), ". 3 | 2 1\n. . | 3 .\n----+----\n. 4 | . .\n2 1 | . .\n");
  await user.presses("Solve");
  await user.reads("only solution");
});

onPage("numbers of two digits are typed as answers and as notes", async (user, page) => {
  await page.evaluate(() => (Date.now = () => 0));
  await user.pastes(withBlanks(fullGrid(4), 3));
  await user.enters(0, "12");
  await user.enters(1, "1");
  await user.chooses("Notes");
  await user.enters(2, "16");
  await user.enters(2, "3");
  assert.match(await user.board(" "), /^12 1 \. 4 /);
  assert.deepEqual(await page.locator(".pencil span").allTextContents(), ["3", "16"]);
  for (let step = 0; step < 4; step++) await user.presses("Undo");
  assert.match(await user.board(" "), /^\. \. \. 4 /);
});

onPage("mistakes are shown and erased, givens stay, and a full board is checked", async (user) => {
  await user.pastes(SMALL);
  await user.enters(1, "2");
  await user.reads("holds a given");
  await user.enters(0, "1");
  await user.enters(4, "1");
  await user.presses("Check");
  await user.reads("1 mistake. r1c1 is not 1.");
  assert.deepEqual(await user.marked("mistake"), [0]);
  await user.findsItAccessible();
  await user.presses("Erase it");
  await user.presses("Check");
  await user.reads("No mistakes so far. 8 cells to go.");
  for (const cell of [0, 5, 7, 8, 10, 11, 14, 15]) await user.enters(cell, SMALL_SOLVED[cell]);
  await user.reads("Finished");
});

onPage("a hint is drawn on the board and can be taken, with or without notes", async (user, page) => {
  await user.pastes(EASY);
  await user.chooses("Notes");
  await user.enters(2, "1");
  await user.enters(2, "2");
  await user.presses("Hint");
  await user.reads("lack its right value");
  await user.presses("Hint without my notes");
  await user.reads("Single", page.locator("#detail"));
  const [cell] = await user.marked("placed");
  assert.notDeepEqual(await user.marked("unit"), []);
  await user.findsItAccessible();
  await user.presses(`Put ${EASY_SOLVED[cell]} in r${Math.floor(cell / 9) + 1}c${(cell % 9) + 1}`);
  assert.deepEqual([await user.marked("answer"), (await user.board())[cell]], [[cell], EASY_SOLVED[cell]]);
});

onPage("a chain is drawn with arrows, a step at a time", async (user, page) => {
  await user.pastes(CHAINED);
  await user.presses("Hint");
  await user.reads("Step 1 of", page.locator("#detail"));
  const next = page.getByRole("button", { name: "Next step" });
  while (!(await page.locator("#links path").count()) && (await next.count())) await user.activates(next);
  assert.ok((await page.locator("#links path").count()) && (await page.locator(".holds").count()));
  await user.findsItAccessible();
});

onPage("a puzzle is rated, if it has exactly one solution", async (user) => {
  await user.pastes(EASY);
  await user.readsCaption("30 givens · easy (1.2)");
  await user.presses("Difficulty");
  await user.reads("This puzzle is easy (1.2). Its hardest step: Hidden Single.");
  await user.pastes(TWO_WAYS);
  for (const [action, wanted] of [
    ["Difficulty", "a difficulty"],
    ["Hint", "hints"],
  ]) {
    await user.presses(action);
    await user.reads(`several solutions. Only a puzzle with exactly one has ${wanted}.`);
  }
  await user.presses("Show them");
  await user.reads("2 solutions");
});

onPage("a new puzzle has the size and difficulty that were asked for, or says why not", async (user, page) => {
  const ask = async (size, difficulty) => {
    await page.getByLabel("Size").selectOption(size);
    await page.getByLabel("Difficulty of").selectOption(difficulty);
    await user.presses("New puzzle");
  };
  await ask("9×9", "Hard");
  await user.readsCaption(/^9×9 · \d+ givens · hard/);
  await ask("12×12", "Easy");
  await user.readsCaption(/^12×12 · 3×4 boxes · \d+ givens · easy/);
  const board = await user.board();
  await ask("4×4", "Expert");
  await user.reads("No expert 4×4");
  assert.equal(await user.board(), board);
});
