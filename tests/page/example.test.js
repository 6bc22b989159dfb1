// The example of fetch, served at EXAMPLE, calling a server of another origin.

import { SUDOKU_SERVER, file, onPage } from "./browser.js";

onPage("the example shows progress, answers, errors and cancelling", async (user, page) => {
  const [text, output] = [page.getByLabel("Puzzle"), page.locator("pre")];
  await user.visits(`${process.env.EXAMPLE}/?server=${SUDOKU_SERVER}`);
  await user.presses("Solve");
  await user.reads("VERDICT_UNIQUE 4321", output);
  await text.fill("nonsense");
  await user.presses("Solve");
  await user.reads("puzzle.text: line 1", output);
  await text.fill(file("tests/support/endless-25x25.txt"));
  await user.presses("Solve");
  await user.reads("of 625 cells", output);
  await user.presses("Cancel");
  await user.reads("Cancelled", output);
});
