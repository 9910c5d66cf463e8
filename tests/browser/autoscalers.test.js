import assert from "node:assert/strict";
import {
  button,
  downloaded,
  editorText,
  example,
  headline,
  openExample,
  pageTest,
  paste,
  region,
  settled,
  showView,
  uncommented,
} from "./site.js";
import { choose, handedOver, reportInCi, type, value } from "./views.js";

function axis(page) {
  return page.locator(".plot-ruler span").allInnerTexts();
}

pageTest("the ratchet overlays each autoscaler alone, and a remedy cures it in the text", async (page) => {
  await openExample(page, "ratchet");
  const chart = region(page, "Over time");
  assert.match(await chart.locator(".plot-head", { hasText: "Replicas" }).innerText(), /desired\s*40.*HPA alone/s);
  await chart.getByRole("checkbox", { name: "HPA alone" }).uncheck();
  await settled(page);
  assert.equal(await chart.locator(".plot-key", { hasText: "HPA alone" }).count(), 0);

  await region(page, "Remedies").getByRole("button", { name: "Apply" }).first().click();
  await page.locator(".headline.good").waitFor();
  const text = await editorText(page);
  assert.ok(text.startsWith("# The ratchet.") && uncommented(text) !== uncommented(example("ratchet")));
});

pageTest("the plots share a cursor and a zoom, by pointer and by key", async (page) => {
  await openExample(page, "flapping");
  const whole = await axis(page);
  assert.equal(whole.at(-1), "3h");
  const canvas = page.locator(".uplot").first();
  await canvas.scrollIntoViewIfNeeded();
  const { x, y, width } = await canvas.boundingBox();
  await page.mouse.move(x + width * 0.4, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.5, y + 30);
  await page.mouse.up();
  assert.ok((await axis(page)).every((label) => label.startsWith("1h")));

  await page.mouse.move(0, 0);
  const plots = page.getByRole("application");
  await plots.press("Escape");
  assert.deepEqual(await axis(page), whole);
  await plots.press("ArrowLeft");
  assert.match(await page.locator(".plots [aria-live]").innerText(), /^2h5\dm.*Replicas: .*desired \d/);
  assert.ok((await page.locator(".plot-lane").allInnerTexts()).includes("scale down"));
});

pageTest("the load and horizon go into the Scenario, and the downloads are the command's", async (page) => {
  await openExample(page, "flapping");
  await choose(page, "Load", "step");
  await type(page, "Peak", "5");
  await choose(page, "Horizon", "1h");
  assert.match(await editorText(page), /duration: 1h\n.*cpu: \{shape: step, base: 1200m, peak: 5, /s);
  assert.ok((await reportInCi(page)).summary.startsWith(await headline(page)));
  assert.equal((await downloaded(page, button(page, "Download CSV"))).text, await handedOver(page, "-o csv"));
  assert.equal((await downloaded(page, button(page, "Download Image"))).text, await handedOver(page, "-o svg"));
});

pageTest("the controls are for a queue's arrivals where those are the load", async (page) => {
  await openExample(page, "keda-queue");
  assert.equal(await value(page, "Peak"), "30");
  await type(page, "Peak", "60");
  assert.equal(uncommented(await editorText(page)), uncommented(example("keda-queue")).replace("peak: 30", "peak: 60"));
});

pageTest("a trace sets the load and horizon, and a bad one changes nothing", async (page) => {
  await openExample(page, "flapping");
  const upload = (text) =>
    region(page, "Load")
      .locator("input[type=file]")
      .setInputFiles({ name: "load.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await upload("time,cpu\n0,1\n60,lots\n");
  await page.getByText(/The trace was not used: load\.csv/).waitFor();
  assert.equal(uncommented(await editorText(page)), uncommented(example("flapping")));

  await upload("\ufefftime,cpu\r\n0,1\r\n600,4\r\n1800,4");
  await page.locator(".plot-ruler b").getByText("30m", { exact: true }).waitFor();
  await settled(page);
  assert.equal((await reportInCi(page)).durationSeconds, 1800);
});

pageTest("with a ladder, nodes by rung, Pending pods and cost are plotted too", async (page) => {
  await openExample(page, "whole-chain");
  assert.match(await region(page, "Over time").innerText(), /Nodes.*rung 1.*rung 2.*Pending.*Cost of nodes/s);
});

pageTest("an empty Autoscalers view offers an HPA for the user's own workload", async (page) => {
  await paste(page, example("flapping").split("---\n")[0]);
  await showView(page, "Autoscalers");
  await button(page, "Insert an HPA").click();
  await region(page, "Over time").waitFor();
  assert.equal((await reportInCi(page)).target.name, "reports");
});
