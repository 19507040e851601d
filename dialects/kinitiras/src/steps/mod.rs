//! The steps of kinitiras's rules, compiled.

mod base;
mod comparison;
mod cue;
mod cue_http;
mod edits;
mod plaintext;
mod reference;
mod scaling;

use stile_engine::model::{Amount, Diagnostic};
use stile_engine::object::patch::{CreateParents, PatchOptions};
use stile_engine::step::Compiler;

/// How the patches of `plaintext` and of CUE depart from RFC 6902.
const PATCH_OPTIONS: PatchOptions = PatchOptions {
    create_parents: CreateParents::LabelsAndAnnotations,
    replace_adds: true,
    replace_root: true,
    remove_ignores_missing: false,
};

fn decimal(text: &str, field: &str, compiler: &mut Compiler) -> Option<Amount> {
    let amount = Amount::from_decimal(text);
    if amount.is_none() {
        compiler.errors.push(Diagnostic::new(field, format!("`{text}` is not a number")));
    }
    amount
}
