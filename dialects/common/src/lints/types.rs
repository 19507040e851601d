//! Values that their field does not take. YAML makes it easy to write `true` or `8080` for a string.

use stile_api::schema::{Schema, Type};
use stile_engine::model::{Code, Diagnostic};
use stile_engine::object::guards::{WrongType, wrong_types};
use stile_engine::policy::{Policy, Rule};

use super::named_kinds;
use super::writes::{Effect, Write, is_computed};

/// A warning, if the field that is written does not take the value.
pub(super) fn wrong_type(policy: &Policy, rule: &Rule, write: &Write) -> Option<Diagnostic> {
    // A key with a slash that was not escaped, or a map in a merge.
    if write.in_labels().is_some_and(|rest| rest.len() > 1) {
        let warning = "goes inside a label or an annotation, which is a string; in a JSON pointer, the `/` of a key is `~1`";
        return Some(write.warning(Code::NotAString, warning));
    }
    let (pointer, value) = match &write.effect {
        Effect::Insert(value) => (write.pointer() + "/-", value.as_ref()?),
        _ => (write.pointer(), write.value()?),
    };
    let mut schemas: Vec<_> =
        named_kinds(policy, rule).map(|it| Schema::of_kind(it.group, "", it.name)).collect();
    // Every kind has `metadata`, which is all that is known of one with no name.
    schemas.push(Schema::of_kind("", "", ""));
    let mut warning = None;
    for schema in schemas {
        wrong_types(schema, &pointer, value, |wrong| {
            let becomes_text = policy.semantics.writes_labels_as_text && wrong.is_unquoted_label();
            if warning.is_none() && !becomes_text && !is_computed(wrong.value()) {
                warning = Some(describe(write, &wrong));
            }
        });
    }
    warning
}

fn describe(write: &Write, wrong: &WrongType<'_>) -> Diagnostic {
    let advice = if !wrong.lacks_quotes() {
        ""
    } else if write.is_read_as_yaml && wrong.value() == write.value().unwrap_or_default() {
        // Such a value loses the quotes that the policy's own YAML has.
        "; quote it twice, as in '\"1\"'"
    } else {
        "; put it in quotes"
    };
    let code = if wrong.wanted() == Type::String { Code::NotAString } else { Code::Doubtful };
    write.warning(code, format!("{wrong}, so the rule fails{advice}"))
}
