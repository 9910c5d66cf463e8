/** The host's side of the ABI that policy-api/src/abi.rs defines. */

export const ABI_VERSION = 1;
const CHUNK_BYTES = 1 << 20;
const LENGTH_PREFIX_BYTES = 4;

export type Exports = {
  memory: WebAssembly.Memory;
  podfit_abi(): number;
  podfit_buffer(length: number): number;
  podfit_chunk(): void;
  podfit_request(): number;
};

/** Wasm hands a 32-bit address to JavaScript as signed, which is wrong above 2 GiB. */
function unsigned(address: number): number {
  return address >>> 0;
}

export class Instance {
  constructor(private readonly exports: Exports) {}

  static async of(module: ArrayBuffer): Promise<Instance> {
    const { instance } = await WebAssembly.instantiate(module);
    const exports = instance.exports as Exports;
    const version = exports.podfit_abi();
    if (version !== ABI_VERSION) {
      throw new Error(`the module speaks ABI ${version} and this page speaks ${ABI_VERSION}`);
    }
    return new Instance(exports);
  }

  /** Appends to the open source, a chunk at a time, so that the module never holds it whole. */
  feed(source: Uint8Array): void {
    for (let start = 0; start < source.length; start += CHUNK_BYTES) {
      this.write(source.subarray(start, start + CHUNK_BYTES));
      this.exports.podfit_chunk();
    }
  }

  request(json: Uint8Array): Uint8Array {
    this.write(json);
    return this.framed(this.exports.podfit_request());
  }

  /** A copy of the bytes that follow a length. */
  framed(signedAddress: number): Uint8Array {
    const address = unsigned(signedAddress);
    const memory = this.exports.memory.buffer;
    const length = new DataView(memory).getUint32(address, true);
    return new Uint8Array(memory, address + LENGTH_PREFIX_BYTES, length).slice();
  }

  private write(bytes: Uint8Array): void {
    // The call may grow the memory, which detaches any view taken before it.
    const address = unsigned(this.exports.podfit_buffer(bytes.length));
    new Uint8Array(this.exports.memory.buffer).set(bytes, address);
  }
}
