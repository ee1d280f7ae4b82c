//! The engine behind messages. The page sends requests, and gets back only what it draws.

mod blob;
mod pacing;
mod queue;

use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use pcaplab::base::words::thousands;
use pcaplab::experiment::{Engine, FileId};
use pcaplab::handover::archive;
use pcaplab::panels::messages::{Reply, Request, Slot};
use pcaplab::panels::{self, Answer, Question};
use pcaplab::refuse;
use pcaplab::settings::Settings;
use pcaplab::source::{Progress, Source};
use pcaplab::table::import;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

use blob::BlobFile;
use pacing::{now_ms, until};
use queue::Queue;

/// A question this young is finished even if a newer one has come. Otherwise a slider that keeps
/// moving would never get a picture.
const GRACE_MS: f64 = 60.0;
/// Their flows must fit beside them in 4 GB.
const MAX_PACKETS_IN_A_TAB: usize = 25_000_000;
const PROGRESS_EVERY_MS: f64 = 50.0;

struct Load {
    name: String,
    class: Option<String>,
    settings: Settings,
    blob: Blob,
}

#[derive(Default)]
struct Worker {
    engine: Engine,
    loads: Queue<FileId, Load>,
    questions: Queue<Slot, (u32, Box<Question>)>,
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn main() {
    console_error_panic_hook::set_once();
    let worker =
        Rc::new(Worker { engine: Engine::with_clock(|| now_ms() / 1000.0), ..Worker::default() });
    spawn_local(worker.clone().read_files());
    spawn_local(worker.clone().answer_questions());
    EventListener::new(&scope(), "message", move |event| worker.receive(event.unchecked_ref()))
        .forget();
    send(&Reply::Ready);
}

fn send(reply: &Reply) {
    let bytes = Uint8Array::from(&postcard::to_allocvec(reply).expect("a reply is plain data")[..]);
    let blob = match reply {
        Reply::Answered { answer: Ok(Answer::Download(own)), .. } => Some(Blob::from(
            gloo::file::Blob::new_with_options(&own.bytes[..], Some(&own.media_type)),
        )),
        _ => None,
    };
    scope()
        .post_message_with_transfer(&Array::of2(&bytes, &blob.into()), &Array::of1(&bytes.buffer()))
        .expect("bytes and blobs can be posted");
}

impl Worker {
    /// A message is an encoded request, and a blob if the request is to load one.
    fn receive(&self, event: &MessageEvent) {
        let parts: Array = event.data().unchecked_into();
        let request = postcard::from_bytes(&parts.get(0).unchecked_into::<Uint8Array>().to_vec());
        match request.expect("the page and the worker are of one build") {
            Request::Load { id, name, class, settings } => self
                .loads
                .put(id, Load { name, class, settings, blob: parts.get(1).unchecked_into() }),
            Request::Forget(id) => {
                self.loads.withdraw(id);
                self.engine.remove(id);
            }
            Request::Ask { slot, serial, question } => self.questions.put(slot, (serial, question)),
            Request::Withdraw(slot) => self.questions.withdraw(slot),
        }
    }

    async fn read_files(self: Rc<Self>) {
        loop {
            let (id, Load { name, class, settings, blob }) = self.loads.take(|_| true).await;
            let last_report_ms = std::cell::Cell::new(now_ms());
            let held = self.engine.packet_count();
            let is_text = std::cell::Cell::new(false);
            let progress = |Progress { bytes, packets, is_text: has_text }| {
                is_text.set(has_text);
                if held + packets > MAX_PACKETS_IN_A_TAB {
                    refuse!(
                        "With it, the captures would hold over {} packets, the limit for a tab. Remove a file, or drop a part of this one.",
                        thousands(MAX_PACKETS_IN_A_TAB)
                    );
                }
                if now_ms() - last_report_ms.get() > PROGRESS_EVERY_MS {
                    last_report_ms.set(now_ms());
                    send(&Reply::Progress { id, bytes });
                }
                Ok(())
            };
            let read = async {
                let file = Rc::new(BlobFile(blob));
                if let Some((opened, inputs)) = archive::open(&name, &*file).await? {
                    let inputs =
                        inputs.into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
                    return Ok(Reply::Opened { id, opened: Box::new(opened), inputs });
                }
                let source = match Source::read_with(&name, file.clone(), &settings, progress).await
                {
                    // The settings may have been meant for another file.
                    Err(problem)
                        if is_text.get()
                            && import::SETTINGS.iter().any(|own| settings.is_set(own)) =>
                    {
                        Source::read(&name, file, progress).await.map_err(|_| problem)?
                    }
                    read => read?,
                };
                self.engine.add(id, source.with_class(class.as_deref()));
                Ok(Reply::Loaded(id))
            };
            if let Some(outcome) = until(|| self.loads.is_superseded(), read).await {
                send(&outcome.unwrap_or_else(|problem| Reply::Refused {
                    id,
                    problem,
                    is_text: is_text.get(),
                }));
            }
        }
    }

    async fn answer_questions(self: Rc<Self>) {
        loop {
            let is_urgent = |(_, question): &(u32, Box<Question>)| !question.query.is_background();
            let (slot, (serial, question)) = self.questions.take(is_urgent).await;
            let deadline_ms = now_ms() + GRACE_MS;
            let is_stale = || match question.query.is_background() {
                true => self.questions.is_superseded() || self.questions.has_waiting(is_urgent),
                false => self.questions.is_superseded() && now_ms() > deadline_ms,
            };
            if let Some(answer) = until(is_stale, panels::answer(&self.engine, &question)).await {
                send(&Reply::Answered { slot, serial, answer });
            } else if !self.questions.is_superseded() {
                // It only gave way. Its finished stages are in the cache.
                self.questions.put(slot, (serial, question));
            }
        }
    }
}
