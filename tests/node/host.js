/**
 * A whole host of podfit's ABI, written from docs/embedding.md and sharing no code with the others.
 *
 *     node tests/node/host.js podfit.wasm manifests.yaml [plugin.wasm]
 */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

async function start(path) {
  const bytes = readFileSync(path);
  const { exports } = (await WebAssembly.instantiate(bytes)).instance;
  if (exports.podfit_abi() !== 1) {
    throw new Error(`${path} speaks another ABI`);
  }
  // A call may grow the memory, so each view is taken after it. Addresses are unsigned.
  const view = (address) => Buffer.from(exports.memory.buffer, address >>> 0);
  const write = (data) => data.copy(view(exports.podfit_buffer(data.length)));

  function ask(request) {
    write(Buffer.from(JSON.stringify(request)));
    const framed = view(exports.podfit_request());
    const reply = JSON.parse(framed.toString("utf8", 4, 4 + framed.readUInt32LE(0)));
    if (reply.error) {
      throw new Error(reply.error.message);
    }
    return reply.ok;
  }

  function load(name, data) {
    ask({ open: { name } });
    for (let at = 0; at < data.length; at += 65536) {
      write(data.subarray(at, at + 65536));
      exports.podfit_chunk();
    }
    ask({ close: {} });
  }

  return { ask, load, sha256: createHash("sha256").update(bytes).digest("hex") };
}

const [modulePath, manifests, ...pluginPaths] = process.argv.slice(2);
const podfit = await start(modulePath);
podfit.load(manifests, readFileSync(manifests));

const request = { options: {} };
const reviews = [];
for (const file of pluginPaths) {
  const plugin = await start(file);
  const { name } = plugin.ask({ configure: { settings: {} } });
  const { workloads } = podfit.ask({ resolve: { check: request } });
  const { remarks } = plugin.ask({ review: { workloads } });
  reviews.push({ plugin: { file, name, sha256: plugin.sha256 }, remarks });
}
const report = podfit.ask({ checkWith: { request, reviews } });
console.log(JSON.stringify({ ...report, module: podfit.sha256 }));
