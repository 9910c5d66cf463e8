/**
 * Caps a plugin's memory. A browser has no limiter, but it keeps to the maximum that a module declares, so that is
 * written into the binary. Whatever else could hold memory is refused, as it is under wasmtime.
 */

import { Fault } from "./fault.ts";

const PAGE_BYTES = 1 << 16;
const HEADER_BYTES = 8;
const SECTION = { type: 1, table: 4, memory: 5 };
const FUNCTION_TYPE = 0x60;
const FUNCREF = 0x70;
/** From v128 to i32. */
const FIRST_NUMBER_TYPE = 0x7b;

class Reader {
  constructor(
    private readonly bytes: Uint8Array,
    public at: number,
  ) {}

  byte(): number {
    return this.bytes[this.at++] ?? 0;
  }

  /** An unsigned LEB128. */
  number(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) {
        return value;
      }
    }
  }
}

function leb128(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...leb128(value >>> 7)];
}

function refuseHeapTypes(reader: Reader): void {
  const arePlain = (): boolean =>
    Array.from({ length: reader.number() }, () => reader.byte()).every(
      (it) => it >= FIRST_NUMBER_TYPE || it === FUNCREF,
    );
  for (let count = reader.number(); count > 0; count--) {
    if (!(reader.byte() === FUNCTION_TYPE && arePlain() && arePlain())) {
      throw new Fault("invalid", "it uses garbage-collected types");
    }
  }
}

function cappedMemory(reader: Reader, pages: number): number[] {
  const [count, flags, initial] = [reader.number(), reader.byte(), reader.number()];
  if (count !== 1 || flags > 1) {
    throw new Fault("invalid", "it must have one 32-bit memory");
  }
  if (initial > pages) {
    throw new Fault("memory");
  }
  const body = [1, 1, ...leb128(initial), ...leb128(flags === 1 ? Math.min(reader.number(), pages) : pages)];
  return [SECTION.memory, body.length, ...body];
}

/** `wasm` must be valid. */
export function confined(wasm: Uint8Array, memoryBytes: number): Blob {
  let parts: ArrayLike<number>[] = [wasm];
  for (const reader = new Reader(wasm, HEADER_BYTES); reader.at < wasm.length; ) {
    const [start, id, size] = [reader.at, reader.byte(), reader.number()];
    const end = reader.at + size;
    if (id === SECTION.type) {
      refuseHeapTypes(reader);
    } else if (id === SECTION.table && reader.number() > 1) {
      throw new Fault("invalid", "it has more than one table");
    } else if (id === SECTION.memory) {
      parts = [wasm.subarray(0, start), cappedMemory(reader, Math.floor(memoryBytes / PAGE_BYTES)), wasm.subarray(end)];
    }
    reader.at = end;
  }
  return new Blob(parts.map((part) => new Uint8Array(part)));
}
