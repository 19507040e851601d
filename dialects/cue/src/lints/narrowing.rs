//! Checks what the text of `match` gives as constants, so that a slip is shown in the template and not in each instance.

use serde_json::Value;
use stile_api::schema::Schema;
use stile_cue::outline::{Part, Written};
use stile_dialect::suggestion;
use stile_engine::model::is_dns_subdomain;

use super::fields::Schemas;
use super::outputs::{Place, by_name, values};
use super::{Linter, Path};
use crate::MATCH;

const LISTS: [&str; 2] = ["namespaces", "excludeNamespaces"];
const SELECTORS: [&str; 2] = ["namespaceSelector", "objectSelector"];
const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

impl Linter<'_> {
    pub(super) fn check_match(&mut self, parts: &[&Part<'_>]) {
        let root = Path::Member(&Path::Root, MATCH);
        for (name, all) in by_name(parts) {
            let Some(label) = all.first().map(|first| first.span) else { continue };
            let schemas = if LISTS.contains(&name) {
                Schemas::strings()
            } else if SELECTORS.contains(&name) {
                Schemas::of([Schema::of_kind("apps", "v1", "Deployment").at("/spec/selector")])
            } else {
                let hint = suggestion(name, LISTS.into_iter().chain(SELECTORS));
                self.error(label, format!("{root} has no field `{name}`{hint}"));
                continue;
            };
            self.check(&values(&all), Place::at(MATCH, &schemas, Path::Member(&root, name), label));
        }
    }
}

/// Why `match` cannot take a string at a path, if it cannot.
pub(super) fn fault_in(part: &Part<'_>, path: Path<'_>) -> Option<String> {
    let Part::Value(Written::Constant(Value::String(text)), ..) = part else { return None };
    match path {
        Path::Member(Path::Item(..), "operator") if !OPERATORS.contains(&text.as_str()) => {
            Some(format!("{path} must be one of {}", OPERATORS.join(", ")))
        }
        Path::Item(Path::Member(_, list), _)
            if LISTS.contains(list) && !is_dns_subdomain(&text.replace('*', "a")) =>
        {
            Some(format!(
                "`{text}` fits no namespace: write lower-case letters, digits and -, and * for any text"
            ))
        }
        _ => None,
    }
}
