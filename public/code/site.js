// Fetches the site's own files, and keeps them for frames next door and for use without a network.
// These are classic scripts, because modules do not load from file://.
(function () {
  "use strict";

  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  /** Empty in a single file. On a site, it is named after its content. */
  const codeFolder = script.src ? new URL(".", script.src).href : "";
  const root = codeFolder && new URL("..", codeFolder).href;
  const scripts = ["app.js", "site.js", "host.js", "exports.js", "boot.js"];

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
   */
  async function download(url, cache) {
    const response = await fetch(url, { cache });
    if (!response.ok) throw new Error("the site answered " + response.status);
    return response;
  }

  /**
   * A file that never changes. Under the lock, the first of many frames downloads it for them all.
   * @param {string} url
   */
  async function lasting(url) {
    const name = url.startsWith(codeFolder) ? codeFolder : root + "samples/";
    try {
      return await navigator.locks.request(url, async () => {
        const cache = await caches.open(name);
        if (!(await cache.match(url))) await cache.put(url, await download(url, "default"));
        return /** @type {Response} */ (await cache.match(url));
      });
    } catch {
      // Plain HTTP, a sandboxed frame and a full disk leave only the browser's own cache.
      return download(url, "default");
    }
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
    await Promise.all(scripts.map((name) => lasting(codeFolder + name)));
    const cache = await caches.open(codeFolder);
    await cache.put(root, new Response(page, { headers: { "Content-Type": "text/html" } }));
    for (const name of await caches.keys()) {
      if (name.startsWith(root + "code-") && name !== codeFolder) await caches.delete(name);
    }
  }

  window.pcaplab = /** @type {Pcaplab} */ ({
    site: { codeFolder, scripts, fromBase64, load, keepForOffline },
    fetchFile: async (path) => (await load(path)).blob(),
    builtInView: () => document.querySelector("meta[name=view]")?.getAttribute("content") ?? "",
  });
})();
