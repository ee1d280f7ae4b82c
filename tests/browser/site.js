// A plain static server for dist/, under a sub-path and with GitHub Pages' CORS header.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DIST = join(ROOT, "dist");

const SUB_PATH = "/courses/networks/pcaplab/";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** Listens on a free port of this machine, and notes every request. */
export async function listen(respond) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    response.setHeader("Access-Control-Allow-Origin", "*");
    respond(request, response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** `sent` counts the bytes of each file. */
export async function serveSite(folder = DIST) {
  const sent = {};
  let isDown = false;
  const server = await listen(async (request, response) => {
    if (isDown) return request.socket.destroy();
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const name = decodeURIComponent(pathname.slice(SUB_PATH.length)).replace(
      /(^|\/)$/,
      "$1index.html",
    );
    const body =
      pathname.startsWith(SUB_PATH) && (await readFile(join(folder, name)).catch(() => null));
    response.writeHead(body ? 200 : 404, {
      "Content-Type": TYPES[extname(name)] ?? "application/octet-stream",
    });
    sent[name] = (sent[name] ?? 0) + (body?.length ?? 0);
    response.end(body || "");
  });
  return { ...server, sent, setDown: (down) => (isDown = down), url: server.url + SUB_PATH };
}
