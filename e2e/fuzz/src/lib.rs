//! The fuzz targets, as plain functions, so that an ordinary test can replay their seeds.
//! `hack/fuzz.sh` runs them under libFuzzer. No target may open a socket.
//!
//! Internal to Stile: this API changes without notice.
#![expect(clippy::expect_used, reason = "a panic is how a target reports a fault")]

mod admission;
mod languages;
mod mutation;
mod notations;
mod registry;
mod seeds;
mod session;
mod signature;
mod yaml;

pub use session::Session;

/// One thing to fuzz.
pub struct Target {
    /// The name of the target's program.
    pub name: &'static str,
    /// Panics if the input shows a fault.
    pub run: fn(&[u8]),
    /// The inputs to start from, which are made from the project's own cases.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// A CEL expression, whose variables are the keys of the document.
pub const CEL: Target = Target { name: "cel", run: languages::cel, seeds: seeds::cel };
/// The input is a CUE program.
pub const CUE: Target = Target { name: "cue", run: languages::cue, seeds: seeds::cue };
/// The input is a Go template.
pub const GOTEMPLATE: Target =
    Target { name: "gotemplate", run: languages::gotemplate, seeds: seeds::gotemplate };
/// A JMESPath expression, or a certificate in DER.
pub const JMESPATH: Target = Target { name: "jmespath", run: languages::jmespath, seeds: seeds::jmespath };
/// The `select` of a ModRule.
pub const JSONPATH: Target = Target { name: "jsonpath", run: languages::jsonpath, seeds: seeds::jsonpath };
/// The name of a small notation, such as `quantity`, and two lines of text in it.
pub const NOTATIONS: Target = Target { name: "notations", run: notations::run, seeds: notations::seeds };
/// A file of policies and objects.
pub const POLICY: Target = Target { name: "policy", run: admission::policy, seeds: seeds::policy };
/// What a registry serves, or the Docker config of a pull secret.
pub const REGISTRY: Target = Target { name: "registry", run: registry::run, seeds: registry::seeds };
/// The body of a call from the API server.
pub const REVIEW: Target = Target { name: "review", run: admission::review, seeds: seeds::review };
/// The `layer` of a signature, and its `content`.
pub const SIGNATURE: Target = Target { name: "signature", run: signature::run, seeds: signature::seeds };
/// The input is a YAML file.
pub const YAML: Target = Target { name: "yaml", run: yaml::run, seeds: seeds::yaml };

/// Every target.
pub const TARGETS: [Target; 11] =
    [CEL, CUE, GOTEMPLATE, JMESPATH, JSONPATH, NOTATIONS, POLICY, REGISTRY, REVIEW, SIGNATURE, YAML];

/// Defines the functions that libFuzzer calls.
#[macro_export]
macro_rules! entry_points {
    ($target:ident) => {
        static SESSION: std::sync::LazyLock<$crate::Session> =
            std::sync::LazyLock::new(|| $crate::Session::new($crate::$target));

        libfuzzer_sys::fuzz_target!(init: std::sync::LazyLock::force(&SESSION), |input: &[u8]| SESSION.run(input));

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            SESSION.mutate(data, size, seed).unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(data, size, max_size))
        });
    };
}
