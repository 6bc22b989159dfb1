// Numbers, lists and ratings, as the page's sentences write them.

const LANGUAGE = "en";

/** "1 cell", "1,200 cells". `count` may be a string, since counts of solutions pass 2^53. */
export function counted(count, noun) {
  return `${BigInt(count).toLocaleString(LANGUAGE)} ${noun}${BigInt(count) === 1n ? "" : "s"}`;
}

export const listed = (items, type = "conjunction") => new Intl.ListFormat(LANGUAGE, { type }).format(items);
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const crossed = (text) => text.replace("x", "×");

export function duration(seconds) {
  const format = { maximumSignificantDigits: 2, maximumFractionDigits: 0, roundingPriority: "morePrecision" };
  const [amount, unit] = seconds < 1 ? [seconds * 1000, "ms"] : [seconds, "s"];
  return `${amount.toLocaleString(LANGUAGE, format)} ${unit}`;
}

/** For a job that the server ended after `seconds`. */
export function outOfTime(seconds) {
  return `The server's time limit ran out after ${duration(seconds)}`;
}

/** "medium (2.3)", or "at least expert (9.1)". */
export function graded({ difficulty, rating = 0, lowerBound }) {
  const grade = difficulty.replace("DIFFICULTY_", "").toLowerCase();
  return `${lowerBound ? "at least " : ""}${grade} (${rating.toFixed(1)})`;
}
