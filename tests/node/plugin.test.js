/** The example plugin, through the command line and its config. */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { examplePlugin, podfit, report, root, scratch } from "./built.js";

const sha256 = createHash("sha256").update(readFileSync(examplePlugin)).digest("hex");

/** A folder with the plugin, the example's manifests and a config. Gives those manifests and `check`'s arguments. */
function project(plugin, rest = {}) {
  const folder = mkdtempSync(join(scratch, "project-"));
  const [manifests, config] = [join(folder, "orders.yaml"), join(folder, ".podfit.yaml")];
  copyFileSync(examplePlugin, join(folder, "rules.wasm"));
  copyFileSync(join(root, "examples/plugin/orders.yaml"), manifests);
  const plugins = [{ path: "rules.wasm", ...plugin }];
  writeFileSync(config, JSON.stringify({ apiVersion: "podfit/v1", kind: "Config", plugins, ...rest }));
  return { folder, manifests, check: ["check", manifests, "--config", config] };
}

function found(...args) {
  return report(...args).findings.map(({ severity, rule, line }) => `${line} ${severity} ${rule}`);
}

test("it sees a limit that only a LimitRange gives", () => {
  assert.deepEqual(found("check", "examples/plugin/orders.yaml"), []);
  assert.deepEqual(found("check", "examples/plugin/orders.yaml", "--plugin", examplePlugin), [
    "17 error house-rules/critical-replicas",
    "22 error house-rules/critical-qos",
    "28 warning house-rules/memory-burst",
  ]);
});

test("the config gives it settings and a pin, which hold when a flag names the same file", () => {
  const settings = { registries: ["registry.example"], maxMemoryBurst: 8, criticalTier: "gold" };
  const { check, folder } = project({ sha256: sha256.toUpperCase(), settings });
  assert.deepEqual(found(...check), ["30 error house-rules/image-registry"]);
  assert.deepEqual(found(...check, "--plugin", join(folder, "rules.wasm")), found(...check));
});

test("a wrong pin or a misspelt setting is an error, and no baseline is written without the plugin", () => {
  for (const [plugin, fault] of [
    [{ sha256: "0".repeat(64) }, `its SHA-256 is ${sha256}, and it is pinned to 0000`],
    [{ settings: { registry: "a" } }, "it refuses its settings: unknown field `registry`"],
  ]) {
    const { check, folder } = project(plugin);
    const baseline = join(folder, "baseline.json");
    for (const flags of [[], ["--write-baseline", baseline], ["--diff"], ["--fail-on", "never"]]) {
      const { status, stderr } = podfit(...check, ...flags);
      assert.ok(status === 2 && stderr.includes(`rules.wasm failed: ${fault}`), stderr);
    }
    assert.ok(!existsSync(baseline));
  }
});

test("severities, suppressions and annotations apply to its rules", () => {
  const { check, manifests } = project(
    {},
    { rules: { "house-rules/memory-burst": "info" }, ignore: [{ rules: ["house-rules/critical-qos"] }] },
  );
  const annotations = "annotations: {podfit/ignore: house-rules/critical-replicas}";
  writeFileSync(manifests, readFileSync(manifests, "utf8").replace("name: orders,", `name: orders, ${annotations},`));
  assert.deepEqual(found(...check), ["28 info house-rules/memory-burst"]);
});

test("--fix applies its fixes", () => {
  const { check, manifests } = project({});
  const before = readFileSync(manifests, "utf8");
  assert.deepEqual(found(...check, "--fix"), ["22 error house-rules/critical-qos"]);
  assert.equal(readFileSync(manifests, "utf8"), before.replace("replicas: 1", "replicas: 2").replace("128Mi", "512Mi"));
});
