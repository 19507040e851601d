//! `{{ @ }}`: the object's value at the place where it stands in a pattern or a merge.
//!
//! In a list, that place is another for each item, and an anchor may pass over it. So a text that reads it is not
//! filled in with the others. It leaves a stand-in, and is filled in each time that the walk of the object gets there.

use serde_json::{Value, json};
use stile_engine::step::Stop;

use crate::merge::DIRECTIVE;

/// Stands for a text that reads `{{ @ }}`, by its number among those of its pattern or merge.
#[derive(Clone, Copy)]
pub(crate) struct Deferred(pub(crate) usize);

/// Fills in a deferred text, given the object's value at its place.
pub(crate) type Fill<'f> = &'f dyn Fn(Deferred, Option<&Value>) -> Result<Value, Stop>;

impl Deferred {
    /// The value that stands in for the text. It is written as a directive, because no variable can paste one.
    pub(super) fn stand_in(self) -> Value {
        json!({DIRECTIVE: self.0})
    }

    /// The text that a value stands in for, if it does.
    pub(crate) fn of(value: &Value) -> Option<Self> {
        let number = value.as_object().filter(|map| map.len() == 1)?.get(DIRECTIVE)?.as_u64()?;
        number.try_into().ok().map(Self)
    }

    pub(crate) fn occurs_in(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(Self::occurs_in),
            Value::Object(members) => Self::of(value).is_some() || members.values().any(Self::occurs_in),
            _ => false,
        }
    }
}

/// What `{{ @ }}` means in the text that is being compiled.
#[derive(PartialEq)]
pub(super) enum At {
    /// `@` is the whole object, since the text is in no pattern or merge.
    Object,
    /// `@` is an error, because the whole object would be written into one key or field.
    Nothing,
    /// `@` is the value at the text's place, and has not been met so far.
    UnreadPlace,
    /// `@` is the value at the text's place, and has been met.
    ReadPlace,
}
