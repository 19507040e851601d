//! The functions, family by family, and the ones that are refused.

mod builtin;
mod call;
mod case;
mod certificate;
mod compare;
mod crypto;
mod dates;
mod dicts;
mod encoding;
mod json;
mod lists;
mod math;
mod paths;
mod patterns;
mod random;
mod strings;
mod url;
mod version;
mod version_range;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use stile_lang::{SourceDiagnostic, nearest};

pub(crate) use call::{Call, Function, Param, Runtime};
pub(crate) use version::Version;

use crate::Outcome;
use crate::value::{IntType, Value};

const FAMILIES: &[&[Function]] = &[
    builtin::FUNCTIONS,
    case::FUNCTIONS,
    certificate::FUNCTIONS,
    compare::FUNCTIONS,
    crypto::FUNCTIONS,
    dates::FUNCTIONS,
    dicts::FUNCTIONS,
    encoding::FUNCTIONS,
    json::FUNCTIONS,
    lists::FUNCTIONS,
    math::FUNCTIONS,
    paths::FUNCTIONS,
    patterns::FUNCTIONS,
    random::FUNCTIONS,
    strings::FUNCTIONS,
    url::FUNCTIONS,
    version::FUNCTIONS,
];

static BY_NAME: LazyLock<BTreeMap<&str, Function>> = LazyLock::new(|| {
    let functions = FAMILIES.iter().copied().flatten().flat_map(Function::under_each_name);
    functions.map(|function| (function.name(), function)).collect()
});

pub(crate) fn find(name: &str) -> Outcome<&'static Function> {
    BY_NAME.get(name).ok_or_else(|| {
        SourceDiagnostic::new(match (refusal(name), nearest(name, BY_NAME.keys().copied())) {
            (Some(reason), _) => format!("`{name}` is not available: {reason}"),
            (None, Some(near)) => format!("unknown function `{name}`; try `{near}`"),
            (None, None) => format!("unknown function `{name}`"),
        })
    })
}

fn refusal(name: &str) -> Option<&'static str> {
    Some(match name {
        "env" | "expandenv" => "it would show the controller's environment",
        "getHostByName" => "it queries DNS",
        "bcrypt"
        | "htpasswd"
        | "genPrivateKey"
        | "genCA"
        | "genCAWithKey"
        | "genSelfSignedCert"
        | "genSelfSignedCertWithKey"
        | "genSignedCert"
        | "genSignedCertWithKey" => "it is slow, and gives a different result on each call",
        "toYaml" => "it is Helm's; use `toJson`, since JSON is YAML",
        "include" => "it is Helm's; use `template`",
        "required" => "it is Helm's; use `fail` inside an `if`",
        _ => return None,
    })
}

/// The method of that name, for the few types that have any.
pub(crate) fn method(receiver: Value<'_>, name: &str) -> Option<&'static Function> {
    let methods = match receiver {
        Value::Time(_) => dates::TIME_METHODS,
        Value::Int(_, IntType::Duration) => dates::DURATION_METHODS,
        Value::Int(_, IntType::Month | IntType::Weekday) => &[],
        Value::Version(_) => version::METHODS,
        _ => return None,
    };
    methods.iter().chain([&builtin::STRING_METHOD]).find(|method| method.name() == name)
}
