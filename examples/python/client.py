"""Calls each RPC. Usage: client.py [ADDRESS]. docs/api.md shows how to generate the stubs."""

import sys
from pathlib import Path

import grpc
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from sudoku.v1 import sudoku_pb2 as pb
from sudoku.v1.sudoku_pb2_grpc import SudokuServiceStub

EASY = (Path(__file__).parent.parent / "9x9.txt").read_text()
HARD = (Path(__file__).parent.parent / "25x25.txt").read_text()


def solve(stub: SudokuServiceStub) -> None:
    for event in stub.Solve(pb.SolveRequest(puzzle=pb.Grid(text=EASY))):
        if event.HasField("progress"):
            print(f"progress: {event.progress.filled_cells} of {event.progress.total_cells} cells")
        else:
            print(event.outcome.solution.text, end="")


def check_unique(stub: SudokuServiceStub) -> None:
    response = stub.CheckUnique(pb.CheckUniqueRequest(puzzle=pb.Grid(cells=[0] * 81)))
    print("empty grid:", pb.Verdict.Name(response.outcome.verdict))


def batch(stub: SudokuServiceStub) -> None:
    lines = ["0321003004002100", "1100000000000000"]
    packed = bytes(int(cell) for line in lines for cell in line)
    requests = [pb.SolveBatchRequest(size=4, puzzles=packed, check_unique=True)]
    for response in stub.SolveBatch(iter(requests)):
        print("batch:", *map(pb.Verdict.Name, response.verdicts))


def deadline(stub: SudokuServiceStub) -> None:
    try:
        stub.CheckUnique(pb.CheckUniqueRequest(puzzle=pb.Grid(text=HARD)), timeout=0.1)
    except grpc.RpcError as error:
        print("deadline:", error.code().name)


def cancel(stub: SudokuServiceStub) -> None:
    events = stub.Solve(pb.SolveRequest(puzzle=pb.Grid(text=HARD), check_unique=True))
    for event in events:
        if event.progress.stats.backtracks > 0:
            events.cancel()
            print("cancelled after", event.progress.stats.backtracks, "backtracks")
            return


def read_error(stub: SudokuServiceStub) -> None:
    try:
        stub.CheckUnique(pb.CheckUniqueRequest(puzzle=pb.Grid(cells=[0] * 80)))
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.INVALID_ARGUMENT:
            raise
        bad_request = error_details_pb2.BadRequest()
        rpc_status.from_call(error).details[0].Unpack(bad_request)
        for violation in bad_request.field_violations:
            print(f"bad field {violation.field}: {violation.description}")


if __name__ == "__main__":
    with grpc.insecure_channel(sys.argv[1] if sys.argv[1:] else "127.0.0.1:50051") as channel:
        for example in (solve, check_unique, batch, deadline, cancel, read_error):
            example(SudokuServiceStub(channel))
