//! A network as it was after some epoch, and what its outputs stand for.

use std::pin::Pin;
use std::rc::Rc;

use ndarray::{Array2, ArrayView2};

use super::{Course, Network};
use crate::learn::matrices::ClassOutputs;
use crate::learn::{Fitted, STEP};
use crate::settings::Settings;

#[derive(Clone)]
pub struct Trained {
    pub network: Rc<Network>,
    course: Rc<Course>,
    output: Output,
}

#[derive(Clone)]
pub(super) enum Output {
    Classes(ClassOutputs),
    /// The network works on the standardised number.
    Number {
        mean: f64,
        std: f64,
    },
    /// Of an autoencoder: its middle layer.
    Code,
}

impl Trained {
    pub(super) fn new(course: Course, output: Output) -> Self {
        Self { network: course.network(0), course: Rc::new(course), output }
    }
}

impl Fitted for Trained {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let depth = self.network.layers.len();
        match &self.output {
            Output::Classes(outputs) => outputs.probabilities(self.network.respond(x, depth)),
            Output::Number { mean, std } => self.network.respond(x, depth) * *std + *mean,
            Output::Code => self.network.respond(x, depth / 2),
        }
    }

    fn expected(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.network.respond(x, self.network.layers.len())
    }

    fn cost(&self) -> usize {
        self.network.size() / 3 + 100
    }

    fn advance<'a>(&'a self, settings: &'a Settings) -> Pin<Box<dyn Future<Output = ()> + 'a>> {
        Box::pin(self.course.train_to(settings.whole(&STEP)))
    }

    fn last_step(&self) -> Option<usize> {
        Some(self.course.last_epoch())
    }

    fn read_out(&self, settings: &Settings) -> Option<Box<dyn Fitted>> {
        Some(Box::new(Self { network: self.course.network(settings.whole(&STEP)), ..self.clone() }))
    }

    fn warning(&self) -> Option<String> {
        self.course.warning()
    }

    fn memory(&self) -> usize {
        self.course.memory()
    }
}
