/** Serves dist/ on loopback: `node scripts/serve.js PORT`. */

import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

/**
 * @param {number} port 0 takes any that is free.
 * @param {string} base The path of the site, with a slash at each end.
 * @returns {Promise<{ server: import("node:http").Server, url: string }>}
 */
export async function serve(port, base) {
  const files = sirv(fileURLToPath(new URL("../dist", import.meta.url)), { dev: true });
  const server = createServer((request, response) => {
    if (request.url?.startsWith(base)) {
      request.url = request.url.slice(base.length - 1);
      files(request, response);
    } else {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, url: `http://127.0.0.1:${address.port}${base}` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  try {
    const { url } = await serve(Number(process.argv[2]), "/");
    console.log(`podfit is at ${url} (Ctrl-C stops it)`);
  } catch (error) {
    console.error(`${error}\nName another port: make run PORT=8081`);
    process.exitCode = 1;
  }
}
