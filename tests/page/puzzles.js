// Puzzles with known answers.

export const SMALL = ".321..3..4..21..";
export const SMALL_SOLVED = "4321123434122143";
/** The blanks are the four cells in which its two solutions differ. */
export const TWO_WAYS = ".2.4.4.221434321";
export const EASY = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
export const EASY_SOLVED = "534678912672195348198342567859761423426853791713924856961537284287419635345286179";
/** EASY with 1 in place of its first 5, which repeats nothing and leaves no solution. */
export const MISTYPED = `1${EASY.slice(1)}`;
/** The 9x9 sample, filled until its next value takes several steps, some of them chains. */
export const CHAINED = "9...72.8..7..836..8...945.7.4.2.6.7....8.7.63...9.1...4357692186...18.5.....25..6";

/** A full grid of numbers, with boxes of `side` by `side`, row by row. */
export function fullGrid(side) {
  const size = side * side;
  return Array.from({ length: size * size }, (_, cell) => {
    const row = Math.floor(cell / size);
    return ((cell + row * side + Math.floor(row / side)) % size) + 1;
  });
}

/** `values` as text, with the first `blanks` cells of the first row left out. */
export const withBlanks = (values, blanks) => values.map((value, cell) => (cell < blanks ? "." : value)).join(" ");
