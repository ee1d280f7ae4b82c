// The two downloads that only the browser can make: a PNG, and the whole app as one file.
(function () {
  "use strict";

  const { codeFolder, scripts, binaries, load } = window.pcaplab.site;
  /** A string cannot be much longer than the base64 of this. */
  const MOST_DATA_BYTES = 300e6;
  const PIXELS_PER_UNIT = 2;

  window.pcaplab.rasterise = async (svg) => {
    const image = new Image();
    image.src = "data:image/svg+xml," + encodeURIComponent(await svg.text());
    await image.decode();
    const canvas = new OffscreenCanvas(
      image.width * PIXELS_PER_UNIT,
      image.height * PIXELS_PER_UNIT,
    );
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.convertToBlob();
  };

  /** @param {string} text */
  const escaped = (text) => text.replace(/[&"<]/g, (letter) => `&#${letter.charCodeAt(0)};`);

  /**
   * As `load` finds it.
   * @param {[string, Blob]} file
   * @returns {Promise<string>}
   */
  async function inlined([path, blob]) {
    const packed = await new Response(
      blob.stream().pipeThrough(new CompressionStream("gzip")),
    ).blob();
    const reader = new FileReader();
    await new Promise((resolve, reject) => {
      Object.assign(reader, { onload: resolve, onerror: reject }).readAsDataURL(packed);
    });
    const base64 = String(reader.result).split(",")[1];
    return `<script type="text/plain" id="file:${escaped(path)}">${base64}<\x2fscript>`;
  }

  /** @param {string} name */
  async function source(name) {
    if (codeFolder) return (await load(codeFolder + name)).text();
    return document.getElementById("script:" + name)?.textContent ?? "";
  }

  window.pcaplab.singleFile = async (fragment, files) => {
    if (files.reduce((sum, [, blob]) => sum + blob.size, 0) > MOST_DATA_BYTES) {
      throw new Error("a single file holds up to 300 MB of data");
    }
    const nonce = crypto.getRandomValues(new Uint32Array(4)).join("");
    const head = /** @type {HTMLHeadElement} */ (document.head.cloneNode(true));
    head.querySelectorAll("script, link, meta[name=view]").forEach((element) => element.remove());
    const policy = /** @type {HTMLMetaElement} */ (head.querySelector("meta[http-equiv]"));
    policy.content = policy.content.replace(/script-src \S+/, `script-src 'nonce-${nonce}'`);
    const parts = [
      `<!doctype html><html lang="en"><head>${head.innerHTML}`,
      `<meta name="view" content="${escaped(fragment)}"></head><body><p id="boot">Loading Pcaplab…</p>`,
    ];
    for (const name of binaries) {
      parts.push(await inlined([name, await (await load(codeFolder + name)).blob()]));
    }
    for (const file of files) parts.push(await inlined(file));
    for (const name of scripts) {
      parts.push(
        `<script nonce="${nonce}" id="script:${name}">`,
        await source(name),
        "<\x2fscript>",
      );
    }
    return new Blob([...parts, "</body></html>"], { type: "text/html" });
  };
})();
