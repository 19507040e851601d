//! Puts the values of a draft in their places, each as data, or says why one cannot go there.

use serde_json::{Map, Value};
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_engine::without_anchor;
use stile_lang::Diagnostic;
use stile_templates::{Draft, Fill, Part};

use super::literals::{self, Writer};
use super::places::Place;
use crate::findings::suggestion;

/// For the values, which aliases of YAML can repeat, and for the text that is read to place them.
const MAX_FILLED_BYTES: usize = 4 << 20;
const MAX_POLICIES: usize = 64;
/// How many parts are read to find the end of an action.
const LOOK_AHEAD: usize = 16;

/// What stands for a value in a sketch.
pub(super) const UNKNOWN: &str = "{{...}}";

/// The policies of a draft.
pub(super) fn fill(draft: &Draft) -> Result<Vec<(PolicyKind, Value)>, Vec<Diagnostic>> {
    if draft.documents.len() > MAX_POLICIES {
        return Err(vec![Diagnostic::new(format!("the limit of {MAX_POLICIES} policies was exceeded"))]);
    }
    let mut filler =
        Filler { draft, kind: PolicyKind::ModRule, keys: Vec::new(), bytes: 0, errors: Vec::new() };
    let mut policies = Vec::new();
    for document in &draft.documents {
        match kind_of(document) {
            Ok(kind) => {
                filler.kind = kind;
                policies.push((kind, filler.node(document)));
            }
            Err(message) => filler.errors.push(Diagnostic::new(message)),
        }
    }
    filler.errors.dedup();
    if filler.errors.is_empty() { Ok(policies) } else { Err(filler.errors) }
}

fn kind_of(document: &Value) -> Result<PolicyKind, String> {
    let text = |key| document.get(key).and_then(Value::as_str).unwrap_or_default();
    let kinds = || PolicyKind::ALL.into_iter().filter(|kind| kind.has_rules());
    match kinds().find(|kind| kind.name() == text("kind")) {
        Some(kind) if kind.resource().group == split_api_version(text("apiVersion")).0 => Ok(kind),
        Some(kind) => Err(format!("a {} needs `apiVersion: {}`", kind.name(), kind.resource().api_version)),
        None => Err(format!(
            "each document needs the `kind` of a policy, written out{}",
            suggestion(text("kind"), kinds().map(PolicyKind::name))
        )),
    }
}

struct Filler<'d> {
    draft: &'d Draft,
    kind: PolicyKind,
    /// The way to the node that is being filled.
    keys: Vec<String>,
    bytes: usize,
    errors: Vec<Diagnostic>,
}

impl Filler<'_> {
    fn node(&mut self, node: &Value) -> Value {
        match node {
            Value::String(text) => self.text(text, false),
            Value::Array(items) => items.iter().map(|item| self.node(item)).collect(),
            Value::Object(members) => {
                let mut filled = Map::new();
                for (key, member) in members {
                    let key = self.text(key, true).as_str().unwrap_or_default().to_owned();
                    self.keys.push(key.clone());
                    filled.insert(key, self.node(member));
                    self.keys.pop();
                }
                filled.into()
            }
            scalar => scalar.clone(),
        }
    }

    fn text(&mut self, text: &str, is_key: bool) -> Value {
        if self.bytes > MAX_FILLED_BYTES {
            return Value::Null;
        }
        let parts = self.draft.parts(text);
        let place = match Place::of(self.kind, &self.keys) {
            place @ Place::Variables => place,
            _ if is_key => Place::Data,
            place => place,
        };
        let (mut filled, mut writer) = (String::new(), Writer::new(place));
        for (position, part) in parts.iter().enumerate() {
            let fill = match part {
                Part::Text(text) => {
                    filled.push_str(text);
                    writer.pass(text);
                    continue;
                }
                Part::Fill(fill) => fill,
            };
            let following =
                parts.iter().skip(position + 1).take(if place == Place::GoYaml { LOOK_AHEAD } else { 0 });
            let after: String =
                following.map(|part| if let Part::Text(text) = part { *text } else { "x" }).collect();
            let result = self.charge(fill, writer.effort() / 4).and_then(|()| match fill.escape {
                None if parts.len() == 1 => self.whole(fill, place, is_key),
                None => Err(needs_a_helper(place)),
                Some(escape) if place.escapes().contains(&escape) => {
                    let literal = writer.write(escape, &after, fill.value.as_ref());
                    literal.map(Value::from).map_err(|cause| format!("`{}` {cause}", escape.name()))
                }
                Some(escape) => {
                    Err(format!("`{}` is not for this field; {}", escape.name(), needs_a_helper(place)))
                }
            });
            match result {
                Ok(value) if parts.len() == 1 => return value,
                Ok(literal) => filled.push_str(literal.as_str().unwrap_or_default()),
                Err(cause) => {
                    self.errors.push(Diagnostic::at(fill.span, format!("in {}, {cause}", self.field())));
                    // One for each text, since a loop would repeat it.
                    break;
                }
            }
        }
        filled.into()
    }

    fn field(&self) -> String {
        if self.keys.is_empty() { "the document".to_owned() } else { self.keys.join(".") }
    }

    fn charge(&mut self, fill: &Fill, effort: usize) -> Result<(), String> {
        if self.bytes <= MAX_FILLED_BYTES {
            self.bytes += effort + fill.value.as_ref().map_or(0, |value| value.to_string().len());
        }
        match self.bytes > MAX_FILLED_BYTES {
            true => Err(format!("the limit of {MAX_FILLED_BYTES} bytes for placing parameters was exceeded")),
            false => Ok(()),
        }
    }

    fn whole(&mut self, fill: &Fill, place: Place, is_key: bool) -> Result<Value, String> {
        match (&fill.value, place) {
            _ if is_key && self.keys.is_empty() => Err("a parameter cannot be a key".to_owned()),
            (value, Place::GoYaml) => {
                Ok(value.as_ref().map_or_else(|| "x".to_owned(), literals::json).into())
            }
            _ if place == Place::Type || place.language().is_some() => Err(needs_a_helper(place)),
            (None, _) => Ok(UNKNOWN.into()),
            (Some(Value::String(key)), _) if is_key => check_key(key, place).map(|()| key.as_str().into()),
            (Some(_), _) if is_key => Err("a key must be a string".to_owned()),
            (Some(value), _) => self.check(value).map(|()| value.clone()),
        }
    }

    /// A map or a list has fields of its own, and none of those may be read as a program either.
    fn check(&mut self, value: &Value) -> Result<(), String> {
        let place = Place::of(self.kind, &self.keys);
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.check(item)),
            Value::Object(members) => members.iter().try_for_each(|(key, member)| {
                check_key(key, place)?;
                self.keys.push(key.clone());
                let result = self.check(member);
                self.keys.pop();
                result
            }),
            _ if place.language().is_some() => Err(format!(
                "a parameter would be read as {} at {}",
                place.language().unwrap_or_default(),
                self.field()
            )),
            _ if place == Place::Type => Err(needs_a_helper(place)),
            Value::String(text) => check_text(text, place),
            _ => Ok(()),
        }
    }
}

fn check_text(text: &str, place: Place) -> Result<(), String> {
    let is_evaluated = matches!(place, Place::Variables | Place::Placeholders | Place::KeyPath);
    match ["{{", "$("].into_iter().find(|start| is_evaluated && text.contains(start)) {
        Some(start) => Err(format!("a parameter may not hold `{start}`, which would be evaluated")),
        None => Ok(()),
    }
}

fn check_key(key: &str, place: Place) -> Result<(), String> {
    if place == Place::Variables && (without_anchor(key) != key || key.starts_with('$')) {
        return Err("a parameter gives a key that would be read as an anchor or a directive".to_owned());
    }
    check_text(key, place)
}

fn needs_a_helper(place: Place) -> String {
    const WHOLE: &str = "a bare parameter must be the whole value, which `{{concat ...}}` can build";
    let helpers: Vec<_> =
        place.escapes().iter().map(|escape| format!("`{{{{{} ...}}}}`", escape.name())).collect();
    match (place.language(), helpers.join(" or ")) {
        _ if place == Place::Type => "the text must be written out".to_owned(),
        (Some(language), helpers) => format!("a parameter inside {language} needs the helper {helpers}"),
        (None, helpers) if helpers.is_empty() => WHOLE.to_owned(),
        (None, helpers) => format!("{WHOLE}; otherwise it needs {helpers}"),
    }
}
