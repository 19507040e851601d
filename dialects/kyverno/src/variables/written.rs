//! Compiles the expressions in the texts of a template, which have no rule around them yet.

use stile_dialect::{Interrupter, Place, WrittenText};
use stile_engine::model::Diagnostic;

use super::{Names, Query, TARGET, Text};
use crate::Kyverno;

/// The errors of each text.
pub(crate) fn errors(texts: &[WrittenText]) -> Vec<Vec<Diagnostic>> {
    let entries = context_entries(texts);
    let errors = |written: &WrittenText| {
        let keys = written.keys();
        let place = Kyverno.place(&keys);
        let is_bare = place == Place::Jmespath && !written.is_key;
        // What a reference stands for is known only in a whole rule.
        if place == Place::Data || written.text.contains("$(") || !is_bare && !written.text.contains("{{") {
            return Vec::new();
        }
        written.errors(|source, compiler| {
            // A message may read what is in scope wherever the rule fails.
            let in_scope = entries.clone().filter(|_| keys.last() != Some(&"message"));
            let names =
                &mut Names { in_scope, is_in_loop: keys.contains(&"foreach"), ..Names::new(compiler) };
            if is_bare {
                Query::bare(source, false, names);
            } else {
                Text::compile(source, names);
            }
        })
    };
    texts.iter().map(errors).collect()
}

/// The names of the context entries of all rules and branches. None if a parameter may give one.
fn context_entries(texts: &[WrittenText]) -> Option<Vec<String>> {
    let naming = texts.iter().filter(|written| match written.keys().as_slice() {
        [.., "context", "name"] => true,
        [.., "context"] => !written.is_constant,
        _ => false,
    });
    let target =
        texts.iter().any(|written| written.keys().contains(&"targets")).then(|| Some(TARGET.to_owned()));
    naming.map(|written| written.is_constant.then(|| written.text.clone())).chain(target).collect()
}
