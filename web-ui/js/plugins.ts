/** Plugins' files, and the page's end of the worker that runs one. A promise here is rejected with a `Fault`. */

import { Fault, type Order, type Receipt } from "./worker/fault.ts";

/** Compiling includes the download of the worker's script. */
const COMPILE_DEADLINE_MS = 60_000;

export function isPlugin(file: File): boolean {
  return file.name.toLowerCase().endsWith(".wasm");
}

/** Each plugin's name and at most `most` of its bytes. One that cannot be read has none. */
export function readPlugins(files: FileList, most: number): Promise<[string, Uint8Array][]> {
  const read = async (file: File): Promise<[string, Uint8Array]> => {
    const head = file.slice(0, most).arrayBuffer();
    return [file.name, new Uint8Array(await head.catch(() => new ArrayBuffer(0)))];
  };
  return Promise.all([...files].filter(isPlugin).map(read));
}

export class PluginWorker {
  private readonly worker = new Worker("plugin-worker.js");

  constructor(private readonly deadlineMs: number) {}

  /** Gives the file's SHA-256. The bytes that Rust passes are a view of all its memory, so they are copied. */
  compile(wasm: Uint8Array, memoryBytes: number): Promise<unknown> {
    return this.exchange({ compile: wasm.slice(), memoryBytes }, COMPILE_DEADLINE_MS);
  }

  /** Takes a fresh instance. */
  start(): Promise<unknown> {
    return this.exchange("start", this.deadlineMs);
  }

  request(json: Uint8Array): Promise<unknown> {
    return this.exchange({ request: json.slice() }, this.deadlineMs);
  }

  end(): void {
    this.worker.terminate();
  }

  private exchange(order: Order, deadlineMs: number): Promise<unknown> {
    let timer: number | undefined;
    return new Promise((resolve, reject) => {
      timer = window.setTimeout(() => reject(new Fault("deadline", String(deadlineMs))), deadlineMs);
      this.worker.onerror = () => reject(new Fault("start", "plugin-worker.js could not be run"));
      this.worker.onmessage = ({ data }: MessageEvent<Receipt>) =>
        "fault" in data ? reject(data.fault) : resolve(data.done);
      this.worker.postMessage(order);
    }).finally(() => window.clearTimeout(timer));
  }
}
