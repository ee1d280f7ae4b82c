//! Descriptive statistics. An undefined one is NaN.

/// Count, sum, extremes and spread of a stream of numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    count: f64,
    /// Sums are taken about the first value, which keeps the variance of large numbers exact.
    origin: f64,
    sum: f64,
    squares: f64,
    min: f64,
    max: f64,
}

impl Moments {
    #[inline]
    pub fn add(&mut self, value: f64) {
        if self.count == 0.0 {
            (self.origin, self.min, self.max) = (value, value, value);
        }
        let shifted = value - self.origin;
        self.count += 1.0;
        self.sum += shifted;
        self.squares += shifted * shifted;
        self.min = if value < self.min { value } else { self.min };
        self.max = if value > self.max { value } else { self.max };
    }

    pub fn count(&self) -> f64 {
        self.count
    }

    pub fn sum(&self) -> f64 {
        self.sum + self.origin * self.count
    }

    pub fn mean(&self) -> f64 {
        self.sum() / self.count
    }

    /// The population standard deviation: divided by n.
    pub fn std(&self) -> f64 {
        let variance = (self.squares - self.sum * self.sum / self.count) / self.count;
        if variance < 0.0 { 0.0 } else { variance.sqrt() }
    }

    pub fn min(&self) -> f64 {
        if self.count == 0.0 { f64::NAN } else { self.min }
    }

    pub fn max(&self) -> f64 {
        if self.count == 0.0 { f64::NAN } else { self.max }
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }
}

/// NumPy's default quantile, to the last bit. Reorders `values`, which must hold no NaN.
pub fn quantile(values: &mut [f64], q: f64) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let position = (values.len() - 1) as f64 * q;
    let fraction = position.fract();
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    if fraction == 0.0 {
        return below;
    }
    let above = above.iter().copied().fold(f64::INFINITY, f64::min);
    if fraction < 0.5 {
        below + (above - below) * fraction
    } else {
        above - (above - below) * (1.0 - fraction)
    }
}

/// Pearson's r over the pairs in which both numbers are finite.
pub fn correlation(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let pairs = pairs.filter(|(a, b)| a.is_finite() && b.is_finite());
    let first: Moments = pairs.clone().map(|pair| pair.0).collect();
    let second: Moments = pairs.clone().map(|pair| pair.1).collect();
    let (first_mean, second_mean) = (first.mean(), second.mean());
    let products: f64 = pairs.map(|(a, b)| (a - first_mean) * (b - second_mean)).sum();
    let spread = first.std() * second.std();
    if spread > 0.0 { products / first.count() / spread } else { f64::NAN }
}

/// The widest gap between the cumulative distributions of two lists without NaN. Sorts both.
pub fn ks_distance(first: &mut [f64], second: &mut [f64]) -> f64 {
    first.sort_unstable_by(f64::total_cmp);
    second.sort_unstable_by(f64::total_cmp);
    let share = |values: &[f64], limit: f64| {
        ratio(values.partition_point(|&own| own <= limit) as f64, values.len() as f64)
    };
    let gaps = first
        .iter()
        .chain(&*second)
        .map(|&limit| (share(first, limit) - share(second, limit)).abs());
    gaps.fold(f64::NAN, f64::max)
}

/// The position of the largest value; the first of equals.
pub fn argmax<T: PartialOrd + Copy>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

/// An integer that sorts as the number does.
#[inline]
pub fn sort_key(number: f64) -> u64 {
    // Adding zero turns -0 into 0.
    let bits = (number + 0.0).to_bits();
    if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
}

/// `part / whole`, or NaN where there is no whole.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spread_survives_a_large_offset() {
        let moments: Moments = [1e12 + 1.0, 1e12 + 3.0].into_iter().collect();
        assert_eq!((moments.mean(), moments.std()), (1e12 + 2.0, 1.0));
    }

    #[test]
    fn nothing_has_no_statistics() {
        let none = Moments::default();
        assert!([none.mean(), none.std(), none.min(), none.max()].iter().all(|v| v.is_nan()));
    }

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.5), 2.5);
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.25), 1.75);
        assert_eq!(quantile(&mut [4.0, 1.0], 1.0), 4.0);
    }
}
