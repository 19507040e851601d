//! The mutations, checks and conditions of Kyverno's rules, compiled.

pub(crate) mod block;
pub(crate) mod conditions;

mod mutation;
mod operators;
mod patch_operations;
mod prepared;
mod shifts;
mod validation;
