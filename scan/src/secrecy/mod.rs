//! Keeps the values of Secrets out of the results.
//!
//! Searching the output for them would miss a value that a rule has cut, hashed or encoded. So where a Secret
//! took part, the policies run a second time, on masked values. The first run says which rules have findings.
//! All words come from the second, and a diff shows only what the two agree on.

mod lookups;
mod mask;

use json_patch::jsonptr::Pointer;
use serde_json::Value;

use crate::judge::Trial;
use crate::{Finding, Outcome};
pub(crate) use lookups::{Veil, Witness};
use mask::HIDDEN;

const HIDDEN_AND_CHANGED: &str = "(hidden, changed)";
const WITHHELD: &str = "the message is hidden, since it may depend on the value of a Secret";

/// Leaves of an object and its trial only what the rehearsal on the masked object shows too.
pub(crate) fn keep_what_is_public(object: &mut Value, trial: &mut Trial, masked: &Value, rehearsal: &Trial) {
    let masked_result = rehearsal.changed.as_ref().unwrap_or(masked);
    for finding in &mut trial.findings {
        if finding.outcome != Outcome::Change {
            finding.message = public_message(finding, &rehearsal.findings);
        }
        finding.paths = finding.paths.iter().map(|path| public_path(path, [masked, masked_result])).collect();
        finding.paths.dedup();
    }
    let mut shown = common_part(object, masked);
    if let Some(result) = &mut trial.changed {
        let mut shown_result = common_part(result, masked_result);
        // What a policy writes into a Secret is secret too.
        mask::hide_secrets(&mut shown_result, HIDDEN);
        mark_changes((object, &mut shown), (result, &mut shown_result));
        *result = shown_result;
    }
    *object = shown;
}

fn public_message(real: &Finding, rehearsed: &[Finding]) -> String {
    let twin = rehearsed
        .iter()
        .find(|it| (it.outcome, &it.policy, &it.rule) == (real.outcome, &real.policy, &real.rule));
    match twin {
        Some(twin) if twin.message == real.message => twin.message.clone(),
        Some(twin) => format!("{} (worded with Secret values hidden)", twin.message),
        None => WITHHELD.to_owned(),
    }
}

/// A key may be made of a secret value too.
fn public_path(path: &str, masked: [&Value; 2]) -> String {
    let is_public = |path: &&Pointer| masked.iter().any(|object| object.pointer(path.as_str()).is_some());
    match std::iter::successors(Pointer::parse(path).ok(), |path| path.parent()).find(is_public) {
        Some(public) if public.as_str() == path => path.to_owned(),
        public => format!("{}/{HIDDEN}", public.map_or("", Pointer::as_str)),
    }
}

/// The real value, hidden wherever the masked one differs.
fn common_part(real: &Value, masked: &Value) -> Value {
    match (real, masked) {
        (Value::Object(real), Value::Object(masked)) => {
            let mut hidden_keys = 0;
            let members = real.iter().map(|(key, member)| match masked.get(key) {
                Some(masked) => (key.clone(), common_part(member, masked)),
                None => {
                    hidden_keys += 1;
                    (format!("(hidden key {hidden_keys})"), HIDDEN.into())
                }
            });
            members.collect()
        }
        (Value::Array(real), Value::Array(masked)) => {
            let item =
                |(index, item)| masked.get(index).map_or(HIDDEN.into(), |masked| common_part(item, masked));
            real.iter().enumerate().map(item).collect()
        }
        _ if real == masked => real.clone(),
        _ => HIDDEN.into(),
    }
}

/// Shows that a hidden value changes. What a secret replaces is hidden too, as it may be an older one.
fn mark_changes((old, shown_old): (&Value, &mut Value), (new, shown_new): (&Value, &mut Value)) {
    match (shown_old, shown_new) {
        (Value::Object(shown_old), Value::Object(shown_new)) => {
            for (key, shown_new) in shown_new {
                if let (Some(old), Some(shown_old), Some(new)) =
                    (old.get(key), shown_old.get_mut(key), new.get(key))
                {
                    mark_changes((old, shown_old), (new, shown_new));
                }
            }
        }
        (Value::Array(shown_old), Value::Array(shown_new)) => {
            for (index, (shown_old, shown_new)) in shown_old.iter_mut().zip(shown_new).enumerate() {
                if let (Some(old), Some(new)) = (old.get(index), new.get(index)) {
                    mark_changes((old, shown_old), (new, shown_new));
                }
            }
        }
        (shown_old, shown_new) if *shown_new == HIDDEN => {
            *shown_old = HIDDEN.into();
            *shown_new = if old == new { HIDDEN } else { HIDDEN_AND_CHANGED }.into();
        }
        _ => {}
    }
}
