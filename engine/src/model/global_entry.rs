//! Data that the platform's policies share under a name.

use super::Lookup;

/// A look-up under a name. Nothing is fetched for it until a rule reads it.
#[derive(Clone, Debug)]
pub struct GlobalEntry {
    /// The name by which rules read it.
    pub name: String,
    /// What gives the data.
    pub lookup: Lookup,
    /// The name and the text of each expression on the data.
    pub projections: Vec<(String, String)>,
}
