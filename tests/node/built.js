/** The repository, what `make` has built from it, and a way to run that. */

import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
export const examplePlugin = join(target, "house-rules.wasm");

export const read = (path) => readFileSync(join(root, path), "utf8");

/** Paths from the repository's root. */
export function filesIn(folder, ending) {
  const names = readdirSync(join(root, folder), { recursive: true });
  return names.filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
}

/** Also the home folder of what is run, so that no test touches the user's cache. */
export const scratch = mkdtempSync(join(tmpdir(), "podfit-"));
after(() => rmSync(scratch, { recursive: true }));

export function run(program, ...args) {
  const result = spawnSync(program, args, { cwd: root, encoding: "utf8", env: { HOME: scratch }, maxBuffer: 1 << 28 });
  if (result.error) {
    throw result.error;
  }
  return result;
}

export function podfit(...args) {
  return run(join(target, "release/podfit"), ...args);
}

export function report(...args) {
  const { stdout, stderr } = podfit(...args, "-o", "json");
  if (!stdout) {
    throw new Error(stderr);
  }
  return JSON.parse(stdout);
}
