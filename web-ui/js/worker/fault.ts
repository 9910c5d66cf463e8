/** What a plugin did wrong. src/plugins/runner.rs puts it into words. */
export class Fault {
  constructor(
    readonly kind: "invalid" | "imports" | "lacks" | "abi" | "memory" | "crash" | "rubbish" | "deadline" | "start",
    readonly text = "",
  ) {}
}

export type Order = { compile: Uint8Array; memoryBytes: number } | "start" | { request: Uint8Array };
export type Receipt = { done: string | Uint8Array | undefined } | { fault: Fault };
