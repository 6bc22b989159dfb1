"""An app's back end: a puzzle a day, and hints for it. Usage: daily.py UPSTREAM LISTEN.

GET /2024-03-01 gives that day's puzzle. POST there, with the player's 81 cells as a JSON list,
gives their mistakes or the next value. The solution never leaves the back end.
"""

import json
import os
import sys
from datetime import UTC, date, datetime
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc

from sudoku.v1 import sudoku_pb2 as pb
from sudoku.v1.sudoku_pb2_grpc import SudokuServiceStub

# Whoever knows a seed can make its puzzle, so set this to keep tomorrow's a secret.
SECRET = os.environ.get("DAILY_SECRET", "")
TIMEOUT_SECONDS = 10
BODY_LIMIT = 4096

Answer = dict[str, object]


@lru_cache
def puzzle_of(stub: SudokuServiceStub, day: date) -> pb.GeneratedPuzzle:
    """Every replica makes the same puzzle from a seed. Store it if it must outlast upgrades."""
    request = pb.GenerateRequest(
        seed=f"{SECRET}{day}", difficulty=pb.DIFFICULTY_MEDIUM, symmetry=pb.SYMMETRY_ROTATE180
    )
    events = stub.Generate(request, timeout=TIMEOUT_SECONDS)
    [made] = [event.puzzle for event in events if event.HasField("puzzle")]
    return made


def hint(stub: SudokuServiceStub, puzzle: pb.Grid, cells: list[int]) -> Answer:
    request = pb.HintRequest(puzzle=puzzle, entries=pb.Grid(cells=cells))
    response = stub.Hint(request, timeout=TIMEOUT_SECONDS)
    if not response.steps:  # With no mistakes either, the grid is finished.
        return {"mistakes": [mistake.cell for mistake in response.mistakes]}
    [placed] = response.steps[-1].placed
    why = [step.text for step in response.steps]
    return {"cell": placed.cell, "value": placed.value, "why": why}


class Handler(BaseHTTPRequestHandler):
    stub: SudokuServiceStub
    timeout = TIMEOUT_SECONDS

    def answer(self) -> tuple[int, Answer]:
        day = date.fromisoformat(self.path[1:])
        if day > datetime.now(UTC).date():
            return 404, {"error": "that day has not come"}
        made = puzzle_of(self.stub, day)
        if self.command == "GET":
            return 200, {"cells": list(made.puzzle.cells), "rating": made.rating}
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= BODY_LIMIT:
            return 413, {"error": "send 81 cells"}
        return 200, hint(self.stub, made.puzzle, json.loads(self.rfile.read(length)))

    def do_GET(self) -> None:
        try:
            status, answer = self.answer()
        except (ValueError, TypeError) as error:
            status, answer = 400, {"error": str(error)}
        except grpc.RpcError as error:
            is_players_fault = error.code() == grpc.StatusCode.INVALID_ARGUMENT
            status = 400 if is_players_fault else 503
            answer = {"error": error.details() if is_players_fault else "try again later"}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET


if __name__ == "__main__":
    upstream, listen = sys.argv[1:]
    host, port = listen.rsplit(":", 1)
    with grpc.insecure_channel(upstream) as channel:
        Handler.stub = SudokuServiceStub(channel)
        ThreadingHTTPServer((host, int(port)), Handler).serve_forever()
