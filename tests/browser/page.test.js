import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import {
  button,
  editorText,
  example,
  headline,
  opening,
  pageTest,
  paste,
  pod,
  repositoryFile,
  settled,
  uncommented,
} from "./site.js";

pageTest("it opens on an example with its answer, and the SHA-256 of the module", async (page) => {
  assert.equal(uncommented(await editorText(page)), uncommented(example("jvm-resize")));
  assert.match(await page.locator("#view").innerText(), /restart/);
  const sha256 = createHash("sha256").update(repositoryFile("dist/podfit.wasm")).digest("hex");
  assert.equal(await page.locator("footer code").innerText(), sha256);
});

pageTest("a question in the gallery opens its example, and Back returns", async (page) => {
  await opening(page, () => page.getByRole("link", { name: "Where are my pods?" }).click());
  assert.equal(await headline(page), "Deployment reports will get no pods.");
  await opening(page, () => page.goBack());
  assert.equal(uncommented(await editorText(page)), uncommented(example("jvm-resize")));
});

pageTest("a sole warning is the headline, and the command in its fix can be copied", async (page) => {
  await opening(page, () => page.getByRole("link", { name: "Why is my resize stuck?" }).click());
  assert.equal(await headline(page), "The resize of Pod checkout has been Deferred for 40m.");
  assert.match(await page.locator(".finding .command code").innerText(), /^kubectl patch pod\/checkout .*'$/);
});

pageTest("an empty view offers an object, and the kubectl line that fetches one", async (page) => {
  await opening(page, () => page.getByRole("link", { name: "Paste your own" }).click());
  await button(page, "Copy").click();
  await button(page, "Copied").waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^kubectl get deploy.* -o yaml$/);

  await button(page, "Insert a Deployment").click();
  await settled(page);
  assert.equal(await headline(page), "Deployment web is admitted as Burstable.");
  assert.match(await editorText(page), /^apiVersion: apps\/v1/);
});

pageTest("the release and its gates decide the answer", async (page) => {
  await paste(page, `${pod("shared", "{}")}  resources: {limits: {cpu: 1, memory: 1Gi}}\n`);
  const row = () => page.getByRole("row", { name: /shared/ }).innerText();
  assert.match(await row(), /Guaranteed/);

  await page.getByRole("button", { name: /Kubernetes 1\.37/ }).click();
  await page.getByLabel("Kubernetes release", { exact: true }).selectOption("1.33, recorded from that release");
  await settled(page);
  assert.match(await row(), /BestEffort/);
  await page.getByLabel("PodLevelResources", { exact: true }).selectOption("On");
  await settled(page);
  assert.match(await row(), /Guaranteed|Burstable/);
});

pageTest("markup in a name stays text in every view", async (page) => {
  const markup = "<img src=x><b id=injected>bold</b>";
  await paste(page, pod(markup));
  assert.ok((await page.getByRole("rowheader").innerText()).includes(markup));
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await settled(page);
    assert.equal(await page.locator("main img, #injected").count(), 0);
  }
});

pageTest("the keyboard reaches the views, the splitter and a way out of the editor", async (page) => {
  await page.getByRole("tab", { name: "Resize" }).press("ArrowLeft");
  await settled(page);
  assert.equal(await page.locator("[role=tab][aria-selected=true]:focus").innerText(), "Workloads");

  const width = async () => (await page.locator(".editor").boundingBox()).width;
  const before = await width();
  await page.getByRole("separator").press("ArrowRight");
  assert.ok((await width()) > before);

  await page.getByRole("textbox", { name: "Manifests" }).press("Escape");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(".editor .status button:focus").count(), 1);
});

pageTest("on a phone, a line's link turns from the results to the editor", async (page) => {
  await paste(page, example("limit-range"));
  await page.setViewportSize({ width: 390, height: 800 });
  assert.equal(await page.locator(".editor").isVisible(), false);
  await page.locator(".finding .link").first().click();
  await page.locator(".cm-activeLine").getByText("800m").waitFor();
  await settled(page);
  assert.equal(await page.locator(".results").isVisible(), false);
});

test("dist/ holds the site and nothing else", () => {
  const files = [
    "icon.svg",
    "index.html",
    "main.js",
    "page.wasm",
    "plugin-worker.js",
    "podfit.wasm",
    "style.css",
    "worker.js",
  ];
  assert.deepEqual(readdirSync(new URL("../../dist", import.meta.url)).sort(), files);
});
