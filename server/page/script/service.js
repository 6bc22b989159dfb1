// Calls to the service, and its failures in the words of the page.

const UNREACHABLE = "The server cannot be reached. Check your connection.";
const CUT_OFF = "The connection to the server was lost before the answer came.";
const WORDS_FOR_STATUS = {
  RESOURCE_EXHAUSTED: "The server is busy. Try again in a moment.",
  UNAVAILABLE: "The server is restarting. Try again in a moment.",
  PERMISSION_DENIED: "The server takes no calls from a page at this address. Whoever runs it can allow them.",
  ABORTED: CUT_OFF,
  CANCELLED: CUT_OFF,
};

/** A message for the user. `error` is the service's own account, if it gave one. */
export class Failure extends Error {
  constructor(message, error = {}) {
    super(message);
    this.error = error;
  }
}

/** Each message that `rpc` answers `request` with. */
async function* stream(rpc, request, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await reach(`v1/${rpc}`, { method: "POST", headers, body: JSON.stringify(request), signal });
  if (!response.headers.get("Content-Type")?.includes("json")) throw foreign(response);
  for await (const message of messagesOf(response)) {
    signal.throwIfAborted();
    const { error } = message;
    if (error?.field === "time_limit" && request.timeLimit) {
      // This server allows less than the page wanted, and its own limit will do.
      return yield* stream(rpc, { ...request, timeLimit: undefined }, signal);
    }
    if (error?.status) throw new Failure(WORDS_FOR_STATUS[error.status] ?? `The server says: ${error.message}`, error);
    if (error || !response.ok) throw foreign(response);
    yield message;
  }
}

/** The first message that `isLast`. Each one before it goes to `onEarlier`. */
export async function call(rpc, request, signal, isLast = () => true, onEarlier = () => {}) {
  let last;
  // Reading to the end lets the browser use the connection again.
  for await (const message of stream(rpc, request, signal)) {
    if (isLast(message)) last ??= message;
    else if (!last) onEarlier(message);
  }
  signal.throwIfAborted();
  if (!last) throw new Failure(CUT_OFF);
  return last;
}

/** The outcome of an RPC that sends progress until it has one. */
export async function follow(rpc, request, signal, onProgress) {
  const onEarlier = ({ progress }) => onProgress(progress);
  return (await call(rpc, request, signal, (message) => message.outcome, onEarlier)).outcome;
}

/** The answer, and the seconds that it took. */
export async function timed(answer) {
  const start = performance.now();
  return [await answer, (performance.now() - start) / 1000];
}

export async function sample(name, signal) {
  const response = await reach(`samples/${name}`, { signal });
  if (!response.ok) throw foreign(response);
  const text = await response.text().catch(fail(CUT_OFF));
  signal.throwIfAborted();
  return text;
}

const reach = (path, options) => fetch(path, options).catch(fail(UNREACHABLE));

const fail = (message) => () => {
  throw new Failure(message);
};

/** For an answer that is not the service's, such as a proxy's own page. */
function foreign({ status }) {
  return new Failure(`Something between you and the server answered in its place (HTTP ${status}).`);
}

async function* messagesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const parse = (line) => {
    try {
      return JSON.parse(line) ?? {};
    } catch {
      throw foreign(response);
    }
  };
  let unfinished = "";
  for (;;) {
    const { done, value } = await reader.read().catch(fail(CUT_OFF));
    if (done) break;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    yield* lines.map(parse);
  }
  if (!response.ok) throw foreign(response);
}
