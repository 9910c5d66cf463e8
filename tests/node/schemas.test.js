/** The published schemas, held against what podfit really writes and reads. */

import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv";
import { parseAllDocuments } from "yaml";
import { examplePlugin, filesIn, read, report } from "./built.js";

function flaws(name, value) {
  const ajv = new Ajv({ format: false, extendRefs: true });
  return ajv.validate(JSON.parse(read(`schemas/${name}.json`)), value) ? "" : ajv.errorsText();
}

/** The documents of one kind in the examples and in the manual. */
function documents(kind) {
  const files = (folder, ending) => filesIn(folder, ending).map(read);
  const blocks = files("docs", ".md").flatMap((page) =>
    [...page.matchAll(/^```yaml\n(.*?)^```/gms)].map((it) => it[1]),
  );
  const texts = [...files("examples", ".yaml"), ...blocks].filter((text) => text.includes(`kind: ${kind}`));
  return texts.flatMap((text) => parseAllDocuments(text).map((it) => it.toJS())).filter((it) => it?.kind === kind);
}

for (const [command, ...args] of [
  ["check", "examples", "--plugin", examplePlugin],
  ["resize", "-f", "examples/jvm-resize.yaml", "-c", "app", "--requests", "memory=3Gi"],
  ["diff", "examples/web.yaml", "examples/shop.yaml"],
  ["numa", "-f", "examples/numa.yaml"],
  ["hpa", "-f", "examples/hpa-step.yaml"],
  ["vpa", "--usage", "examples/shop-usage.csv", "-f", "examples/shop.yaml"],
  ["simulate", "-f", "examples/ratchet.yaml", "--duration", "2d"],
  ["spillover", "examples/commitment.yaml"],
  ["rules"],
]) {
  test(`${command}'s report fits its schema`, () => {
    const written = report(command, ...args);
    assert.equal(flaws(command, written), "");
    assert.match(flaws(command, { ...written, schemaVersion: undefined }), /schemaVersion/);
  });
}

for (const kind of ["Scenario", "Config"]) {
  test(`every ${kind} in the examples and the manual fits its schema, and a misspelt one does not`, () => {
    const found = documents(kind);
    assert.ok(found.length > 1);
    for (const document of found) {
      assert.equal(flaws(kind.toLowerCase(), document), "", JSON.stringify(document));
    }
    assert.match(flaws(kind.toLowerCase(), { ...found[0], sepc: {} }), /additional properties/);
  });
}

test("the requests that both hosts are tested with fit their schema", () => {
  const exchanges = JSON.parse(read("tests/parity.json")).flatMap(({ requests }) => requests);
  const sent = exchanges.filter(({ unanswerable }) => !unanswerable).map(({ send }) => send);
  assert.ok(sent.length > 0);
  for (const request of sent) {
    assert.equal(flaws("request", request), "", JSON.stringify(request));
  }
  assert.notEqual(flaws("request", { chekc: {} }), "");
});
