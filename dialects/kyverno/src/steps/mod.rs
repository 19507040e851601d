//! The mutations, checks, generations and conditions of Kyverno's rules, compiled.

pub(crate) mod block;
pub(crate) mod conditions;

mod cleanup;
mod enforcement;
mod generation;
mod images;
mod locations;
mod mutation;
mod operators;
mod patch_operations;
mod pod_security;
mod prepared;
mod shifts;
mod targets;
mod validation;
