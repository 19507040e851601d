//! Works out how much a rule reads of each reply of the API server, so that a long list can be trimmed as it arrives.

use std::sync::{Arc, OnceLock};

use stile_engine::model::Interest;
use stile_jmespath::Expression;
use stile_lang::{Wanted, tally};

use super::usage::UNKNOWN;

/// Holds what is wanted of a reply, once all that can read the reply has been compiled.
pub(super) type Slot = Arc<OnceLock<Arc<Interest>>>;

/// The expressions of one rule, in the order in which they are compiled. The slots are filled when this is dropped.
#[derive(Default)]
pub(crate) struct Interests {
    uses: Vec<Use>,
    /// The last expression that was compiled. None if nothing can be told of it.
    last: Option<Expression>,
    names_managed_fields: bool,
    has_calls: bool,
}

enum Use {
    /// An expression on the variables, and the context entry that keeps its value, if one does.
    Variables { expression: Option<Expression>, entry: Option<String> },
    /// A context entry that keeps a reply, after its own expression if it has one.
    Reply { entry: String, expression: Option<Option<Expression>>, slot: Slot },
}

impl Interests {
    /// Starts to note expressions. Until a rule has a call, they do not matter.
    pub(super) fn expect_a_call(&mut self) {
        self.has_calls = true;
    }

    pub(super) fn note(&mut self, expression: Option<&Expression>, reads_variables: bool) {
        if !self.has_calls {
            return;
        }
        self.names_managed_fields |= expression.is_some_and(|it| it.keys().contains(&"managedFields"));
        if reads_variables {
            self.uses.push(Use::Variables { expression: expression.cloned(), entry: None });
        } else {
            self.last = expression.cloned();
        }
    }

    /// Notes that the value of the last expression on the variables is read only through this context entry.
    pub(super) fn keep_value(&mut self, name: &str) {
        if let Some(Use::Variables { entry, .. }) = self.uses.last_mut() {
            *entry = Some(name.to_owned());
        }
    }

    /// Notes a context entry that keeps a reply. If it `has_expression`, that is the last one compiled.
    pub(super) fn keep_reply(&mut self, name: &str, has_expression: bool, slot: &Slot) {
        let expression = has_expression.then(|| self.last.take());
        self.uses.push(Use::Reply { entry: name.to_owned(), expression, slot: slot.clone() });
    }
}

/// Fills the slots. A context entry is read only by what comes after it, so the uses are gone through backwards. Two
/// entries of one name count as one.
impl Drop for Interests {
    fn drop(&mut self) {
        let mut later: Vec<Wanted> = Vec::new();
        for each in self.uses.iter().rev().take_while(|_| !tally::is_spent()) {
            let of_entry = |name: &str| {
                later
                    .iter()
                    .filter_map(|root| root.member(name))
                    .fold(Wanted::default(), |all, one| all.and(one))
            };
            let through = |expression: &Option<Expression>, result: Wanted| {
                let wanted = expression.as_ref().map_or(Wanted::WHOLE, |it| it.wants(&result, UNKNOWN));
                tally::add(wanted.bytes());
                wanted
            };
            match each {
                Use::Variables { expression, entry } => {
                    later.push(through(expression, entry.as_deref().map_or(Wanted::WHOLE, of_entry)));
                }
                Use::Reply { entry, expression, slot } => {
                    let wanted = expression.iter().fold(of_entry(entry), |result, own| through(own, result));
                    tally::add(wanted.bytes());
                    let _ =
                        slot.set(Interest { wanted, has_managed_fields: self.names_managed_fields }.into());
                }
            }
        }
    }
}
