//! L-BFGS, one step at a time. With a price on the sizes of parameters it is OWL-QN.

use std::collections::VecDeque;

use ndarray::{Array1, Zip};

const REMEMBERED_STEPS: usize = 10;
/// The share of the promised decrease that a step must deliver.
const SUFFICIENT_DECREASE: f64 = 1e-4;

pub struct Descent {
    /// The start, and the place after each step.
    pub points: Vec<Array1<f64>>,
    pub has_converged: bool,
}

/// From zero, minimises `objective` (a loss and its gradient) plus `prices · |point|`, until no
/// slope exceeds `tolerance`.
pub async fn minimise(
    prices: &Array1<f64>,
    max_steps: usize,
    tolerance: f64,
    objective: impl AsyncFn(&Array1<f64>) -> (f64, Array1<f64>),
) -> Descent {
    let mut point = Array1::<f64>::zeros(prices.len());
    let (mut loss, mut gradient) = objective(&point).await;
    let mut points = vec![point.clone()];
    // Each step, and the change in gradient that it made.
    let mut memory: VecDeque<(Array1<f64>, Array1<f64>)> = VecDeque::new();
    loop {
        let slopes = Zip::from(&gradient).and(&point).and(prices).map_collect(
            |&slope, &at, &price| match at {
                0.0 => (slope.abs() - price).max(0.0).copysign(slope),
                _ => slope + price.copysign(at),
            },
        );
        let has_converged = slopes.iter().all(|slope| slope.abs() <= tolerance);
        if has_converged || points.len() > max_steps {
            return Descent { points, has_converged };
        }
        let mut stride = -direction(&slopes, &memory);
        let (next, next_loss, next_gradient) = loop {
            // A priced parameter only moves downhill, and stops at zero rather than crossing it.
            let next = Zip::from(&point).and(&stride).and(&slopes).and(prices).map_collect(
                |&at, &by, &slope, &price| match at + by {
                    _ if price > 0.0 && by * slope >= 0.0 => at,
                    to if price > 0.0 && to * at < 0.0 => 0.0,
                    to => to,
                },
            );
            let promised = slopes.dot(&(&next - &point));
            if -promised <= f64::EPSILON * loss.abs() || promised.is_nan() {
                // No step can lower the loss by more than rounding.
                return Descent { points, has_converged: true };
            }
            let (smooth, next_gradient) = objective(&next).await;
            let next_loss = smooth + prices.dot(&next.mapv(f64::abs));
            if next_loss <= loss + SUFFICIENT_DECREASE * promised {
                break (next, next_loss, next_gradient);
            }
            stride *= 0.4;
        };
        let (step, change) = (&next - &point, &next_gradient - &gradient);
        if change.dot(&step) > 0.0 {
            if memory.len() == REMEMBERED_STEPS {
                memory.pop_front();
            }
            memory.push_back((step, change));
        }
        (point, loss, gradient) = (next, next_loss, next_gradient);
        points.push(point.clone());
    }
}

/// The gradient, times the inverse Hessian that the remembered steps imply.
fn direction(gradient: &Array1<f64>, memory: &VecDeque<(Array1<f64>, Array1<f64>)>) -> Array1<f64> {
    let mut direction = gradient.clone();
    let mut shares = Vec::with_capacity(memory.len());
    for (step, change) in memory.iter().rev() {
        let share = step.dot(&direction) / step.dot(change);
        direction.scaled_add(-share, change);
        shares.push(share);
    }
    direction *= match memory.back() {
        Some((step, change)) => step.dot(change) / change.dot(change),
        None => 1.0 / gradient.dot(gradient).sqrt().max(1.0),
    };
    for ((step, change), share) in memory.iter().zip(shares.into_iter().rev()) {
        let excess = change.dot(&direction) / step.dot(change);
        direction.scaled_add(share - excess, step);
    }
    direction
}
