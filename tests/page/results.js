// Solving: each verdict, each failure, and that a result belongs to the puzzle on screen.

import assert from "node:assert/strict";

import { SUDOKU_SERVER, file, onPage, until } from "./browser.js";
import { EASY, EASY_SOLVED, MISTYPED, SMALL, SMALL_SOLVED, TWO_WAYS, fullGrid, withBlanks } from "./puzzles.js";

const ENDLESS = file("tests/support/endless-25x25.txt");
const SMALL_SOLUTION = { cells: [...SMALL_SOLVED].map(Number) };

const isOnScreen = (locator) =>
  locator.evaluate((part) => {
    const { top, bottom } = part.getBoundingClientRect();
    return top > -1 && bottom < innerHeight + 1;
  });

onPage("a pasted puzzle is solved, with the answer on screen", async (user, page) => {
  await user.findsItAccessible();
  await user.solves(EASY);
  await user.reads("Solved. This is the only solution.");
  assert.equal(await user.board(), EASY_SOLVED);
  assert.ok((await isOnScreen(page.locator("#board"))) && (await isOnScreen(user.status)));
  await user.findsItAccessible();
});

onPage("a result goes when the text, the board or the sample changes", async (user) => {
  const edits = [
    () => user.text.press("End").then(() => user.text.press("Space")),
    () => user.chooses("Givens").then(() => user.enters(0, "4")),
    () => user.presses("9×9 sample"),
  ];
  for (const edit of edits) {
    await user.solves(SMALL);
    await user.reads("only solution");
    await edit();
    assert.doesNotMatch(await user.status.textContent(), /solution/);
    assert.deepEqual(await user.marked("solved"), []);
  }
});

onPage("a hanging request shows no old result, and ends when the text changes", async (user) => {
  await user.solves(SMALL);
  await user.reads("only solution");
  const { called } = await user.meetsStalled("solve");
  await user.presses("Solve");
  const { closed } = await called;
  assert.deepEqual([await user.status.textContent(), await user.board()], ["Solving…", SMALL]);
  await user.pastes(TWO_WAYS);
  await closed;
  assert.equal(await user.board(), TWO_WAYS);
});

onPage("a long search fills the board as it goes, and Cancel stops it on the server", async (user, page) => {
  await user.solves(ENDLESS);
  await page.locator(".guess").first().waitFor({ state: "attached" });
  await user.reads("of 625 cells filled", page.locator("#detail"));
  await user.presses("Cancel");
  await user.reads("Cancelled");
  assert.deepEqual(await user.marked("guess"), []);
  await until(async () =>
    (await (await fetch(`${SUDOKU_SERVER}/metrics`)).text()).includes("sudoku_searches_running 0"),
  );
});

onPage("a solution that is not yet proved unique says so", async (user, page) => {
  const progress = { phase: "PHASE_CHECKING_UNIQUENESS", filledCells: 9, totalCells: 16, solution: SMALL_SOLUTION };
  await user.meetsStalled("solve", { progress });
  await user.solves(SMALL);
  await user.reads("Checking that there is no other");
  assert.doesNotMatch(await page.locator("#result").textContent(), /filled/);
  await page.keyboard.press("Escape");
  await user.reads("valid, but it is not proved to be the only one");
  assert.equal(await user.board(), SMALL_SOLVED);
});

onPage("running out of time names the limit", async (user) => {
  await user.visits(process.env.HASTY_SERVER);
  await user.solves(ENDLESS);
  await user.reads(/^The server's time limit ran out after [\d.]+ m?s, before a solution/);
  await user.presses("Hint");
  await user.reads(/^The server's time limit ran out after [\d.]+ m?s, before the puzzle/);
  // This server refuses the time that the page asks for counting.
  await user.solves(TWO_WAYS);
  await user.reads("has 2 solutions");
});

onPage("failures are put in words, and can be tried again", async (user, page) => {
  const failures = [
    [(route) => route.abort(), "The server cannot be reached"],
    [
      (route) => route.fulfill({ status: 502, contentType: "text/html", body: "<h1>Bad Gateway</h1>" }),
      /^Something.*\(HTTP 502\)\.$/,
    ],
    [(route) => route.fulfill({ status: 500, json: { error: "upstream" } }), "HTTP 500"],
    [
      (route) =>
        route.fulfill({
          status: 429,
          contentType: "application/json",
          body: '{"error":{"status":"RESOURCE_EXHAUSTED"}}\n',
        }),
      "The server is busy",
    ],
    [
      (route) => route.fulfill({ contentType: "application/x-ndjson", body: '{"progress":{}}\n{"outc' }),
      "connection to the server was lost",
    ],
  ];
  await user.pastes(SMALL);
  for (const [answer, words] of failures) {
    await page.route("**/v1/solve", answer, { times: 1 });
    await user.presses("Solve");
    await user.reads(words);
  }
  await user.presses("Try again");
  await user.reads("only solution");
});

onPage("several solutions are counted and compared, and can be repaired", async (user, page) => {
  await user.solves(TWO_WAYS);
  await user.reads("This puzzle has 2 solutions. They differ in the 4 marked cells.");
  assert.deepEqual(await user.marked("differs"), [0, 2, 4, 6]);
  const first = await user.board();
  await user.presses("Show another");
  assert.deepEqual([first, await user.board()].sort(), ["1234341221434321", "3214143221434321"]);
  await user.presses("Show possible values");
  assert.deepEqual(await page.locator(".pencil").allTextContents(), Array(4).fill("1 3 "));
  await user.findsItAccessible();

  await user.presses("Repair it");
  await user.reads("exactly one solution");
  assert.equal((await user.marked("added")).length, 1);
  await user.presses("Solve");
  await user.reads("only solution");
});

onPage("a count is exact however large, and says when it is not", async (user, page) => {
  await page.getByLabel("Size").selectOption("6×6");
  await user.presses("Empty board");
  await user.presses("Solve");
  await user.reads("has 28,200,960 solutions");
  const outcome = { count: "6670903752021072936961", ending: "ENDING_TIMED_OUT", stats: { elapsed: "10s" } };
  const { called } = await user.meetsStalled("count", { outcome });
  await user.presses("Solve");
  (await called).response.end();
  await user.reads("has at least 6,670,903,752,021,072,936,961 solutions");
});

onPage("givens that repeat are marked as they are typed, and by Solve", async (user) => {
  await user.enters(0, "7");
  await user.enters(8, "7");
  await user.readsCaption("no solution");
  assert.deepEqual(await user.marked("clash"), [0, 8]);
  await user.presses("Solve");
  await user.reads(/no solution.*repeat/);
  await user.waits();
  assert.deepEqual([...(await user.marked("clash")), ...(await user.marked("suspect"))].sort(), [0, 8]);
});

onPage("a typo that repeats nothing is found, and can be repaired", async (user) => {
  await user.solves(MISTYPED);
  await user.reads(/no solution.*typo/);
  assert.ok((await user.marked("suspect")).includes(0));
  await user.findsItAccessible();
  await user.presses("Repair it");
  await user.reads("exactly one solution");
  await user.presses("Solve");
  await user.reads("only solution");
});

onPage("a 25x25 can be read, and is printed alone on one page", async (user, page) => {
  await user.solves(withBlanks(fullGrid(5), 25));
  await user.reads("only solution");
  assert.equal(await user.board(" "), fullGrid(5).join(" "));
  await user.findsItAccessible();
  assert.ok(
    await page
      .locator(".given")
      .first()
      .evaluate((cell) => parseFloat(getComputedStyle(cell).fontSize) >= 14),
  );
  assert.ok(await isOnScreen(user.status));
  if (user.touches) {
    await user.presses("Fit");
    assert.ok(await page.locator("#scroller").evaluate((part) => part.scrollWidth <= part.clientWidth));
    await user.presses("Fit");
  }

  await page.evaluate(() => (window.print = () => (document.title = "printed")));
  await user.presses("Print");
  assert.equal(await page.title(), "printed");
  for (const paper of [{ format: "A4" }, { format: "Letter", landscape: true }]) {
    assert.equal((await page.pdf(paper)).toString("latin1").match(/\/Type \/Page\b/g).length, 1);
  }
  await page.emulateMedia({ media: "print" });
  assert.equal(await page.locator("button:visible, input:visible, select:visible, textarea:visible").count(), 0);
  await page.emulateMedia({ media: null });
});
