use futures_lite::stream::{self, StreamExt};
use js_sys::Uint8Array;
use pcaplab::base::Problem;
use pcaplab::source::{Chunks, File};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamDefaultReader, ReadableStreamReadResult};

/// A dropped or fetched file. Its bytes stay with the browser until they are asked for.
pub struct BlobFile(pub Blob);

/// Stops the browser reading ahead once nobody listens.
struct Reader(ReadableStreamDefaultReader);

impl Drop for Reader {
    fn drop(&mut self) {
        let cancelled = JsFuture::from(self.0.cancel());
        // A stream that has failed cannot be cancelled, and that has been reported already.
        wasm_bindgen_futures::spawn_local(async { drop(cancelled.await) });
    }
}

impl File for BlobFile {
    fn chunks(&self, offset: u64) -> Chunks {
        let rest =
            if offset == 0 { Ok(self.0.clone()) } else { self.0.slice_with_f64(offset as f64) };
        let reader = rest.map(|rest| Reader(rest.stream().get_reader().unchecked_into()));
        let chunks = stream::try_unfold(reader, async |reader: Result<Reader, JsValue>| {
            let reader = reader?;
            let read: ReadableStreamReadResult =
                JsFuture::from(reader.0.read()).await?.unchecked_into();
            Ok(read
                .get_value()
                .dyn_into::<Uint8Array>()
                .ok()
                .map(|chunk| (chunk.to_vec(), Ok(reader))))
        });
        let explain = |_: JsValue| {
            Problem(
                "The browser cannot read it: it is a folder, or it has been changed or moved."
                    .into(),
            )
        };
        chunks.map(move |chunk| chunk.map_err(explain)).boxed_local()
    }
}
