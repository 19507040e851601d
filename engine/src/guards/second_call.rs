//! The API server calls a mutating webhook again if the object has changed since, and does not say so. A rule that
//! appends would then append twice.
//!
//! So the first reply to a CREATE notes which rules have inserted into a list, in `metadata.uid`. The API server empties
//! that field before admission and fills it in after the last mutation. No client can forge the note, it reaches
//! whichever replica gets the second call, and it is never stored.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation};
use stile_api::normalized::{Operation, PolicyId};

use crate::policy::RuleHead;
use crate::subject::Subject;
use crate::values::{metadata_mut, metadata_text};
use crate::{Decision, Request};

const PREFIX: &str = "stile-";

/// The rules that have inserted into a list during one CREATE.
#[derive(Debug, Default)]
pub(crate) struct Insertions(BTreeSet<u64>);

impl Insertions {
    /// Those of an earlier call. No rule sees the note.
    pub(crate) fn take_from(subject: &mut Subject<'_>, request: &Request<'_>) -> Self {
        let note = metadata_text(subject.root(), &["uid"]).and_then(|uid| uid.strip_prefix(PREFIX));
        let Some(note) = note.filter(|_| can_carry_a_note(request)) else { return Self::default() };
        let rules = note.split('-').filter_map(|rule| u64::from_str_radix(rule, 16).ok()).collect();
        metadata_mut(subject.document.unrecorded()).and_then(|metadata| metadata.shift_remove("uid"));
        Self(rules)
    }

    pub(crate) fn add(&mut self, policy: &PolicyId, rule: &RuleHead) {
        self.0.insert(key(policy, rule));
    }

    pub(crate) fn has(&self, policy: &PolicyId, rule: &RuleHead) -> bool {
        !self.0.is_empty() && self.0.contains(&key(policy, rule))
    }

    pub(crate) fn include(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }
}

/// The hasher has fixed keys, so every replica gets the same.
fn key(policy: &PolicyId, rule: &RuleHead) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((policy, &rule.field, &rule.name))
}

/// What is not stored gets no uid of its own. In a Binding, the field says which Pod is meant.
fn can_carry_a_note(request: &Request<'_>) -> bool {
    request.operation == Operation::Create
        && request.sub_resource.is_empty()
        && !request.is_core("Binding")
        && !matches!(request.kind.group.as_str(), "authentication.k8s.io" | "authorization.k8s.io")
}

impl Decision<'_> {
    /// Adds to the patch what a second call for the same CREATE must know. Only an API server may be sent that.
    pub fn prepare_for_a_second_call(&mut self, request: &Request<'_>) {
        if !self.insertions.0.is_empty() && !self.patch.is_empty() && can_carry_a_note(request) {
            let rules: Vec<_> = self.insertions.0.iter().map(|rule| format!("{rule:x}")).collect();
            self.patch.push(PatchOperation::Add(AddOperation {
                path: PointerBuf::from_tokens(["metadata", "uid"]),
                value: format!("{PREFIX}{}", rules.join("-")).into(),
            }));
        }
    }
}
