//! Results go to stdout and remarks to stderr, and neither panics when its reader has gone.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Read, Write};

use anyhow::Context;

pub(crate) fn print(text: impl Display) -> anyhow::Result<()> {
    // As one text, or each of its parts that ends a line would be a call to the system.
    checked(std::io::stdout().write_all(text.to_string().as_bytes()))
}

/// Prints all that a reader has.
pub(crate) fn copy(mut reader: impl Read) -> anyhow::Result<()> {
    checked(std::io::copy(&mut reader, &mut std::io::stdout().lock()).map(drop))
}

/// A closed pipe is no fault: `head` has seen enough, and the exit status still tells the verdict.
fn checked(written: std::io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write the result"),
        _ => Ok(()),
    }
}

pub(crate) fn note(label: &str, text: impl Display) {
    let _ = writeln!(std::io::stderr().lock(), "{label}: {text}");
}

pub(crate) fn takes_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub(crate) const BOLD: &str = "1";
pub(crate) const DIM: &str = "2";
pub(crate) const RED: &str = "31";
pub(crate) const GREEN: &str = "32";
pub(crate) const YELLOW: &str = "33";
pub(crate) const CYAN: &str = "36";

/// Styles text for stdout, if that takes colour.
#[derive(Clone, Copy)]
pub(crate) struct Paint(bool);

impl Paint {
    pub(crate) const PLAIN: Self = Self(false);

    pub(crate) fn for_stdout() -> Self {
        Self(takes_colour(&std::io::stdout()))
    }

    pub(crate) fn with(self, style: &str, text: impl Display) -> String {
        if self.0 { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_string() }
    }
}
