//! Neural networks, in `f32`: the layers and their gradients.

pub mod autoencoder;
pub mod perceptron;
mod trained;
mod training;

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::matrices::to_probabilities;
use crate::base::Random;

pub use trained::Trained;
pub use training::Course;

crate::choices! {
    Activation {
        Tanh = "tanh", "tanh";
        Relu = "relu", "ReLU";
        Sigmoid = "logistic", "Sigmoid";
    }
}

#[derive(Clone)]
pub struct Network {
    pub layers: Vec<Layer>,
    pub activation: Activation,
}

#[derive(Clone)]
pub struct Layer {
    /// A row for each input, a column for each unit.
    pub weights: Array2<f32>,
    pub biases: Array1<f32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    /// Of a softmax, or of a sigmoid if there is one output.
    CrossEntropy,
    /// Half the squared error, summed over the outputs.
    Squares,
}

/// Lambert's continued fraction. Unlike a library call it vectorises, and is the same everywhere.
#[inline]
fn tanh(value: f32) -> f32 {
    let x = value.clamp(-4.97, 4.97);
    let square = x * x;
    x * (135_135.0 + square * (17_325.0 + square * (378.0 + square)))
        / (135_135.0 + square * (62_370.0 + square * (3150.0 + 28.0 * square)))
}

impl Activation {
    fn apply(self, sums: &mut Array2<f32>) {
        match self {
            Self::Tanh => sums.mapv_inplace(tanh),
            Self::Relu => sums.mapv_inplace(|sum| if sum > 0.0 { sum } else { 0.0 }),
            Self::Sigmoid => sums.mapv_inplace(|sum| 0.5 + 0.5 * tanh(0.5 * sum)),
        }
    }

    /// Multiplies by the slope at which each of `outputs` was made.
    fn pass_back(self, errors: &mut Array2<f32>, outputs: &Array2<f32>) {
        match self {
            Self::Tanh => {
                errors.zip_mut_with(outputs, |error, &output| *error *= 1.0 - output * output)
            }
            Self::Relu => errors.zip_mut_with(outputs, |error, &output| {
                *error = if output > 0.0 { *error } else { 0.0 }
            }),
            Self::Sigmoid => {
                errors.zip_mut_with(outputs, |error, &output| *error *= output * (1.0 - output))
            }
        }
    }
}

impl Network {
    /// `sizes` runs from the inputs to the outputs. Weights start as Glorot and Bengio suggest.
    pub fn new(sizes: &[usize], activation: Activation, random: &mut Random) -> Self {
        let layer = |pair: &[usize]| {
            let reach = (6.0 / (pair[0] + pair[1]) as f64).sqrt();
            let weights = Array2::from_shape_simple_fn((pair[0], pair[1]), || {
                ((2.0 * random.fraction() - 1.0) * reach) as f32
            });
            Layer { weights, biases: Array1::zeros(pair[1]) }
        };
        Self { layers: sizes.windows(2).map(layer).collect(), activation }
    }

    pub fn size(&self) -> usize {
        self.layers.iter().map(|layer| layer.weights.len() + layer.biases.len()).sum()
    }

    /// The output of one layer. The last has no activation.
    fn through(&self, layer: usize, input: ArrayView2<f32>) -> Array2<f32> {
        let mut sums = input.dot(&self.layers[layer].weights) + &self.layers[layer].biases;
        if layer + 1 < self.layers.len() {
            self.activation.apply(&mut sums);
        }
        sums
    }

    /// What comes out of the first `depth` layers.
    pub fn respond(&self, x: ArrayView2<f64>, depth: usize) -> Array2<f64> {
        let input = x.mapv(|value| value.clamp(-1e30, 1e30) as f32);
        let output = (0..depth).fold(input, |input, layer| self.through(layer, input.view()));
        output
            .as_standard_layout()
            .mapv(|value| if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX).into() })
    }

    /// The weighted mean loss of a batch, and its gradient, as layers. With `dropout`, each hidden
    /// unit is silenced with that chance.
    pub fn gradient(
        &self,
        x: ArrayView2<f32>,
        wanted: ArrayView2<f32>,
        weights: &[f32],
        loss: Loss,
        mut dropout: Option<(f64, &mut Random)>,
    ) -> (f64, Vec<Layer>) {
        let (last, mut hidden) = (self.layers.len() - 1, Vec::new());
        for layer in 0..last {
            let outputs = self.through(layer, input_of(layer, x, &hidden));
            let mask =
                dropout.as_mut().map(|(chance, random)| mask(outputs.dim(), *chance, random));
            hidden.push(Hidden {
                masked: mask.as_ref().map(|mask| mask * &outputs),
                mask,
                outputs,
            });
        }
        let mut errors = self.through(last, input_of(last, x, &hidden));
        let total = loss.turn_into_errors(&mut errors, wanted, weights);

        let mut gradients = Vec::with_capacity(self.layers.len());
        for layer in (0..=last).rev() {
            gradients.push(Layer {
                weights: input_of(layer, x, &hidden).t().dot(&errors),
                biases: errors.sum_axis(Axis(0)),
            });
            if let Some(Hidden { outputs, mask, .. }) =
                layer.checked_sub(1).map(|below| &hidden[below])
            {
                errors = errors.dot(&self.layers[layer].weights.t());
                mask.iter().for_each(|mask| errors *= mask);
                self.activation.pass_back(&mut errors, outputs);
            }
        }
        gradients.reverse();
        (total, gradients)
    }
}

/// What a hidden layer did on the way forward.
struct Hidden {
    outputs: Array2<f32>,
    mask: Option<Array2<f32>>,
    masked: Option<Array2<f32>>,
}

fn input_of<'a: 'b, 'b>(
    layer: usize,
    x: ArrayView2<'a, f32>,
    hidden: &'b [Hidden],
) -> ArrayView2<'b, f32> {
    layer.checked_sub(1).map_or(x.reborrow(), |below| {
        hidden[below].masked.as_ref().unwrap_or(&hidden[below].outputs).view()
    })
}

/// Zeros, and among them a factor that keeps the expected sum as it was.
fn mask(shape: (usize, usize), chance: f64, random: &mut Random) -> Array2<f32> {
    let least = (chance * 256.0).round() as u8;
    let (kept, mut bytes) = (256.0 / (256.0 - f32::from(least)), vec![0; shape.0 * shape.1]);
    random.fill(&mut bytes);
    Array2::from_shape_vec(
        shape,
        bytes.into_iter().map(|byte| if byte >= least { kept } else { 0.0 }).collect(),
    )
    .unwrap_or_default()
}

impl Loss {
    /// Replaces the outputs by the loss's slopes, and returns the loss.
    fn turn_into_errors(
        self,
        outputs: &mut Array2<f32>,
        wanted: ArrayView2<f32>,
        weights: &[f32],
    ) -> f64 {
        let (mut total, all) = (0.0, weights.iter().sum::<f32>());
        let mut scores = Array1::<f64>::zeros(outputs.ncols());
        for ((mut output, wanted), weight) in
            outputs.outer_iter_mut().zip(wanted.outer_iter()).zip(weights)
        {
            let mut loss = 0.0;
            if self == Self::CrossEntropy {
                scores.zip_mut_with(&output, |score, &own| *score = own.into());
                loss = to_probabilities(scores.view_mut()).log() - f64::from(output.dot(&wanted));
                output.zip_mut_with(&scores, |own, &chance| *own = chance as f32);
            }
            output -= &wanted;
            if self == Self::Squares {
                loss = f64::from(output.dot(&output)) / 2.0;
            }
            output *= weight / all;
            total += loss * f64::from(weight / all);
        }
        total
    }
}
