//! Says why an expression is false, for a trace.

use serde_json::Value as Json;
use stile_cel::{List, Map, Reason, Seen, Value};
use stile_engine::model::{Cause, FieldPath};
use stile_engine::step::{Call, View};
use stile_lang::Budget;

use super::{Expression, Scope};

impl<'a> Scope<'a, '_> {
    /// Why an expression is false, with the fields of the object that the false part reads. Finding out costs the
    /// rule nothing.
    pub(crate) fn cause(&self, expression: &'a Expression) -> (Cause, Vec<FieldPath>) {
        let (view, budget) = (self.inputs.view, Budget::default());
        let view = View { call: Call { budget: &budget, notes: None, ..view.call }, ..view };
        self.runtime.within(view, self.inputs.params, |scope| {
            let Reason { part, truth, turns, seen } = scope.evaluator.reason(&expression.program);
            let shown = |value: &Value<'_>| match value.to_json(&budget) {
                Ok(json) => json.to_string(),
                Err(_) => format!("a {}", value.type_name()),
            };
            let turns = turns.iter().map(|(name, range, key)| (*name, format!("at {range}[{}]", shown(key))));
            let values = seen.iter().filter(|it| it.text != part);
            let values = values.map(|it| (it.text, it.value.as_ref().map_or("absent".to_owned(), shown)));
            let fields = seen.iter().filter_map(|seen| field(seen, view.object)).collect();
            (Cause::new(part, truth, turns.chain(values)), fields)
        })
    }
}

/// The field that a path has led to, if that is in this very object.
fn field(seen: &Seen<'_>, object: &Json) -> Option<FieldPath> {
    let (parent, key) = seen.place.as_ref()?;
    let key = key.as_str().map(str::to_owned).or_else(|| Some(key.whole_number()?.to_string()))?;
    let is_parent = |value: &Json| match (value, parent) {
        (Json::Object(members), Value::Map(Map::Json(own))) => std::ptr::eq(members, *own),
        (Json::Array(items), Value::List(List::Json(own))) => {
            !own.is_empty() && std::ptr::eq(items.as_slice(), *own)
        }
        _ => false,
    };
    FieldPath::under_the_only(object, &is_parent, &[key])
}
