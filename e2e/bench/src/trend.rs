//! Whether something that was sampled at even intervals stays level.

use crate::load::percentile;

/// The median of each third of a run.
#[derive(Clone, Copy, Debug)]
pub struct Trend(pub [f64; 3]);

impl Trend {
    /// Finds the trend of the samples, which is never flat with fewer than three.
    pub fn of(samples: &[f64]) -> Self {
        let third = samples.len() / 3;
        Self(
            [0, 1, 2].map(|part| {
                percentile(samples.get(part * third..(part + 1) * third).unwrap_or_default(), 50)
            }),
        )
    }

    /// Whether the last third is at most this much above the second. In the first, pools and caches fill.
    pub fn is_flat(self, slack: f64) -> bool {
        let Self([_, second, last]) = self;
        last <= second + slack
    }
}
