// Serves what code/site.js has stored when the network does not answer. The page always comes from
// the network if it can, and names the folder of its own code, so releases never mix.
"use strict";

const PATIENCE_MS = 4000;
const worker = /** @type {ServiceWorkerScope} */ (/** @type {unknown} */ (self));
const root = worker.registration.scope;

/** @param {Request} request */
async function page(request) {
  const stored = await caches.match(root);
  if (!stored) return fetch(request);
  /** @type {Promise<Response>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, stored));
  const fresh = fetch(request).then((response) => (response.status < 500 ? response : stored));
  return Promise.race([fresh.catch(() => stored), late]);
}

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.slice(root.length).split(/[?#]/)[0];
  if (request.method !== "GET" || !request.url.startsWith(root)) return;
  if (request.mode === "navigate" && ["", "index.html"].includes(path)) {
    event.respondWith(page(request));
  } else if (path.startsWith("code-")) {
    event.respondWith(caches.match(request.url).then((stored) => stored ?? fetch(request)));
  }
});
