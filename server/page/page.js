// Sends the pasted text to v1/solve and draws each event. Text reaches the page only through
// textContent, never as HTML.

/** @typedef {{cells: number[], boxShape: {rows: number, columns: number}, text: string, symbols?: string}} Grid */

const PHASES = {
  PHASE_QUEUED: "Waiting for a free thread…",
  PHASE_SEARCHING: "Searching…",
  PHASE_CHECKING_UNIQUENESS: "Solved. Checking that no other solution exists…",
};

const [form, text, cancel, sample, box, symbols, status, counts, grids] =
  ["form", "text", "cancel", "sample", "box", "symbols", "status", "counts", "grids"].map((id) =>
    document.getElementById(id),
  );

/** @type {AbortController | undefined} */
let running;

/** @param {string} message @param {string} kind */
function say(message, kind = "") {
  // Screen readers announce every change, even to the same words.
  if (status.textContent !== message) status.textContent = message;
  status.className = kind;
}

/** Each cell as the server wrote it, in the puzzle's own symbols. @param {Grid} grid */
function labels(grid) {
  const rows = grid.text.trimEnd().split("\n");
  return rows.flatMap((row) => (row.includes(" ") ? row.split(" ") : [...row]));
}

/**
 * @param {string} caption @param {Grid} grid @param {Grid} puzzle
 * @param {(cell: number) => string | undefined} markOf
 */
function draw(caption, grid, puzzle, markOf = () => undefined) {
  const { rows, columns } = grid.boxShape;
  const size = rows * columns;
  const table = document.createElement("table");
  table.createCaption().textContent = caption;
  labels(grid).forEach((label, index) => {
    const [row, column] = [Math.floor(index / size), index % size];
    const cell = (table.rows[row] ?? table.insertRow()).insertCell();
    cell.textContent = grid.cells[index] ? label : "";
    cell.classList.toggle("given", puzzle.cells[index] > 0);
    cell.classList.toggle("box-top", row % rows === 0);
    cell.classList.toggle("box-left", column % columns === 0);
    const mark = markOf(index);
    if (mark) {
      cell.classList.add(mark);
      cell.setAttribute("aria-label", `${label}, ${mark}`);
    }
  });
  const figure = document.createElement("figure");
  figure.style.setProperty("--size", size);
  figure.append(table);
  return figure;
}

function showCounts({ elapsed = "0s", backtracks = 0 }, filled = "") {
  const seconds = parseFloat(elapsed);
  const time = seconds < 1 ? `${(seconds * 1000).toFixed(1)} ms` : `${seconds.toFixed(1)} s`;
  counts.textContent = `${time}, ${filled}${Number(backtracks).toLocaleString()} backtracks`;
}

/** @param {Grid} puzzle */
function showProgress({ phase, stats, filledCells = 0, totalCells, partialGrid, solution }, puzzle) {
  say(PHASES[phase]);
  showCounts(stats, `${filledCells} of ${totalCells} cells filled, `);
  grids.replaceChildren(draw(solution ? "Solution" : "So far", solution ?? partialGrid, puzzle));
}

function showOutcome({ verdict, puzzle, solution, otherSolution, conflicts = [], stats }) {
  showCounts(stats);
  const { rows, columns } = puzzle.boxShape;
  const hint = rows === columns || box.value ? "" : ` Boxes were read as ${rows}×${columns}; set the box shape if that is wrong.`;
  if (verdict === "VERDICT_MULTIPLE") {
    const differs = (cell) => (solution.cells[cell] !== otherSolution.cells[cell] ? "differs" : undefined);
    const count = solution.cells.filter((_, cell) => differs(cell)).length;
    say(`This puzzle has more than one solution. These two differ in the ${count} marked cells.${hint}`, "warning");
    grids.replaceChildren(
      draw("One solution", solution, puzzle, differs),
      draw("Another solution", otherSolution, puzzle, differs),
    );
    return;
  }
  const repeated = new Set(conflicts.flatMap((conflict) => conflict.cells));
  const markOf = (cell) => (repeated.has(cell) ? "conflict" : undefined);
  grids.replaceChildren(draw(solution ? "Solution" : "Puzzle", solution ?? puzzle, puzzle, markOf));
  if (verdict === "VERDICT_UNIQUE") {
    say("Solved. This is the only solution.", "success");
  } else if (verdict === "VERDICT_TIMED_OUT") {
    say(solution ? "Solved, but time ran out before uniqueness was proved." : "Time ran out.", "warning");
  } else {
    const cause = repeated.size ? ": the marked givens repeat a value in a row, column or box" : "";
    say(`This puzzle has no solution${cause}.${hint}`, "error");
  }
}

/** @param {Response} response */
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** @param {AbortSignal} signal */
async function solve(signal) {
  const [rows, columns] = box.value.split(/[x×]/).map(Number);
  const boxShape = box.value ? { rows, columns } : undefined;
  const response = await fetch("v1/solve", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({
      puzzle: { text: text.value || " ", boxShape, symbols: symbols.value.trim() },
      checkUnique: true,
      includePartialGrid: true,
    }),
    signal,
  });
  if (!response.headers.get("Content-Type")?.includes("json")) throw new Error(await response.text());
  let puzzle;
  for await (const { progress, outcome, error } of events(response)) {
    signal.throwIfAborted();
    if (error) throw new Error(error.message.replace(/^puzzle\.\w+: /, "").replaceAll("box_shape", "box shape"));
    if (outcome) return showOutcome(outcome);
    puzzle ??= progress.puzzle;
    showProgress(progress, puzzle);
  }
  throw new Error("the connection ended before the answer came");
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  running?.abort();
  const mine = (running = new AbortController());
  cancel.disabled = false;
  grids.replaceChildren();
  counts.textContent = "";
  try {
    await solve(mine.signal);
  } catch (error) {
    if (running !== mine) return;
    if (mine.signal.aborted) say("Cancelled.");
    else say(`Could not solve this: ${error.message}`, "error");
  }
  if (document.activeElement === cancel) text.focus();
  cancel.disabled = true;
});

cancel.addEventListener("click", () => running?.abort());

sample.addEventListener("change", async () => {
  if (!sample.value) return;
  text.value = await (await fetch(`samples/${sample.value}`)).text();
  box.value = symbols.value = "";
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") running?.abort();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
