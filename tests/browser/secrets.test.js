import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const entryPoints = [fileURLToPath(new URL("../../web-ui/js/secrets.ts", import.meta.url))];
const [bundle] = buildSync({ entryPoints, bundle: true, format: "esm", write: false }).outputFiles;
const { withoutSecrets } = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);

const SECRET = "apiVersion: v1\ndata:\n  password: hunter2\nkind: Secret\nmetadata:\n  name: db\n";
const DATA = "data:\n  password: hunter2\n";
const OBJECT = { apiVersion: "v1", kind: "Secret", data: { password: "hunter2" } };
const KEPT = "kind: Pod\nmetadata: {name: kept}\n";
const indented = (text, margin) => text.replace(/^(?=.)/gm, margin);
const item = (text) => `-${indented(text, "  ").slice(1)}`;

const FORMS = {
  "a document": `${SECRET}---\n${KEPT}`,
  "a document after a marker with a comment": `${KEPT}--- # db\n${SECRET}`,
  "a quoted kind": `${KEPT}---\n${SECRET.replace("kind: Secret", `"kind": 'Secret'`)}`,
  "a kind on the next line": `${KEPT}---\n${SECRET.replace("kind: Secret", "kind:\n  !!str Secret")}`,
  "YAML in a quoted string": `${KEPT}applied: ${JSON.stringify(SECRET)}\n`,
  "a kind in lower case": `${KEPT}---\n${SECRET.replace("kind: Secret", "kind: secret")}`,
  "a comment that ends an item": `items:\n${item(SECRET)}  # was hunter2\n${item(KEPT)}kind: List\n`,
  "an item of a List": `items:\n${item(SECRET)}${item(KEPT)}kind: List\n`,
  "an item of a JSON List": JSON.stringify({ items: [OBJECT, { name: "kept" }], kind: "List" }, null, 2),
  KYAML: `${KEPT}---\n{\n  kind: "Secret",\n  data: {\n    password: "hunter2",\n  },\n}\n`,
  "a SecretList": `${KEPT}---\nkind: SecretList\nitems:\n- data: {password: hunter2}\n`,
  "an item whose data is an alias": `${KEPT}---\nshared: &it {password: hunter2}\nitems:\n- kind: Secret\n  data: *it\n`,
  "a fragment": `${KEPT}---\nstringData:\n  password: hunter2\n`,
  "a broken document": `${KEPT}---\n${SECRET}oops: [\n`,
  "a template": `${KEPT}---\n{{- if .Values.db }}\n${SECRET}{{- end }}\n`,
  "lines that are commented out": `${KEPT}${indented(SECRET, "# ")}spec: {}\n`,
  "a document whose kind is commented out": `${KEPT}---\n${SECRET.replace("kind:", "# kind:")}`,
  "a document whose first lines are commented out": `${KEPT}---\n# apiVersion: v1\n# kind: Secret\n${DATA}`,
  "a document that was turned into a ConfigMap": `${KEPT}---\n# kind: Secret\nkind: ConfigMap\n${DATA}`,
  "a document with its kind and its old data commented out": `${KEPT}---\n# kind: Secret\n# data: {old: a}\n${DATA}`,
  "comments that other lines keep apart": `${KEPT}---\n# kind: Secret\ntype: Opaque\n${indented(DATA, "# ")}`,
  "an item whose kind is commented out": `${KEPT}---\nkind: List\nitems:\n${item(SECRET.replace("kind:", "# kind:"))}`,
  "comments below a ConfigMap": `kind: ConfigMap\ndata: {kept: a}\n# ---\n${indented(SECRET, "# ")}`,
  "a block of text": `${KEPT}data:\n  manifest: |\n${indented(SECRET, "    ")}`,
  "JSON in a string": `${KEPT}applied: ${JSON.stringify(JSON.stringify(OBJECT))}\n`,
};

for (const [form, text] of Object.entries(FORMS)) {
  test(`a Secret is left out of ${form}, and its neighbour is not`, () => {
    const [rest, count] = withoutSecrets(text);
    assert.doesNotMatch(rest, /hunter2/);
    assert.match(rest, /kept/);
    assert.equal(count, 1);
  });
}

test("a JSON List is still JSON", () => {
  assert.equal(JSON.parse(withoutSecrets(FORMS["an item of a JSON List"])[0]).items.length, 2);
});

test("a reference to a Secret stays", () => {
  const text = "kind: Gateway\nspec:\n  certificateRefs:\n  - kind: Secret\n    name: tls\n  items: []\n";
  for (const form of [text, text.replace("- kind:", "- # kind:")]) {
    assert.deepEqual(withoutSecrets(form), [form, 0]);
  }
});
