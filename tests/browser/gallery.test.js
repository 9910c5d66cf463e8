import assert from "node:assert/strict";
import axe from "axe-core";
import { button, editor, opening, pageTest, settled } from "./site.js";

/** What axe rates serious or critical. */
async function assertAccessible(page, where) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => {
    // A fade that is under way would count as poor contrast.
    for (const animation of document.getAnimations()) animation.cancel();
    return axe.run({ resultTypes: ["violations"], preload: false });
  });
  const grave = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    grave.flatMap(({ id, nodes }) => nodes.map((node) => `${where}: ${id} at ${node.target}`)),
    [],
  );
}

async function assertFits(page, where) {
  const overflow = () =>
    [document.documentElement, document.querySelector(".scroller")].map((it) => it.scrollWidth - it.clientWidth);
  assert.deepEqual(await page.evaluate(overflow), [0, 0], `${where} scrolls sideways`);
}

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 390],
]) {
  const prepare = async (page) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
  };

  pageTest(
    `every example answers its question, fits and passes axe: ${colorScheme}, ${width} pixels`,
    async (page) => {
      const links = await page.locator(".gallery a[href^='#example=']").all();
      assert.ok(links.length >= 9);
      for (const link of links) {
        const question = await link.innerText();
        await opening(page, () => link.click());
        assert.match(await page.locator("#view [role=status]").first().innerText(), /\w.*\.$/s, question);
        assert.equal(await page.getByRole("alert").count(), 0, question);
        await assertFits(page, question);
        await assertAccessible(page, question);
      }
    },
    prepare,
  );

  pageTest(
    `empty views, menus and a stale result pass axe: ${colorScheme}, ${width} pixels`,
    async (page) => {
      for (const menu of ["Saved", "1.37", "Share"]) {
        await page.getByRole("banner").getByRole("button", { name: menu }).click();
        await page
          .getByRole("dialog")
          .getByText(/Nothing yet|Feature gates|Copy link/)
          .waitFor();
        await assertAccessible(page, menu);
        await page.keyboard.press("Escape");
      }
      const turnTo = (half) => width < 900 && button(page, half).click();
      await turnTo("Manifests");
      await editor(page).press("[");
      await page.locator(".stale").waitFor({ state: "attached" });
      await assertAccessible(page, "the editor");
      await turnTo("Results");
      await assertAccessible(page, "a stale result");

      await opening(page, () => page.getByRole("link", { name: "Paste your own" }).click());
      await turnTo("Results");
      for (const tab of await page.getByRole("tab").all()) {
        await tab.click();
        await settled(page);
        await assertFits(page, await tab.innerText());
        await assertAccessible(page, await tab.innerText());
      }
    },
    prepare,
  );
}
