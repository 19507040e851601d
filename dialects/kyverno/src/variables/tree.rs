//! A JSON value with variables in its strings and keys.

use std::borrow::Cow;

use serde_json::{Map, Value};
use stile_engine::model::{Diagnostic, Site, Source};
use stile_engine::step::Stop;
use stile_lang::{Budget, charge_json, footprint, tally};

use super::current_node::At;
use super::text::Part;
use super::{Deferred, Names, Scope, Text};
use crate::merge::{DIRECTIVE, Shape};
use crate::normalized::Data;
use crate::pattern::Anchor;
use crate::pattern::literal::Signs;

/// While YAML is read, a variable is its number between the first two of these. The third marks a plain scalar.
/// Unicode keeps them for private use.
const MARKS: [char; 3] = ['\u{e000}', '\u{e001}', '\u{e002}'];

const PASTED_SYNTAX: &str = "a variable gives a key that would be read as an anchor or as `$patch`";

#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Plain,
    /// The keys can be anchors and directives, which only the author may write.
    Anchored,
}

pub(crate) enum Tree {
    Constant(Value),
    /// A text that takes the type of its variable, if that is all there is.
    Typed(Text),
    String(Text),
    /// An unquoted scalar of YAML.
    Plain(Text),
    List(Vec<Tree>),
    Map(Vec<(Text, Tree)>),
}

impl Tree {
    pub(crate) fn compile(data: &Data, names: &mut Names<'_>) -> Option<Self> {
        Self::walk(&data.value, &data.field, None, names)
    }

    /// Compiles a pattern or a merge. Its texts that read `{{ @ }}` come apart, and each leaves a stand-in.
    pub(crate) fn compile_anchored(data: &Data, names: &mut Names<'_>) -> Option<(Self, Vec<Self>)> {
        let mut deferred = Vec::new();
        Some((Self::walk(&data.value, &data.field, Some(&mut deferred), names)?, deferred))
    }

    fn walk(
        value: &Value,
        field: &str,
        mut deferred: Option<&mut Vec<Self>>,
        names: &mut Names<'_>,
    ) -> Option<Self> {
        // Its field is spelt out for each value, which takes time even where nothing keeps it.
        tally::add(value.as_str().map_or(0, str::len) + field.len() / 64);
        if tally::is_spent() {
            return None;
        }
        Some(match value {
            Value::String(text) => {
                let mut at = if deferred.is_some() { At::UnreadPlace } else { At::Object };
                let text = Self::text(Text::compile_at(text, field, &mut at, names)?, Self::Typed);
                let Some(deferred) = deferred.filter(|_| at == At::ReadPlace) else { return Some(text) };
                deferred.push(text);
                Self::Constant(Deferred(deferred.len() - 1).stand_in())
            }
            Value::Array(items) => {
                Self::list(names.each(items.iter().enumerate(), |(position, item), names| {
                    Self::walk(item, &format!("{field}[{position}]"), deferred.as_deref_mut(), names)
                })?)
            }
            Value::Object(members) => Self::map(names.each(members, |(key, member), names| {
                let member = Self::walk(member, &format!("{field}.{key}"), deferred.as_deref_mut(), names);
                Text::compile_at(key, field, &mut At::Nothing, names).zip(member)
            })?),
            scalar => Self::Constant(scalar.clone()),
        })
    }

    /// Reads YAML once, with its variables left open, so that no value can reach beyond its own scalar.
    pub(crate) fn compile_yaml(source: &Source, names: &mut Names<'_>) -> Option<Self> {
        if tally::is_spent() {
            return None;
        }
        let [open, close, _] = MARKS;
        let Text(parts) = Text::compile_at(&source.text, &source.field, &mut At::Nothing, names)?;
        let marked = parts.iter().enumerate().map(|(position, part)| match part {
            Part::Literal(text) => text.clone(),
            _ => format!("{open}{position}{close}"),
        });
        let mark_plain =
            |scalar: &str| scalar.contains(MARKS[0]).then(|| format!("{}{scalar}", MARKS[2]).into());
        let value = if source.text.contains(MARKS) {
            Err(Diagnostic::new(&source.field, "may not hold the characters U+E000 to U+E002"))
        } else {
            tally::evaluating(|budget| {
                stile_yaml::first_value_with(&marked.collect::<String>(), mark_plain, budget)
            })
            .map_err(|stile_yaml::Error { line, column, message, .. }| {
                let site =
                    Site { heading: "is not YAML: ", position: Some((line, column)), ..Site::default() };
                Diagnostic::new(&source.field, message).at(site)
            })
        };
        let value = value.map_err(|error| names.compiler.errors.push(error)).ok()?;
        tally::add(2 * footprint(&value));
        (!tally::is_spent()).then(|| Self::unmark(&value, &parts))
    }

    fn unmark(value: &Value, parts: &[Part]) -> Self {
        let text = |marked: &str| {
            let pieces = marked.trim_start_matches(MARKS[2]).split([MARKS[0], MARKS[1]]).enumerate();
            let pieces =
                pieces.filter(|(_, piece)| !piece.is_empty()).filter_map(|(count, piece)| match count % 2 {
                    0 => Some(Part::Literal(piece.to_owned())),
                    _ => parts.get(piece.parse::<usize>().ok()?)?.copied(),
                });
            Text(pieces.collect())
        };
        match value {
            Value::String(marked) if marked.starts_with(MARKS[2]) => Self::Plain(text(marked)),
            Value::String(marked) => Self::text(text(marked), Self::String),
            Value::Array(items) => Self::list(items.iter().map(|item| Self::unmark(item, parts)).collect()),
            Value::Object(members) => Self::map(
                members.iter().map(|(key, member)| (text(key), Self::unmark(member, parts))).collect(),
            ),
            scalar => Self::Constant(scalar.clone()),
        }
    }

    fn text(text: Text, otherwise: fn(Text) -> Self) -> Self {
        text.constant().map(Value::from).map_or_else(|| otherwise(text), Self::Constant)
    }

    fn list(items: Vec<Self>) -> Self {
        let constants: Option<Vec<_>> = items.iter().map(|item| item.constant().cloned()).collect();
        constants.map_or(Self::List(items), |items| Self::Constant(items.into()))
    }

    fn map(members: Vec<(Text, Self)>) -> Self {
        let constant =
            |(key, member): &(Text, Self)| Some((key.constant()?.to_owned(), member.constant()?.clone()));
        let constants: Option<Map<_, _>> = members.iter().map(constant).collect();
        constants.map_or(Self::Map(members), |members| Self::Constant(members.into()))
    }

    pub(crate) fn constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    /// The tree's text, if it is a string or may come to be one.
    pub(crate) fn as_text(&self) -> Option<Cow<'_, Text>> {
        match self {
            Self::Constant(Value::String(text)) => Some(Cow::Owned(Text(vec![Part::Literal(text.clone())]))),
            Self::Typed(text) | Self::String(text) | Self::Plain(text) => Some(Cow::Borrowed(text)),
            _ => None,
        }
    }

    /// What the tree looks like before any request, with `open` for each text that has a variable.
    pub(crate) fn outline(&self, open: &Value) -> Value {
        match self {
            Self::Constant(value) => value.clone(),
            Self::Typed(_) | Self::String(_) | Self::Plain(_) => open.clone(),
            Self::List(items) => items.iter().map(|item| item.outline(open)).collect(),
            Self::Map(members) => members
                .iter()
                .filter_map(|(key, member)| Some((key.constant()?, member.outline(open))))
                .collect(),
        }
    }

    pub(crate) fn fill<'r>(&'r self, scope: &'r Scope<'r>) -> Result<Cow<'r, Value>, Stop> {
        self.fill_with(scope, Keys::Plain, None)
    }

    /// Fills in a value that is read as a pattern. These signs are masked where they come from the request.
    pub(crate) fn fill_masked<'r>(
        &'r self,
        scope: &'r Scope<'r>,
        signs: Signs,
    ) -> Result<Cow<'r, Value>, Stop> {
        self.fill_with(scope, Keys::Plain, Some(signs))
    }

    /// Fills in a pattern or a merge. One that is a single variable is the author's way to keep it elsewhere.
    pub(crate) fn fill_anchored<'r>(&'r self, scope: &'r Scope<'r>) -> Result<Cow<'r, Value>, Stop> {
        let keys = if matches!(self, Self::Typed(_)) { Keys::Plain } else { Keys::Anchored };
        self.fill_with(scope, keys, Some(Signs::Operators))
    }

    pub(crate) fn fill_owned(&self, scope: &Scope<'_>) -> Result<Value, Stop> {
        self.fill_part(scope, Keys::Plain, None)
    }

    /// Fills in a deferred text of a pattern or a merge, where `current_node` is the value of `{{ @ }}`.
    pub(crate) fn fill_at(&self, current_node: Option<&Value>, scope: &Scope<'_>) -> Result<Value, Stop> {
        self.fill_part(&Scope { current_node, ..*scope }, Keys::Anchored, Some(Signs::Operators))
    }

    /// Fills in a value that is to be written at `step` of a field of this shape. Pasted text is not read as YAML where
    /// Kubernetes takes only a string.
    pub(crate) fn fill_field(&self, parent: Shape, step: &str, scope: &Scope<'_>) -> Result<Value, Stop> {
        let budget = scope.view.call.budget;
        let _depth = budget.descend()?;
        let outline = matches!(parent, Shape::Custom { .. }).then(|| self.top_outline());
        let shape = parent.child(step, outline.as_ref());
        budget.allocate(size_of::<Value>())?;
        match self {
            Self::Plain(text) if shape.schema().takes_only_string() => {
                let value = text.value(scope)?;
                charge_json(&value, budget)?;
                Ok(value.into_owned())
            }
            Self::List(items) => items.iter().map(|item| item.fill_field(shape, "-", scope)).collect(),
            Self::Map(members) => {
                let member = |(key, member): &(Text, Self)| {
                    let key = key.string(scope)?;
                    member.fill_field(shape, &key, scope).map(|member| (key, member))
                };
                members.iter().map(member).collect::<Result<Map<_, _>, _>>().map(Value::Object)
            }
            _ => self.fill_owned(scope),
        }
    }

    /// The keys of a map, and which of them hold lists. That tells a pod spec from other maps.
    fn top_outline(&self) -> Value {
        let Self::Map(members) = self else { return Value::Null };
        let member = |(key, member): &(Text, Self)| {
            let is_list = matches!(member, Self::List(_) | Self::Constant(Value::Array(_)));
            Some((key.constant()?.to_owned(), if is_list { Value::Array(Vec::new()) } else { Value::Null }))
        };
        members.iter().filter_map(member).collect()
    }

    fn fill_with<'r>(
        &'r self,
        scope: &'r Scope<'r>,
        keys: Keys,
        signs: Option<Signs>,
    ) -> Result<Cow<'r, Value>, Stop> {
        let budget = scope.view.call.budget;
        let _depth = budget.descend()?;
        budget.allocate(size_of::<Value>())?;
        Ok(Cow::Owned(match self {
            Self::Constant(value) => return Ok(Cow::Borrowed(value)),
            Self::Typed(text) if let Some(signs) = signs => return text.masked_value(scope, signs),
            Self::Typed(text) => return text.value(scope),
            Self::String(text) => text.string(scope)?.into(),
            Self::Plain(text) => {
                let value = text.value(scope)?;
                return Ok(value
                    .as_str()
                    .and_then(|text| read_plain(text, budget))
                    .map_or(value, Cow::Owned));
            }
            Self::List(items) => {
                items.iter().map(|item| item.fill_part(scope, keys, signs)).collect::<Result<_, _>>()?
            }
            Self::Map(members) => {
                let member = |(key, member): &(Text, Self)| {
                    let filled = signs.map_or_else(
                        || key.string(scope),
                        |signs| key.masked_string(scope, signs.in_keys()),
                    )?;
                    if keys == Keys::Anchored
                        && key.constant().is_none()
                        && meaning(&filled) != meaning(&key.outline())
                    {
                        return Err(Stop::failed(scope.view.call.field, PASTED_SYNTAX));
                    }
                    Ok((filled, member.fill_part(scope, keys, signs)?))
                };
                members.iter().map(member).collect::<Result<Map<_, _>, Stop>>()?.into()
            }
        }))
    }

    fn fill_part(&self, scope: &Scope<'_>, keys: Keys, signs: Option<Signs>) -> Result<Value, Stop> {
        let value = self.fill_with(scope, keys, signs)?;
        if let Cow::Borrowed(value) = value {
            charge_json(value, scope.view.call.budget)?;
        }
        // Context entries that each wrap the one before could otherwise nest without end.
        if stile_lang::json_height(&value) > stile_lang::MAX_JSON_DEPTH {
            return Err(Stop::failed(scope.view.call.field, "a value nests too deeply"));
        }
        if keys == Keys::Anchored && matches!(self, Self::Typed(_)) && has_meaningful_key(&value) {
            return Err(Stop::failed(scope.view.call.field, PASTED_SYNTAX));
        }
        Ok(value.into_owned())
    }
}

/// What a key says in a pattern or a merge, besides its name.
fn meaning(key: &str) -> (Anchor, bool) {
    let (anchor, name) = Anchor::split(key);
    (anchor, name == DIRECTIVE)
}

fn has_meaningful_key(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_meaningful_key),
        Value::Object(members) => members
            .iter()
            .any(|(key, member)| meaning(key) != (Anchor::None, false) || has_meaningful_key(member)),
        _ => false,
    }
}

/// What YAML makes of a text in place of an unquoted scalar, or none if it stays that text. One that would have
/// ended the scalar, as with a line break, `: ` or ` #`, stays.
fn read_plain(text: &str, budget: &Budget) -> Option<Value> {
    let is_enclosed = text.trim_start().starts_with(['{', '[', '"', '\'']);
    let is_one_word =
        !text.trim().contains(char::is_whitespace) && !text.starts_with(['#', '&', '!', '|', '>']);
    let value = (is_enclosed || is_one_word).then(|| stile_yaml::first_value(text, budget).ok())??;
    (is_enclosed || !value.is_object() && !value.is_array()).then_some(value)
}
