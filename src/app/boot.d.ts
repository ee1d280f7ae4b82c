// What public/boot.js and the page's wasm expect of each other.

declare function wasm_bindgen(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

interface Window {
  pcaplab: {
    startWorker(): Worker;
    fetchFile(path: string): Promise<Blob>;
  };
}
