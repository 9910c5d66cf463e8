/** Downloads, and files that are opened or dropped. src/browser.rs is the other end. */

import { isPlugin } from "./plugins.ts";

const MOST_MEBIBYTES = 64;
/** A browser may not have begun a download when the click returns. */
const DOWNLOAD_MILLISECONDS = 60_000;

type Read = { Ok: string } | { Err: string };

export function download(name: string, type: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}

export function readFiles(files: FileList): Promise<[string, Read][]> {
  const texts = [...files].filter((file) => !isPlugin(file));
  return Promise.all(texts.map(async (file): Promise<[string, Read]> => [file.name, await read(file)]));
}

async function read(file: File): Promise<Read> {
  if (file.size > MOST_MEBIBYTES << 20) {
    return { Err: `it is larger than ${MOST_MEBIBYTES} MiB, which is for the command line` };
  }
  const buffer = await file.arrayBuffer().catch(() => undefined);
  if (!buffer) {
    return { Err: "it is a folder, or cannot be read" };
  }
  const text = decode(new Uint8Array(buffer));
  return text === undefined || text.includes("\0") ? { Err: "it is not text in UTF-8 or UTF-16" } : { Ok: text };
}

function decode(bytes: Uint8Array): string | undefined {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** A part of the page takes a drop for itself by stopping its propagation. */
export function watchDrops(onDrop: (files: FileList) => void): void {
  const show = (isDropping: boolean): boolean => document.body.classList.toggle("dropping", isDropping);
  window.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) {
      event.preventDefault();
      show(true);
    }
  });
  window.addEventListener("dragleave", (event) => event.relatedTarget ?? show(false));
  window.addEventListener("drop", () => show(false), { capture: true });
  window.addEventListener("drop", (event) => {
    if (event.dataTransfer?.files.length) {
      event.preventDefault();
      onDrop(event.dataTransfer.files);
    }
  });
}
