import assert from "node:assert/strict";
import { button, editorText, headline, openExample, pageTest, paste, pod, region, settled, showView } from "./site.js";
import { reportInCi } from "./views.js";

pageTest("the example has a card for each change that podfit diff finds", async (page) => {
  await openExample(page, "diff");
  const report = await reportInCi(page);
  assert.ok(report.changes.length > 1 && report.summary.startsWith(await headline(page)));
  assert.deepEqual(
    await region(page, "Changes").getByRole("heading").allInnerTexts(),
    report.changes.map(({ kind, name, namespace }) => `${kind}/${name} in ${namespace}`),
  );
  assert.ok((await region(page, "Quota headroom").innerText()).includes(report.quotas[0].name));
});

pageTest("the text is kept as the old side, and an edit is compared with it", async (page) => {
  await paste(page, pod("web"));
  await showView(page, "Compare");
  await button(page, "Keep this as “before”").click();
  await settled(page);
  assert.equal(await region(page, "Changes").count(), 0);

  await paste(page, pod("web", "{requests: {cpu: 2, memory: 1Gi}}"));
  assert.match(await region(page, "Changes").innerText(), /app requests\.cpu\s+1 → 2/);
});

pageTest("a fix that is clicked again while the comparison is out of date is applied once", async (page) => {
  const misspelt = pod("web", "{requests: {cpu: 1, memory: 500m}}");
  await paste(page, pod("web"));
  await showView(page, "Compare");
  await button(page, "Keep this as “before”").click();
  await paste(page, misspelt);
  await region(page, "New findings")
    .getByRole("button", { name: "Apply" })
    .evaluate(async (apply) => {
      await new Promise((resolve) => {
        const slot = apply.closest(".compare").querySelector("[aria-busy]");
        new MutationObserver(resolve).observe(slot, { attributeFilter: ["aria-busy"] });
        apply.click();
      });
      apply.click();
    });
  await settled(page);
  assert.equal(await editorText(page), misspelt.replace("500m", "500Mi"));
});

pageTest("old files can be opened as the old side", async (page) => {
  await paste(page, pod("web"));
  await showView(page, "Compare");
  const file = { name: "old.yaml", mimeType: "text/plain", buffer: Buffer.from(pod("api")) };
  await page.locator("#view input[type=file]").setInputFiles(file);
  assert.match(await region(page, "Changes").innerText(), /Pod\/web.*added.*Pod\/api.*removed/s);
});
