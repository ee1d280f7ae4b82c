use rand_core::RngCore;
use rand_pcg::Pcg32;

/// The one source of chance. Its draws have a fixed width, so a seed means the same natively and in
/// wasm. Links store seeds: what is drawn here must never change.
#[derive(Clone)]
pub struct Random(Pcg32);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self::stream(seed, 0)
    }

    /// One of many independent sequences for a seed.
    pub fn stream(seed: u64, stream: u64) -> Self {
        Self(Pcg32::new(seed, stream))
    }

    /// Uniform in `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        // The top half of a 128-bit product, which wasm has no instruction for. Bounds fit 32 bits.
        let (draw, bound) = (self.0.next_u64(), bound as u64);
        (((draw >> 32) * bound + (((draw & 0xffff_ffff) * bound) >> 32)) >> 32) as usize
    }

    /// Uniform in `[0, 1)`.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Standard normal, by Box and Muller's method.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(1.0 - self.fraction())).sqrt()
            * libm::cos(std::f64::consts::TAU * self.fraction())
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// At most `limit` of the rows, in their order.
    pub fn sample(&mut self, rows: &[u32], limit: usize) -> Vec<u32> {
        if rows.len() <= limit {
            return rows.to_vec();
        }
        let mut chosen = Vec::with_capacity(limit);
        for (seen, &row) in rows.iter().enumerate() {
            if self.below(rows.len() - seen) < limit - chosen.len() {
                chosen.push(row);
            }
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sequence_is_the_published_pcg32() {
        // The first two outputs of the PCG reference demo, for seed 42 and stream 54.
        let expected: u64 = 0x7b47f409_a15c02b7;
        assert_eq!(Random::stream(42, 54).below(1 << 31), (expected >> 33) as usize);
    }

    #[test]
    fn a_sample_has_the_size_asked_for_and_keeps_order() {
        let rows: Vec<u32> = (0..1000).collect();
        let sample = Random::new(1).sample(&rows, 100);
        assert_eq!(sample.len(), 100);
        assert!(sample.is_sorted_by(|a, b| a < b));
    }
}
