// Calls Solve and CheckUnique. Usage: node client.js [ADDRESS]

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import googleProtos from "google-proto-files";

const path = (relative) => join(import.meta.dirname, relative);
const easy = { text: readFileSync(path("../9x9.txt"), "utf8") };
const hard = { text: readFileSync(path("../25x25.txt"), "utf8") };

const options = { enums: String, longs: Number, defaults: true };
const { sudoku } = grpc.loadPackageDefinition(loadSync(path("../../proto/sudoku/v1/sudoku.proto"), options));
const client = new sudoku.v1.SudokuService(process.argv[2] ?? "127.0.0.1:50051", grpc.credentials.createInsecure());
const checkUnique = promisify(client.checkUnique.bind(client));

// Streamed progress.
for await (const { progress, outcome } of client.solve({ puzzle: easy })) {
  console.log(progress ? `progress: ${progress.filledCells} of ${progress.totalCells} cells` : outcome.solution.text.trim());
}

const { outcome } = await checkUnique({ puzzle: { cells: Array(81).fill(0) } });
console.log("empty grid:", outcome.verdict);

// A deadline.
await checkUnique({ puzzle: hard }, { deadline: Date.now() + 100 }).catch((error) => {
  console.log("deadline:", grpc.status[error.code]);
});

// Cancelling. Leaving the loop alone would not stop the search.
const events = client.solve({ puzzle: hard, checkUnique: true });
for await (const { progress } of events) {
  if (progress?.stats.backtracks > 0) {
    events.cancel();
    console.log("cancelled after", progress.stats.backtracks, "backtracks");
    break;
  }
}

// An error's details.
await checkUnique({ puzzle: { cells: Array(80).fill(0) } }).catch((error) => {
  if (error.code !== grpc.status.INVALID_ARGUMENT) throw error;
  const files = ["rpc/status.proto", "rpc/error_details.proto"].map((file) => googleProtos.getProtoPath(file));
  const types = googleProtos.loadSync(files);
  const status = types.lookupType("google.rpc.Status").decode(error.metadata.get("grpc-status-details-bin")[0]);
  const { fieldViolations } = types.lookupType("google.rpc.BadRequest").decode(status.details[0].value);
  for (const { field, description } of fieldViolations) console.log(`bad field ${field}: ${description}`);
});

client.close();
