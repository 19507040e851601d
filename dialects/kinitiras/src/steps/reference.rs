//! Finds the value of a reference.

use percent_encoding::utf8_percent_encode;
use serde_json::Value;
use stile_engine::model::{
    Diagnostic, Hidden, HttpCall, HttpOptions, Input, LabelTest, LookedUp, Lookup, ObjectQuery, Operation,
    Pick, Usage, describe, field,
};
use stile_engine::step::{Compiler, Stop, View};
use stile_lang::charge_json;
use stile_lang::go_url::RESERVED;

use crate::normalized::{HttpRequest, Reference, ReferenceSource, References, Segment, Text, TextPart};

const HTTP_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(1);
/// No server takes a URL much longer, and a name is far shorter.
const MAX_TEXT_BYTES: usize = 64 << 10;

/// Why there is no document to read.
enum Lack {
    Absent,
    Error(String),
    Stop(Stop),
}

impl From<Stop> for Lack {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// Finds the reference of this name, and notes what it reads and looks up.
pub(super) fn compile(
    references: &References,
    name: &str,
    field: &str,
    compiler: &mut Compiler,
) -> Option<Reference> {
    let Some(reference) = references.get(name) else {
        compiler.errors.push(Diagnostic::new(field, format!("the rule has no reference named {name}")));
        return None;
    };
    note_reference(reference, &mut compiler.usage);
    compiler.looked_up.extend(looked_up(&reference.from));
    Some(reference.clone())
}

fn looked_up(document: &ReferenceSource) -> Option<LookedUp> {
    match document {
        ReferenceSource::Nothing
        | ReferenceSource::Current
        | ReferenceSource::Old
        | ReferenceSource::Http(_) => None,
        ReferenceSource::Owner => Some(LookedUp::Owner),
        ReferenceSource::Named { api_version, kind, .. }
        | ReferenceSource::Labelled { api_version, kind, .. } => {
            let is_search = matches!(document, ReferenceSource::Labelled { .. });
            Some(LookedUp::Kind { api_version: api_version.clone(), kind: kind.clone(), is_search })
        }
    }
}

/// Notes what a reference reads of the request.
fn note_reference(reference: &Reference, usage: &mut Usage) {
    let texts: Vec<&Text> = match &reference.from {
        ReferenceSource::Nothing => return,
        ReferenceSource::Current => return note_path(Input::Object, &reference.path, usage),
        ReferenceSource::Old => return note_path(Input::OldObject, &reference.path, usage),
        ReferenceSource::Owner => return usage.add(Input::Object, ["metadata", "ownerReferences"]),
        ReferenceSource::Named { namespace, name, .. } => vec![namespace, name],
        ReferenceSource::Labelled { namespace, labels, .. } => {
            labels.iter().flat_map(|test| test.one_of.iter().flatten()).chain([namespace]).collect()
        }
        ReferenceSource::Http(request) => {
            request.params.values().map(|value| &value.0).chain([&request.url]).collect()
        }
    };
    for part in texts.into_iter().flat_map(|text| &text.0) {
        if let TextPart::Field(keys) = part {
            usage.add(Input::Object, keys);
        }
    }
}

/// Notes the path of a reference. Well-known fields have no dots in their keys, so a segment that can be read in two
/// ways counts as its steps.
fn note_path(input: Input, path: &[Segment], usage: &mut Usage) {
    let steps = path.iter().flat_map(|segment| match segment {
        Segment::Loose(_, steps) => steps.as_slice(),
        segment => std::slice::from_ref(segment),
    });
    let keys = steps.map(|step| if let Segment::Key(key) = step { Some(key) } else { None });
    usage.add_keys(keys.clone().flatten());
    usage.add(input, keys.map_while(|key| key));
}

/// The value of a reference, or none if it is absent.
pub(super) fn resolve<'f>(reference: &Reference, view: &View<'f>) -> Result<Option<&'f Value>, Stop> {
    let Reference { field, from, path } = reference;
    let value = match document(from, field, view) {
        Ok(document) => path.iter().try_fold(document, step),
        Err(Lack::Absent) => None,
        Err(Lack::Error(cause)) => return Err(Stop::failed(field, cause)),
        Err(Lack::Stop(stop)) => return Err(stop),
    };
    value.map_or(Ok(()), |value| charge_json(value, view.call.budget))?;
    Ok(value)
}

fn step<'v>(value: &'v Value, segment: &Segment) -> Option<&'v Value> {
    match (segment, value) {
        (Segment::Key(key), _) => value.get(key),
        (Segment::Index(index), _) => value.get(index),
        (Segment::Loose(text, _), Value::Array(items)) => items.get(text.parse::<usize>().ok()?),
        (Segment::Loose(text, steps), _) => value.get(text).or_else(|| steps.iter().try_fold(value, step)),
    }
}

fn document<'f>(from: &ReferenceSource, field: &str, view: &View<'f>) -> Result<&'f Value, Lack> {
    let object = view.object;
    let own_namespace = view.call.request.object_namespace().map(str::to_owned);
    let given = |namespace: &Text| {
        fill(namespace, object, verbatim).map(|name| Some(name).filter(|name| !name.is_empty()))
    };
    let query = |api_version: &str, kind: &str, namespace, pick| ObjectQuery {
        api_version: api_version.to_owned(),
        kind: kind.to_owned(),
        namespace,
        pick,
    };
    let (query, if_missing) = match from {
        ReferenceSource::Nothing => return Err(Lack::Absent),
        ReferenceSource::Current => return Ok(object),
        ReferenceSource::Old if view.operation() != Operation::Update => return Err(Lack::Absent),
        ReferenceSource::Old => return view.old_object()?.ok_or(Lack::Absent),
        ReferenceSource::Http(request) => {
            let call = http_call(request, object, view.call.http)?;
            return Ok(view.answer(Lookup::Http(call.into()), field)?.ok_or(Lack::Absent)?);
        }
        ReferenceSource::Owner => {
            let owner = object.pointer("/metadata/ownerReferences/0").ok_or(Lack::Absent)?;
            let text = |key: &str| owner.get(key).and_then(Value::as_str).unwrap_or_default();
            let uid = Some(text("uid").to_owned()).filter(|uid| !uid.is_empty());
            let pick = Pick::Owner { name: text("name").to_owned(), uid };
            let missing = format!("the owner, {} {}, does not exist", text("kind"), text("name"));
            (query(text("apiVersion"), text("kind"), own_namespace, pick), Lack::Error(missing))
        }
        ReferenceSource::Named { api_version, kind, namespace, name } => {
            let pick = Pick::Name(fill(name, object, verbatim)?);
            // By its placeholders, since what went into them may be secret.
            let missing = format!("{kind} {name} does not exist");
            (query(api_version, kind, given(namespace)?.or(own_namespace), pick), Lack::Error(missing))
        }
        ReferenceSource::Labelled { api_version, kind, namespace, labels } => {
            let tests = labels.iter().map(|test| test.try_map(|text| fill(text, object, verbatim)));
            let pick = Pick::Labels(tests.collect::<Result<Vec<LabelTest>, _>>()?);
            (query(api_version, kind, given(namespace)?, pick), Lack::Absent)
        }
    };
    Ok(view.answer(Lookup::Object(query), field)?.ok_or(if_missing)?)
}

fn verbatim(text: &str) -> String {
    text.to_owned()
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

fn fill(text: &Text, object: &Value, encode: fn(&str) -> String) -> Result<String, Lack> {
    text.0.iter().try_fold(String::new(), |filled, part| {
        let piece = match part {
            TextPart::Literal(literal) => return Ok(filled + literal),
            TextPart::Field(keys) => match field(object, keys).ok_or(Lack::Absent)? {
                Value::String(piece) if filled.len() + piece.len() <= MAX_TEXT_BYTES => Ok(encode(piece)),
                Value::String(_) => Err(format!("makes the text longer than {MAX_TEXT_BYTES} bytes")),
                other => Err(format!("is {}, not a string", describe(other))),
            }
            .map_err(|cause| Lack::Error(format!("{{{{{}}}}} {cause}", keys.join(".")))),
        };
        Ok(filled + &piece?)
    })
}

fn http_call(request: &HttpRequest, object: &Value, options: &HttpOptions) -> Result<HttpCall, Lack> {
    let url = fill(&request.url, object, escaped)?;
    let mut url = url.split('#').next().unwrap_or_default().to_owned();
    // Escaping cannot disarm these: `%2e%2e` steps up as well.
    let is_dots = |segment: &str| matches!(segment.to_lowercase().replace("%2e", ".").as_str(), "." | "..");
    if request.url.literal().is_none()
        && url.split('?').take(1).flat_map(|path| path.split(['/', '\\'])).any(is_dots)
    {
        return Err(Lack::Error("a placeholder would make `.` or `..` a segment of the URL".to_owned()));
    }
    for (name, Hidden(value)) in &request.params {
        url.push(if url.contains('?') { '&' } else { '?' });
        url.push_str(&format!("{}={}", escaped(name), escaped(&fill(value, object, verbatim)?)));
    }
    Ok(HttpCall {
        method: request.method.clone(),
        url: Hidden(url),
        headers: request.headers.clone(),
        body: request.body.clone(),
        auth: request.auth.clone(),
        client_identity: None,
        wants_only_body: false,
        timeout: options.timeout.unwrap_or(HTTP_TIMEOUT),
        options: options.clone(),
    })
}
