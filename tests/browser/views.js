/** What the tests of the what-if views share. */

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { downloaded, settled } from "./site.js";

const target = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../target", import.meta.url));

export async function type(page, label, value) {
  const field = page.getByRole("textbox", { name: label, exact: true });
  await field.fill(value);
  await field.press("Enter");
  await settled(page);
}

export async function choose(page, label, option) {
  await page.getByRole("combobox", { name: label, exact: true }).selectOption(option);
  await settled(page);
}

export function value(page, label) {
  return page.getByRole("textbox", { name: label, exact: true }).inputValue();
}

/** Downloads the files that the view hands over, and gives what its command prints from them. */
export async function handedOver(page, flags = "-o json") {
  const fold = page.locator(".hand-over");
  await fold.evaluate((details) => details.setAttribute("open", ""));
  const folder = mkdtempSync(join(tmpdir(), "podfit-"));
  try {
    for (const control of await fold.locator(".row > button").all()) {
      const { name, text } = await downloaded(page, control);
      writeFileSync(join(folder, name), text);
    }
    // Exit code 1 is an answer too.
    const script = `${await fold.locator("code").innerText()} ${flags} || test $? = 1`;
    const env = { ...process.env, PATH: `${resolve(target, "release")}:${process.env.PATH}` };
    return execFileSync("bash", ["-c", script], {
      cwd: folder,
      env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 26,
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function reportInCi(page) {
  return JSON.parse(await handedOver(page));
}
