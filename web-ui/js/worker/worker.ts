/** Runs podfit.wasm off the page's thread. Each order gets one receipt; src/worker.rs is the other end. */

// crypto.subtle is absent on a page served over plain HTTP.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { Instance } from "./instance.ts";

type Order = { start: string } | { feed: Uint8Array } | { request: Uint8Array };
type Receipt = { started: string } | "fed" | { reply: Uint8Array } | { failed: string };

let instance: Instance | undefined;

async function start(address: string): Promise<Receipt> {
  const response = await fetch(address);
  if (!response.ok) {
    throw new Error(`${address}: HTTP ${response.status}`);
  }
  const module = await response.arrayBuffer();
  instance = await Instance.of(module);
  return { started: bytesToHex(sha256(new Uint8Array(module))) };
}

async function carryOut(order: Order): Promise<Receipt> {
  if ("start" in order) {
    return start(order.start);
  }
  if (!instance) {
    throw new Error("the module has not been started");
  }
  if ("feed" in order) {
    instance.feed(order.feed);
    return "fed";
  }
  return { reply: instance.request(order.request) };
}

self.onmessage = async (event: MessageEvent<Order>): Promise<void> => {
  self.postMessage(await carryOut(event.data).catch((error: unknown): Receipt => ({ failed: String(error) })));
};
