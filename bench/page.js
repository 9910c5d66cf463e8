/** Measures the site in dist/: `node bench/page.js [FILE_TO_PASTE]`. bench/README.md has the method. */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { launchChromium } from "../scripts/chromium.js";
import { serve } from "../scripts/serve.js";

/** @typedef {import("playwright-core").Page} Page */

/** The pause after a key, as in web-ui/src/engine.rs. */
const DEBOUNCE = 120;
const [WARM_UP, RUNS] = [5, 30];

/** @param {number} workloads */
function fleet(workloads) {
  const script = fileURLToPath(new URL("make-fleet", import.meta.url));
  return execFileSync(script, [String(workloads)], { encoding: "utf8", maxBuffer: 1 << 26 });
}

/** @param {number[]} times */
function spread(times) {
  const sorted = times.slice(WARM_UP).sort((a, b) => a - b);
  const at = (/** @type {number} */ share) => sorted[Math.floor(sorted.length * share)]?.toFixed(1);
  return `median ${at(0.5)} ms, 90th percentile ${at(0.9)} ms`;
}

function transfer() {
  const folder = new URL("../dist/", import.meta.url);
  const sizes = readdirSync(folder).map((name) => ({
    name,
    kilobytes: brotliCompressSync(readFileSync(new URL(name, folder))).length / 1000,
  }));
  const total = sizes.reduce((sum, { kilobytes }) => sum + kilobytes, 0);
  return `${total.toFixed(0)} kB (${sizes.map(({ name, kilobytes }) => `${name} ${kilobytes.toFixed(0)}`).join(", ")})`;
}

/**
 * The milliseconds from the event that `act` causes until the answer is drawn and laid out.
 * @param {Page} page
 * @param {string} type
 * @param {() => Promise<unknown>} act
 * @param {string} [answer] The answer is a change in this element's text, or else that the page stops being busy.
 */
async function timeToAnswer(page, type, act, answer) {
  const watch = await page.evaluateHandle(
    ({ type, answer }) => {
      const look = () =>
        answer ? document.querySelector(answer)?.textContent : !document.querySelector("[aria-busy=true]");
      /** @type {Promise<number>} */
      const elapsed = new Promise((resolve) => {
        let [start, last] = [0, look()];
        addEventListener(type, () => (start = performance.now()), { capture: true, once: true });
        const observer = new MutationObserver(() => {
          const now = look();
          if (now && now !== last) {
            observer.disconnect();
            document.body.getBoundingClientRect();
            resolve(performance.now() - start);
          }
          last = now;
        });
        observer.observe(document.body, {
          subtree: true,
          childList: true,
          characterData: true,
          attributeFilter: ["aria-busy"],
        });
      });
      return { elapsed };
    },
    { type, answer },
  );
  await act();
  return watch.evaluate(({ elapsed }) => elapsed);
}

/**
 * @param {Page} page
 * @param {string} text
 */
async function paste(page, text) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.getByRole("textbox", { name: "Manifests" }).press("ControlOrMeta+a");
  const tasks = await page.evaluateHandle(() => {
    const durations = [0];
    const observer = new PerformanceObserver((list) => durations.push(...list.getEntries().map((it) => it.duration)));
    observer.observe({ type: "longtask" });
    return durations;
  });
  const answered = await timeToAnswer(page, "paste", () => page.keyboard.press("ControlOrMeta+v"));
  await page.waitForTimeout(1000);
  const longest = Math.max(...(await tasks.jsonValue()));
  const count = await page.getByRole("heading", { name: /\d workloads?$/ }).innerText();
  const blocked = longest ? `${longest.toFixed(0)} ms` : "under 50 ms";
  return `${(text.length / 1e6).toFixed(2)} MB, ${count}: results after ${answered.toFixed(0)} ms, longest task ${blocked}`;
}

/** @param {Page} page */
async function edit(page) {
  await paste(page, fleet(100));
  await page.keyboard.press("ControlOrMeta+Home");
  const times = [];
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    times.push((await timeToAnswer(page, "keydown", () => page.keyboard.press("Enter"))) - DEBOUNCE);
  }
  return spread(times);
}

/** @param {Page} page */
async function slide(page) {
  const slider = page.getByRole("slider", { name: "CPU limit" });
  await slider.focus();
  const times = [];
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    const key = run % 10 < 5 ? "ArrowRight" : "ArrowLeft";
    times.push(await timeToAnswer(page, "keydown", () => page.keyboard.press(key), "#view .command code"));
    await page.waitForTimeout(50);
  }
  return spread(times);
}

/** @param {Page} page */
async function drag(page) {
  const slider = page.getByRole("slider", { name: "CPU limit" });
  await slider.hover();
  const { x, y, width, height } = await slider.evaluate((input) => input.getBoundingClientRect().toJSON());
  await page.mouse.down();
  const times = [];
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    const move = () => page.mouse.move(x + width * (0.2 + (run % 10) * 0.07), y + height / 2);
    await page.waitForTimeout(50);
    times.push(await timeToAnswer(page, "pointermove", move, "#view .command code"));
  }
  return spread(times);
}

/** @param {Page} page */
async function scroll(page) {
  const pasted = await paste(page, fleet(10_000));
  const frames = await page.locator(".workloads").evaluate(async (table) => {
    table.scrollIntoView();
    const lengths = [];
    for (let last = await new Promise(requestAnimationFrame); lengths.length < 120; ) {
      table.scrollTop += 150;
      const now = await new Promise(requestAnimationFrame);
      lengths.push(now - last);
      last = now;
    }
    return lengths;
  });
  return `${pasted}; a frame of scrolling: ${spread(frames)}`;
}

const pasted = process.argv[2] ? readFileSync(process.argv[2], "utf8") : fleet(500);
const measures = {
  "An edit, 100 workloads": edit,
  "A resize slider, dragged": drag,
  "A resize slider, by key": slide,
  "A paste": (/** @type {Page} */ page) => paste(page, pasted),
  "A fleet": scroll,
};

console.log(`With Brotli: ${transfer()}`);
const browser = await launchChromium();
const { server, url } = await serve(0, "/");
try {
  for (const [name, measure] of Object.entries(measures)) {
    const viewport = { width: 1440, height: 900 };
    const page = await browser.newPage({ viewport, permissions: ["clipboard-read", "clipboard-write"] });
    await page.goto(url);
    await page.locator(".headline").waitFor();
    console.log(`${name}: ${await measure(page)}`);
    await page.close();
  }
} finally {
  await browser.close();
  server.close();
}
