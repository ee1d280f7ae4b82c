//! Runs the engine's futures in slices, so that messages get through between them.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use js_sys::{Date, Promise};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

const SLICE_MS: f64 = 10.0;

pub fn now_ms() -> f64 {
    Date::now()
}

/// Lets the event loop turn once. A timer would do that too, but browsers slow timers down.
pub async fn next_task() {
    let channel = MessageChannel::new().expect("a worker can make a channel");
    let delivered = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    channel.port2().post_message(&JsValue::NULL).expect("null can be posted");
    JsFuture::from(delivered).await.expect("the promise is never rejected");
    channel.port1().close();
}

/// The outcome of `work`, or `None` if it became stale first and was dropped.
pub async fn until<T>(is_stale: impl Fn() -> bool, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    while !is_stale() {
        let deadline_ms = now_ms() + SLICE_MS;
        let slice = poll_fn(|context| {
            if now_ms() > deadline_ms {
                Poll::Ready(None)
            } else {
                work.as_mut().poll(context).map(Some)
            }
        });
        if let Some(outcome) = slice.await {
            return Some(outcome);
        }
        next_task().await;
    }
    None
}
