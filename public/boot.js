// Starts the page, and gives it a way to start workers. A classic script, because modules do not
// load from file:// or into a blob worker in a sandboxed frame.
(function () {
  "use strict";

  const status = /** @type {HTMLElement} */ (document.getElementById("boot"));
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const codeFolder = script.src ? new URL(".", script.src).href : "";

  // The smallest module that uses SIMD, which is the newest thing that Pcaplab needs.
  const SIMD_PROBE = "AGFzbQEAAAABBQFgAAF7AwIBAAoKAQgAQQD9D/1iCw==";

  // Runs in the worker, after its bindings. The first message is the compiled module.
  const WORKER_START = `
    self.onunhandledrejection = (event) => { throw event.reason; };
    self.onmessage = (event) => {
      self.onmessage = null;
      wasm_bindgen.initSync({ module: event.data });
    };`;

  /** @param {string} text */
  function fromBase64(text) {
    const letters = atob(text);
    const bytes = new Uint8Array(letters.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
    return bytes;
  }

  /**
   * One of the site's files: from the page itself if it is a single file, and otherwise fetched.
   * @param {string} path
   * @returns {Promise<Response>}
   */
  async function load(path) {
    const inlined = document.getElementById("file:" + path);
    if (inlined) return new Response(fromBase64(inlined.textContent || ""));
    const response = await fetch(path);
    if (!response.ok) throw new Error(path + " answered " + response.status);
    return response;
  }

  /** @param {string} name */
  async function compile(name) {
    return WebAssembly.compile(await (await load(codeFolder + name)).arrayBuffer());
  }

  async function start() {
    const [app, engine, bindings] = await Promise.all([
      compile("app_bg.wasm"),
      compile("worker_bg.wasm"),
      load(codeFolder + "worker.js").then((response) => response.text()),
    ]);
    // The page's policy binds a worker made from a blob, but not one loaded from an address.
    const source = new Blob([bindings, WORKER_START], { type: "text/javascript" });
    const address = URL.createObjectURL(source);
    window.pcaplab = {
      startWorker() {
        const worker = new Worker(address);
        worker.postMessage(engine);
        return worker;
      },
      fetchFile: async (path) => (await load(path)).blob(),
    };
    await wasm_bindgen({ module_or_path: app });
    status.remove();
  }

  if (typeof WebAssembly !== "object" || !WebAssembly.validate(fromBase64(SIMD_PROBE))) {
    status.textContent =
      "Pcaplab needs a newer browser, with WebAssembly on: Chrome 105, Firefox 121 or Safari 16.4.";
    return;
  }
  start().catch(function (error) {
    status.textContent = "Pcaplab could not start (" + error.message + "). Try reloading the page.";
  });
})();
