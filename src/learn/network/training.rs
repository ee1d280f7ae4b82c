//! Trains a network epoch by epoch, as far as anyone has asked, and keeps each epoch's weights.

use std::cell::RefCell;
use std::rc::Rc;

use ndarray::{Array2, ArrayView2, Axis};

use super::{Activation, Layer, Loss, Network};
use crate::base::words::{shorten, thousands};
use crate::base::{Pace, Random, Result};
use crate::refuse;
use crate::settings::{Setting, Settings};

crate::choices! {
    Solver {
        Adam = "adam", "Adam";
        RmsProp = "rmsprop", "RMSprop";
        Sgd = "sgd", "SGD";
    }
}

/// Early stopping gives up after this many epochs without a better loss.
const PATIENCE: usize = 10;
/// The weights of all epochs together.
const MAX_KEPT_WEIGHTS: usize = 100_000_000;

pub struct Plan {
    pub sizes: Vec<usize>,
    pub activation: Activation,
    pub loss: Loss,
    pub solver: Solver,
    pub rate: f32,
    pub batch: usize,
    pub dropout: f64,
    /// `None` picks enough for a few thousand updates.
    pub epochs: Option<f64>,
    pub stops_early: bool,
    pub seed: u64,
}

/// "128,64" as sizes.
pub fn layer_sizes(settings: &Settings, setting: &Setting) -> Result<Vec<usize>> {
    let text = settings.get(setting);
    let sizes: Option<Vec<usize>> = text
        .split([',', ' ', '-'])
        .filter(|size| !size.is_empty() && *size != "none")
        .map(|size| size.parse().ok())
        .collect();
    match sizes {
        Some(sizes) if sizes.len() <= 8 && sizes.iter().all(|size| (1..=1024).contains(size)) => {
            Ok(sizes)
        }
        _ => refuse!(
            "{}: \"{}\" should be up to 8 sizes from 1 to 1,024, such as 16,8.",
            setting.key,
            shorten(text, 40)
        ),
    }
}

pub struct Course {
    plan: Plan,
    x: Array2<f32>,
    /// `None` if the network is to give its input back.
    wanted: Option<Array2<f32>>,
    weights: Vec<f32>,
    /// For early stopping, a tenth of the training rows is watched rather than learnt.
    watched: Vec<usize>,
    epochs: usize,
    progress: RefCell<Progress>,
}

struct Progress {
    /// The start, and the network after each epoch.
    networks: Vec<Rc<Network>>,
    learner: Learner,
    /// The lowest watched loss, and its epoch.
    best: (f64, usize),
    first_loss: Option<f64>,
    ending: Option<Ending>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Diverged,
    StoppedEarly,
}

#[derive(Clone)]
struct Learner {
    network: Network,
    /// Running means of each parameter's gradient and of its square.
    moments: Vec<(Vec<f32>, Vec<f32>)>,
    updates: i32,
    order: Vec<usize>,
    random: Random,
}

impl Course {
    pub fn new(
        plan: Plan,
        x: ArrayView2<f64>,
        wanted: Option<Array2<f32>>,
        weights: Vec<f32>,
    ) -> Result<Self> {
        let mut random = Random::new(plan.seed);
        let network = Network::new(&plan.sizes, plan.activation, &mut random);
        let epochs = plan
            .epochs
            .map_or((4000 * plan.batch / x.nrows()).clamp(5, 100), |epochs| epochs as usize);
        if network.size().saturating_mul(epochs) > MAX_KEPT_WEIGHTS {
            refuse!(
                "{} weights over {epochs} epochs do not fit in a browser tab. Choose smaller layers or fewer epochs.",
                thousands(network.size())
            );
        }
        let mut order: Vec<usize> = (0..x.nrows()).collect();
        random.shuffle(&mut order);
        let watched = order.split_off(if plan.stops_early {
            x.nrows() - x.nrows().div_ceil(10)
        } else {
            x.nrows()
        });
        let lens =
            network.layers.iter().flat_map(|layer| [layer.weights.len(), layer.biases.len()]);
        let learner = Learner {
            moments: lens.map(|len| (vec![0.0; len], vec![0.0; len])).collect(),
            network: network.clone(),
            updates: 0,
            order,
            random,
        };
        let progress = Progress {
            networks: vec![Rc::new(network)],
            learner,
            best: (f64::INFINITY, 0),
            first_loss: None,
            ending: None,
        };
        let x = Array2::from_shape_fn(x.dim(), |at| x[at] as f32);
        Ok(Self { plan, x, wanted, weights, watched, epochs, progress: RefCell::new(progress) })
    }

    pub fn last_epoch(&self) -> usize {
        let progress = self.progress.borrow();
        if progress.ending.is_some() { progress.networks.len() - 1 } else { self.epochs }
    }

    /// The network after `epoch`, or the last there is. After early stopping, that is the best.
    pub fn network(&self, epoch: usize) -> Rc<Network> {
        let networks = &self.progress.borrow().networks;
        networks[epoch.min(networks.len() - 1)].clone()
    }

    pub fn warning(&self) -> Option<String> {
        let last = self.last_epoch();
        Some(match self.progress.borrow().ending? {
            Ending::Diverged => format!(
                "Training diverged in epoch {}: each step overshot by more than the last, until the loss blew up. \
                 This is the last sound state. Lower the learning rate, or scale the features.",
                last + 1
            ),
            Ending::StoppedEarly => format!(
                "Stopped early: epoch {last} did best on a tenth of the training rows that was kept aside."
            ),
        })
    }

    pub fn memory(&self) -> usize {
        (self.x.len() + self.epochs * self.network(0).size()) * 4
    }

    pub async fn train_to(&self, epoch: usize) {
        while self.progress.borrow().networks.len() <= epoch.min(self.last_epoch()) {
            // Working on a copy leaves things whole if this is cancelled.
            let mut learner = self.progress.borrow().learner.clone();
            let (first, mean) = self.run_epoch(&mut learner).await;
            let watched = (!self.watched.is_empty())
                .then(|| self.gradient(&learner.network, &self.watched, None).0);
            let mut progress = self.progress.borrow_mut();
            let is_sound = mean < 1e4 * progress.first_loss.get_or_insert(first).max(1.0)
                && learner
                    .network
                    .layers
                    .iter()
                    .all(|layer| layer.weights.iter().all(|weight| weight.is_finite()));
            if !is_sound {
                progress.ending = Some(Ending::Diverged);
                return;
            }
            progress.networks.push(Rc::new(learner.network.clone()));
            progress.learner = learner;
            let done = progress.networks.len() - 1;
            if let Some(loss) = watched.filter(|&loss| loss < progress.best.0) {
                progress.best = (loss, done);
            } else if watched.is_some()
                && (done - progress.best.1 >= PATIENCE || done == self.epochs)
            {
                let kept = progress.best.1 + 1;
                progress.networks.truncate(kept);
                progress.ending = Some(Ending::StoppedEarly);
            }
        }
    }

    fn gradient(
        &self,
        network: &Network,
        rows: &[usize],
        dropout: Option<(f64, &mut Random)>,
    ) -> (f64, Vec<Layer>) {
        let x = self.x.select(Axis(0), rows);
        let wanted = self.wanted.as_ref().map(|wanted| wanted.select(Axis(0), rows));
        let weights: Vec<f32> =
            rows.iter().map(|&row| self.weights.get(row).copied().unwrap_or(1.0)).collect();
        network.gradient(
            x.view(),
            wanted.as_ref().unwrap_or(&x).view(),
            &weights,
            self.plan.loss,
            dropout,
        )
    }

    /// The loss of the first batch, and the mean over all.
    async fn run_epoch(&self, learner: &mut Learner) -> (f64, f64) {
        let mut order = std::mem::take(&mut learner.order);
        learner.random.shuffle(&mut order);
        let (mut losses, mut pace) = (Vec::new(), Pace::default());
        for rows in order.chunks(self.plan.batch) {
            let dropout =
                (self.plan.dropout > 0.0).then_some((self.plan.dropout, &mut learner.random));
            let (loss, gradients) = self.gradient(&learner.network, rows, dropout);
            learner.update(&gradients, &self.plan);
            losses.push(loss);
            pace.spend(rows.len() * learner.network.size() / 2 + 5000).await;
        }
        learner.order = order;
        (losses[0], losses.iter().sum::<f64>() / losses.len() as f64)
    }
}

impl Learner {
    fn update(&mut self, gradients: &[Layer], plan: &Plan) {
        const EPSILON: f32 = 1e-8;
        self.updates += 1;
        let unbias = |decay: f64| 1.0 - libm::pow(decay, self.updates.into());
        let (rate, adam_rate) =
            (plan.rate, plan.rate * (unbias(0.999).sqrt() / unbias(0.9)) as f32);
        let parameters = self
            .network
            .layers
            .iter_mut()
            .flat_map(|layer| [layer.weights.as_slice_mut(), layer.biases.as_slice_mut()]);
        let slopes = gradients.iter().flat_map(|layer| {
            [
                layer.weights.as_standard_layout().into_dyn(),
                layer.biases.as_standard_layout().into_dyn(),
            ]
        });
        // Subnormal numbers are very slow on some processors.
        let flushed = |value: f32| if value.abs() < 1e-30 { 0.0 } else { value };
        for ((values, slopes), (means, squares)) in
            parameters.flatten().zip(slopes).zip(&mut self.moments)
        {
            let each = values
                .iter_mut()
                .zip(slopes.as_slice().unwrap_or_default())
                .zip(means.iter_mut().zip(squares));
            match plan.solver {
                Solver::Sgd => each.for_each(|((value, slope), _)| *value -= rate * slope),
                Solver::RmsProp => each.for_each(|((value, slope), (_, square))| {
                    *square = flushed(0.9 * *square + 0.1 * slope * slope);
                    *value -= rate * slope / (square.sqrt() + EPSILON);
                }),
                Solver::Adam => each.for_each(|((value, slope), (mean, square))| {
                    *mean = flushed(0.9 * *mean + 0.1 * slope);
                    *square = flushed(0.999 * *square + 0.001 * slope * slope);
                    *value -= adam_rate * *mean / (square.sqrt() + EPSILON);
                }),
            }
        }
    }
}
