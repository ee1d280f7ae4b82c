// Fetches the site's own files, and keeps them for frames next door and for use without a network.
// These are classic scripts, because modules do not load from file://.
(function () {
  "use strict";

  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  /** Empty in a single file. On a site, it is named after its content. */
  const codeFolder = script.src ? new URL(".", script.src).href : "";
  const root = codeFolder && new URL("..", codeFolder).href;
  const scripts = ["app.js", "site.js", "host.js", "exports.js", "boot.js"];

  const binaries = ["app_bg.wasm", "worker_bg.wasm", "worker.js"];

  /** The page before the app changes it. It names the code of this release, and of no other. */
  const page = "<!doctype html>" + (codeFolder ? document.documentElement.outerHTML : "");

  /** @param {string} text */
  function fromBase64(text) {
    const letters = atob(text);
    const bytes = new Uint8Array(letters.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
    return bytes;
  }

  /**
   * @param {string} url
   * @param {RequestCache} cache
   * @returns {Promise<Response>}
   */
  async function download(url, cache) {
    const response = await fetch(url, { cache });
    if (response.ok) return response;
    // The browser's cache may hold a failure too.
    if (cache === "force-cache") return download(url, "reload");
    throw new Error("the site answered " + response.status);
  }

  /**
   * A file that never changes, from storage if it is there.
   * @param {string} url
   */
  async function stored(url) {
    const name = url.startsWith(codeFolder) ? codeFolder : root + "samples/";
    // Plain HTTP and most frames of a private window have no storage, and a full disk takes nothing.
    const cache = await (async () => caches.open(name))().catch(() => undefined);
    const kept = await cache?.match(url);
    if (kept) return kept.blob();
    const blob = await (await download(url, "force-cache")).blob();
    await cache?.put(url, new Response(blob)).catch(() => {});
    return blob;
  }

  /** @type {Map<string, Promise<Blob>>} */
  const fetched = new Map();

  /**
   * What another widget of this site, on the same page, has fetched or is fetching.
   * @param {string} url
   * @returns {Promise<Blob> | undefined}
   */
  function fromNextDoor(url) {
    for (let place = 0; place < parent.length; place++) {
      try {
        const theirs = parent[place].pcaplab.site.fetched.get(url);
        // A deck may unload that frame before it has finished.
        if (theirs)
          return new Promise((resolve, reject) => {
            parent[place].addEventListener("pagehide", reject);
            theirs.then(resolve, reject);
          });
      } catch {
        // That frame is someone else's.
      }
    }
  }

  /** @param {string} url */
  async function lasting(url) {
    const blob = fetched.get(url) ?? fromNextDoor(url)?.catch(() => stored(url)) ?? stored(url);
    fetched.set(url, blob);
    blob.catch(() => fetched.delete(url));
    return new Response(await blob);
  }

  /**
   * From the page itself if it is a single file, and otherwise from the site.
   * @param {string} path
   * @returns {Promise<Response>}
   */
  async function load(path) {
    const inlined = document.getElementById("file:" + path);
    if (inlined) {
      const packed = new Blob([fromBase64(inlined.textContent || "")]);
      return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
    }
    if (!codeFolder) throw new Error("it is not in this file");
    const url = new URL(path, root);
    if (url.origin !== new URL(root).origin || url.protocol !== location.protocol) {
      throw new Error("only files of this site can be loaded, by their path");
    }
    const isLasting = [codeFolder, root + "samples/"].some((folder) => url.href.startsWith(folder));
    return isLasting ? lasting(url.href) : download(url.href, "no-cache");
  }

  /** A release replaces the last one only once all of it is here. */
  async function keepForOffline() {
    await navigator.serviceWorker.register(root + "offline.js");
    const [cache, code] = [await caches.open(codeFolder), [...scripts, ...binaries]];
    await Promise.all(code.map((name) => lasting(codeFolder + name)));
    if ((await cache.keys()).length < code.length) return;
    await cache.put(root, new Response(page, { headers: { "Content-Type": "text/html" } }));
    for (const name of await caches.keys()) {
      if (name.startsWith(root + "code-") && name !== codeFolder) await caches.delete(name);
    }
  }

  window.pcaplab = /** @type {Pcaplab} */ ({
    site: { codeFolder, scripts, binaries, fetched, fromBase64, load, keepForOffline },
    fetchFile: async (path) => (await load(path)).blob(),
    builtInView: () => document.querySelector("meta[name=view]")?.getAttribute("content") ?? "",
  });
})();
