import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { examplePlugin, podfit, read, report, root, run, scratch, target } from "./built.js";

function fromNode(...args) {
  const module = join(scratch, "podfit.wasm");
  podfit("module", "-o", module);
  const { stdout, stderr } = run(process.execPath, "tests/node/host.js", module, ...args);
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

test("a host in Node gives the command line's report", () => {
  const expected = report("check", "examples/limit-range.yaml");
  assert.ok(expected.findings.length > 0);
  assert.deepEqual(fromNode("examples/limit-range.yaml"), expected);
});

test("it does so with a plugin, over many chunks and many of the command line's batches", () => {
  const [range, deployment] = read("examples/plugin/orders.yaml").split("---\n");
  const copies = Array.from({ length: 300 }, (_, index) => deployment.replaceAll("orders", `orders-${index}`));
  const file = join(scratch, "fleet.yaml");
  writeFileSync(file, [range, ...copies].join("---\n"));

  const expected = report("check", file, "--plugin", examplePlugin);
  assert.equal(expected.findings.filter(({ rule }) => rule.startsWith("house-rules/")).length, 900);
  assert.deepEqual(fromNode(file, examplePlugin), expected);
});

test("the library's example runs", () => {
  const [qos, ...resizes] = run(join(target, "release/examples/embed")).stdout.trim().split("\n");
  assert.match(qos, /^Pod web: /);
  assert.deepEqual(resizes, [
    "cpu=500m: InPlace",
    "cpu=2: Rejected",
    "memory=256Mi: NoChange",
    "memory=512Mi: Restart",
  ]);
});

test("the bare library has no compiler, and nothing of the command line or the server", () => {
  const crates = (...flags) => {
    const args = ["tree", "--locked", "-p", "podfit", "--edges", "normal", "--prefix", "none", ...flags];
    const lines = execFileSync("cargo", args, { cwd: root, encoding: "utf8" }).split("\n");
    return ["axum", "clap", "cranelift-codegen", "kube", "plotters", "rustls", "serde_yaml", "tokio"].filter((name) =>
      lines.some((line) => line.startsWith(`${name} `)),
    );
  };
  assert.equal(crates().length, 8);
  assert.deepEqual(crates("--no-default-features"), []);
  assert.deepEqual(crates("--no-default-features", "--features", "plugins"), ["cranelift-codegen"]);
});
