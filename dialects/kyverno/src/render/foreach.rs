//! What the `foreach` of `mutate` and that of `validate` share.

use serde_json::Value;
use stile_api::json::FromJson;
use stile_dialect::schema;
use stile_engine::model::Source;

use super::RuleContext;
use crate::normalized::{Body, ForEach};

pub(super) fn each_loop<Written, T>(
    loops: &[Written],
    parent: &str,
    context: &mut RuleContext<'_>,
    render: fn(&Written, &str, &mut RuleContext<'_>) -> Option<ForEach<T>>,
) -> Body<T> {
    let mut rendered = Vec::with_capacity(loops.len());
    for (position, each) in loops.iter().enumerate() {
        rendered.extend(render(each, &format!("{parent}.foreach[{position}]"), context));
    }
    Body::Loops(rendered)
}

/// Reads the loops inside a loop. A CRD cannot describe a type inside itself, so they are held to the schema of the
/// outermost loops.
pub(super) fn inner_loops<Written: FromJson>(
    loops: &Option<Value>,
    body: &str,
    parent: &str,
    context: &mut RuleContext<'_>,
) -> Option<Vec<Written>> {
    let Some(loops) = loops.clone() else { return Some(Vec::new()) };
    schema::read_part(
        &crate::POLICY,
        &["rules", body, "foreach"],
        loops,
        &format!("{parent}.foreach"),
        context.findings,
    )
}

pub(super) fn list(text: &Option<String>, parent: &str, context: &mut RuleContext<'_>) -> Option<Source> {
    let field = format!("{parent}.list");
    let text = match text.as_deref().map(str::trim) {
        None | Some("") => Err("is required"),
        Some(text) if text.starts_with("{{") => Err("is an expression already, so it takes no `{{ }}`"),
        Some(text) => Ok(text),
    };
    context.findings.accept(&field, text).map(|text| Source::new(field, text))
}
