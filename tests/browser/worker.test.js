import assert from "node:assert/strict";
import { editor, editorText, headline, pageTest, paste, pod, settled } from "./site.js";

/** The worker reads each reply's length with this method, so its failure comes in the middle of a request. */
function trap() {
  DataView.prototype.getUint32 = () => {
    throw new WebAssembly.RuntimeError("unreachable");
  };
}

pageTest("a worker that traps is reported, replaced and given the text again", async (page) => {
  await page.workers()[0].evaluate(trap);
  await paste(page, pod("survivor"));

  assert.match(await page.getByRole("alert").innerText(), /RuntimeError: unreachable.*replaced/);
  assert.match(await headline(page), /survivor/);
  assert.equal(await editorText(page), pod("survivor"));
});

pageTest(
  "a worker that is killed without a word is replaced, with progress shown meanwhile",
  async (page) => {
    await paste(page, pod("first"));
    await page.evaluate(() => window.firstWorker.terminate());
    await replaceText(page, pod("orphan"));
    await page.waitForFunction(() => window.unanswered);
    await page.locator(".results.late[aria-busy=true]").waitFor();
    await page.clock.fastForward("00:21");
    await settled(page);

    assert.match(await page.getByRole("alert").innerText(), /replaced/);
    await page.locator(".headline").getByText("orphan").first().waitFor();
    assert.equal(await editorText(page), pod("orphan"));
  },
  async (page) => {
    await page.clock.install();
    await page.addInitScript(() => {
      const { postMessage, terminate } = Worker.prototype;
      Worker.prototype.postMessage = function (order) {
        window.firstWorker ??= this;
        window.unanswered ||= this.isKilled;
        postMessage.call(this, order);
      };
      Worker.prototype.terminate = function () {
        this.isKilled = true;
        terminate.call(this);
      };
    });
  },
);

/** Does not wait for the answer. */
async function replaceText(page, text) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** Makes the worker hold back its receipts until `release()` is called in it. */
function holdReceipts() {
  const post = self.postMessage.bind(self);
  const held = [];
  self.holding = new Promise((resolve) => {
    self.postMessage = (receipt) => {
      held.push(receipt);
      resolve();
    };
  });
  self.release = () => {
    self.postMessage = post;
    for (const receipt of held) post(receipt);
  };
}

/** Gives the worker, once it is sitting on the text. */
async function stallOn(page, text) {
  await paste(page, pod("first"));
  const [worker] = page.workers();
  await worker.evaluate(holdReceipts);
  await replaceText(page, text);
  await worker.evaluate(() => self.holding);
  return worker;
}

pageTest(
  "a worker that overruns is ended, and its successor answers",
  async (page) => {
    const worker = await stallOn(page, pod("patient"));
    const ended = new Promise((resolve) => worker.once("close", resolve));
    await page.clock.fastForward("00:21");
    await ended;
    await settled(page);

    assert.match(await page.getByRole("alert").innerText(), /no answer within 20 seconds/);
    await page.getByRole("rowheader", { name: /patient/ }).waitFor();
  },
  (page) => page.clock.install(),
);

pageTest("an answer dims while the next is late, and its sliders do not", async (page) => {
  const [worker] = page.workers();
  const opacity = (selector) => page.locator(selector).evaluate((element) => getComputedStyle(element).opacity);
  await worker.evaluate(holdReceipts);
  await page.getByRole("slider", { name: "CPU limit" }).press("ArrowRight");
  await page.waitForFunction(() => getComputedStyle(document.querySelector("[aria-label=Stages]")).opacity === "0.55");
  assert.deepEqual([await opacity(".answer"), await opacity(".form")], ["0.55", "1"]);

  await worker.evaluate(() => self.release());
  await settled(page);
  assert.equal(await opacity(".answer"), "1");
});

pageTest("the reply about an earlier text is never shown", async (page) => {
  const worker = await stallOn(page, pod("earlier"));
  await page.evaluate(() => {
    const results = document.querySelector(".results");
    window.shown = [];
    const observer = new MutationObserver(() => window.shown.push(results.textContent));
    observer.observe(results, { subtree: true, childList: true, characterData: true });
  });
  await replaceText(page, pod("later"));
  await worker.evaluate(() => self.release());
  await settled(page);

  const shown = (await page.evaluate(() => window.shown)).join("\n");
  assert.match(shown, /later/);
  assert.doesNotMatch(shown, /earlier/);
});

pageTest(
  "a module that cannot be fetched is reported, and the next edit tries again",
  async (page) => {
    assert.match(await page.locator("body").innerText(), /podfit\.wasm: HTTP 503.*no answer/s);

    await page.context().unrouteAll();
    await paste(page, pod("back"));
    assert.match(await page.getByRole("rowheader").innerText(), /back/);
  },
  (page) => page.context().route("**/podfit.wasm", (route) => route.fulfill({ status: 503 })),
);
