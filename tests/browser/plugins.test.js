import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { examplePlugin, report } from "../node/built.js";
import { button, editorText, example, pageTest, paste, region, settled, showView } from "./site.js";

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))], name));
      return transfer;
    },
    [name, Buffer.from(bytes).toString("base64")],
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await button(page, `Remove ${name}`).waitFor();
  await settled(page);
}

async function withExample(page) {
  await paste(page, example("plugin/orders"));
  await drop(page, "house-rules.wasm", readFileSync(examplePlugin));
}

async function rules(page) {
  return (await page.locator(".finding .row .muted.mono").allInnerTexts()).sort();
}

const EXAMPLE_RULES = ["critical-qos", "critical-replicas", "memory-burst"].map((rule) => `house-rules/${rule}`);

/** Keeps the last report with plugins that the page's worker gives. */
function overhear(page) {
  return page.addInitScript(() => {
    window.Worker = class extends Worker {
      constructor(...args) {
        super(...args);
        this.addEventListener("message", ({ data }) => {
          const answer = data.reply && JSON.parse(new TextDecoder().decode(data.reply)).ok;
          window.overheard = answer?.plugins ? answer : window.overheard;
        });
      }
    };
  });
}

pageTest(
  "the example plugin gives the same findings in the browser as under wasmtime",
  async (page) => {
    await withExample(page);
    const expected = report("check", "examples/plugin/orders.yaml", "--no-config", "--plugin", examplePlugin);
    const found = await page.evaluate(() => window.overheard);
    const unfiled = (items) => items.map((item) => ({ ...item, file: undefined }));
    assert.deepEqual(unfiled(found.findings), unfiled(expected.findings));
    assert.deepEqual(unfiled(found.plugins), unfiled(expected.plugins));

    assert.deepEqual(await rules(page), EXAMPLE_RULES);
    for (const { message } of expected.findings) {
      await region(page, "Findings").getByRole("heading", { name: message, exact: true }).waitFor();
    }
  },
  overhear,
);

pageTest("a plugin takes settings, its fix applies, and it can be removed", async (page) => {
  await withExample(page);
  await page.getByText("Settings and SHA-256").click();
  const configure = async (settings) => {
    await page.getByLabel("Settings, as JSON").fill(settings);
    await button(page, "Run with these settings").click();
    await settled(page);
  };
  await configure("{");
  await page.getByRole("alert").getByText("These settings are not JSON").waitFor();
  await configure('{"registry": []}');
  await page.getByRole("alert").getByText("it refuses its settings: unknown field `registry`").waitFor();
  await configure('{"registries": ["registry.example"], "criticalTier": "gold"}');
  assert.deepEqual(await rules(page), ["house-rules/image-registry", "house-rules/memory-burst"]);

  await button(page, "Apply").click();
  await settled(page);
  assert.match(await editorText(page), /memory: 512Mi/);
  assert.deepEqual(await rules(page), ["house-rules/image-registry"]);

  await button(page, "Remove house-rules.wasm").click();
  await settled(page);
  assert.deepEqual(await rules(page), []);
});

pageTest("Compare shows only the plugin's findings that a change brings", async (page) => {
  await withExample(page);
  await button(page, "Apply").first().click();
  await settled(page);
  await showView(page, "Compare");
  await button(page, "Keep this as “before”").click();
  await paste(page, example("plugin/orders"));
  assert.deepEqual(await rules(page), ["house-rules/critical-replicas"]);
});

/** A module whose `podfit_request` runs `body` and then gives the address 0, where there is an empty reply. */
function assembled({ body = [], abi = 1, imports = [], pages = [1] }) {
  const sized = (bytes) => [bytes.length, ...bytes];
  const list = (items) => [items.length, ...items.flat()];
  const section = (id, items) => [id, ...sized(list(items))];
  const text = (name) => sized([...Buffer.from(name)]);
  const code = (...bytes) => sized([0, ...bytes, 0x0b]);
  const [i32, i32Const] = [0x7f, 0x41];
  const functions = ["podfit_abi", "podfit_buffer", "podfit_chunk", "podfit_request"];
  const types = [
    [0x60, 0, 1, i32],
    [0x60, 1, i32, 1, i32],
    [0x60, 0, 0],
  ];
  const imported = imports.map((name) => [...text("env"), ...text(name), 0, 2]);
  const exported = functions.map((name, index) => [...text(name), 0, imports.length + index]);
  return [
    [0, ...Buffer.from("asm"), 1, 0, 0, 0],
    section(1, types),
    section(2, imported),
    section(3, [0, 1, 2, 0]),
    section(5, [[0, ...pages]]),
    section(7, [[...text("memory"), 2, 0], ...exported]),
    section(10, [code(i32Const, abi), code(i32Const, 32), code(), code(...body, i32Const, 0)]),
  ].flat();
}

// loop, memory.grow by 16 pages, go round while that worked, end; then a trap, as an allocator would.
const GROW = [0x03, 0x40, 0x41, 16, 0x40, 0, 0x41, 0x7f, 0x47, 0x0d, 0, 0x0b, 0x00];

pageTest("each misbehaving plugin is named, and the others still report", async (page) => {
  await withExample(page);
  for (const [name, bytes, fault] of [
    ["traps", assembled({ body: [0x00] }), "it crashed: RuntimeError: unreachable"],
    ["loops", assembled({ body: [0x03, 0x40, 0x0c, 0, 0x0b] }), "it did not finish within 5s"],
    ["grows", assembled({ body: GROW }), "it needs more than its 128 MiB of memory"],
    ["large", assembled({ pages: [0x80, 0x20] }), "it needs more than its 128 MiB of memory"],
    ["future", assembled({ abi: 2 }), "it speaks ABI 2, and this podfit speaks ABI 1"],
    ["imports", assembled({ imports: ["now"] }), "it imports env::now"],
    ["rubbish", assembled({}), "its reply cannot be understood"],
    ["astray", assembled({ body: [0x41, 0x78, 0x0f] }), "its reply cannot be understood: its reply lies outside"],
    ["truncated", assembled({}).slice(0, 20), "it is not valid"],
    ["text", "<html>", "it is not a WebAssembly module"],
  ]) {
    await drop(page, `${name}.wasm`, bytes);
    const alerts = await page.getByRole("alert").allInnerTexts();
    assert.ok(
      alerts.some((alert) => alert.includes(`plugin ${name}.wasm failed: ${fault}`)),
      alerts.join("\n"),
    );
    assert.deepEqual(await rules(page), EXAMPLE_RULES);
  }
});
