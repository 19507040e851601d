//! What two outputs do to one field, and its words.

use serde_json::Value;
use stile_cue::Known;
use stile_lang::text::shortened;

use super::written::{chosen, scalar};

/// How much of a value is shown. A warning in a reply is cut at 256 characters.
const SHOWN_BYTES: usize = 60;

/// Two outputs that are at odds at one path, with what each does there.
pub(super) struct Clash {
    pub(super) path: String,
    pub(super) deeds: [Deed; 2],
}

/// What an output does to a field.
pub(super) enum Deed {
    /// The field must be this, or with none must be absent.
    Requires(Option<String>),
    /// The field is given this, or with none is removed.
    Writes(Option<String>),
    /// Another field is given this value, and Kubernetes does not take the two together.
    WritesBeside(String, String),
}

/// The outputs that are compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    Require,
    Set,
    Defaults,
}

/// What is known of a value, in CUE's syntax or in a word.
pub(super) fn describe(known: &Known) -> String {
    shortened(&spell(known, 3), SHOWN_BYTES).into()
}

/// The first members of a value, to this depth.
fn spell(known: &Known, depth: usize) -> String {
    let join = |parts: &mut dyn Iterator<Item = String>, sign| parts.take(8).collect::<Vec<_>>().join(sign);
    let inner = |known| depth.checked_sub(1).map_or("...".to_owned(), |depth| spell(known, depth));
    match known {
        Known::Leaf(leaf) if leaf.takes_anything() => "there".to_owned(),
        Known::Leaf(leaf) => leaf.to_string(),
        Known::Either(options, _) if options.len() > 8 => format!("one of {} values", options.len()),
        Known::Either(options, _) => join(&mut options.iter().map(inner), " | "),
        Known::List(list) if list.constraint.has_tests() => list.constraint.to_string(),
        Known::List(list) => {
            let rest = list.rest.iter().map(|rest| match &**rest {
                Known::Leaf(leaf) if leaf.takes_anything() => "...".to_owned(),
                rest => format!("...{}", inner(rest)),
            });
            format!("[{}]", join(&mut list.items.iter().map(inner).chain(rest), ", "))
        }
        Known::Struct(of) => {
            let mut fields = of.fields.iter().map(|(name, _, known)| format!("{name}: {}", inner(known)));
            format!("{{{}}}", join(&mut fields, ", "))
        }
        Known::Nothing => "...".to_owned(),
        Known::Bottom => "_|_".to_owned(),
    }
}

impl Clash {
    /// The same clash, as the other side would tell it.
    pub(super) fn turned(self) -> Self {
        let [a, b] = self.deeds;
        Self { deeds: [b, a], ..self }
    }
}

impl Deed {
    pub(super) fn requiring(known: &Known) -> Self {
        Self::Requires((!matches!(known, Known::Bottom)).then(|| describe(known)))
    }

    pub(super) fn writing(known: &Known) -> Self {
        Self::Writes((scalar(known) != Some(&Value::Null)).then(|| describe(chosen(known))))
    }

    pub(super) fn writing_value(value: &Value) -> Self {
        Self::Writes(Some(shortened(&value.to_string(), SHOWN_BYTES).into()))
    }

    /// The words for it, in which `field` stands for the path.
    pub(super) fn words(&self, output: Output, field: &str) -> String {
        let verb = if output == Output::Set { "sets" } else { "defaults" };
        match self {
            Self::Requires(Some(wanted)) => format!("requires {field} to be {wanted}"),
            Self::Requires(None) => format!("forbids {field}"),
            Self::Writes(Some(value)) => format!("{verb} {field} to {value}"),
            Self::Writes(None) => format!("removes {field}"),
            Self::WritesBeside(name, value) if field == "it" => format!("{verb} its {name} to {value}"),
            Self::WritesBeside(name, value) => format!("{verb} {field}.{name} to {value}"),
        }
    }
}
