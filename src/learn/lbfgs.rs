//! L-BFGS, one step at a time.

use std::collections::VecDeque;

use ndarray::Array1;

const REMEMBERED_STEPS: usize = 10;
/// The share of the promised decrease that a step must deliver.
const SUFFICIENT_DECREASE: f64 = 1e-4;

pub struct Minimum {
    pub point: Array1<f64>,
    /// The loss before each step, and after the last.
    pub losses: Vec<f64>,
    pub has_converged: bool,
}

/// Minimises `objective`, which gives a loss and its gradient, until no part of the gradient
/// exceeds `tolerance`.
pub async fn minimise(
    mut point: Array1<f64>,
    max_steps: usize,
    tolerance: f64,
    objective: impl AsyncFn(&Array1<f64>) -> (f64, Array1<f64>),
) -> Minimum {
    let (mut loss, mut gradient) = objective(&point).await;
    let mut losses = vec![loss];
    // Each step, and the change in gradient that it made.
    let mut memory: VecDeque<(Array1<f64>, Array1<f64>)> = VecDeque::new();
    let mut has_converged = false;
    'descent: for steps in 0..=max_steps {
        has_converged = gradient.iter().all(|slope| slope.abs() <= tolerance);
        if has_converged || steps == max_steps {
            break;
        }
        let mut step = -direction(&gradient, &memory);
        let (next_loss, next_gradient) = loop {
            let promised = gradient.dot(&step);
            if -promised <= f64::EPSILON * loss.abs() || promised.is_nan() {
                // No step can lower the loss by more than rounding.
                has_converged = true;
                break 'descent;
            }
            let next = objective(&(&point + &step)).await;
            if next.0 <= loss + SUFFICIENT_DECREASE * promised {
                break next;
            }
            step *= 0.4;
        };
        point += &step;
        let change = &next_gradient - &gradient;
        if change.dot(&step) > 0.0 {
            if memory.len() == REMEMBERED_STEPS {
                memory.pop_front();
            }
            memory.push_back((step, change));
        }
        (loss, gradient) = (next_loss, next_gradient);
        losses.push(loss);
    }
    Minimum { point, losses, has_converged }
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
