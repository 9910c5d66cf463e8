/** Input just past each limit of docs/limits.md gets its refusal, within a cap on memory and time. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { read, scratch, target } from "./built.js";

const MIB = 2 ** 20;
/** A guard against a hang, and no measure of speed. */
const KILL_AFTER_MS = 60_000;

const many = (count, item) => Array.from({ length: count }, (_, index) => item(index));

/** The constants of limits.rs, whose values are products and shifts. */
const LIMITS = Object.fromEntries(
  [...read("policy-core/src/limits.rs").matchAll(/^pub\S* const (\w+):[^=]+= ([^;]+);/gm)].map(([, name, value]) => {
    const factors = value.replaceAll("_", "").replace("MIB", MIB).split(" * ");
    const shifted = ([number, bits = 0]) => number * 2 ** bits;
    return [name, factors.reduce((product, factor) => product * shifted(factor.split(" << ")), 1)];
  }),
);

let files = 0;
function file(text) {
  const path = join(scratch, `input-${files++}`);
  writeFileSync(path, text);
  return path;
}

/** `ulimit -d` counts the memory that can be written, and not the address space that wasmtime reserves. */
function capped(args, mebibytes = 256) {
  const shell = ["-c", `ulimit -d ${mebibytes << 10} && exec "$@"`, "-", join(target, "release/podfit"), ...args];
  const options = { cwd: scratch, encoding: "utf8", env: {}, timeout: KILL_AFTER_MS, maxBuffer: 64 * MIB };
  const result = spawnSync("/bin/sh", shell, options);
  assert.ifError(result.error);
  return result;
}

function assertRefused(args, message, mebibytes) {
  const { status, stderr } = capped(args, mebibytes);
  assert.match(stderr, message);
  assert.equal(status, 2);
}

const object = (apiVersion, kind, name, spec) =>
  `---\n${JSON.stringify({ apiVersion, kind, metadata: { name }, spec })}\n`;
const container = (name, requests = { cpu: "100m" }) => ({ name, image: "app", resources: { requests } });
const containers = (count) => many(count, (index) => container(`c${index}`));
const pod = (name, spec) => object("v1", "Pod", name, { containers: containers(1), ...spec });
const scenario = (spec) => object("podfit/v1", "Scenario", "test", spec);

function deployment(replicas, spec, name = "web") {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: containers(1), ...spec } };
  return object("apps/v1", "Deployment", name, { replicas, selector: { matchLabels: labels }, template });
}

function hpa(maxReplicas, metrics) {
  const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
  return object("autoscaling/v2", "HorizontalPodAutoscaler", "web", { scaleTargetRef, maxReplicas, metrics });
}

/** The findings of `text`. The pod that follows it must still be admitted. */
function findings(text, mebibytes) {
  const { stdout, stderr } = capped(["check", "-o", "json", file(`${text}\n${pod("after")}`)], mebibytes);
  assert.ok(stdout, stderr);
  const report = JSON.parse(stdout);
  assert.ok(report.workloads.some(({ name, admitted }) => name === "after" && admitted));
  return report.findings;
}

function assertLimitFound(text, message) {
  const found = findings(text).filter(({ rule }) => rule === "input-limit");
  assert.equal(found.length, 1);
  assert.match(found[0].message, message);
}

test("each constant of limits.rs stands in the docs with its value", () => {
  const lines = read("docs/limits.md").split("\n");
  assert.equal(Object.keys(LIMITS).length, read("policy-core/src/limits.rs").match(/^pub/gm).length);
  for (const [name, value] of Object.entries(LIMITS)) {
    const [unit, size] = Object.entries({ " TiB": 2 ** 40, " MiB": MIB, "": 1 }).find(([, size]) => value % size === 0);
    const shown = `${(value / size).toLocaleString("en")}${unit}`;
    const line = lines.find((line) => line.includes(`\`${name}\``)) ?? "";
    assert.match(line, new RegExp(` ${shown}(?!,?\\d)`), `docs/limits.md must give ${name} as ${shown}`);
  }
  const named = lines.flatMap((line) => [...line.matchAll(/`([A-Z_]+)`/g)].map(([, name]) => name));
  assert.deepEqual(named.sort(), Object.keys(LIMITS).sort());
});

test("the cap on memory is in force", () => {
  const text = `apiVersion: v1\nkind: ConfigMap\ndata: {a: ${"x".repeat(24 * MIB)}}\n${pod("after")}`;
  assert.equal(capped(["check", file(text)]).status, 0);
  assert.notEqual(capped(["check", file(text)], 16).status, 0);
});

test("a document's size", () => {
  const long = "x".repeat(LIMITS.DOCUMENT_BYTES);
  for (const text of [`a: ${long}`, `{"a": "${long}"}`, `kind: List\nitems:\n- a: ${long}\n- b: 1`]) {
    assertLimitFound(text, /larger than 32 MiB/);
  }
});

test("nesting", () => {
  for (const text of ["[".repeat(MIB), '{"a":'.repeat(MIB), `${"- ".repeat(MIB)}a`]) {
    assertLimitFound(text, /more than 200 levels/);
  }
});

test("aliases", () => {
  const tenfold = (index) => `a${index + 1}: &a${index + 1} [${many(10, () => `*a${index}`)}]`;
  assertLimitFound(`a0: &a0 x\n${many(30, tenfold).join("\n")}`, /more than 100 times/);
  const merged = (index) => `a${index + 1}: &a${index + 1} {x: {<<: *a${index}}, y: {<<: *a${index}}}`;
  assertLimitFound(`a0: &a0 {x: 1}\n${many(60, merged).join("\n")}`, /more than 100 times/);
});

test("containers and resources", () => {
  assertLimitFound(pod("a", { containers: containers(LIMITS.CONTAINERS_PER_POD + 1) }), /more than 1000 containers/);
  const injectedSidecars = many(50_000, (index) => ({ container: container(`s${index}`) }));
  assertLimitFound(scenario({ injectedSidecars }), /more than 1000 containers/);
  const requests = Object.fromEntries(many(LIMITS.RESOURCES_PER_LIST + 1, (index) => [`example.com/r${index}`, 1]));
  assertLimitFound(pod("a", { containers: [container("a", requests)] }), /more than 1000 resources/);
});

test("faults and problems", () => {
  const unknown = Object.fromEntries(many(50_000, (index) => [`field${index}`, 1]));
  const faults = findings(pod("a", unknown)).filter(({ rule }) => rule === "unknown-field");
  assert.equal(faults.length, LIMITS.FAULTS_PER_OBJECT);
  assertLimitFound("---\na: b: c\n".repeat(2 * LIMITS.PROBLEMS_PER_SOURCE), /more than 10000 problems/);
});

test("many problems on one long line", () => {
  const repeated = '"a": "", '.repeat(2 * LIMITS.PROBLEMS_PER_SOURCE);
  const found = findings(`{"kind": "ConfigMap", "data": {"b": "${"x".repeat(24 * MIB)}", ${repeated}"c": ""}}`);
  assert.equal(found.at(-1).column - found.at(-2).column, '"a": "", '.length);
});

test("a ComputeClass's rungs", () => {
  const priorities = many(LIMITS.RUNGS_PER_CLASS + 1, () => ({ machineFamily: "n4" }));
  const found = findings(object("cloud.google.com/v1", "ComputeClass", "main", { priorities }));
  assert.match(found.map(({ message }) => message).join(), /refused: spec.priorities has 1001 entries/);
});

test("patches", () => {
  const resize = (patch) => ["resize", "-f", file(pod("web")), "--type", "json", "--patch-file", file(patch)];
  assertRefused(resize(`["${"x".repeat(LIMITS.PATCH_BYTES)}"]`), /larger than the API server's 3 MiB/);
  for (const [operations, message] of [
    [many(LIMITS.PATCH_OPERATIONS + 1, () => ({ op: "remove", path: "/a" })), /operations in a JSON patch is 10000/],
    [many(100, (index) => ({ op: "copy", from: "/spec", path: `/spec/a${index}` })), /too large or too deep/],
  ]) {
    const { status, stdout } = capped([...resize(JSON.stringify(operations)), "-o", "json"]);
    assert.match(stdout, message);
    assert.equal(status, 1);
  }
});

test("a node's layout", () => {
  const numa = ["numa", "-f", file(pod("web"))];
  assertRefused([...numa, "--cpus-per-numa-node", "4000000000"], /1 to 4096/);
  assertRefused([...numa, "--memory-per-numa-node", "65Ti"], /up to 64Ti/);
});

test("pods that autoscalers select", () => {
  const rivals = many(Math.sqrt(LIMITS.SELECTED_PODS) + 1, (index) =>
    (deployment(1) + hpa(10)).replaceAll('"name":"web"', `"name":"web-${index}"`),
  );
  assertRefused(["hpa", "-f", file(rivals.join(""))], /more than 10000000 pods/);
});

test("traces", () => {
  const sparse = file("time,cpu\n");
  truncateSync(sparse, 64 * LIMITS.TRACE_BYTES);
  assertRefused(["vpa", "--usage", sparse], /256 MiB at most/, 1024);
  assertRefused(["vpa", "--usage", file(`time,cpu\n${"0,1\n".repeat(LIMITS.TRACE_ROWS + 1)}`)], /5000000 rows/, 1024);
  assertRefused(["vpa", "--usage", file(`time${",cpu".repeat(LIMITS.TRACE_COLUMNS)}\n0,1\n`)], /20000 columns/);
  const series = many(LIMITS.TRACE_COLUMNS + 1, (index) => `0,s${index},1\n`);
  assertRefused(["vpa", "--usage", file(`time,series,value\n${series.join("")}`)], /20000 series/);
});

test("simulations", () => {
  const metric = { type: "Resource", resource: { name: "cpu", target: { type: "AverageValue", averageValue: 1 } } };
  const metrics = many(LIMITS.SIMULATED_METRICS + 1, () => metric);
  for (const [text, flags, message] of [
    [deployment(2) + hpa(2 ** 31 - 1), [], /the limit is 100000;/],
    [deployment(2 ** 31 - 1), [], /the limit is 100000;/],
    [deployment(2), ["--duration", "400d"], /the limit is 2200000;/],
    [deployment(2) + hpa(6000), ["--duration", "30d"], /the limit is 1000000000 pods times syncs/],
    [deployment(2), ["--duration", "200d", "-o", "csv"], /600000 points at most/],
    [deployment(2, { containers: containers(LIMITS.SIMULATED_CONTAINERS + 1) }), [], /32/],
    [deployment(2) + hpa(4, metrics), [], /32/],
    [deployment(2), ["--metrics-delay", "61m"], /1h at most/],
    [deployment(2), ["--pod-startup", "4000d"], /more than ten years/],
  ]) {
    assertRefused(["simulate", "-f", file(text), ...flags], message);
  }
});

test("spillovers", () => {
  const group = { name: "general", machineType: "n4-standard-2", maxNodes: 200_000 };
  const cluster = (capacity) => scenario({ capacity: { nodeGroups: [group], ...capacity } });
  const oneByOne = cluster({ autoscalerFlags: ["--max-nodes-per-scaleup=1"] });
  const whole = { containers: [container("app", { cpu: 1 })] };
  const spread = { maxSkew: 1, topologyKey: "kubernetes.io/hostname", whenUnsatisfiable: "DoNotSchedule" };
  // With one constraint, full nodes are not looked at again.
  const selectors = [{ matchLabels: { app: "web" } }, {}];
  const topologySpreadConstraints = selectors.map((labelSelector) => ({ ...spread, labelSelector }));
  const tooLarge = { containers: [container("app", { cpu: 1000 })], topologySpreadConstraints };
  const spreading = many(200, (index) => deployment(1, tooLarge, `spread-${index}`)).join("");
  const onOnePort = { containers: [{ ...container("app"), ports: [{ containerPort: 80, hostPort: 80 }] }] };
  const rivals = many(Math.sqrt(LIMITS.NEIGHBOUR_PAIRS) + 1, (index) => deployment(1, onOnePort, `rival-${index}`));
  const zones = many(500, (index) => `zone-${index}`);
  const nodeGroups = many(LIMITS.NODE_GROUPS / zones.length + 1, (index) => ({ ...group, name: `group-${index}` }));
  for (const [text, message] of [
    [deployment(LIMITS.PLACED_PODS + 1) + cluster(), /places at most 250000/],
    [deployment(1) + cluster({ nodeGroups: [{ ...group, nodes: 2 ** 31 - 1 }] }), /0 to 250000 nodes/],
    [deployment(1) + cluster({ zones, nodeGroups }), /more than 200000 node groups/],
    [deployment(LIMITS.AUTOSCALER_LOOPS + 1, whole) + oneByOne, /more than 20000 loops/],
    [deployment(1000, whole) + spreading + oneByOne, /pass 5000000/],
    [rivals.join("") + cluster(), /more than 10000000 pairs/],
  ]) {
    assertRefused(["spillover", file(text)], message, 512);
  }
  const catalogue = file("x".repeat(LIMITS.CATALOGUE_BYTES + 1));
  assertRefused(["spillover", file(deployment(1) + cluster()), "--catalogue", catalogue], /4 MiB at most/);
});

test("the config", () => {
  const check = (config) => ["check", file(pod("web")), "--config", file(config)];
  assertRefused(check("#".repeat(MIB + 1)), /at most 1 MiB/);
  assertRefused(check(`paths: ${"[".repeat(MIB - 10)}`), /:1:1: more than 200 brackets/);
  const tenfold = (index) => `a${index + 1}: &a${index + 1} [${many(10, () => `*a${index}`)}]`;
  assertRefused(check(`a0: &a0 x\n${many(30, tenfold).join("\n")}`), /repetition limit/);
});
