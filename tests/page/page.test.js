// The page in headless Chromium, against the server at SUDOKU_SERVER. Set CHROMIUM if the browser
// is not on the PATH, and SCREENSHOTS to a folder to keep pictures.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

const { SUDOKU_SERVER, CHROMIUM, SCREENSHOTS } = process.env;
const browser = await chromium.launch({ executablePath: CHROMIUM ?? execSync("command -v chromium").toString().trim() });
after(() => browser.close());

function onPage(name, steps, width = 1280) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width, height: 900 } });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("request", (request) => request.url().startsWith(SUDOKU_SERVER) || faults.push(request.url()));
    await page.goto(SUDOKU_SERVER);
    await steps(page);
    assert.deepEqual(faults, []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${name.replaceAll(" ", "-")}.png`, fullPage: true });
    await page.close();
  });
}

const says = (page, words) => page.getByRole("status").filter({ hasText: words }).waitFor();

async function solve(page, text) {
  await page.getByLabel("Puzzle, from").fill(text);
  await page.getByRole("button", { name: "Solve" }).click();
}

onPage("a sample 9x9 is solved from the keyboard", async (page) => {
  await page.getByLabel("Sample puzzle").selectOption("9x9");
  await page.waitForFunction(() => document.querySelector("textarea").value);
  await page.keyboard.press("Control+Enter");
  await says(page, "only solution");
  const rows = await page.locator("tr").allTextContents();
  assert.deepEqual(rows.map((row) => [...row].sort().join("")), Array(9).fill("123456789"));
});

onPage("a hard 25x25 fills live and can be cancelled", async (page) => {
  await solve(page, readFileSync(new URL("../support/endless-25x25.txt", import.meta.url), "utf8"));
  await page.locator("td:not(.given):not(:empty)").first().waitFor({ state: "attached" });
  await page.getByRole("button", { name: "Cancel" }).click();
  await says(page, "Cancelled");
  while (!(await (await fetch(`${SUDOKU_SERVER}/metrics`)).text()).includes("sudoku_searches_running 0"));
});

onPage("several solutions get a warning and marks", async (page) => {
  await solve(page, ".2.4\n.4.2\n2143\n4321");
  await says(page, "more than one solution");
  assert.deepEqual([await page.locator("table").count(), await page.locator("td.differs").count()], [2, 8]);
});

onPage("repeated givens are marked", async (page) => {
  await solve(page, "1....1\n" + "......\n".repeat(5));
  await says(page, "no solution");
  assert.deepEqual(await page.locator("td.conflict").allTextContents(), ["1", "1"]);
});

onPage("a reading error is put in words", async (page) => {
  await solve(page, "12..\n34.\n2143\n4321");
  await says(page, "line 2: row has 3 cells");
});

onPage("pasted text stays text", async (page) => {
  await page.route("**/v1/solve", (route) => route.fulfill({ status: 400, contentType: "application/json", body: '{"error":{"message":"<img src=x>"}}\n' }));
  await solve(page, "<img src=x>");
  await says(page, "<img src=x>");
  assert.equal(await page.locator("img").count(), 0);
});

onPage(
  "a 25x25 fits a phone",
  async (page) => {
    await solve(page, Array.from({ length: 625 }, (_, cell) => (cell < 25 ? cell + 1 : ".")).join(" "));
    await says(page, "more than one solution");
  },
  375,
);
