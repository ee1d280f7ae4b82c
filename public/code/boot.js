// Starts the page, and gives it a way to start workers. Its syntax is old, so that a browser that
// cannot run the rest still says so.
(function () {
  "use strict";

  var status = /** @type {HTMLElement} */ (document.getElementById("boot"));

  // The smallest module that uses SIMD.
  var SIMD_PROBE = "AGFzbQEAAAABBQFgAAF7AwIBAAoKAQgAQQD9D/1iCw==";

  // Runs in the worker, after its bindings. Requests that come before the compiled module wait for it.
  var WORKER_START =
    "\nself.onunhandledrejection = (event) => { throw event.reason; };" +
    "const early = [];" +
    "self.onmessage = ({ data }) => {" +
    "  if (!(data instanceof WebAssembly.Module)) return early.push(data);" +
    "  self.onmessage = null;" +
    "  wasm_bindgen.initSync({ module: data });" +
    "  for (const data of early.splice(0)) self.dispatchEvent(new MessageEvent('message', { data }));" +
    "};";

  function isCapable() {
    return (
      typeof WebAssembly === "object" &&
      typeof DecompressionStream === "function" &&
      window.pcaplab &&
      WebAssembly.validate(window.pcaplab.site.fromBase64(SIMD_PROBE)) &&
      CSS.supports("selector(:has(*))") &&
      CSS.supports("color", "color-mix(in srgb, red, blue)")
    );
  }

  if (!isCapable()) {
    status.textContent =
      "Pcaplab needs a newer browser, with WebAssembly on: Chrome 111, Firefox 121 or Safari 16.4.";
    return;
  }

  var site = window.pcaplab.site;

  /** @param {string} name */
  function bytesOf(name) {
    return site.load(site.codeFolder + name).then(function (response) {
      return response.arrayBuffer();
    });
  }

  function fetchPage() {
    return Promise.all([bytesOf("app_bg.wasm").then(WebAssembly.compile), bytesOf("worker.js")]);
  }

  /**
   * The engine is most of the download, so the first screen does not wait for it.
   * @param {[WebAssembly.Module, ArrayBuffer]} parts
   */
  function start(parts) {
    var engine = bytesOf("worker_bg.wasm").then(WebAssembly.compile);
    // The page's policy binds a worker made from a blob, but not one loaded from an address.
    var address = URL.createObjectURL(
      new Blob([parts[1], WORKER_START], { type: "text/javascript" }),
    );
    window.pcaplab.startWorker = function () {
      var worker = new Worker(address);
      engine.then(worker.postMessage.bind(worker), Boolean);
      return worker;
    };
    return wasm_bindgen({ module_or_path: parts[0] }).then(function () {
      status.remove();
      return engine;
    });
  }

  /** @param {Error} error */
  function explain(error) {
    var link = document.createElement("a");
    link.href = location.href;
    link.target = "_blank";
    link.textContent = "Try it in a new tab.";
    status.textContent = "Pcaplab could not start (" + error.message + "). ";
    status.appendChild(link);
    document.body.replaceChildren(status);
  }

  window.pcaplab
    .whenSeen()
    .then(fetchPage)
    .then(start)
    .then(function () {
      // Where nothing can be stored, the site still works while there is a network.
      site.keepForOffline().catch(Boolean);
    }, explain);
})();
