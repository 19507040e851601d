//! The mutations, checks and conditions of Kyverno's rules, compiled.

mod block;
mod conditions;
mod differences;
mod mutation;
mod operations;
mod operators;
mod prepared;
mod shifts;
mod validation;

pub(crate) use differences::may_match_an_unknown_creator;
