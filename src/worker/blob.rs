use futures_lite::stream::{self, StreamExt};
use js_sys::Uint8Array;
use pcaplab::base::Problem;
use pcaplab::source::{Chunks, File};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamByobReader, ReadableStreamReadResult};

const BUFFER_LEN: u32 = 1 << 20;

/// A dropped or fetched file. Its bytes stay with the browser until they are asked for.
pub struct BlobFile(pub Blob);

/// Stops the browser reading ahead once nobody listens.
struct Reader(ReadableStreamByobReader, Uint8Array);

impl Reader {
    /// Reading into one buffer is five times as fast. Safari's reader takes the same calls, and ignores it.
    fn new(blob: &Blob) -> Self {
        let stream = blob.stream();
        let reader = ReadableStreamByobReader::new(&stream)
            .unwrap_or_else(|_| stream.get_reader().unchecked_into());
        Self(reader, Uint8Array::new_with_length(BUFFER_LEN))
    }

    async fn next(&mut self) -> Result<Option<Vec<u8>>, JsValue> {
        let read: ReadableStreamReadResult =
            JsFuture::from(self.0.read_with_array_buffer_view(&self.1)).await?.unchecked_into();
        let chunk = read
            .get_value()
            .dyn_into::<Uint8Array>()
            .ok()
            .filter(|_| read.get_done() != Some(true));
        Ok(chunk.map(|chunk| {
            self.1 = Uint8Array::new(&chunk.buffer());
            chunk.to_vec()
        }))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let cancelled = JsFuture::from(self.0.cancel());
        // A stream that has failed cannot be cancelled, and that has been reported already.
        wasm_bindgen_futures::spawn_local(async { drop(cancelled.await) });
    }
}

impl File for BlobFile {
    fn size(&self) -> Option<u64> {
        Some(self.0.size() as u64)
    }

    fn chunks(&self, offset: u64) -> Chunks {
        let rest =
            if offset == 0 { Ok(self.0.clone()) } else { self.0.slice_with_f64(offset as f64) };
        let chunks = stream::try_unfold(
            rest.map(|rest| Reader::new(&rest)),
            async |reader: Result<Reader, JsValue>| {
                let mut reader = reader?;
                Ok(reader.next().await?.map(|chunk| (chunk, Ok(reader))))
            },
        );
        let explain = |_: JsValue| {
            Problem(
                "The browser cannot read it: it is a folder, or it has been changed or moved."
                    .into(),
            )
        };
        chunks.map(move |chunk| chunk.map_err(explain)).boxed_local()
    }
}
