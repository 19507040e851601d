//! A failed rule leaves no trace: the object comes out as if the rule had never been written.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use stile_engine::model::Detail;

use crate::objects::{any_request, namespace};
use crate::policies::{Dialect, Draft, manifests};
use crate::{HOME, check, decide, load, show};

const NOWHERE: &str = "/never/there";

/// Makes a policy fail when all its other work is done. In kinitiras only the last rule is then undone.
fn doomed(mut draft: Draft) -> Draft {
    let failing = json!({"op": "replace", "path": format!("{NOWHERE}/0"), "value": "1"});
    match draft.dialect {
        Dialect::ModRule => draft.parts.push(failing),
        Dialect::Kinitiras => {
            let operations = &mut draft.parts.last_mut().unwrap()["plaintext"];
            *operations = operations.as_array().into_iter().flatten().cloned().chain([failing]).collect();
        }
        Dialect::Kyverno => {
            let patch = json!([{"op": "add", "path": "/half", "value": 1}, {"op": "test", "path": NOWHERE, "value": 1}]);
            draft.parts.push(json!({"mutate": {"patchesJson6902": patch.to_string()}}));
        }
    }
    draft
}

/// What is left of it once the part that [`doomed`] undoes is gone.
fn survivor(mut draft: Draft) -> Option<Draft> {
    draft.parts.pop();
    (draft.dialect == Dialect::Kinitiras && !draft.parts.is_empty()).then_some(draft)
}

#[test]
fn the_result_is_that_of_the_other_rules_alone() {
    let drafts = vec((Draft::any(), prop::bool::weighted(0.4)), 2..7);
    check((drafts, any_request()), 1, 15, |(drafts, request), tally| {
        let policies_with = |change: fn(Draft) -> Option<Draft>| {
            let numbered = drafts.iter().cloned().enumerate();
            Vec::from_iter(numbered.filter_map(|(number, (draft, fails))| {
                Some(if fails { change(draft)? } else { draft }.manifest(number))
            }))
        };
        let (failing, cluster) = (policies_with(|draft| Some(doomed(draft))), [namespace(HOME, "a")]);
        let intact = manifests(&Vec::from_iter(drafts.iter().map(|(draft, _)| draft.clone())));
        let sets = [&failing, &policies_with(survivor), &intact].map(|policies| load(policies));
        let [with, without, intact] =
            sets.each_ref().map(|set| decide(set, &request, &cluster, Detail::Verdict));

        // As text, so that the order of keys counts.
        let case = show(&failing, &request);
        assert_eq!(with.object.to_string(), without.object.to_string(), "{case}");
        assert_eq!(json!(with.decision.patch), json!(without.decision.patch), "{case}");

        let has_work_undone = |dialect| {
            let own =
                drafts.iter().enumerate().filter(|(_, (draft, fails))| *fails && draft.dialect == dialect);
            own.map(|(number, _)| format!("p{number}")).any(|name| {
                let mut applied = intact.decision.applied.iter();
                with.decision
                    .errors
                    .iter()
                    .any(|error| error.policy.name == name && error.to_string().contains("/never"))
                    && applied.any(|rule| rule.policy.name == name && !rule.paths.is_empty())
            })
        };
        tally.note("a ModRule's work undone", has_work_undone(Dialect::ModRule));
        tally.note("kinitiras's work undone", has_work_undone(Dialect::Kinitiras));
        tally.note("Kyverno's work undone", has_work_undone(Dialect::Kyverno));
        tally.note(
            "other rules' work kept",
            !with.decision.errors.is_empty() && !with.decision.patch.is_empty(),
        );
    });
}
