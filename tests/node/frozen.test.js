/** Stored formats as they were first released. Never edit what is under `frozen`: add a folder for a new version. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { read, report } from "./built.js";

const V1 = "tests/node/frozen/v1";
const frozen = (name) => JSON.parse(read(`${V1}/${name}`));

/** Every value within, by its path. */
function* fields(value, path = "") {
  yield [path, value];
  if (value && typeof value === "object") {
    for (const [key, inner] of Object.entries(value)) {
      yield* fields(inner, `${path}/${key}`);
    }
  }
}

/** Such as `/findings/[]/line: number`. A list may grow or shrink, so its items are taken together. */
function shape(report) {
  const typeOf = (value) => (Array.isArray(value) ? "list" : typeof value);
  const present = [...fields(report)].filter(([, value]) => value !== null);
  return new Set(present.map(([path, value]) => `${path.replace(/\/\d+(?=\/|$)/g, "/[]")}: ${typeOf(value)}`));
}

function ask(command) {
  return report(...command.replaceAll("@", `${V1}/`).split(" "));
}

for (const [name, command] of Object.entries(frozen("reports/commands.json"))) {
  test(`the report ${name} still has each field, with its type`, () => {
    const [then, now] = [shape(frozen(`reports/${name}.json`)), shape(ask(command))];
    assert.ok(then.has("/schemaVersion: number"));
    assert.deepEqual(
      [...then].filter((field) => !now.has(field)),
      [],
    );
  });
}

test("a Scenario with every field is still accepted", () => {
  const { input, findings } = ask("check @cluster.yaml @scenario.yaml");
  assert.equal(input.unreadable, 0);
  assert.deepEqual(
    findings.filter(({ file }) => file.endsWith("scenario.yaml")),
    [],
  );
});

/** Answers that follow from the Scenario's fields, by the command that reads them. */
for (const [command, expected] of Object.entries({
  check: {
    "/kubeVersion": "1.36",
    "/workloads/0/requests/cpu": "600m",
    "/assumptions/0": /nodepools/,
    "/assumptions/1": /forbidden.*clusterroles/,
  },
  resize: {
    "/target/name": "search",
    "/outcome": "deferred",
    "/messages/0": /requested: 3000, used: 5000, capacity: 7910/,
  },
  "resize deploy/web": { "/containers/1/requests/cpu": "600m" },
  "resize pod/router": { "/podResources/asked/limits/cpu": "8" },
  "resize pod/search --requests memory=1Gi --limits memory=1Gi": { "/outcome": "blocked" },
  "numa pod/router": {
    "/managers/topologyPolicy": "restricted",
    "/numaNodes/3/memory": "32Gi",
    "/containers/0/cpu/cpus": "4,8,20,24",
    "/sharedPool/cpus": "12,28",
  },
  "hpa mailer --usage cpu=216m --replicas 5": { "/autoscalers/0/proposedReplicas": 6 },
  "vpa --usage @usage.csv": { "/containers/0/target/cpu": "621m" },
  "simulate deploy/web": { "/durationSeconds": 21600, "/load": /spike from 2 to 30 cores for 1h, every 3h, with 5%/ },
  "simulate deploy/worker": { "/load": /steady 30 messages a second, of which a pod serves 5/ },
  "simulate deploy/mailer": { "/load": /from 0.5 to 1.5 cores/ },
  spillover: {
    "/quotas/0/resources/0/limit": "16",
    "/classes/0/rungs/0/machines/0/zones/1/zone": "zone-b",
    "/classes/0/rungs/0/pods": 24,
    "/classes/0/rungs/1/state": "out-of-stock",
    "/classes/1/rungs/0/machines/0/allocatable/cpu": "7800m",
    "/classes/1/rungs/0/usdPerHour": 0.5,
    "/pendingPods": 2,
  },
})) {
  test(`that Scenario still means the same to ${command}`, () => {
    const answer = new Map(fields(ask(`${command} -f @cluster.yaml -f @scenario.yaml`)));
    for (const [path, value] of Object.entries(expected)) {
      (value instanceof RegExp ? assert.match : assert.equal)(
        answer.get(path),
        value,
        `${path} is ${answer.get(path)}`,
      );
    }
  });
}

function pluginFindings() {
  const { findings } = ask("check @plugin-input.yaml --config @plugin-config.yaml");
  return Object.fromEntries(findings.map((finding) => [finding.rule, finding]));
}

test("a plugin of ABI 1 still gets every value of its calls", () => {
  const { why, fix } = pluginFindings()["frozen/heard"];
  const heard = new Map(fields([why, fix].map((call) => JSON.parse(call.replaceAll("`", '"')))));
  for (const [path, value] of fields(frozen("plugin-calls.json"))) {
    // A default's source is a phrase, which may be reworded.
    if ((value && typeof value === "object") || path.endsWith("/source")) {
      assert.equal(typeof heard.get(path), typeof value, path);
    } else {
      assert.equal(heard.get(path), value, path);
    }
  }
});

test("its remarks are still placed, with their fixes", () => {
  const found = pluginFindings();
  const gist = ({ severity, line, message, edits }) => [severity, line, message, edits[0].replacement.trim()];
  assert.deepEqual(gist(found["frozen/replicas"]), ["error", 5, "Too few", "3"]);
  assert.deepEqual(gist(found["frozen/team"]), ["warning", 9, "No team", "example.com/team: shop"]);
  assert.deepEqual(gist(found["frozen/tty"]), ["info", 23, "A terminal", "false"]);
  assert.deepEqual([found["frozen/replicas"].why, found["frozen/replicas"].fix], ["One may fail.", "Run three."]);
});
