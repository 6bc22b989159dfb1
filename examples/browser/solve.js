// Calls Solve from a page of another origin, which the server's --allow-origin must list.
// Add ?server=URL to the page's address if the server is not on its default port.

const SERVER = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:50051";

/**
 * Each SolveResponse, as it arrives. Aborting `signal` stops the search on the server.
 * @param {string} text @param {AbortSignal} signal
 */
async function* solve(text, signal) {
  const response = await fetch(`${SERVER}/v1/solve`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ puzzle: { text }, checkUnique: true }),
    signal,
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    // A chunk can hold several lines, or end in the middle of one.
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      const event = JSON.parse(line);
      // An error is a line too, and can come after HTTP 200.
      if (event.error) throw new Error(event.error.message);
      yield event;
    }
  }
}

const output = document.querySelector("pre");
let search;

document.querySelector("#cancel").onclick = () => search?.abort();
document.querySelector("#solve").onclick = async () => {
  search?.abort();
  const mine = (search = new AbortController());
  try {
    for await (const { progress, outcome } of solve(document.querySelector("textarea").value, mine.signal)) {
      // Protobuf JSON leaves out a field that is 0 or empty.
      output.textContent = progress
        ? `${progress.filledCells ?? 0} of ${progress.totalCells} cells`
        : `${outcome.verdict}\n${outcome.solution?.text ?? ""}`;
    }
  } catch (error) {
    if (search === mine) output.textContent = mine.signal.aborted ? "Cancelled" : error.message;
  }
};
