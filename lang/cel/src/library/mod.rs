//! The functions, by library.

mod arguments;
mod buffer;
mod conversions;
mod encodings;
mod formats;
mod images;
mod interpolation;
mod kyverno;
mod lists;
mod math;
mod network;
mod optionals;
mod quantities;
mod sets;
mod standard;
mod strings;
mod times;
mod urls;
mod versions;

use crate::Function;

pub(crate) use conversions::duration_text;

/// Whose libraries a program has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Libraries {
    /// Those of the API server.
    #[default]
    Kubernetes,
    /// Those of the API server, and those that Kyverno adds.
    Kyverno,
}

/// The names of the types that an expression can spell.
pub(crate) const TYPES: [&str; 15] = [
    "bool",
    "bytes",
    "double",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "int",
    "list",
    "map",
    "net.CIDR",
    "net.IP",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
];

const OF_KUBERNETES: &[&[Function]] = &[
    standard::FUNCTIONS,
    conversions::FUNCTIONS,
    times::FUNCTIONS,
    optionals::FUNCTIONS,
    strings::FUNCTIONS,
    interpolation::FUNCTIONS,
    lists::FUNCTIONS,
    sets::FUNCTIONS,
    urls::FUNCTIONS,
    network::FUNCTIONS,
    quantities::FUNCTIONS,
    versions::FUNCTIONS,
    formats::FUNCTIONS,
];

const OF_KYVERNO: &[&[Function]] =
    &[math::FUNCTIONS, encodings::FUNCTIONS, images::FUNCTIONS, kyverno::FUNCTIONS];

impl Libraries {
    pub(crate) fn functions(self) -> impl Iterator<Item = &'static Function> {
        let added = if self == Self::Kyverno { OF_KYVERNO } else { &[] };
        OF_KUBERNETES.iter().chain(added).copied().flatten()
    }
}
