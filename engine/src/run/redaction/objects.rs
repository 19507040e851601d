//! What may be shown of an object, given its masked twin.

use json_patch::jsonptr::Pointer;
use serde_json::Value;

use super::mask::{HIDDEN, hide_secrets};

const HIDDEN_AND_CHANGED: &str = "(hidden, changed)";

/// An object before and after a change, with only what the masked pair shows too.
pub fn public_change([before, after]: [&Value; 2], masked: [&Value; 2]) -> (Value, Value) {
    let [mut shown_before, mut shown_after] =
        [(before, masked[0]), (after, masked[1])].map(|(real, masked)| {
            let mut shown = common_part(real, masked);
            // What a policy writes into a Secret is secret too.
            hide_secrets(&mut shown, HIDDEN);
            shown
        });
    mark_changes((before, &mut shown_before), (after, &mut shown_after));
    (shown_before, shown_after)
}

/// As much of a JSON pointer as `is_public` accepts, since a key may be made of a secret value too.
pub fn public_path(path: &str, is_public: impl Fn(&str) -> bool) -> String {
    let mut starts = std::iter::successors(Pointer::parse(path).ok(), |path| path.parent());
    match starts.find(|start| is_public(start.as_str())) {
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
