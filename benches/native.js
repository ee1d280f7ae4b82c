// Runs programs beside the browser: the makers of inputs, the peers and the command line.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../tests/browser/site.js";

const TARGET = process.env.CARGO_TARGET_DIR ?? join(ROOT, "target");
const FOLDER = join(TARGET, "bench");
const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
const CAPTURES = ["cut", "whole", "many-flows", "one-flow"];

export const hasData = Boolean(process.env.PCAPLAB_DATA);

const python = (program, script, ...words) =>
  execFileSync(program, [join(ROOT, "benches", script), ...words.map(String)], {
    env,
    stdio: "pipe",
  });

/** The path of an input, which is made the first time. */
export function input(kind, size) {
  const path = join(
    FOLDER,
    `${kind}-${size}${hasData ? "" : "-own"}.${CAPTURES.includes(kind) ? "pcap" : "csv"}`,
  );
  if (!existsSync(path)) {
    mkdirSync(FOLDER, { recursive: true });
    python("python", "inputs.py", kind, size, path + ".part");
    renameSync(path + ".part", path);
  }
  // Whoever read it first would otherwise wait for the disk.
  execFileSync("cksum", [path]);
  return path;
}

export const capturePeer = (tool, path) =>
  JSON.parse(python(process.env.CAPTURE_PYTHON, "capture_peers.py", tool, path));

export const modelPeer = (work, path, seed) =>
  JSON.parse(python("python", "model_peers.py", work, path, seed));

/** `undefined` if there is no such program. */
function timed(program, words) {
  const start = performance.now();
  const { error, status, stderr } = spawnSync(program, words, {
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (error?.code === "ENOENT") return undefined;
  if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
  return { seconds: (performance.now() - start) / 1000 };
}

export const nprint = (path) => timed("nprint", ["-4", "-t", "-P", path]);

export function commandLine(command, path, fragment) {
  const sets = [...new URLSearchParams(fragment)].flatMap((pair) => ["--set", pair.join("=")]);
  const output = join(FOLDER, "output");
  rmSync(output, { force: true });
  const words = [...command.split(" "), path, ...sets];
  return timed(
    join(TARGET, "release/pcaplab"),
    command.startsWith("export") ? [...words, "-o", output] : words,
  );
}
