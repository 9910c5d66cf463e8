import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { button, downloaded, openExample, openFiles, pageTest, paste, pod, region, settled } from "./site.js";

const names = (page) => page.locator(".workloads .name").allInnerTexts();

pageTest("a row has the class, the effective size and readiness, and a click shows its working", async (page) => {
  await paste(page, `${pod("web")}---\n${pod("cache", "{limits: {cpu: 2, memory: 3Gi}}")}`);
  const row = page.getByRole("row", { name: /cache/ });
  assert.match(await row.innerText(), /Guaranteed\s+2\s+2\s+3Gi\s+3Gi\s+live/);
  await row.getByRole("button", { name: "cache" }).click();
  await settled(page);
  assert.match(await region(page, "Selected workload").innerText(), /Defaulted\s+app: requests\.cpu is 2/);
});

pageTest("of two workloads with one name, either can be looked at", async (page) => {
  await paste(page, `${pod("twin")}---\n${pod("twin", "{limits: {cpu: 1, memory: 1Gi}}")}`);
  await page.locator(".workloads .name").last().click();
  await settled(page);
  assert.match(await region(page, "Selected workload").innerText(), /Guaranteed because/);
});

pageTest("a quota is a bar with its figures", async (page) => {
  await openExample(page, "quota-rollout");
  const row = region(page, "Quotas").getByRole("row", { name: /requests\.cpu/ });
  const percent = await row.getByRole("meter").getAttribute("aria-valuenow");
  assert.ok(Number(percent) > 80);
  assert.match(await row.innerText(), new RegExp(`${percent}%\\s+\\S+ of \\S+`));
});

pageTest("10,000 rows scroll, sort and filter with few of them drawn", async (page) => {
  const sized = (number) => pod(`pod-${number}`, `{requests: {cpu: ${((number * 7) % 10_000) + 1}m, memory: 1Gi}}`);
  await openFiles(page, { "fleet.yaml": Array.from({ length: 10_000 }, (_, number) => sized(number)).join("---\n") });
  await page.getByRole("heading", { name: "10,000 workloads" }).waitFor();

  await page.locator(".workloads").evaluate((frame) => frame.scrollTo(0, frame.scrollHeight));
  await button(page, "pod-9999").waitFor();
  assert.ok((await names(page)).length <= 40);

  const { width, height } = page.viewportSize();
  await page.setViewportSize({ width: 390, height });
  await page
    .locator(".workloads")
    .evaluate((frame) => frame.scrollTo(0, 3000 * frame.querySelector(".name").closest("tr").clientHeight));
  await button(page, "pod-3001").waitFor();
  await page.setViewportSize({ width, height });

  await button(page, "CPU").click();
  await button(page, "pod-2857").waitFor();
  assert.equal((await names(page))[0], "pod-2857");

  await page.getByLabel("Filter").fill("burstable POD-432");
  await page.getByRole("heading", { name: "11 of 10,000 workloads" }).waitFor();
  assert.equal((await names(page))[0], "pod-432");
});

pageTest("the files and the command that it hands over give the page's answer in a shell", async (page) => {
  const shared = `${pod("shared", "{}")}  resources: {limits: {cpu: 1, memory: 1Gi}}\n`;
  await openFiles(page, { "-it's $(here).yaml": shared, "web.yaml": pod("web") });
  await page.getByRole("rowheader", { name: /shared/ }).waitFor();
  await page.getByRole("button", { name: /Kubernetes 1\.37/ }).click();
  await page.getByLabel("Kubernetes release", { exact: true }).selectOption("1.34, recorded from that release");
  await settled(page);
  await page.getByLabel("PodLevelResources", { exact: true }).selectOption("Off");
  await page.keyboard.press("Escape");
  await settled(page);
  assert.match(await page.getByRole("row", { name: /shared/ }).innerText(), /BestEffort/);

  await page.getByText("Get this answer in CI").click();
  const cwd = mkdtempSync(join(tmpdir(), "podfit-"));
  try {
    for (const control of await page.locator(".hand-over .row button").all()) {
      const { name, text } = await downloaded(page, control);
      writeFileSync(join(cwd, name), text);
    }
    const command = await page.locator(".hand-over code").innerText();
    const PATH = `${resolve(process.env.CARGO_TARGET_DIR ?? "target", "release")}:${process.env.PATH}`;
    const report = JSON.parse(execFileSync("sh", ["-c", `${command} -o json`], { cwd, env: { PATH } }));
    assert.equal(report.kubeVersion, "1.34");
    assert.equal(report.module, await page.locator("footer code").innerText());
    assert.deepEqual(
      report.workloads.map((it) => it.qosClass),
      ["BestEffort", "Burstable"],
    );
  } finally {
    rmSync(cwd, { recursive: true });
  }
});
