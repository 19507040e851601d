//! Finds the errors in a policy's programs that a field of the wrong shape would hide, by keeping it from being
//! rendered.

use serde_json::{Value, json};
use stile_dialect::schema::{Schema, fits_32_bits};
use stile_dialect::{Findings, LoadContext};

use crate::Dialects;
use crate::render::render_and_compile;

/// Adds the errors that the programs of a spec have once its shape is mended. Any other may be due to the mending.
pub(crate) fn find_hidden_errors(dialects: Dialects, mut spec: Value, context: &mut LoadContext<'_>) {
    let LoadContext { header, object, settings, findings } = context;
    let Some(schema) = header.info.schema.get() else { return };
    mend(&mut spec, schema);
    let mut mended = Findings::default();
    drop(render_and_compile(
        dialects,
        Some(spec),
        &mut LoadContext { header, object, settings, findings: &mut mended },
    ));
    mended.errors.retain(|error| {
        error.site.as_ref().is_some_and(|site| site.span.is_some())
            && findings.errors.iter().all(|known| known.field != error.field)
    });
    findings.errors.append(&mut mended.errors);
}

fn mend(value: &mut Value, schema: &Schema) {
    let choices = || schema.enum_.iter().flatten();
    if let Some(first) = choices().next().filter(|_| !choices().any(|choice| choice == value)) {
        let near =
            stile_lang::nearest(value.as_str().unwrap_or_default(), choices().filter_map(Value::as_str));
        *value = near.map_or_else(|| first.clone(), Value::from);
    }
    match schema.type_.as_deref() {
        Some("string") if !value.is_string() => *value = json!(""),
        Some("integer") if !fits_32_bits(value) => *value = json!(0),
        Some("boolean") if !value.is_boolean() => *value = json!(false),
        Some("array") if !value.is_array() => *value = json!([]),
        Some("object") if !value.is_object() => *value = json!({}),
        _ => {}
    }
    match (value, &schema.items) {
        (Value::Array(items), Some(each)) => {
            for item in items {
                mend(item, each);
            }
        }
        (Value::Object(members), _) => {
            for key in &schema.required {
                members.entry(key).or_insert(Value::Null);
            }
            for (key, member) in members {
                if let Some(own) = schema.property(key).or(schema.other_members()) {
                    mend(member, own);
                }
            }
        }
        _ => {}
    }
}
