//! Why policies from files cannot be put in force.

use std::fmt;

use stile_interrupter::Invalid;

use crate::{Error, Place};

/// Everything that is wrong with the files. Never empty.
#[derive(Debug)]
pub struct Faults(pub(crate) Vec<Fault>);

#[derive(Debug)]
pub(crate) enum Fault {
    InFile(Error),
    Invalid(Place, Invalid),
}

impl Faults {
    /// What is wrong, without the file and the policy that it is wrong with.
    pub fn causes(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|fault| match fault {
            Fault::InFile(error) => vec![error.cause.clone()],
            Fault::Invalid(_, invalid) => {
                invalid.diagnostics.iter().map(|diagnostic| format!("{diagnostic:#}")).collect()
            }
        })
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.0.iter().map(|fault| match fault {
            Fault::InFile(error) => error.to_string(),
            Fault::Invalid(place, invalid) => format!("{place}: {invalid}"),
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Faults {}

impl From<Error> for Faults {
    fn from(error: Error) -> Self {
        Self(vec![Fault::InFile(error)])
    }
}
