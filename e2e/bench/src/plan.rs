//! How much is measured, and what every row needs for it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use stile_bench::case::Case;
use stile_bench::load::{Endpoint, Load, percentile};
use stile_bench::policies::Dialect;
use stile_controller::certificates::Bundle;
use tempfile::TempDir;

/// This load sends requests as fast as the server answers.
pub(crate) const FLAT_OUT: Load = Load { connections: 16, rate: None };
pub(crate) const MIB: f64 = 1024.0 * 1024.0;

pub(crate) struct Plan {
    pub(crate) dialects: Vec<Dialect>,
    pub(crate) reference: Case,
    is_quick: bool,
    authority: Vec<u8>,
    folder: TempDir,
}

impl Plan {
    pub(crate) fn new(dialects: Vec<Dialect>, is_quick: bool) -> Result<Self> {
        let Bundle { authority, serving, .. } = Bundle::new(&["127.0.0.1"])?;
        let folder = tempfile::Builder::new().prefix("stile-bench-").tempdir()?;
        let plan = Self {
            dialects,
            reference: Case::reference()?,
            is_quick,
            authority: authority.certificate,
            folder,
        };
        plan.write("ca.crt", &plan.authority)?;
        plan.write("tls.crt", serving.certificate)?;
        plan.write("tls.key", serving.key)?;
        Ok(plan)
    }

    /// A file in the run's own folder, which also holds the certificate that every server uses.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        std::fs::write(self.path(name), content)?;
        Ok(self.path(name))
    }

    pub(crate) fn endpoint(&self, port: u16) -> Result<Endpoint> {
        Endpoint::new(port, &self.authority)
    }

    /// A number of policies, objects or clients.
    pub(crate) fn count(&self, full: usize) -> usize {
        if self.is_quick { full.div_ceil(50) } else { full }
    }

    /// The length of one load.
    pub(crate) fn time(&self, full_millis: u64) -> Duration {
        Duration::from_millis(if self.is_quick { full_millis.min(300) } else { full_millis })
    }

    /// A fixed rate that leaves the machine mostly idle.
    pub(crate) fn steady(&self) -> Load {
        Load { rate: Some(if self.is_quick { 50.0 } else { 1000.0 }), ..FLAT_OUT }
    }

    /// Gives the samples of each subject. The subjects take turns, so that a drift of the machine touches them alike.
    pub(crate) fn rounds<S, T>(
        &self,
        subjects: &[S],
        mut sample: impl FnMut(&S) -> Result<T>,
    ) -> Result<Vec<Vec<T>>> {
        let mut samples: Vec<Vec<T>> = subjects.iter().map(|_| Vec::new()).collect();
        for _ in 0..if self.is_quick { 1 } else { 3 } {
            for (subject, own) in subjects.iter().zip(&mut samples) {
                own.push(sample(subject)?);
            }
        }
        Ok(samples)
    }

    /// The median of each subject's rounds.
    pub(crate) fn medians<S>(
        &self,
        subjects: &[S],
        sample: impl FnMut(&S) -> Result<f64>,
    ) -> Result<Vec<f64>> {
        Ok(self.rounds(subjects, sample)?.iter().map(|samples| percentile(samples, 50)).collect())
    }

    /// Gives the [`Self::medians`] of the baseline and, apart from them, those of the others.
    pub(crate) fn compare<'s, S: 's>(
        &self,
        baseline: &'s S,
        others: impl IntoIterator<Item = &'s S>,
        mut sample: impl FnMut(&S) -> Result<f64>,
    ) -> Result<(f64, Vec<f64>)> {
        let subjects: Vec<_> = std::iter::once(baseline).chain(others).collect();
        let mut medians = self.medians(&subjects, |subject| sample(subject))?;
        Ok((medians.remove(0), medians))
    }

    /// Does what [`Self::compare`] does, for a baseline and one other subject.
    pub(crate) fn compare_two<S>(
        &self,
        [baseline, other]: &[S; 2],
        sample: impl FnMut(&S) -> Result<f64>,
    ) -> Result<(f64, f64)> {
        let (baseline, mut others) = self.compare(baseline, [other], sample)?;
        Ok((baseline, others.remove(0)))
    }
}

/// Writes a number with commas, as in `10,000`.
pub(crate) fn thousands(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", thousands(count / 1000), count % 1000) }
}
