//! Puts a fault into words, without quoting text that came from the input.
//!
//! A template's placeholders take its arguments in turn:
//! - `{}`: a value; `{from}`: the offset in the source that a value came from, or null;
//! - `{text}`: Stile's own words; `{message}`: the argument of `error()`;
//! - `{label}`: a field's name; `{meant}`: a struct, among whose fields a near name is suggested;
//! - `{reasons}`: all that are left, which are faults.
//!
//! `{source}` takes none, and is the program's text at the fault.

use std::fmt::Write;
use std::ptr;

use serde_json::Value as Json;
use stile_lang::{SourceDiagnostic, Span, nearest};

use super::error::EvalError;
use super::node::{Body, Name, Node, State};
use super::value::{Check, Value};
use crate::kinds::Kinds;
use crate::syntax::ast::Presence;

/// The characters of a string or an expression that are shown.
const SHOWN: usize = 60;
/// The alternatives or constraints that are shown, and how deeply they are followed.
const LISTED: usize = 6;
const NESTED: usize = 3;
/// The steps of a path that are shown, from its end.
const PATH_STEPS: usize = 12;
/// The fields that a suggestion is looked for among.
const CANDIDATES: usize = 200;

/// Stands for a label that may not be shown.
const COMPUTED: &str = "(computed)";

pub(crate) struct MessageWriter<'n> {
    pub source: &'n str,
    /// The documents of the input, each with the top-level field that holds it.
    pub inputs: &'n [(&'n str, Option<&'n Json>)],
}

impl MessageWriter<'_> {
    pub(crate) fn diagnostic<'a>(&self, fault: &'a EvalError<'a>) -> SourceDiagnostic {
        let span = fault.place.and_then(|place| place.get().span);
        SourceDiagnostic { message: self.sentence(fault, "", NESTED - 1), span }
    }

    /// The error's message, for a reader who is told the path of `node` in another way.
    pub(super) fn cause<'a>(&self, fault: &'a EvalError<'a>, node: &'a Node<'a>) -> String {
        self.sentence(fault, &self.path(node), NESTED - 1)
    }

    /// A value or a constraint, in CUE's syntax.
    pub(super) fn value(&self, value: Value<'_>) -> String {
        self.describe(value, NESTED)
    }

    /// The error's path, unless that is `known`, and its message.
    fn sentence<'a>(&self, fault: &'a EvalError<'a>, known: &str, depth: usize) -> String {
        let place = fault.place.map(std::cell::Cell::get).unwrap_or_default();
        let path = place.node.map(|node| self.path(node)).unwrap_or_default();
        let mut out = if path.is_empty() || path == known { String::new() } else { format!("{path}: ") };
        let (mut arguments, mut label) = (fault.arguments.iter().copied(), "");
        let mut rest = fault.template;
        while let Some((before, (placeholder, after))) =
            rest.split_once('{').and_then(|(before, after)| Some((before, after.split_once('}')?)))
        {
            out.push_str(before);
            rest = after;
            if placeholder == "source" {
                let text = place.span.and_then(|span| self.source.get(span.start..span.end)).unwrap_or("...");
                out.push_str(&shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "), 2 * SHOWN));
                continue;
            }
            match (placeholder, arguments.next()) {
                ("text", Some(Value::String(text))) => out.push_str(text),
                ("message", Some(Value::String(text))) if self.is_quotable(text) => {
                    out.push_str(&text.replace(char::is_control, " "));
                }
                ("message", _) => out.push_str("the program calls error() here, with a computed message"),
                ("label", Some(Value::String(text))) => {
                    label = text;
                    let _ = match self.label(text).as_str() {
                        COMPUTED => write!(out, "named by {}", self.describe(text.into(), NESTED)),
                        shown => write!(out, "`{shown}`"),
                    };
                }
                ("from", Some(Value::Int(start))) => {
                    let start = usize::try_from(start).unwrap_or_default();
                    let _ = write!(out, " (from {})", Span::new(start, start).position(self.source));
                }
                ("from", _) => {}
                ("meant", Some(holder)) => out.push_str(&self.suggestion(label, holder)),
                ("reasons", first) => {
                    for (index, reason) in first.into_iter().chain(&mut arguments).enumerate() {
                        if let (Value::Bottom(reason), 1..) = (reason, depth) {
                            out.push_str(if index == 0 { ": " } else { "; " });
                            out.push_str(&self.sentence(reason, &path, depth - 1));
                        }
                    }
                }
                (_, Some(value)) => out.push_str(&self.describe(value, NESTED)),
                (_, None) => {}
            }
        }
        out + rest
    }

    fn path<'a>(&self, node: &'a Node<'a>) -> String {
        let mut path = String::new();
        let mut steps: Vec<_> = std::iter::once(node)
            .chain(node.ancestors())
            .filter(|step| !matches!(step.name, Name::Anonymous))
            .collect();
        if steps.len() > PATH_STEPS {
            steps.truncate(PATH_STEPS);
            path.push_str("..");
        }
        for step in steps.into_iter().rev() {
            match step.name {
                Name::Field(label) => push_key(&mut path, &self.label(label.text)),
                Name::Index(index) => path.push_str(&format!("[{index}]")),
                Name::Anonymous => {}
            }
        }
        shortened(&path, 4 * SHOWN)
    }

    /// A label as a message may show it. A label may have been computed from a value of the input, whose keys are no
    /// secret.
    fn label(&self, text: &str) -> String {
        let is_key = |json: &Json| json.as_object().is_some_and(|members| members.contains_key(text));
        let shown = self.is_public(text) || self.locate(&is_key).is_some();
        if shown { shortened(text, 2 * SHOWN).replace(char::is_control, " ") } else { COMPUTED.into() }
    }

    fn is_quotable(&self, text: &str) -> bool {
        self.is_public(text) && self.origin(text).is_none()
    }

    /// Whether the program holds this text too, or there is no input that it could have come from.
    fn is_public(&self, text: &str) -> bool {
        self.inputs.iter().all(|(_, input)| input.is_none())
            || self.source.contains(&format!("{text:?}"))
            || self.source.contains(&format!("#\"{text}\"#"))
            || self
                .source
                .split(|c: char| !c.is_alphanumeric() && !"_#$".contains(c))
                .any(|word| word == text)
    }

    /// The path at which this very string lies in the input.
    fn origin(&self, text: &str) -> Option<String> {
        self.locate(&|json| !text.is_empty() && json.as_str().is_some_and(|own| ptr::eq(own, text)))
    }

    fn locate(&self, wanted: &dyn Fn(&Json) -> bool) -> Option<String> {
        self.inputs.iter().find_map(|(name, input)| {
            let mut path = (*name).to_owned();
            search((*input)?, wanted, &mut path).then(|| shortened(&path, 4 * SHOWN))
        })
    }

    fn suggestion(&self, label: &str, holder: Value<'_>) -> String {
        let known: Vec<&str> = match holder {
            Value::Object(members) => members.keys().map(String::as_str).take(CANDIDATES).collect(),
            Value::Node(node) => {
                let fields = node.body().into_iter().flat_map(|body| body.fields.iter());
                let declared = fields.filter(|field| field.presence.get() != Presence::Absent);
                declared.filter_map(|field| field.label()).map(|label| label.text).take(CANDIDATES).collect()
            }
            _ => Vec::new(),
        };
        let others = known.into_iter().filter(|name| *name != label && (3..=SHOWN).contains(&label.len()));
        nearest(label, others)
            .map(|near| format!(" (did you mean `{}`?)", self.label(near)))
            .unwrap_or_default()
    }

    fn describe<'a>(&self, value: Value<'a>, depth: usize) -> String {
        let Some(inner) = depth.checked_sub(1) else { return "...".into() };
        match value {
            Value::Null => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Int(small) => small.to_string(),
            Value::Decimal(number) => shortened(&number.to_string(), SHOWN),
            Value::String(text) if self.is_quotable(text) => format!("{:?}", shortened(text, SHOWN)),
            Value::String(text) => match self.origin(text) {
                Some(path) => format!("the input's string at {path}"),
                None => "a computed string".into(),
            },
            Value::Bytes(_) => "some bytes".into(),
            Value::Object(_) | Value::Record(_) => "a struct".into(),
            // Only an argument is spelt out, and only where nothing is private.
            Value::Array(items) if depth < NESTED && self.inputs.iter().all(|(_, input)| input.is_none()) => {
                let shown = items.iter().take(LISTED).map(|item| shortened(&item.to_string(), SHOWN));
                let shown: Vec<_> = shown.chain(items.get(LISTED).map(|_| "...".into())).collect();
                format!("[{}]", shown.join(", "))
            }
            Value::Array(_) | Value::List(_) => "a list".into(),
            Value::Type(kinds) => kinds.to_string(),
            Value::Check(Check::Bound(comparison, limit)) => {
                format!("{}{}", comparison.symbol(), self.describe(*limit, depth))
            }
            Value::Check(Check::Call(function, arguments, _)) => {
                format!("{}({})", function.full_name(), self.join(arguments.iter().copied(), ", ", inner))
            }
            Value::Bottom(_) => "_|_".into(),
            Value::Node(node) => self.describe_node(node, depth),
        }
    }

    fn describe_node<'a>(&self, node: &'a Node<'a>, depth: usize) -> String {
        let next = |node: &&'a Node<'a>| match node.state.get() {
            State::Shared(Value::Node(shared)) => Some(shared),
            _ => None,
        };
        match std::iter::successors(Some(node), next).take(SHOWN).last().map(|node| node.state.get()) {
            Some(State::Shared(shared)) if !matches!(shared, Value::Node(_)) => self.describe(shared, depth),
            Some(State::Merged(body)) => self.describe_body(body, depth),
            Some(State::Undecided(choice)) => {
                let ambiguous = choice.defaults.len() > 1;
                let options = if ambiguous { choice.defaults } else { choice.options };
                let listed = self.join(options.iter().copied().map(Value::Node), " | ", depth - 1);
                if ambiguous { format!("one of the defaults {listed}") } else { listed }
            }
            _ => "...".into(),
        }
    }

    fn describe_body<'a>(&self, body: &'a Body<'a>, depth: usize) -> String {
        if body.kinds.get() == Kinds::STRUCT && depth < NESTED {
            let labels = body
                .members()
                .filter_map(Node::label)
                .take(LISTED)
                .map(|label| self.label(label.text) + ": ...");
            return format!("{{{}}}", labels.collect::<Vec<_>>().join(", "));
        }
        if body.kinds.get() == Kinds::LIST && depth < NESTED && !body.items.get().is_empty() {
            return format!(
                "[{}]",
                self.join(body.items.get().iter().copied().map(Value::Node), ", ", depth)
            );
        }
        if body.scalar().is_some() || body.is_composite() {
            return self.describe(body.witness.get(), depth);
        }
        let checks = body.checks.iter().map(|(check, _)| Value::Check(check));
        let kinds = Some(body.kinds.get())
            .filter(|kinds| body.checks.is_empty() || [Kinds::INT, Kinds::FLOAT].contains(kinds));
        self.join(kinds.map(Value::Type).into_iter().chain(checks), " & ", depth)
    }

    fn join<'a>(&self, mut values: impl Iterator<Item = Value<'a>>, separator: &str, depth: usize) -> String {
        let mut parts: Vec<String> =
            values.by_ref().take(LISTED).map(|value| self.describe(value, depth)).collect();
        parts.extend(values.next().map(|_| "...".into()));
        parts.join(separator)
    }
}

fn shortened(text: &str, length: usize) -> String {
    let mut characters = text.chars();
    let start: String = characters.by_ref().take(length).collect();
    if characters.next().is_some() { start + "..." } else { start }
}

fn push_key(path: &mut String, key: &str) {
    if key.is_empty() || key.contains(['.', '/', '-', ' ', '[']) {
        let _ = write!(path, "[{key:?}]");
    } else {
        let _ = write!(path, "{}{key}", if path.is_empty() { "" } else { "." });
    }
}

/// Extends `path` to the first part of `json` that is wanted.
fn search(json: &Json, wanted: &dyn Fn(&Json) -> bool, path: &mut String) -> bool {
    let length = path.len();
    let mut visit = |member: &Json, extend: &dyn Fn(&mut String)| {
        path.truncate(length);
        extend(path);
        search(member, wanted, path)
    };
    wanted(json)
        || match json {
            Json::Object(members) => {
                members.iter().any(|(key, member)| visit(member, &|path| push_key(path, key)))
            }
            Json::Array(items) => items
                .iter()
                .enumerate()
                .any(|(index, item)| visit(item, &|path| path.push_str(&format!("[{index}]")))),
            _ => false,
        }
}
