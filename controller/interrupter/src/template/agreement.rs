//! An instance and its template are stored one at a time, in any order, so for a while they may not agree.

use serde_json::Value;
use stile_engine::model::{Class, Diagnostic, is_dns_subdomain};

use super::{Templates, template_name};

/// Whether storing a PolicyTemplate could take away all of an instance's errors. A built-in template changes in no
/// commit, so an instance that does not fit one is at fault itself.
pub(crate) fn awaits_template(instance: &Value, errors: &[Diagnostic], templates: &Templates) -> bool {
    let name = template_name(instance);
    let is_of_the_pair = |error: &Diagnostic| {
        let mut keys = error.field.split(['.', '[']);
        matches!((keys.next(), keys.next()), (Some("spec"), Some("template" | "parameters")))
            && error.class != Some(Class::OverLimit)
    };
    is_dns_subdomain(name)
        && templates.names().get(name) != Some(&true)
        && instance.pointer("/spec/parameters").is_none_or(|given| given.is_object() || given.is_null())
        && errors.iter().all(is_of_the_pair)
}

/// Whether a stored instance's status shows that it once had rules.
pub fn has_been_valid(instance: &Value) -> bool {
    ["/status/selection", "/status/renderedRules"]
        .into_iter()
        .any(|path| instance.pointer(path).is_some_and(Value::is_string))
}
