//! The engines whose policies Stile runs.

/// The kinds of policy of one other engine, by the name that they have in flags, logs and metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dialect(pub &'static str);

impl Dialect {
    /// The name in flags, logs and metrics.
    pub fn name(self) -> &'static str {
        self.0
    }
}
