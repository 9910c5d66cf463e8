/** Runs one plugin, apart from the page and from the policy module. js/plugins.ts is the other end. */

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { confined } from "./confine.ts";
import { Fault, type Order, type Receipt } from "./fault.ts";
import { ABI_VERSION, type Exports, Instance } from "./instance.ts";

let compiled: { module: WebAssembly.Module; memoryBytes: number } | undefined;
let exports: (Exports & { podfit_panic?(): number }) | undefined;

async function compile(wasm: Uint8Array, memoryBytes: number): Promise<string> {
  // As it came first, so that only a valid binary is rewritten.
  const original = await WebAssembly.compile(wasm.slice()).catch((error: unknown) => {
    throw new Fault("invalid", String(error));
  });
  const [wanted] = WebAssembly.Module.imports(original);
  if (wanted) {
    throw new Fault("imports", `${wanted.module}::${wanted.name}`);
  }
  compiled = { module: await WebAssembly.compile(await confined(wasm, memoryBytes).arrayBuffer()), memoryBytes };
  return bytesToHex(sha256(wasm));
}

async function start(module: WebAssembly.Module): Promise<undefined> {
  exports = undefined;
  const found = (await WebAssembly.instantiate(module)).exports;
  const need = (name: string): void => {
    if (!(found[name] instanceof (name === "memory" ? WebAssembly.Memory : Function))) {
      throw new Fault("lacks", name);
    }
  };
  need("podfit_abi");
  const version = (found as Exports).podfit_abi();
  if (version !== ABI_VERSION) {
    throw new Fault("abi", String(version >>> 0));
  }
  ["memory", "podfit_buffer", "podfit_chunk", "podfit_request"].forEach(need);
  exports = found as Exports;
}

function lastPanic(): string | undefined {
  try {
    const address = exports?.podfit_panic?.();
    return exports && address ? new TextDecoder().decode(new Instance(exports).framed(address)) : undefined;
  } catch {
    return undefined;
  }
}

function diagnosis(error: unknown): Fault {
  if (error instanceof Fault) {
    return error;
  }
  if (error instanceof RangeError && !error.message.includes("call stack")) {
    return new Fault("rubbish", "its reply lies outside its memory");
  }
  // A memory that cannot grow looks like any other trap, except that it is large.
  const isFull = exports && compiled && exports.memory.buffer.byteLength > compiled.memoryBytes / 2;
  const panic = lastPanic();
  return isFull && !panic ? new Fault("memory") : new Fault("crash", panic ?? String(error));
}

async function carryOut(order: Order): Promise<string | Uint8Array | undefined> {
  if (order !== "start" && "compile" in order) {
    return compile(order.compile, order.memoryBytes);
  }
  if (order === "start" && compiled) {
    return start(compiled.module);
  }
  if (order !== "start" && exports) {
    return new Instance(exports).request(order.request);
  }
  throw new Fault("start", "its orders came out of turn");
}

self.onmessage = async (event: MessageEvent<Order>): Promise<void> => {
  const receipt = await carryOut(event.data).then(
    (done): Receipt => ({ done }),
    (error: unknown): Receipt => ({ fault: diagnosis(error) }),
  );
  self.postMessage(receipt);
};
