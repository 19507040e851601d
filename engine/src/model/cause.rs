//! Why an expression came out as it did, in words.

use std::fmt;

use stile_lang::text::shortened;

const MAX_PART_BYTES: usize = 400;
const MAX_VALUE_BYTES: usize = 200;

/// The part of an expression that has decided it, and the values in that part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// The text of the part, on one line.
    pub part: String,
    /// The value of the part. One that is true has decided from under a `!`.
    pub truth: bool,
    /// The text of each thing that the part reads, with what was there.
    pub values: Vec<(String, String)>,
}

impl Cause {
    /// A cause in these words. Long ones are cut.
    pub fn new<'t>(part: &str, truth: bool, values: impl Iterator<Item = (&'t str, String)>) -> Self {
        let one_line = |text: &str| {
            let lines: Vec<_> = text.lines().map(str::trim).collect();
            shortened(&lines.join(" "), MAX_PART_BYTES).into_owned()
        };
        let values =
            values.map(|(text, value)| (one_line(text), shortened(&value, MAX_VALUE_BYTES).into_owned()));
        Self { part: one_line(part), truth, values: values.collect() }
    }
}

/// The alternate form has a line for each value.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is {}", self.part, self.truth)?;
        let separator = if f.alternate() { "\n  " } else { "; " };
        self.values.iter().try_for_each(|(text, value)| write!(f, "{separator}{text} is {value}"))
    }
}
