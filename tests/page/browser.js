// What the tests share. They need the server at SUDOKU_SERVER, and Chromium on the PATH or named by
// CHROMIUM. Set SCREENSHOTS to a folder to keep a picture of each test's end,
// and PATIENCE_MS to wait less for what does not happen.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const { SUDOKU_SERVER, SCREENSHOTS } = process.env;
const SCREENS = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true },
};

export const file = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

const faults = [];
// Tests share a tab for each screen, since a new one takes longer to start than most tests to run.
const tabs = {};
for (const [screen, options] of Object.entries(SCREENS)) {
  const context = await browser.newContext({ ...options, permissions: ["clipboard-read", "clipboard-write"] });
  context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 30_000));
  context.on("weberror", (error) => faults.push(error.error()));
  context.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || faults.push(request.url()));
  tabs[screen] = await context.newPage();
}

/** Runs `steps` as a new user on each screen. No test may throw in the page, call elsewhere or scroll sideways. */
export function onPage(name, steps) {
  for (const [screen, page] of Object.entries(tabs)) {
    test(`${name} (${screen})`, async (t) => {
      const user = new User(page, SCREENS[screen].hasTouch, t);
      await user.visits(SUDOKU_SERVER);
      try {
        await steps(user, page);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
      } finally {
        if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${t.name.replace(/\W+/g, "-")}.png` });
        await page.unrouteAll();
        await user.forgets();
      }
      assert.deepEqual(faults.splice(0), []);
    });
  }
}

export async function until(condition) {
  while (!(await condition())) await new Promise((resume) => setTimeout(resume, 10));
}

class User {
  constructor(page, touches, test) {
    Object.assign(this, { page, touches, test, text: page.locator("#text"), status: page.locator("#status") });
  }

  visits(url) {
    return this.page.goto(url);
  }

  /** Leaves the page, which may still be saving, and then clears what it has saved. */
  async forgets() {
    await this.visits(new URL("/healthz", this.page.url()).href);
    await this.page.evaluate(() => [localStorage, sessionStorage].forEach((store) => store.clear()));
  }

  activates(locator) {
    return this.touches ? locator.tap() : locator.click();
  }

  presses(name) {
    return this.activates(this.page.getByRole("button", { name, exact: true }));
  }

  selects(cell) {
    return this.activates(this.page.locator("[role=gridcell]").nth(cell));
  }

  chooses(mode) {
    return this.activates(this.page.getByRole("radio", { name: mode }));
  }

  /** Puts `label` in `cell`: by the keypad on a phone, and by the keyboard elsewhere. */
  async enters(cell, label) {
    await this.selects(cell);
    await (this.touches ? this.presses(label) : this.page.keyboard.type(label));
  }

  /** Pastes over the text, and waits until the page has read it. */
  async pastes(text) {
    await this.text.fill(text);
    await this.page.locator("#caption:has-text('given'), #result.bad").first().waitFor();
    await this.waits();
  }

  async solves(text) {
    await this.text.fill(text);
    await this.presses("Solve");
  }

  waits() {
    return this.page.locator("#result[data-busy=false]").waitFor();
  }

  async reads(words, place = this.status) {
    await place
      .filter({ hasText: words })
      .waitFor()
      .catch(async () => {
        assert.fail(`expected ${words}, but the page says: ${await place.textContent()}`);
      });
  }

  readsCaption(words) {
    return this.reads(words, this.page.locator("#caption"));
  }

  /** The board's values, with a dot for a blank. */
  board(separator = "") {
    const values = (cells) => cells.map(({ firstChild }) => firstChild?.nodeValue ?? ".");
    return this.page
      .locator("[role=gridcell]")
      .evaluateAll(values)
      .then((values) => values.join(separator));
  }

  /** The cells that have the mark `kind`. */
  marked(kind) {
    const find = (cells, kind) => cells.flatMap((cell, index) => (cell.classList.contains(kind) ? [index] : []));
    return this.page.locator("[role=gridcell]").evaluateAll(find, kind);
  }

  async copied() {
    await this.reads("Copied");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Answers `rpc` with `messages`, and then stays silent. Gives `{response}` once it is called. */
  async meetsStalled(rpc, ...messages) {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    this.test.after(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}/`;
    await this.page.route(`**/v1/${rpc}`, (route) => route.continue({ url }), { times: 1 });
    const called = once(server, "request").then(([, response]) => {
      response.writeHead(200, { "Content-Type": "application/x-ndjson" });
      for (const message of messages) response.write(`${JSON.stringify(message)}\n`);
      return { response, closed: once(response, "close") };
    });
    return { called };
  }

  async findsItAccessible() {
    if (!(await this.page.evaluate(() => "axe" in window))) await this.page.evaluate(axe.source);
    for (const colorScheme of ["dark", "light"]) {
      await this.page.emulateMedia({ colorScheme });
      const { violations } = await this.page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
      assert.deepEqual(
        violations.flatMap(({ id, nodes }) => nodes.map((node) => `${colorScheme} ${id}: ${node.html}`)),
        [],
      );
    }
  }
}
