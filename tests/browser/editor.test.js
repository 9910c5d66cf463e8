import assert from "node:assert/strict";
import { button, editor, editorText, example, headline, openFiles, pageTest, paste, pod, settled } from "./site.js";

/** The characters before the fault take more bytes than UTF-16 units. */
const MISSPELT = `# größe 🙂
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app   # the only one
      image: web
      resources:
        requests: {cpu: 100m,   memory: 400m}  # as measured
`;
const MENDED = MISSPELT.replace("400m", "400Mi");

const fileNames = (page) => page.locator(".files span").allInnerTexts();

pageTest("YAML is coloured, and a finding is underlined with its text and its fix on hover", async (page) => {
  await paste(page, MISSPELT);
  const colour = (text) =>
    editor(page)
      .getByText(text, { exact: true })
      .evaluate((it) => getComputedStyle(it).color);
  assert.notEqual(await colour("image"), await colour("# as measured"));

  const underline = page.locator(".cm-lintRange").filter({ hasText: "400m" });
  assert.equal(await underline.innerText(), "400m");
  await underline.hover();
  assert.match(await page.locator(".cm-tooltip-lint").innerText(), /odd-unit.*0\.4 bytes/s);
  await page.locator(".cm-tooltip-lint").getByText("Apply").click();
  await settled(page);
  assert.equal(await editorText(page), MENDED);
});

pageTest("Apply keeps comments and layout, and is undone by its button or by the keyboard", async (page) => {
  await paste(page, MISSPELT);
  for (const undo of [() => button(page, "Undo").click(), () => page.keyboard.press("ControlOrMeta+z")]) {
    await button(page, "Apply").click();
    await settled(page);
    assert.equal(await editorText(page), MENDED);
    assert.equal(await button(page, "Apply").count(), 0);
    await undo();
    await settled(page);
    assert.equal(await editorText(page), MISSPELT);
  }
});

pageTest("while the text is broken, the last good result stays, marked stale", async (page) => {
  await paste(page, pod("steady"));
  await page.keyboard.insertText("oops: [");
  await settled(page);
  assert.match(await page.getByRole("alert").innerText(), /Stale.*line \d/s);
  assert.match(await headline(page), /steady/);

  await page.keyboard.press("ControlOrMeta+z");
  await settled(page);
  assert.equal(await page.getByRole("alert").count(), 0);
});

pageTest("a new text with one broken document is shown, and not the example that it replaces", async (page) => {
  await paste(page, `${pod("fine")}---\nkind: [\n`);
  assert.match(await page.locator("#view").innerText(), /syntax-error.*fine/s);
  assert.equal(await page.locator(".stale").count(), 0);
});

pageTest(
  "several files open as tabs, however they were saved, and a click leads to the file and line",
  async (page) => {
    const [limits, , reports] = example("limit-range").split("---\n");
    await openFiles(page, {
      "limits.yaml": Buffer.from(`\ufeff${limits}`, "utf16le"),
      "reports.yaml": `\ufeff${reports.replaceAll("\n", "\r\n")}`,
      "logo.png": [0x89, 0x50, 0xff, 0],
    });
    assert.match(await page.getByRole("alert").innerText(), /logo\.png was not opened: it is not text/);
    await settled(page);
    assert.deepEqual(await fileNames(page), ["limits.yaml", "reports.yaml"]);
    assert.equal(await headline(page), "Deployment reports will get no pods.");

    await page.locator(".finding .link").first().click();
    await settled(page);
    assert.equal((await page.locator(".cm-activeLine").innerText()).trim(), "cpu: 800m");
    assert.equal(await page.locator(".cm-activeLine .cm-lintRange").innerText(), "800m");

    await button(page, "limits.yaml").click();
    await button(page, "Close limits.yaml").click();
    await settled(page);
    assert.match(await headline(page), /reports is admitted/);
    await button(page, "Undo").click();
    await settled(page);
    assert.deepEqual(await fileNames(page), ["limits.yaml", "reports.yaml"]);
  },
);

pageTest("files dropped on the editor join the user's own", async (page) => {
  await paste(page, pod("typed"));
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "manifests.yaml"));
    return transfer;
  }, pod("dropped"));
  await editor(page).dispatchEvent("drop", { dataTransfer });
  await page.getByRole("rowheader", { name: /dropped/ }).waitFor();
  assert.deepEqual(await fileNames(page), ["manifests.yaml", "manifests-2.yaml"]);

  await page.getByRole("rowheader", { name: /typed/ }).locator(".link").click();
  await settled(page);
  assert.equal(await editorText(page), pod("typed"));
});
