/** Opens the built site in the system's Chromium, from a sub-path. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { launchChromium } from "../../scripts/chromium.js";
import { serve } from "../../scripts/serve.js";

let browser;
export let site;

before(async () => {
  browser = await launchChromium();
  site = await serve(0, "/some/sub-path/");
});

after(async () => {
  await browser?.close();
  site?.server.close();
});

/** Yew pauses a render that has taken 16 ms, and goes on from a timer. Meanwhile the page looks finished. */
function countPauses() {
  const { setTimeout: set, clearTimeout: clear } = window;
  window.pauses = new Set();
  window.setTimeout = (run, milliseconds, ...rest) => {
    const timer = set(() => {
      window.pauses.delete(timer);
      run(...rest);
    }, milliseconds);
    if (milliseconds === 0) window.pauses.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => {
    window.pauses.delete(timer);
    clear(timer);
  };
}

/**
 * A test on a fresh page, which `prepare` may rig before it loads. Every such test also fails on a request for
 * anything but the site's own files, on an uncaught error, and on a breach of the Content-Security-Policy.
 */
export function pageTest(name, body, prepare = async () => {}) {
  test(name, async (t) => {
    const requests = [];
    const errors = [];
    /** A page in a browser that has never seen the site. */
    const stranger = async () => {
      const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
      t.after(() => context.close());
      context.setDefaultTimeout(Number(process.env.PODFIT_TEST_TIMEOUT ?? 60_000));
      await context.addInitScript(countPauses);
      context.on("request", (request) => requests.push(request.url()));
      context.on("weberror", (error) => errors.push(error.error().message));
      context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && errors.push(message.text()));
      return context.newPage();
    };
    const page = await stranger();
    await prepare(page);
    await page.goto(site.url);
    await settled(page);
    await body(page, stranger);

    assert.ok(requests.includes(`${site.url}podfit.wasm`), "the worker's requests are being watched");
    const isOwn = (url) => url.startsWith(site.url) || url.startsWith(`blob:${new URL(site.url).origin}/`);
    assert.deepEqual(
      requests.filter((url) => !isOwn(url)),
      [],
    );
    assert.deepEqual(errors, []);
  });
}

export function repositoryFile(path) {
  return readFileSync(new URL(`../../${path}`, import.meta.url));
}

export function example(name) {
  return repositoryFile(`examples/${name}.yaml`).toString();
}

/** Without the opening comment, which the gallery sets to the editor's width. */
export function uncommented(text) {
  return text.replace(/^(#.*\n)+/, "");
}

export function pod(name, resources = "{requests: {cpu: 1, memory: 1Gi}}") {
  return `apiVersion: v1
kind: Pod
metadata: {name: ${JSON.stringify(name)}}
spec:
  containers: [{name: app, image: app, resources: ${resources}}]
`;
}

export function editor(page) {
  return page.getByRole("textbox", { name: "Manifests" });
}

export function region(page, name) {
  return page.getByRole("region", { name, exact: true });
}

export function button(page, name) {
  return page.getByRole("button", { name, exact: true });
}

export function headline(page) {
  return page.locator(".headline > p").first().innerText();
}

/** Waits until what is on show answers the latest edit. */
export async function settled(page) {
  await page.waitForFunction(
    () => !window.pauses?.size && document.querySelector(".results") && !document.querySelector("[aria-busy=true]"),
  );
}

/** Replaces the text through the clipboard. */
export async function paste(page, text) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
  await settled(page);
}

/** The name and the text of what a click on `control` downloads. */
export async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
}

/** The editor draws only the lines in view, so this has it download them all. */
export async function editorText(page) {
  return (await downloaded(page, button(page, "Download this file"))).text;
}

/** Does `step`, and waits for the work that it opens. Each has an editor of its own. */
export async function opening(page, step) {
  const old = await page.locator(".editor .code").elementHandle();
  await step();
  await page.waitForFunction((element) => !element.isConnected, old);
  await settled(page);
}

export async function openExample(page, id) {
  await opening(page, () =>
    page.evaluate(
      (hash) => history.pushState(null, "", hash) ?? dispatchEvent(new Event("popstate")),
      `#example=${id}`,
    ),
  );
}

export async function showView(page, name) {
  await page.getByRole("tab", { name }).click();
  await settled(page);
}

/** Opens files, each a name and its text or bytes, as the file picker does. */
export async function openFiles(page, files) {
  const list = Object.entries(files).map(([name, it]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(it) }));
  await page.locator(".editor input[type=file]").setInputFiles(list);
}

export async function saved(page) {
  await page.locator(".kept").getByText("Saved").waitFor();
}
