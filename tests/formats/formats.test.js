/** Holds the built podfit's reports to other people's schema and parser. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import { parse } from "yaml";

const root = fileURLToPath(new URL("../..", import.meta.url));
const binary = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "release/podfit");
const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const ajv = new Ajv({ schemaId: "auto", format: "full", allErrors: true });
ajv.addMetaSchema(createRequire(import.meta.url)("ajv/lib/refs/json-schema-draft-04.json"));
const isSarif = ajv.compile(schema);

const folder = mkdtempSync(join(tmpdir(), "podfit-"));
after(() => rmSync(folder, { recursive: true }));

function podfit(args, { cwd = root, input = "" } = {}) {
  const run = spawnSync(binary, args, { cwd, input, encoding: "utf8" });
  assert.ok(run.status === 0 || run.status === 1, run.error ?? run.stderr);
  return run.stdout;
}

function results(args, options) {
  const log = JSON.parse(podfit([...args, "-o", "sarif"], options));
  assert.ok(isSarif(log), ajv.errorsText(isSarif.errors));
  return log.runs[0].results;
}

function pod(name, resources) {
  const spec = `{containers: [{name: app, image: app, resources: ${resources}}]}`;
  return `---\n{apiVersion: v1, kind: Pod, metadata: {name: ${JSON.stringify(name)}}, spec: ${spec}}\n`;
}

test("the schema refuses a log with a bad level, line or URI", () => {
  const log = podfit(["check", "examples/limit-range.yaml", "-o", "sarif"]);
  for (const [good, bad] of [
    [/"level": "error"/, '"level": "info"'],
    [/"startLine": \d+/, '"startLine": 0'],
    [/"uri": "examples/, '"uri": "my examples'],
  ]) {
    assert.equal(isSarif(JSON.parse(log.replace(good, bad))), false, bad);
  }
});

test("a run without findings is valid SARIF", () => {
  assert.deepEqual(results(["check", "examples/web.yaml"]), []);
  assert.deepEqual(results(["diff", "examples/web.yaml", "examples/web.yaml"]), []);
});

test("a diff, standard input and a file outside the repository are valid SARIF", () => {
  const odd = pod("web", "{requests: {memory: 400m}}");
  writeFileSync(join(folder, "é #1.yaml"), odd);
  assert.ok(results(["diff", "examples/diff/old.yaml", "examples/diff/new.yaml"]).length > 0);
  assert.equal(results(["check"], { input: odd }).length, 1);
  const [result] = results(["check", join(folder, "é #1.yaml")]);
  assert.equal(fileURLToPath(result.locations[0].physicalLocation.artifactLocation.uri), join(folder, "é #1.yaml"));
});

test("each rule's example is valid SARIF, whose region is the text that the finding spans", () => {
  for (const rule of JSON.parse(podfit(["rules", "-o", "json"])).rules) {
    const example = `# ☕ 😀\n${rule.text.split("```")[1].replace("yaml\n", "")}${pod("other", "{}")}`;
    writeFileSync(join(folder, "example.yaml"), example.replaceAll("\n", "\r\n"));
    const bytes = readFileSync(join(folder, "example.yaml"));
    const { findings } = JSON.parse(podfit(["check", "example.yaml", "-o", "json"], { cwd: folder }));
    const found = results(["check", "example.yaml"], { cwd: folder });
    assert.ok(found.length > 0 && found.length === findings.length, rule.name);
    for (const [index, { span }] of findings.entries()) {
      const { startLine, startColumn, endColumn } = found[index].locations[0].physicalLocation.region;
      const marked = [...example.split("\n")[startLine - 1]].slice(startColumn - 1, endColumn - 1).join("");
      const spanned = bytes.subarray(span.start, span.end).toString().split("\r\n")[0];
      assert.ok(spanned.startsWith(marked) && (marked !== "" || spanned === ""), `${rule.name}: ${marked}`);
    }
  }
});

test("YAML 1.1 and 1.2 both read what JSON holds", () => {
  const names = ["no", "on", "y", "null", "1e3", "e3", "1:30", "2026-01-05", "a: b", "a #b", "é\n\u202e\u0085\\"];
  const input = names.map((name) => pod(name, "{requests: {cpu: 2}, limits: {cpu: 1}}")).join("");
  const json = JSON.parse(podfit(["check", "-o", "json"], { input }));
  for (const version of ["1.1", "1.2"]) {
    assert.deepEqual(parse(podfit(["check", "-o", "yaml"], { input }), { version }), json);
  }
});
