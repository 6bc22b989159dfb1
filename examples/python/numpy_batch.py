"""Solves a numpy array of puzzles through SolveBatch. Usage: numpy_batch.py [ADDRESS]."""

import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
import numpy as np
from numpy.typing import NDArray

from sudoku.v1 import sudoku_pb2 as pb
from sudoku.v1.sudoku_pb2_grpc import SudokuServiceStub

REQUEST_BYTES = 1 << 20  # The most puzzles that one request may hold.


def solve_all(
    stub: SudokuServiceStub, puzzles: NDArray[np.integer]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The verdicts and solutions of `puzzles`, of shape (count, N, N) and with 0 for a blank."""
    count, size, _ = puzzles.shape
    # The service takes one byte a cell. The bytes of an int64 array would be read as eight times
    # as many puzzles, and a value that does not fit a byte would wrap round without a word.
    if ((puzzles < 0) | (puzzles > size)).any():
        raise ValueError(f"cells must be from 0 to {size}")
    cells = puzzles.astype(np.uint8)

    def requests() -> Iterator[pb.SolveBatchRequest]:
        chunk = REQUEST_BYTES // size**2
        for start in range(0, count, chunk):
            packed = cells[start : start + chunk].tobytes()
            yield pb.SolveBatchRequest(size=size, puzzles=packed, check_unique=True)

    verdicts, solutions = bytearray(), bytearray()
    # gRPC sends from a thread of its own while this loop reads. Answers come in order.
    for response in stub.SolveBatch(requests()):
        verdicts.extend(response.verdicts)
        solutions.extend(response.solutions)
    return np.frombuffer(verdicts, np.uint8), np.frombuffer(solutions, np.uint8).reshape(
        cells.shape
    )


def example_puzzles(count: int) -> NDArray[np.int64]:
    """One puzzle, with its digits shuffled in `count` ways."""
    rows = (Path(__file__).parent.parent / "9x9.txt").read_text().splitlines()[1:]
    puzzle = np.array([[int(cell) for cell in row.replace(".", "0")] for row in rows])
    digits = np.random.default_rng(1).permuted(np.tile(np.arange(1, 10), (count, 1)), axis=1)
    return np.pad(digits, ((0, 0), (1, 0)))[:, puzzle]


if __name__ == "__main__":
    puzzles = example_puzzles(30_000)
    with grpc.insecure_channel(sys.argv[1] if sys.argv[1:] else "127.0.0.1:50051") as channel:
        verdicts, solutions = solve_all(SudokuServiceStub(channel), puzzles)
    print(f"{(verdicts == pb.VERDICT_UNIQUE).sum()} of {len(verdicts)} are unique")
    print(f"{((solutions == puzzles) | (puzzles == 0)).all(axis=(1, 2)).sum()} keep their givens")
    print(solutions[0])
