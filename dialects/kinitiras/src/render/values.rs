//! Constants, numbers and Kubernetes' own types, as a policy gives them.

use serde::Serialize;
use serde_json::{Map, Value};
use stile_api::kinitiras::{ConstantValue, IntOrText};
use stile_dialect::Findings;
use stile_engine::model::{Amount, Code};

use crate::normalized::Base;

/// The first field of a `value` that is set.
pub(super) enum Constant {
    /// A scalar, and its text.
    Scalar(Value, String),
    /// The items of a list, and the text of each. A decimal is an item twice: as that text, and as its number.
    List(Vec<Value>, Vec<String>),
    Map(Map<String, Value>),
}

impl Constant {
    pub(super) fn read(value: &ConstantValue, field: &str, findings: &mut Findings) -> Option<Self> {
        let texts = value.string.iter().chain(&value.string_slice).chain(value.string_map.values());
        for text in texts {
            warn_of_backslash(text, field, findings);
        }
        let mut float = |text: &String, name: &str| {
            let field = format!("{field}.{name}");
            let value = text
                .parse::<i64>()
                .map_or_else(|_| text.parse::<f64>().unwrap_or_default().into(), Value::from);
            if number(text, &field, findings).is_some() && value.is_null() {
                findings.error(field, "is too large");
            }
            value
        };
        let plain = |value: Value| Self::Scalar(value.clone(), value.to_string());
        let scalar = (value.string.clone().map(|text| Self::Scalar(text.as_str().into(), text)))
            .or(value.integer.map(|integer| plain(integer.into())))
            .or_else(|| value.float.as_ref().map(|text| Self::Scalar(float(text, "float"), text.clone())))
            .or(value.boolean.map(|boolean| plain(boolean.into())));
        scalar.or_else(|| match value {
            ConstantValue { string_slice: texts, .. } if !texts.is_empty() => {
                Some(Self::List(texts.iter().map(|text| text.as_str().into()).collect(), texts.clone()))
            }
            ConstantValue { integer_slice: integers, .. } if !integers.is_empty() => {
                let texts = integers.iter().map(ToString::to_string).collect();
                Some(Self::List(integers.iter().map(|integer| (*integer).into()).collect(), texts))
            }
            ConstantValue { float_slice: texts, .. } if !texts.is_empty() => {
                let items = texts.iter().flat_map(|text| [text.as_str().into(), float(text, "floatSlice")]);
                Some(Self::List(items.collect(), texts.clone()))
            }
            ConstantValue { string_map: map, .. } if !map.is_empty() => {
                Some(Self::Map(map.iter().map(|(key, text)| (key.clone(), text.as_str().into())).collect()))
            }
            _ => None,
        })
    }
}

pub(super) fn warn_of_backslash(text: &str, field: &str, findings: &mut Findings) {
    if text.contains('\\') {
        findings.flag(
            Code::Difference,
            field,
            "a backslash is an ordinary character in Stile, but kinitiras read it as an escape",
        );
    }
}

/// Parses a decimal number, or records that the text is none.
pub(super) fn number(text: &str, field: &str, findings: &mut Findings) -> Option<Amount> {
    let amount = Amount::from_decimal(text);
    if amount.is_none() {
        findings.error(field, format!("`{text}` is not a number"));
    }
    amount
}

pub(super) fn text(value: &IntOrText) -> String {
    match value {
        IntOrText::Int(integer) => integer.to_string(),
        IntOrText::Text(text) => text.clone(),
    }
}

/// The containers that are named, or else the one at `position`.
pub(super) fn containers(names: &[String], position: usize) -> Base {
    if names.is_empty() { Base::Container(position) } else { Base::Containers(names.to_vec()) }
}

/// A value of one of Kubernetes' types as the API server would store it, so that a second run finds it there.
pub(super) fn as_stored(value: &impl Serialize) -> Value {
    fn prune(value: &mut Value) {
        match value {
            Value::Array(items) => {
                for item in items {
                    prune(item);
                }
            }
            Value::Object(members) => members.retain(|key, member| {
                // These keep what is empty: the first holds labels, and the others are required.
                if key == "matchLabels" {
                    return member.as_object().is_some_and(|labels| !labels.is_empty());
                }
                prune(member);
                matches!(key.as_str(), "topologyKey" | "nodeSelectorTerms")
                    || !(member == "" || member.as_array().is_some_and(Vec::is_empty))
            }),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(value).unwrap_or_default();
    prune(&mut value);
    value
}
