//! Long work is `async` and pauses often. Whoever polls it decides what a pause means: the worker
//! answers messages, or drops the future to cancel it; the command line carries straight on.

pub use futures_lite::future::yield_now as pause;

/// Roughly a millisecond of arithmetic.
const OPERATIONS_PER_STEP: usize = 400_000;

/// Pauses a loop in proportion to the work it has done.
#[derive(Default)]
pub struct Pace {
    operations: usize,
}

impl Pace {
    #[inline]
    pub async fn spend(&mut self, operations: usize) {
        self.operations = self.operations.saturating_add(operations);
        if self.operations >= OPERATIONS_PER_STEP {
            self.operations = 0;
            pause().await;
        }
    }
}
