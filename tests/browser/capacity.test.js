import assert from "node:assert/strict";
import {
  button,
  downloaded,
  editor,
  editorText,
  example,
  headline,
  openExample,
  pageTest,
  paste,
  pod,
  region,
  settled,
  showView,
} from "./site.js";
import { handedOver, reportInCi, type, value } from "./views.js";

/** The nodes that are drawn on each rung. */
function nodes(page) {
  return page.locator(".ladder > li").evaluateAll((rungs) => rungs.map((it) => it.querySelectorAll(".node").length));
}

async function assertSameInCi(page) {
  const report = await reportInCi(page);
  assert.ok(report.summary.startsWith(await headline(page)));
  assert.deepEqual(
    await nodes(page),
    report.classes[0].rungs.map((rung) => rung.newNodes),
  );
  return report;
}

pageTest("the ladder follows the slider, a stock-out and a limit, as the command does", async (page) => {
  await openExample(page, "commitment");
  assert.equal((await assertSameInCi(page)).classes[0].rungs[0].newNodes, 12);
  assert.match(await region(page, "Quotas").innerText(), /96%\s+96 of.*4 cpu is stranded/s);

  await page.getByRole("slider", { name: "Replicas" }).fill("14");
  await settled(page);
  assert.deepEqual(await nodes(page), [2, 0, 0]);
  assert.match(await editorText(page), /replicas: 120/);

  await type(page, "Limit on cpu of n4-commitment", "8");
  assert.equal((await assertSameInCi(page)).classes[0].rungs[0].newNodes, 1);

  for (const stockOut of (await page.getByRole("switch").all()).slice(1)) await stockOut.check();
  await settled(page);
  assert.equal((await assertSameInCi(page)).pendingPods, 7);
  assert.match(await region(page, "Ladder").innerText(), /7 Pending: Deployment\/api/);

  await button(page, "Reset").click();
  await settled(page);
  assert.deepEqual([await value(page, "Replicas"), (await nodes(page))[0]], ["120", 12]);
});

pageTest("a change that comes just as the one before is written is written too", async (page) => {
  await openExample(page, "commitment");
  await page.locator(".what-if").evaluate(async (view) => {
    for (const stockOut of view.querySelectorAll("[role=switch]")) {
      await new Promise((resolve) => {
        const observer = new MutationObserver(() => view.ariaBusy === "false" && resolve(observer.disconnect()));
        observer.observe(view, { attributeFilter: ["aria-busy"] });
        stockOut.click();
      });
    }
  });
  await settled(page);
  assert.equal((await assertSameInCi(page)).pendingPods, 120);
});

pageTest("a change that waits for the one before is still written once the view is left", async (page) => {
  await openExample(page, "commitment");
  await page.locator(".results").evaluate(async (results) => {
    const [first, second] = results.querySelectorAll("[role=switch]");
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(observer.disconnect()));
      observer.observe(results, { attributeFilter: ["aria-busy"] });
      first.click();
    });
    second.click();
    results.querySelector("[role=tab]").click();
  });
  await settled(page);
  await showView(page, "Capacity");
  assert.deepEqual(
    (await assertSameInCi(page)).classes[0].rungs.map((rung) => rung.newNodes > 0),
    [false, false, true],
  );
});

pageTest("a change that waits for a broken text is not written into the text that replaces it", async (page) => {
  await openExample(page, "commitment");
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText("\n---\nkind: 'open");
  await page.locator(".panel.stale").waitFor();
  await page.getByRole("switch").first().click();
  await paste(page, pod("mine"));
  await showView(page, "Capacity");
  assert.equal(await button(page, "scenario.yaml").count(), 0);
});

pageTest("the sweep reads out the rungs, reaches a typed count, and downloads", async (page) => {
  await openExample(page, "commitment");
  const chart = region(page, "At every replica count");
  assert.match(await chart.innerText(), /n4-standard-8\s*84.*n4d\s*36/s);
  assert.equal((await downloaded(page, button(page, "Download CSV"))).text, await handedOver(page, "-o csv"));
  assert.match((await downloaded(page, button(page, "Download Image"))).text, /^<svg .*n4-standard-8/s);

  await type(page, "Replicas", "1000");
  assert.equal(await page.getByRole("slider", { name: "Replicas" }).getAttribute("max"), "1000");

  await type(page, "Replicas", "400000");
  await type(page, "Replicas", "40");
  assert.equal(await page.getByRole("slider", { name: "Replicas" }).getAttribute("max"), "1000");
});

pageTest("a mistyped limit is named, and its field stays", async (page) => {
  await openExample(page, "commitment");
  await type(page, "Limit on cpu of n4-commitment", "lots");
  assert.match(await page.locator(".answer").innerText(), /lots/);
  await type(page, "Limit on cpu of n4-commitment", "");
  assert.equal(await value(page, "Limit on cpu of n4-commitment"), "100");
});

pageTest("markup in a rung's name stays text", async (page) => {
  await paste(page, example("commitment").replace("machineFamily: c4", "machineFamily: <img>"));
  await showView(page, "Capacity");
  assert.match(await region(page, "At every replica count").innerText(), /<img>/);
  assert.equal(await page.locator("#view img").count(), 0);
});

pageTest("an empty Capacity view offers a ladder", async (page) => {
  await showView(page, "Capacity");
  await button(page, "Insert a class, a quota and a workload").click();
  await region(page, "Ladder").getByText("ComputeClass committed").waitFor();
});
