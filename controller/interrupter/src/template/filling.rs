//! Puts the values of a draft in their places, each as data, or says why one cannot go there.

use serde_json::{Map, Value};
use stile_api::kinds::split_api_version;
use stile_dialect::{Interrupter, KindInfo, Place, suggestion};
use stile_lang::SourceDiagnostic;
use stile_templates::{Draft, Escape, Fill, Part};

use super::literals::{self, Writer};
use crate::Dialects;

/// The limit on the values, which aliases of YAML can repeat, and on the text that is read to place them.
const MAX_FILLED_BYTES: usize = 4 << 20;
const MAX_POLICIES: usize = 64;
/// How many parts are read to find the end of an action.
const LOOK_AHEAD: usize = 16;

/// What stands for a value in a sketch.
pub(super) const UNKNOWN: &str = "{{...}}";

/// Fills in a draft, and gives its policies.
pub(super) fn fill(
    draft: &Draft,
    dialects: Dialects,
) -> Result<Vec<(&'static KindInfo, Value)>, Vec<SourceDiagnostic>> {
    if draft.documents.len() > MAX_POLICIES {
        return Err(vec![SourceDiagnostic::new(format!(
            "the limit of {MAX_POLICIES} policies was exceeded"
        ))]);
    }
    let mut filler = Filler { draft, interrupter: None, keys: Vec::new(), bytes: 0, errors: Vec::new() };
    let mut policies = Vec::new();
    for document in &draft.documents {
        match kind_of(document, dialects) {
            Ok(info) => {
                filler.interrupter = dialects.interrupter(info.kind).map(|(_, interrupter)| interrupter);
                policies.push((info, filler.node(document)));
            }
            Err(message) => filler.errors.push(SourceDiagnostic::new(message)),
        }
    }
    filler.errors.dedup();
    if filler.errors.is_empty() { Ok(policies) } else { Err(filler.errors) }
}

fn kind_of(document: &Value, dialects: Dialects) -> Result<&'static KindInfo, String> {
    let text = |key| document.get(key).and_then(Value::as_str).unwrap_or_default();
    let kinds = || dialects.kinds().filter(|info| info.kind.has_rules());
    match kinds().find(|info| info.kind.name() == text("kind")) {
        Some(KindInfo { kind, .. }) if kind.is_built_in() => {
            Err(format!("a template cannot give a {kind}, since only the API server runs those"))
        }
        Some(info) if info.kind.group() == split_api_version(text("apiVersion")).0 => Ok(info),
        Some(KindInfo { kind, .. }) => {
            Err(format!("a {} needs `apiVersion: {}`", kind.name(), kind.resource().api_version))
        }
        None => Err(format!(
            "each document needs the `kind` of a policy, written out{}",
            suggestion(text("kind"), kinds().map(|info| info.kind.name()))
        )),
    }
}

struct Filler<'d> {
    draft: &'d Draft,
    /// The interrupter of the document that is being filled. An instance of another template has none.
    interrupter: Option<&'static dyn Interrupter>,
    /// The way to the node that is being filled.
    keys: Vec<String>,
    bytes: usize,
    errors: Vec<SourceDiagnostic>,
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
        let place = match self.place() {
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
                Some(escape) if escapes(place).contains(&escape) => {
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
                    self.errors
                        .push(SourceDiagnostic::at(fill.span, format!("in {}, {cause}", self.field())));
                    // One for each text, since a loop would repeat it.
                    break;
                }
            }
        }
        filled.into()
    }

    /// How the text at the present keys is read.
    fn place(&self) -> Place {
        let keys: Vec<_> = self.keys.iter().map(String::as_str).collect();
        match (self.interrupter, keys.as_slice()) {
            (_, ["apiVersion" | "kind"]) | (None, ["spec", "template"]) => Place::Type,
            (Some(interrupter), ["spec", keys @ ..]) => interrupter.place(keys),
            _ => Place::Data,
        }
    }

    fn check_key(&self, key: &str, place: Place) -> Result<(), String> {
        if place == Place::Variables && self.interrupter.is_some_and(|it| it.is_directive(key)) {
            return Err("a parameter gives a key that would be read as an anchor or a directive".to_owned());
        }
        check_text(key, place)
    }

    fn field(&self) -> String {
        if self.keys.is_empty() { "the document".to_owned() } else { self.keys.join(".") }
    }

    fn charge(&mut self, fill: &Fill, effort: usize) -> Result<(), String> {
        if self.bytes <= MAX_FILLED_BYTES {
            self.bytes += effort + fill.value.as_ref().map_or(0, |value| value.to_string().len());
        }
        if self.bytes > MAX_FILLED_BYTES {
            return Err(format!("the limit of {MAX_FILLED_BYTES} bytes for placing parameters was exceeded"));
        }
        Ok(())
    }

    fn whole(&mut self, fill: &Fill, place: Place, is_key: bool) -> Result<Value, String> {
        match (&fill.value, place) {
            _ if is_key && self.keys.is_empty() => Err("a parameter cannot be a key".to_owned()),
            (value, Place::GoYaml) => {
                Ok(value.as_ref().map_or_else(|| "x".to_owned(), literals::json).into())
            }
            _ if place == Place::Type || place.language().is_some() => Err(needs_a_helper(place)),
            (None, _) => Ok(UNKNOWN.into()),
            (Some(Value::String(key)), _) if is_key => {
                self.check_key(key, place).map(|()| key.as_str().into())
            }
            (Some(_), _) if is_key => Err("a key must be a string".to_owned()),
            (Some(value), _) => self.check(value).map(|()| value.clone()),
        }
    }

    /// Checks that no part of a value, not even a field of a map or a list, would be read as a program.
    fn check(&mut self, value: &Value) -> Result<(), String> {
        let place = self.place();
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.check(item)),
            Value::Object(members) => members.iter().try_for_each(|(key, member)| {
                self.check_key(key, place)?;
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

fn needs_a_helper(place: Place) -> String {
    const WHOLE: &str = "a bare parameter must be the whole value, which `{{concat ...}}` can build";
    let helpers: Vec<_> =
        escapes(place).iter().map(|escape| format!("`{{{{{} ...}}}}`", escape.name())).collect();
    match (place.language(), helpers.join(" or ")) {
        _ if place == Place::Type => "the text must be written out".to_owned(),
        (Some(language), helpers) => format!("a parameter inside {language} needs the helper {helpers}"),
        (None, helpers) if helpers.is_empty() => WHOLE.to_owned(),
        (None, helpers) => format!("{WHOLE}; otherwise it needs {helpers}"),
    }
}

/// The helpers that can write into a field.
fn escapes(place: Place) -> &'static [Escape] {
    match place {
        Place::Cue => &[Escape::Cue],
        Place::Cel => &[Escape::Cel],
        Place::GoYaml | Place::GoText => &[Escape::Go],
        Place::Select => &[Escape::Jsonpath],
        Place::Regex => &[Escape::Regex],
        Place::Pointer | Place::KeyPath => &[Escape::Pointer],
        Place::Jmespath | Place::Variables => &[Escape::Jmespath],
        Place::PatchText => &[Escape::Jmespath, Escape::Pointer],
        Place::Data | Place::Type | Place::Placeholders => &[],
    }
}
