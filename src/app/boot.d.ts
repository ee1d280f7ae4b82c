// What the scripts in public/ and the page's wasm expect of each other.

declare function wasm_bindgen(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

interface Pcaplab {
  site: {
    codeFolder: string;
    scripts: string[];
    binaries: string[];
    fetched: Map<string, Promise<Blob>>;
    fromBase64(text: string): Uint8Array<ArrayBuffer>;
    load(path: string): Promise<Response>;
    keepForOffline(): Promise<void>;
  };
  whenSeen(): Promise<void>;

  // The rest is declared again in boot.rs.
  startWorker(): Worker;
  fetchFile(path: string): Promise<Blob>;
  builtInView(): string;
  rasterise(svg: Blob): Promise<Blob>;
  singleFile(fragment: string, files: [string, Blob][]): Promise<Blob>;
  listenToHost(
    onSight: (isSeen: boolean) => void,
    onSettings: (fragment: string | undefined) => void,
  ): void;
}

interface Window {
  pcaplab: Pcaplab;
}

// TypeScript's own types for a service worker cannot be used beside those for a page.
interface ServiceWorkerScope {
  registration: ServiceWorkerRegistration;
  skipWaiting(): Promise<void>;
  addEventListener(
    name: "install" | "fetch",
    listener: (event: { request: Request; respondWith(response: Promise<Response>): void }) => void,
  ): void;
}
