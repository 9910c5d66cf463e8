import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { deflateSync } from "node:zlib";
import {
  button,
  downloaded,
  editorText,
  example,
  headline,
  openExample,
  openFiles,
  opening,
  pageTest,
  paste,
  pod,
  repositoryFile,
  saved,
  settled,
  site,
} from "./site.js";

const fragment = (json) => `#v1=${deflateSync(json).toString("base64url")}`;

async function link(page) {
  await button(page, "Share").click();
  return page.getByRole("textbox", { name: "Link" }).inputValue();
}

async function visit(page, address) {
  await page.goto("about:blank");
  await page.goto(address);
  await settled(page);
  return page;
}

async function keep(page, text) {
  await paste(page, text);
  await saved(page);
}

pageTest("the text survives a reload, and is there in a new tab", async (page) => {
  await keep(page, pod("mine"));
  await page.reload();
  await settled(page);
  assert.equal(await editorText(page), pod("mine"));
  assert.match(await headline(await visit(await page.context().newPage(), site.url)), /mine/);
});

pageTest("two tabs that edit one work each keep their own", async (page) => {
  await keep(page, pod("first"));
  const other = await visit(await page.context().newPage(), site.url);
  await keep(other, pod("second"));
  await page.bringToFront();
  await keep(page, pod("third"));
  for (const [tab, name] of [
    [page, "third"],
    [other, "second"],
  ]) {
    await tab.bringToFront();
    await tab.reload();
    await settled(tab);
    assert.equal(await editorText(tab), pod(name));
  }
});

pageTest("a link carries the files, the release and the selection to another browser", async (page, stranger) => {
  const text = `# größe 🙂\n${pod("one")}---\n${pod("two")}`;
  await paste(page, text);
  await button(page, "two").click();
  await page.getByRole("button", { name: /Kubernetes 1\.37/ }).click();
  await page.getByLabel("Kubernetes release", { exact: true }).selectOption("1.34, recorded from that release");
  await page.keyboard.press("Escape");
  await settled(page);
  const address = await link(page);
  assert.ok(address.startsWith(`${site.url}#v1=`));

  const colleague = await visit(await stranger(), `${address}).`);
  assert.equal(await editorText(colleague), text);
  assert.equal(await colleague.locator(".selected .name").innerText(), "two");
  await colleague.getByRole("button", { name: /Kubernetes 1\.34/ }).waitFor();
});

pageTest("a link or an example, even when edited, leaves the saved work as it was", async (page) => {
  await keep(page, pod("mine"));
  await visit(
    page,
    site.url + fragment(JSON.stringify({ podfit: 1, files: [{ name: "a.yaml", text: pod("theirs") }] })),
  );
  assert.match(await headline(page), /theirs/);
  await keep(page, pod("edited"));
  await openExample(page, "limit-range");

  await button(page, "Saved").click();
  await opening(page, () => page.getByRole("button", { name: /^mine in/ }).click());
  assert.equal(await editorText(page), pod("mine"));

  await button(page, "Saved").click();
  const edited = page.getByRole("listitem").filter({ hasText: "edited in a.yaml" });
  await button(edited, "Delete").click();
  await button(edited, "Delete for good").click();
  await edited.waitFor({ state: "detached" });
});

pageTest("Secrets are left out of a link, with a warning, and stay in the editor", async (page, stranger) => {
  const text = `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: hunter2}\n---\n${pod("web")}`;
  await paste(page, text);
  const address = await link(page);
  assert.match(
    await page.getByRole("dialog", { name: "Share" }).getByRole("alert").innerText(),
    /1 Secret is left out/,
  );
  assert.doesNotMatch((await downloaded(page, button(page, "Download as a file"))).text, /hunter2/);
  await page.keyboard.press("Escape");
  assert.equal(await editorText(page), text);
  assert.equal(
    await editorText(await visit(await stranger(), address)),
    `# A Secret was left out here.\n---\n${pod("web")}`,
  );
});

pageTest("work that is too long for a link is offered as a file, which opens again", async (page, stranger) => {
  const text = `${pod("long")}${randomBytes(40_000)
    .toString("base64")
    .replace(/.{1,80}/g, "# $&\n")}`;
  await paste(page, text);
  await button(page, "Share").click();
  await page.getByText("too long for a link").waitFor();
  const file = await downloaded(page, button(page, "Download as a file"));

  const colleague = await visit(await stranger(), site.url);
  await opening(colleague, () => openFiles(colleague, { [file.name]: file.text }));
  assert.equal(await editorText(colleague), text);
});

pageTest("a link that cannot be opened gets a message, over the saved work", async (page) => {
  await keep(page, pod("mine"));
  const good = fragment(JSON.stringify({ podfit: 1, files: [{ name: "a.yaml", text: example("web") }] }));
  const crowd = Array.from({ length: 201 }, (_, name) => ({ name: `${name}`, text: "" }));
  for (const [bad, message] of [
    [good.slice(0, -9), /damaged, or was cut short/],
    [`${good.slice(0, 99)}AAAA${good.slice(103)}`, /damaged/],
    ["#v1=", /damaged/],
    [fragment(Buffer.alloc(20 << 20, " ")), /more than 4 MiB/],
    [good.replace("v1", "v2"), /newer podfit/],
  ]) {
    await visit(page, site.url + bad);
    assert.match(await page.getByRole("alert").innerText(), message);
    assert.match(await headline(page), /mine/);
  }
  const oldSide = crowd.slice(0, 200).map(({ name, text }) => ({ name: `before/${name}`, text }));
  for (const [bad, message] of [
    [fragment("[1, 2]"), /damaged/],
    [fragment('{"podfit": 2}'), /newer podfit/],
    [fragment(JSON.stringify({ podfit: 1, files: crowd })), /more than 200 files/],
    [fragment(JSON.stringify({ podfit: 1, files: oldSide })), /more than 200 files/],
    ["#example=none", /no such example/],
  ]) {
    await visit(page, site.url + bad);
    assert.match(await page.getByRole("alert").innerText(), message);
  }
  assert.match(await headline(await visit(page, site.url)), /mine/);
});

pageTest(
  "a browser that will not store anything says so, and the page still works",
  async (page) => {
    await paste(page, pod("fleeting"));
    assert.match(await page.getByRole("alert").innerText(), /a reload will lose it/);
    assert.match(await headline(page), /fleeting/);
  },
  (page) =>
    page.addInitScript(() => {
      indexedDB.open = () => {
        throw new DOMException("denied", "SecurityError");
      };
    }),
);

/** Every later release must open what is in frozen/, so those files never change. */
async function assertIsFrozenWork(page) {
  assert.deepEqual(await page.locator(".files span").allInnerTexts(), ["limits.yaml", "pods.yaml"]);
  assert.equal(await page.locator(".files .open span").innerText(), "pods.yaml");
  await page.getByRole("button", { name: /Kubernetes 1\.34\s*1 gate/ }).waitFor();
  assert.deepEqual(await page.locator(".workloads .name").allInnerTexts(), ["web-large", "web-small"]);
  assert.equal(await page.locator(".selected .name").innerText(), "web-small");
}

pageTest("a link of version 1 opens", async (page) => {
  await assertIsFrozenWork(
    await visit(page, site.url + repositoryFile("tests/browser/frozen/v1.link").toString().trim()),
  );
});

pageTest("a file of version 1 opens", async (page) => {
  await opening(page, () => openFiles(page, { "plan.json": repositoryFile("tests/browser/frozen/v1.podfit.json") }));
  await assertIsFrozenWork(page);
});

pageTest("saved work of version 1 opens", async (page) => {
  const store = (json) =>
    new Promise((resolve) => {
      indexedDB.open("podfit").onsuccess = ({ target }) => {
        const transaction = target.result.transaction("works", "readwrite");
        transaction.objectStore("works").put({ title: "old", time: 1767600000000, json }, "1-2-3");
        transaction.oncomplete = () => resolve();
      };
    });
  await page.evaluate(store, repositoryFile("tests/browser/frozen/v1.podfit.json").toString());
  await assertIsFrozenWork(await visit(page, site.url));
});
