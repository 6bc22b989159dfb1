// A short run through the page at SUDOKU_SERVER, in BROWSER: chromium or firefox, on the PATH.
// Playwright drives only its own build of Firefox, so this uses Puppeteer.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import puppeteer from "puppeteer-core";

import { EASY, EASY_SOLVED, TWO_WAYS } from "./puzzles.js";

const { SUDOKU_SERVER, BROWSER, SCREENSHOTS } = process.env;

test("a puzzle is typed into, hinted, solved, counted and made", async (t) => {
  const isFirefox = BROWSER.includes("firefox");
  const browser = await puppeteer.launch({
    browser: isFirefox ? "firefox" : "chrome",
    executablePath: execFileSync("which", [BROWSER]).toString().trim(),
    // The test's certificate is a throwaway, and Chromium has no sandbox for root.
    acceptInsecureCerts: true,
    args: !isFirefox && process.getuid?.() === 0 ? ["--no-sandbox"] : [],
    defaultViewport: { width: 1280, height: 800 },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  const shows = (selector, words) =>
    page.waitForFunction(
      (selector, words) => document.querySelector(selector).textContent.includes(words),
      {},
      selector,
      words,
    );
  const type = async (text, caption) => {
    await page.$eval("#text", (field) => (field.focus(), field.select()));
    await page.keyboard.type(text);
    await shows("#caption", caption);
  };

  await page.goto(SUDOKU_SERVER);
  await type(TWO_WAYS, "several solutions");
  await page.click("#solve");
  await shows("#status", "2 solutions");

  await type(EASY, "30 givens · easy");
  await page.click("[aria-label^=r1c3]");
  await page.keyboard.type("1");
  await page.click("#check");
  await shows("#status", "r1c3 is not 1");
  await page.click("#undo");
  await page.click("#hint");
  await page.waitForSelector(".placed");
  if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/short.png` });
  await page.reload();
  await page.click("#solve");
  await shows("#board", EASY_SOLVED);
  const { width, height } = await (await page.$("#board")).boundingBox();
  assert.ok(width > 500 && Math.abs(width - height) < 2, `the board is ${width} by ${height}`);

  await page.select("#size", "2x3");
  await page.click("#generate");
  await shows("#caption", "6×6");
  assert.deepEqual(faults, []);
});
