//! Kubernetes' named formats, as in `format.dns1123Label().validate(name)`.

use std::any::Any;

use stile_lang::go_time::{RFC3339, Time};
use stile_lang::names::{MAX_LABEL, MAX_SUBDOMAIN, is_dns_word, is_label_word};
use stile_lang::{Budget, go_base64};

use super::arguments::{one_string, opaque};
use super::urls::url_fault;
use crate::function::Context;
use crate::{Error, Function, Opaque, Result, Value};

const NAMESPACE: &str = "format.";

/// Each function that takes no argument gives the format of its own name.
pub(super) const FUNCTIONS: &[Function] = &[
    format("format.dns1123Label"),
    format("format.dns1123LabelPrefix"),
    format("format.dns1123Subdomain"),
    format("format.dns1123SubdomainPrefix"),
    format("format.dns1035Label"),
    format("format.dns1035LabelPrefix"),
    format("format.qualifiedName"),
    format("format.labelValue"),
    format("format.uri"),
    format("format.uuid"),
    format("format.byte"),
    format("format.date"),
    format("format.datetime"),
    Function::global("format.named", (1, 1), named),
    Function::method("validate", (1, 1), validate),
];

const LONG_LABEL: &str = "must have at most 63 characters";
const LABEL_WORD: &str = "must be letters, digits, `-`, `_` and `.`, with a letter or digit at each end";
const DNS_WORD: &str = "must be lower-case letters, digits and `-`, with a letter or digit at each end";

/// A format, by its name without the namespace.
#[derive(Debug, PartialEq)]
struct Format(&'static str);

/// What is wrong with a text.
type Faults = Vec<&'static str>;

impl Opaque for Format {
    fn type_name(&self) -> &'static str {
        "kubernetes.NamedFormat"
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn text(&self) -> Option<String> {
        Some(self.0.to_owned())
    }
}

const fn format(name: &'static str) -> Function {
    Function::global(name, (0, 0), |_, context| {
        Value::opaque(Format(context.name.trim_start_matches(NAMESPACE)), 0, context.budget)
    })
}

fn named<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let wanted = &**one_string(arguments)?;
    let mut names =
        FUNCTIONS.iter().filter(|it| it.arity.1 == 0).filter_map(|it| it.name.strip_prefix(NAMESPACE));
    let format =
        names.find(|name| *name == wanted).map(|name| Value::opaque(Format(name), 0, context.budget));
    Value::optional(format.transpose()?, context.budget)
}

fn validate<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [_, Value::String(text)] = arguments else { return Err(Error::Unfit) };
    let (faults, budget) = (faults(opaque::<Format>(arguments, 0)?.0, text, context.budget)?, context.budget);
    let list = (!faults.is_empty()).then(|| Value::list(faults.into_iter().map(Value::from).map(Ok), budget));
    Value::optional(list.transpose()?, budget)
}

fn faults(format: &str, text: &str, budget: &Budget) -> Result<Faults> {
    budget.steps(8 + text.len() / 2)?;
    if let Some(whole) = format.strip_suffix("Prefix") {
        // A prefix, as in `generateName`, may end with a dash.
        let finished = text
            .strip_suffix('-')
            .filter(|start| !start.is_empty())
            .map(|start| format!("{}a", stile_lang::text::cut(start, start.len() - 1)));
        return faults(whole, finished.as_deref().unwrap_or(text), budget);
    }
    let is_short = (text.len() <= MAX_LABEL, LONG_LABEL);
    Ok(match format {
        "dns1123Label" => unmet([is_short, (is_dns_word(text), DNS_WORD)]),
        "dns1035Label" => {
            let is_word = is_dns_word(text) && !text.starts_with(|first: char| first.is_ascii_digit());
            let rule =
                "must be lower-case letters, digits and `-`, start with a letter, and not end with `-`";
            unmet([is_short, (is_word, rule)])
        }
        "dns1123Subdomain" => subdomain_faults(text),
        "qualifiedName" => qualified_name_faults(text),
        "labelValue" => unmet([is_short, (text.is_empty() || is_label_word(text), LABEL_WORD)]),
        "uri" => url_fault(text, budget)?.into_iter().collect(),
        "uuid" => unmet([(is_uuid(text), "must be a UUID")]),
        "byte" => {
            let is_one_line = !text.is_empty() && !text.contains(['\r', '\n']);
            unmet([(is_one_line && go_base64::decode(text).is_some(), "must be padded base64")])
        }
        "date" => unmet([(Time::parse("2006-01-02", text).is_ok(), "must be a date, such as 2006-01-02")]),
        _ => unmet([(is_date_and_time(text), "must be a date and a time, such as 2006-01-02T15:04:05Z")]),
    })
}

fn unmet<const N: usize>(rules: [(bool, &'static str); N]) -> Faults {
    rules.into_iter().filter(|(is_met, _)| !is_met).map(|(_, fault)| fault).collect()
}

fn subdomain_faults(text: &str) -> Faults {
    unmet([
        (text.len() <= MAX_SUBDOMAIN, "a subdomain must have at most 253 characters"),
        (
            text.split('.').all(is_dns_word),
            "a subdomain must be words of lower-case letters and digits, with `-` inside and `.` between them",
        ),
    ])
}

fn qualified_name_faults(text: &str) -> Faults {
    let (mut faults, name) = match text.split_once('/') {
        None => (Vec::new(), text),
        Some((_, name)) if name.contains('/') => return vec!["must have at most one `/`"],
        Some((prefix, name)) => (subdomain_faults(prefix), name),
    };
    faults.extend(unmet([
        (!name.is_empty(), "the name must not be empty"),
        (name.len() <= MAX_LABEL, LONG_LABEL),
        (is_label_word(name), LABEL_WORD),
    ]));
    faults
}

/// Any of the four dashes may be left out.
fn is_uuid(text: &str) -> bool {
    let starts_with_digits = |rest: &'_ [u8], count: usize| {
        rest.split_at_checked(count).is_some_and(|(digits, _)| digits.iter().all(u8::is_ascii_hexdigit))
    };
    let rest = [8, 4, 4, 4].into_iter().try_fold(text.as_bytes(), |rest, count| {
        let rest = rest.get(count..).filter(|_| starts_with_digits(rest, count))?;
        Some(rest.strip_prefix(b"-").unwrap_or(rest))
    });
    rest.is_some_and(|rest| rest.len() == 12 && starts_with_digits(rest, 12))
}

/// The letters may be in either case, and the hour needs both its digits.
fn is_date_and_time(text: &str) -> bool {
    text.get(13..14) == Some(":") && Time::parse(RFC3339, &text.to_ascii_uppercase()).is_ok()
}
