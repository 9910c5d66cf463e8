/** A share link that is damaged on its way opens as it was made, or is refused with a reason. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { transformSync } from "esbuild";
import { read } from "./built.js";

const { code } = transformSync(read("web-ui/js/link.ts"), { loader: "ts" });
const { unpack } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

const fragment = read("tests/browser/frozen/v1.link").trim().split("#").at(-1);
const CHARACTERS = [..."AQgw059-_+/=%#&. \né😀"];

let seed = 1;
/** The Park-Miller generator. */
function below(end) {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed % end;
}

function mutated(text) {
  // The version and the checksum stand at the ends.
  const at = [below(8), text.length - below(8), below(text.length + 1)][below(3)];
  const inserted = ["", CHARACTERS[below(CHARACTERS.length)], text.substr(below(text.length + 1), below(40))][below(3)];
  return text.slice(0, at) + inserted + text.slice(at + [0, 1, below(40), text.length][below(4)]);
}

test("a mutated link never opens as other work", async () => {
  const { json } = await unpack(fragment);
  assert.equal(JSON.parse(json).podfit, 1);
  const outcomes = new Set();
  for (let run = 0; run < 600; run++) {
    const link = run % 2 ? mutated(fragment) : mutated(mutated(fragment));
    const opened = await unpack(link);
    assert.ok(opened.reason || opened.json === json, link);
    outcomes.add(opened.reason ?? "opened");
  }
  assert.deepEqual([...outcomes].sort(), [
    "it is damaged, or was cut short on its way",
    "it was made by a newer podfit",
    "opened",
  ]);
});

test("a link opens up to its limit, and no further", async () => {
  const holding = (bytes) => unpack(`v1=${deflateSync(Buffer.alloc(bytes, " ")).toString("base64url")}`);
  assert.equal((await holding(4 << 20)).json.length, 4 << 20);
  assert.deepEqual(await holding((4 << 20) + 1), { reason: "it holds more than 4 MiB" });
});
