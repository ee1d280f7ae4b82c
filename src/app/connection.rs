//! The page's end of the worker.

use std::collections::BTreeMap;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use pcaplab::base::Result;
use pcaplab::panels::messages::{Reply, Request, Slot};
use pcaplab::panels::{Answer, Question};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageEvent, Worker};

/// A download comes with its blob.
type Receiver = dyn Fn(Result<Answer>, Option<Blob>);

struct Asker {
    receive: Rc<Receiver>,
    asked: u32,
    answered: u32,
    /// Whether its question keeps the page busy.
    is_awaited: bool,
}

#[derive(Default)]
struct Line {
    worker: Option<(Worker, [EventListener; 2])>,
    askers: BTreeMap<Slot, Asker>,
    next_slot: Slot,
    /// Parts of the page that are yet to be built, and may have questions.
    holds: u32,
    is_starting: bool,
}

impl Line {
    fn is_quiet(&self) -> bool {
        let is_served = |asker: &Asker| asker.answered == asker.asked || !asker.is_awaited;
        !self.is_starting && self.holds == 0 && self.askers.values().all(is_served)
    }
}

#[derive(Clone, Copy)]
pub struct Connection {
    line: StoredValue<Line, LocalStorage>,
    is_busy: RwSignal<bool>,
}

impl Connection {
    pub fn new() -> Self {
        Self { line: StoredValue::new_local(Line::default()), is_busy: RwSignal::new(false) }
    }

    /// Starts a worker in place of any earlier one. Replies about files go to `on_file`.
    pub fn start(self, on_file: impl Fn(Reply) + 'static, on_death: impl Fn() + 'static) {
        let worker = crate::boot::start_worker();
        let on_message = EventListener::new(&worker, "message", move |event| {
            let parts: Array = event.unchecked_ref::<MessageEvent>().data().unchecked_into();
            let (bytes, blob) = (
                parts.get(0).unchecked_into::<Uint8Array>().to_vec(),
                parts.get(1).dyn_into().ok(),
            );
            match postcard::from_bytes(&bytes).expect("the page and the worker are of one build") {
                Reply::Answered { slot, serial, answer } => {
                    self.deliver(slot, serial, answer, blob)
                }
                Reply::Ready => {
                    self.line.write_value().is_starting = false;
                    self.settle();
                }
                other => on_file(other),
            }
        });
        let on_error = EventListener::once(&worker, "error", move |_| on_death());
        self.stop();
        self.line.update_value(|line| {
            (line.worker, line.is_starting) = (Some((worker, [on_message, on_error])), true)
        });
    }

    pub fn stop(self) {
        let mut line = self.line.write_value();
        line.worker.take().inspect(|(worker, _)| worker.terminate());
        line.is_starting = false;
        line.askers.values_mut().for_each(|asker| asker.answered = asker.asked);
        self.settle();
    }

    pub fn send(self, request: &Request, blob: Option<&Blob>) {
        let bytes =
            Uint8Array::from(&postcard::to_allocvec(request).expect("a request is plain data")[..]);
        if let Some((worker, _)) = &self.line.read_value().worker {
            worker
                .post_message(&Array::of2(&bytes, &blob.into()))
                .expect("bytes and blobs can be posted");
        }
    }

    /// A slot for the current component, which is given up with it.
    pub fn open(self, receive: impl Fn(Result<Answer>, Option<Blob>) + 'static) -> Slot {
        let slot = self.line.read_value().next_slot;
        self.line.update_value(|line| {
            line.next_slot += 1;
            line.askers.insert(
                slot,
                Asker { receive: Rc::new(receive), asked: 0, answered: 0, is_awaited: true },
            );
        });
        on_cleanup(move || {
            self.line.write_value().askers.remove(&slot);
            self.send(&Request::Withdraw(slot), None);
            self.settle();
        });
        slot
    }

    pub fn ask(self, slot: Slot, question: Question) {
        let is_awaited = !question.query.is_background();
        let serial = self.line.write_value().askers.get_mut(&slot).map(|asker| {
            asker.asked += 1;
            asker.is_awaited = is_awaited;
            asker.asked
        });
        if is_awaited {
            self.is_busy.set(true);
        }
        self.send(
            &Request::Ask { slot, serial: serial.unwrap_or(0), question: Box::new(question) },
            None,
        );
    }

    /// Drops a slot's open question, and any answer to it that is on its way.
    pub fn withdraw(self, slot: Slot) {
        self.line.write_value().askers.entry(slot).and_modify(|asker| asker.answered = asker.asked);
        self.send(&Request::Withdraw(slot), None);
        self.settle();
    }

    /// True from a question until its answer, and all that follows from that, is on screen.
    pub fn is_busy(self) -> bool {
        self.is_busy.get()
    }

    /// Stays busy for a frame, in which whatever has just changed can ask its questions.
    pub fn expect_questions(self) {
        self.is_busy.set(true);
        self.settle();
    }

    /// Stays busy until [`Self::release`].
    pub fn hold(self) {
        self.line.write_value().holds += 1;
        self.is_busy.set(true);
    }

    pub fn release(self) {
        self.line.write_value().holds -= 1;
        self.settle();
    }

    fn deliver(self, slot: Slot, serial: u32, answer: Result<Answer>, blob: Option<Blob>) {
        let receive = self
            .line
            .write_value()
            .askers
            .get_mut(&slot)
            .filter(|asker| serial > asker.answered)
            .map(|asker| {
                asker.answered = serial;
                asker.receive.clone()
            });
        if let Some(receive) = receive {
            receive(answer, blob);
        }
        self.settle();
    }

    /// An answer can add a panel or resize one, which asks again during the next frame.
    fn settle(self) {
        let check = move || {
            if self.is_busy.get_untracked() && self.line.read_value().is_quiet() {
                self.is_busy.set(false);
            }
        };
        request_animation_frame(move || drop(Timeout::new(0, check).forget()));
    }
}
