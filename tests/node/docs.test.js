/**
 * The commands that the manual, the examples and `--help` show, and the manual's links.
 *
 * A command must exit with 0, unless its comment says `exit code N`. In a `console` block it must print what is shown,
 * where … stands for any text. What cannot run here must fit an entry of `ELSEWHERE`.
 */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { test } from "node:test";
import { examplePlugin, filesIn, podfit, read, root, scratch, target } from "./built.js";
import { commands, unwrapped } from "./shell.js";

const exists = (path) => assert.ok(existsSync(join(root, path)), `there is no ${path}`);

const PAGES = ["README.md", ...filesIn("docs", ".md")];
const FENCE = /^ *```(\w*)\n(.*?)^ *```$/gms;
const PODFIT = /^(?:target\/release\/|kubectl )?podfit\b/;
const RUNS_HERE = /^(?:(?:target\/release\/)?podfit|mkdir|ln) /;
const NEEDS_MORE = /^podfit (?:snapshot|serve)\b| --live\b| --helm-values\b/;

/** What needs a cluster, a build or another program, and what is checked in place of running it. */
const ELSEWHERE = [
  [/^podfit (?:snapshot|.* --live)\b/, parses, testedIn("host-runner/tests/cluster/live.rs", "--live")],
  [/^podfit serve\b/, parses, testedIn("host-runner/tests/cluster/server.rs", "--tls-cert")],
  [/^podfit .* --helm-values\b/, parses, testedIn("host-runner/tests/cli/rendering.rs", "--helm-values")],
  [/^kubectl podfit\b/, parses, testedIn("host-runner/tests/cli/shipped.rs", "kubectl-podfit")],
  // Its input comes from a command that did not run.
  [PODFIT, parses],
  [/^make\b/, namesMakeTargets],
  [/^cargo install\b/, testedIn("scripts/test-install.sh", "cargo install --git")],
  [/^(?:sha256sum|tar|cp) .*podfit-\*/, testedIn("scripts/test-install.sh", "tar -xzf podfit-*.tar.gz")],
  [/^cargo\b/, namesCargoTargets],
  [/^kubectl patch .*--subresource resize/, testedIn("host-runner/tests/cluster/webhook.rs", "--subresource")],
  [/^(?:node )?(?:tests\/tools|bench|scripts|fuzz)\//, namesFiles],
  // Other programs, which get podfit's input, take its output or install something. `query` is vpa.md's, for curl.
  [/^(?:kubectl|helm|kustomize|docker|micromamba|query|jq|gzip|sed|export)\b/, namesFiles],
];

/** A folder with the examples and what `make` builds. Its home is empty, so there is no kubeconfig. */
function workplace() {
  const folder = mkdtempSync(join(scratch, "docs-"));
  cpSync(join(root, "examples"), join(folder, "examples"), { recursive: true });
  mkdirSync(join(folder, "home"));
  mkdirSync(join(folder, "target/release"), { recursive: true });
  symlinkSync(join(target, "release/podfit"), join(folder, "target/release/podfit"));
  symlinkSync(examplePlugin, join(folder, "target/house-rules.wasm"));
  const env = { HOME: join(folder, "home"), PATH: `${folder}/target/release:/usr/bin:/bin` };
  return (script) => {
    const options = { cwd: folder, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"], maxBuffer: 1 << 28 };
    return spawnSync("bash", ["-o", "pipefail", "-c", script], options);
  };
}

/** The config is read after every flag is accepted, and before anything else is done. */
function parses(command, shell) {
  const flags = command.replace(PODFIT, "").replace(/--config \S+|--no-config/, "");
  assert.match(shell(`podfit ${flags} --config absent.yaml`).stderr, /^error: cannot read absent\.yaml/);
}

function testedIn(file, text) {
  return (_command, _shell, shown) => {
    for (const part of [text, ...(shown.match(/^Warning: podfit.*/gm) ?? [])]) {
      assert.ok(read(file).includes(part), `${file} no longer has ${part}`);
    }
  };
}

function namesMakeTargets(command) {
  for (const word of command.split(" ").slice(1)) {
    assert.ok(word.includes("=") || read("Makefile").includes(`\n${word}:`), `make has no target ${word}`);
  }
}

function namesCargoTargets(command) {
  const folders = [
    ...read("Cargo.toml")
      .match(/^members = \[(.*?)\]/ms)[1]
      .matchAll(/"(.+?)"/g),
  ].map((it) => it[1]);
  for (const [, name] of command.matchAll(/ -p (\S+)/g)) {
    const folder = folders.find((it) => read(`${it}/Cargo.toml`).includes(`[package]\nname = "${name}"`));
    assert.ok(folder, `there is no package ${name}`);
    for (const [, kind, file] of command.matchAll(/ --(test|example) (\S+)/g)) {
      const path = `${folder}/${kind}s/${file}`;
      exists(existsSync(join(root, path)) ? path : `${path}.rs`);
    }
  }
}

function namesFiles(command) {
  command.match(/(?<!\S)(?:bench|deploy|examples|fuzz|scripts|tests)\/[\w./-]+/g)?.forEach(exists);
}

function assertPrints(output, shown) {
  const parts = shown.split("…").map((part) => part.replace(/[^\w\s]/g, "\\$&"));
  assert.ok(new RegExp(`^${parts.join(".*")}$`, "s").test(output.trim()), `it prints:\n${output}`);
}

/** Runs as many stages of each command as can run here, and accounts for the rest. */
function tryOut(list) {
  const [shell, unwritten] = [workplace(), new Set()];
  const canRun = ({ command }) =>
    RUNS_HERE.test(command) && !NEEDS_MORE.test(command) && !command.split(" ").some((word) => unwritten.has(word));
  for (const { stages, comment, shown } of list) {
    const parts = stages.map(unwrapped);
    const count = [...parts.map(canRun), false].indexOf(false);
    try {
      if (count > 0) {
        const { status, stdout, stderr } = shell(stages.slice(0, count).join(" | "));
        assert.equal(status, Number(comment.match(/exit code (\d)/)?.[1] ?? 0), `exit code ${status}\n${stderr}`);
        if (shown) {
          assertPrints(stdout + stderr, shown);
        }
      }
      for (const { command, file } of parts.slice(count)) {
        const [, ...checks] = ELSEWHERE.find(([pattern]) => pattern.test(command)) ?? [];
        assert.ok(checks.length > 0, "it neither runs here nor fits an entry of ELSEWHERE");
        for (const check of checks) {
          check(command, shell, shown);
        }
        unwritten.add(file);
      }
    } catch (error) {
      assert.fail(`${stages.join(" | ")}\n${error.message}`);
    }
  }
}

for (const page of PAGES) {
  const blocks = [...read(page).matchAll(FENCE)];
  for (const { 1: language, 2: block, index } of blocks.filter((it) => /^(?:sh|bash|shell|console)$/.test(it[1]))) {
    const line = read(page).slice(0, index).split("\n").length;
    test(`the commands at ${page}:${line} work`, () => tryOut(commands(block, language)));
  }
}

test("the commands that open the examples work", () => {
  const lines = filesIn("examples", ".yaml").flatMap((file) => read(file).match(/(?<=^# {3})\w.*/gm) ?? []);
  assert.ok(lines.length > 10);
  tryOut(commands(lines.join("\n")));
});

test("the examples of --help are accepted, and the manual has every command and flag", () => {
  const [shell, manual] = [workplace(), PAGES.map(read).join("\n")];
  const names = podfit("--help").stdout.match(/(?<=^Commands:\n(?: .*\n)* {2})(?!help)\w+/gm);
  assert.ok(names.includes("check"));
  for (const name of names) {
    const [usage, examples = ""] = podfit(name, "--help").stdout.split("\nExamples:\n");
    for (const word of [`podfit ${name}`, ...usage.match(/(?<=^ +(?:-\w, )?)--(?!help)[\w-]+/gm)]) {
      assert.match(manual, new RegExp(`${word}(?![\\w-])`), `the manual lacks ${word}`);
    }
    for (const { command } of commands(examples).flatMap(({ stages }) => stages.map(unwrapped))) {
      if (PODFIT.test(command)) {
        parses(command, shell);
      }
    }
  }
});

test("every make target in the text exists", () => {
  for (const command of PAGES.flatMap((page) => read(page).match(/(?<=`)make [^`]+/g) ?? [])) {
    namesMakeTargets(command);
  }
});

/** As GitHub makes them. */
function anchors(page) {
  const headings = read(page)
    .replace(FENCE, "")
    .matchAll(/^#+ (.*)/gm);
  return [...headings].map(([, text]) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function links(page) {
  const prose = read(page).replace(FENCE, "");
  return [...prose.matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => {
    const [file, anchor] = link.split("#");
    return { link, anchor, path: file ? normalize(join(dirname(page), file)) : page };
  });
}

test("every link leads to a file, and to a heading if it names one", () => {
  const isBroken = ({ path, anchor }) => !existsSync(join(root, path)) || (anchor && !anchors(path).includes(anchor));
  const broken = PAGES.flatMap((page) =>
    links(page)
      .filter(isBroken)
      .map(({ link }) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("the README links to every page", () => {
  const linked = links("README.md").map(({ path }) => path);
  assert.deepEqual(
    PAGES.filter((page) => !linked.includes(page)),
    ["README.md"],
  );
});
