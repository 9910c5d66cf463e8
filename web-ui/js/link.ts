/** A share link's fragment: `#v1=`, then the work's JSON, compressed by zlib and spelt in base64url. */

const VERSION = 1;
/** Chats and mail cut or refuse longer ones. */
const MOST_CHARACTERS = 32_000;
const MOST_MEBIBYTES = 4;
/** A slice inflates at most a thousandfold, so the limit is noticed before much more than it is in memory. */
const SLICE_BYTES = 512;

const DAMAGED = "it is damaged, or was cut short on its way";

/** Gives nothing if the link would be too long to send, or too large to open. */
export async function linkTo(json: string): Promise<string | undefined> {
  const blob = new Blob([json]);
  if (blob.size > MOST_MEBIBYTES << 20) {
    return undefined;
  }
  const packed = await new Response(blob.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const address = new URL(location.href);
  address.hash = `v${VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  return address.href.length <= MOST_CHARACTERS ? address.href : undefined;
}

/** The JSON in a link, or why it cannot be had. */
export async function unpack(fragment: string): Promise<{ json: string } | { reason: string }> {
  // What follows may be the full stop or bracket of a sentence.
  const [, version, payload = ""] = /^v(\d+)=([\w-]*)/.exec(fragment) ?? [];
  if (Number(version) !== VERSION) {
    return { reason: Number(version) > VERSION ? "it was made by a newer podfit" : DAMAGED };
  }
  try {
    const packed = Uint8Array.from(atob(payload.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
    const json = await inflate(packed);
    return json === undefined ? { reason: `it holds more than ${MOST_MEBIBYTES} MiB` } : { json };
  } catch {
    return { reason: DAMAGED };
  }
}

async function inflate(packed: Uint8Array<ArrayBuffer>): Promise<string | undefined> {
  let start = 0;
  const slices = new ReadableStream<BufferSource>({
    pull(stream) {
      stream.enqueue(packed.subarray(start, start + SLICE_BYTES));
      start += SLICE_BYTES;
      if (start >= packed.length) {
        stream.close();
      }
    },
  });
  const reader = slices.pipeThrough(new DecompressionStream("deflate")).getReader();
  const parts = [];
  let size = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    size += part.value.length;
    if (size > MOST_MEBIBYTES << 20) {
      await reader.cancel();
      return undefined;
    }
    parts.push(part.value);
  }
  return new Blob(parts).text();
}
