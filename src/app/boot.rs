//! What the scripts in `public/code/` do for the page.

use js_sys::{Array, Error, Promise};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Worker};

#[wasm_bindgen(js_namespace = pcaplab)]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> Worker;

    /// A file of this site, by its path from the page. Any other address is refused.
    #[wasm_bindgen(js_name = fetchFile)]
    pub fn fetch_file(path: &str) -> Promise;

    pub fn rasterise(svg: &Blob) -> Promise;

    /// The page as one file that opens at `fragment`. `files` holds pairs of a path and a blob.
    #[wasm_bindgen(js_name = singleFile)]
    pub fn single_file(fragment: &str, files: Array) -> Promise;

    /// The fragment that a single file opens at; empty on a site.
    #[wasm_bindgen(js_name = builtInView)]
    pub fn built_in_view() -> String;

    /// Tells whether the page is in sight, and passes on the host page's settings as a fragment.
    /// A reset is passed on as `None`.
    #[wasm_bindgen(js_name = listenToHost)]
    pub fn listen_to_host(
        on_sight: &Closure<dyn Fn(bool)>,
        on_settings: &Closure<dyn Fn(Option<String>)>,
    );
}

/// The blob that one of those promises, or why there is none.
pub async fn blob(promise: Promise) -> Result<Blob, String> {
    let explain = |error: JsValue| String::from(error.unchecked_into::<Error>().message());
    wasm_bindgen_futures::JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(explain)
}
