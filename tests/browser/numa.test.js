import assert from "node:assert/strict";
import { button, headline, openExample, pageTest, paste, region, settled, showView } from "./site.js";
import { choose, reportInCi, type } from "./views.js";

function cpus(page, owner) {
  return region(page, "CPUs").getByRole("img", { name: owner }).count();
}

pageTest("the grid has each owner's CPUs, and follows the settings as the command does", async (page) => {
  await openExample(page, "numa");
  assert.match(await headline(page), /dataplane gets 4 exclusive CPUs/);
  assert.deepEqual(
    await Promise.all(["dataplane", "pod shared", "reserved", "node shared"].map((owner) => cpus(page, owner))),
    [4, 2, 2, 8],
  );

  await type(page, "CPUs in each", "16");
  assert.equal(await cpus(page, "CPU"), 32);
  await choose(page, "PodLevelResourceManagers", "false");
  assert.equal(await cpus(page, "dataplane"), 0);
  assert.ok((await reportInCi(page)).summary.startsWith(await headline(page)));

  await button(page, "Reset").click();
  await settled(page);
  assert.equal(await cpus(page, "dataplane"), 4);
});

pageTest("an answer that rests on no KubeletConfiguration says so at the top", async (page) => {
  await showView(page, "NUMA");
  assert.match(await page.locator(".headline").innerText(), /No KubeletConfiguration/);
});

pageTest("an empty NUMA view offers a pod and its node", async (page) => {
  await paste(page, "# Nothing yet.\n");
  await showView(page, "NUMA");
  await button(page, "Insert a Pod and a kubelet's settings").click();
  await page.locator(".headline").getByText("dataplane gets 4 exclusive CPUs").waitFor();
});
