//! A target, as one process of libFuzzer sees it.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use fastrand::Rng;

use crate::Target;
use crate::mutation::Parts;

/// Runs a target, and varies its inputs.
pub struct Session {
    target: Target,
    parts: OnceLock<Parts>,
    /// Holds the input while it runs. A stack overflow ends the process before libFuzzer can save that.
    unfinished: Option<File>,
}

impl Session {
    /// Writes the seeds to the folder that `STILE_FUZZ_SEEDS` names. An input that ends the process is left in the
    /// one that `STILE_FUZZ_FINDINGS` names.
    pub fn new(target: Target) -> Self {
        let folder = |variable| std::env::var_os(variable).map(PathBuf::from);
        if let Some(folder) = folder("STILE_FUZZ_SEEDS") {
            for (position, seed) in (target.seeds)().into_iter().enumerate() {
                std::fs::write(folder.join(format!("seed-{position}")), seed)
                    .expect("the seeds can be written");
            }
        }
        let unfinished = folder("STILE_FUZZ_FINDINGS").map(|folder| {
            File::create(folder.join(format!("unfinished-{}", std::process::id())))
                .expect("the findings can be written")
        });
        Self { target, parts: OnceLock::new(), unfinished }
    }

    /// Panics if the input shows a fault.
    pub fn run(&self, input: &[u8]) {
        if let Some(file) = &self.unfinished {
            file.write_all_at(input, 0).expect("the input can be saved");
        }
        (self.target.run)(input);
        if let Some(file) = &self.unfinished {
            file.set_len(0).expect("the input can be dropped");
        }
    }

    /// Changes the first `size` bytes of the buffer, and gives their new number. None leaves this turn to libFuzzer.
    pub fn mutate(&self, buffer: &mut [u8], size: usize, seed: u32) -> Option<usize> {
        let random = &mut Rng::with_seed(seed.into());
        let text = str::from_utf8(buffer.get(..size)?).ok().filter(|_| random.u8(..4) > 0)?;
        let varied = self.parts.get_or_init(|| Parts::of(&(self.target.seeds)())).vary(text, random)?;
        buffer.get_mut(..varied.len())?.copy_from_slice(varied.as_bytes());
        Some(varied.len())
    }
}
