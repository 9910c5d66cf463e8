import assert from "node:assert/strict";
import {
  button,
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
  uncommented,
} from "./site.js";
import { reportInCi, type, value } from "./views.js";

function slider(page, name) {
  return page.getByRole("slider", { name, exact: true });
}

function stretches(page, name) {
  const lines = page.locator(".slider", { has: slider(page, name) }).locator(".stretch");
  return lines.evaluateAll((all) => all.flatMap((line) => [...line.classList].slice(1)));
}

pageTest("the first example shows a restart, the ceilings and the kubectl line", async (page) => {
  assert.match(await headline(page), /restarts container app/);
  assert.equal(await value(page, "Memory limit"), "6Gi");
  assert.match(await region(page, "Inside app (JVM)").innerText(), /Before\s+3Gi\s+1Gi\s+4Gi\s+After\s+4608Mi/);
  assert.match(await page.locator(".command code").first().innerText(), /^kubectl patch .*"6Gi"/);
});

pageTest("a track shows the outcomes in order, and the way out sets the slider", async (page) => {
  await openExample(page, "full-node");
  assert.match(await headline(page), /waits on the node/);
  assert.deepEqual(await stretches(page, "CPU request"), ["live", "deferred", "refused"]);
  assert.match(await region(page, "Room on the node").innerText(), /580m short/);
  assert.match(await region(page, "Stages").getByRole("button", { pressed: true }).innerText(), /Kubelet\s+stops here/);

  await button(page, "Try it").click();
  await settled(page);
  assert.match(await headline(page), /lands in place/);
  assert.equal(await value(page, "CPU request"), "1420m");
});

pageTest("a slider writes the Scenario, and the command gives the same answer", async (page) => {
  await openExample(page, "full-node");
  for (let step = 0; step < 8; step++) await slider(page, "CPU request").press("ArrowLeft");
  await settled(page);
  assert.equal(await slider(page, "CPU request").getAttribute("aria-valuetext"), "1200m, live");
  assert.equal(
    uncommented(await editorText(page)),
    uncommented(example("full-node")).replace("requests: {cpu: 2}", "requests: {cpu: 1200m}"),
  );
  assert.equal((await reportInCi(page)).summary, await headline(page));

  await paste(page, example("full-node").replace("requests: {cpu: 2}", "requests: {cpu: 4}"));
  await showView(page, "Resize");
  assert.equal(await value(page, "CPU request"), "4");
});

pageTest("a Guaranteed pod's sizes move together, into a Scenario of their own", async (page) => {
  const text = pod("web", "{limits: {cpu: 1, memory: 1Gi}}");
  await paste(page, text);
  await showView(page, "Resize");
  assert.match(await headline(page), /Move a slider/);

  await type(page, "CPU limit", "2");
  assert.equal(await value(page, "CPU request"), "2");
  assert.equal((await reportInCi(page)).outcome, "in-place");
  assert.equal(await editorText(page), text);

  await page.getByLabel("Move equal requests and limits together").uncheck();
  await type(page, "CPU limit", "3");
  assert.match(await headline(page), /refuses/);
  await type(page, "CPU limit", "3 cores");
  assert.match(await page.locator(".answer").innerText(), /not a quantity|not understood/);
  await button(page, "Reset").click();
  await settled(page);
  assert.match(await headline(page), /Move a slider/);
});

pageTest("a pasted line sets the sliders, and a patch that does more stays a patch", async (page) => {
  const pasteIn = async (text) => {
    await page.getByLabel("A patch in JSON or YAML").fill(text);
    await settled(page);
  };
  await button(page, "Paste a patch").click();
  await pasteIn(
    `kubectl patch pod orders -p '{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"1500m"}}}]}}'`,
  );
  assert.deepEqual([await value(page, "CPU request"), await value(page, "Memory limit")], ["1500m", "4Gi"]);
  assert.match(await region(page, "Sizes").innerText(), /lacks --subresource resize/);

  await pasteIn('[{"op": "remove", "path": "/spec/containers/0/resources/limits"}]');
  assert.match(await headline(page), /refuses/);
  assert.equal((await reportInCi(page)).outcome, "rejected");
});

pageTest("the pod level has sliders of its own", async (page) => {
  await openExample(page, "numa");
  await showView(page, "Resize");
  assert.equal(await value(page, "CPU limit"), "6");
  await type(page, "CPU limit", "7");
  assert.deepEqual((await reportInCi(page)).podResources.asked.limits, { cpu: "7", memory: "8Gi" });
  await button(page, "control").click();
  await settled(page);
  assert.equal(await value(page, "CPU limit"), "1");
});

pageTest("an empty Resize view offers a pod", async (page) => {
  await paste(page, "# Nothing yet.\n");
  await showView(page, "Resize");
  await button(page, "Insert a Pod").click();
  await page.getByText("Move a slider to resize orders").waitFor();
});

pageTest("a change made while the text is broken is written once it is mended", async (page) => {
  await editor(page).press("ControlOrMeta+Home");
  await page.keyboard.insertText("[\n");
  await page.locator(".stale").waitFor();
  await page.getByRole("textbox", { name: "Memory limit" }).fill("5Gi");
  await page.keyboard.press("Enter");
  await region(page, "Inside app (JVM)").getByText("5Gi", { exact: true }).waitFor();
  // Time for the first try to be turned down. The mended text then has the same report as before it broke.
  await editor(page).focus();
  await page.waitForTimeout(500);

  await editor(page).press("ControlOrMeta+z");
  await page.locator(".stale").waitFor({ state: "detached" });
  await settled(page);
  assert.equal(
    uncommented(await editorText(page)),
    uncommented(example("jvm-resize")).replace("{memory: 6Gi}", "{memory: 5Gi}"),
  );
});
