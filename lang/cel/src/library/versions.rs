//! Kubernetes' `semver`.

use std::any::Any;
use std::cmp::Ordering;

use stile_lang::Budget;
use stile_lang::semver::Version;

use super::arguments::{opaque, order_of};
use crate::{Error, Function, Opaque, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("semver", (1, 2), |arguments, context| {
        let unreadable = || Error::failed("the string is not a semantic version, such as 1.2.3");
        Value::opaque(parse(arguments, context.budget)?.ok_or_else(unreadable)?, 0, context.budget)
    }),
    Function::global("isSemver", (1, 2), |a, c| Ok(parse(a, c.budget)?.is_some().into())),
    Function::method("major", (0, 0), |a, _| number(a, |[major, _, _]| major)),
    Function::method("minor", (0, 0), |a, _| number(a, |[_, minor, _]| minor)),
    Function::method("patch", (0, 0), |a, _| number(a, |[_, _, patch]| patch)),
    Function::method("compareTo", (1, 1), |a, c| Ok(Value::Int(order_of::<Semver>(a, c.budget)? as i64))),
    Function::method("isLessThan", (1, 1), |a, c| Ok(order_of::<Semver>(a, c.budget)?.is_lt().into())),
    Function::method("isGreaterThan", (1, 1), |a, c| Ok(order_of::<Semver>(a, c.budget)?.is_gt().into())),
];

/// Two bytes of a pre-release can become an identifier of their own.
const BYTES_PER_BYTE: usize = 32;

/// A version with its text, which has no bearing on the order.
#[derive(Debug)]
struct Semver {
    version: Version,
    text: String,
}

impl PartialEq for Semver {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version
    }
}

impl Eq for Semver {}

impl Ord for Semver {
    fn cmp(&self, other: &Self) -> Ordering {
        self.version.cmp(&other.version)
    }
}

impl PartialOrd for Semver {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Opaque for Semver {
    fn type_name(&self) -> &'static str {
        "kubernetes.Semver"
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn steps_to_compare(&self) -> usize {
        self.text.len() / 4
    }

    fn text(&self) -> Option<String> {
        Some(self.text.clone())
    }
}

fn parse(arguments: &[Value<'_>], budget: &Budget) -> Result<Option<Semver>> {
    let (text, normalizes) = match arguments {
        [Value::String(text)] => (text, false),
        [Value::String(text), Value::Bool(normalizes)] => (text, *normalizes),
        _ => return Err(Error::Unfit),
    };
    budget.steps(text.len())?;
    budget.allocate(text.len() * BYTES_PER_BYTE)?;
    let text = if normalizes { normalized(text) } else { Some(text.to_string()) };
    Ok(text.and_then(|text| Some(Semver { version: Version::parse(&text)?, text })))
}

/// A version such as `v01.2` as `1.2.0`. One that lacks a number may have nothing after its numbers.
fn normalized(text: &str) -> Option<String> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (release, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let mut numbers: Vec<u64> =
        release.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    if suffix.is_empty() && numbers.len() < 3 {
        numbers.resize(3, 0);
    }
    let [major, minor, patch] = numbers[..] else { return None };
    Some(format!("{major}.{minor}.{patch}{suffix}"))
}

fn number<'a>(arguments: &[Value<'a>], pick: fn([u64; 3]) -> u64) -> Result<Value<'a>> {
    let number = pick(opaque::<Semver>(arguments, 0)?.version.release());
    number.try_into().map(Value::Int).map_err(|_| Error::failed("the number is outside the range of int"))
}
