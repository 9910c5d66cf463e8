import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** Starts the system's Chromium, as scripts/tools.sh finds it. */
export function launchChromium() {
  const tools = fileURLToPath(new URL("tools.sh", import.meta.url));
  return chromium.launch({ executablePath: execFileSync(tools, ["chromium-path"], { encoding: "utf8" }).trim() });
}
