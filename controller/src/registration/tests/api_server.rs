//! Which entries an API server calls for a request, by the rules in Kubernetes' manual.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::SystemTime;

use serde_json::{Value, json};
use stile_cel::{Declarations, Evaluator, Host, Program};
use stile_engine::model::LabelTest;
use stile_lang::Budget;

use crate::registration::list_at;

thread_local! {
    /// Compiling takes most of the time of a test.
    static PROGRAMS: RefCell<HashMap<String, Program>> = RefCell::default();
}

/// The fields of an entry that each keep it from being called for the `request` of a review, which names `namespace`.
pub(super) fn obstacles(entry: &Value, request: &Value, namespace: &Value) -> Vec<&'static str> {
    if !list_at(entry, "/rules").iter().any(|rule| is_for(rule, request)) {
        return vec!["rules"];
    }
    let selector = &entry["objectSelector"];
    let has_labels = |key| request[key].get("metadata").is_some() && passes(selector, &request[key]);
    let mut conditions = list_at(entry, "/matchConditions").iter();
    let verdicts = [
        ("namespaceSelector", passes(&entry["namespaceSelector"], namespace)),
        ("objectSelector", *selector == json!({}) || has_labels("object") || has_labels("oldObject")),
        ("matchConditions", conditions.all(|it| holds(it["expression"].as_str().unwrap(), request))),
    ];
    verdicts.into_iter().filter(|(_, passes)| !passes).map(|(field, _)| field).collect()
}

fn is_for(rule: &Value, request: &Value) -> bool {
    let path =
        [&request["resource"]["resource"], &request["subResource"]].map(|it| it.as_str().unwrap()).join("/");
    list_at(rule, "/apiGroups").contains(&request["resource"]["group"])
        && list_at(rule, "/resources").contains(&path.trim_end_matches('/').into())
        && list_at(rule, "/operations").contains(&request["operation"])
}

/// A selector that an API server would refuse fails the test.
fn passes(selector: &Value, object: &Value) -> bool {
    let tests = LabelTest::from_selector(&serde_json::from_value(selector.clone()).unwrap()).unwrap();
    tests.iter().all(|test| test.passes(object))
}

fn holds(expression: &str, request: &Value) -> bool {
    let declarations =
        Declarations { globals: &["object", "oldObject", "request"], ..Declarations::default() };
    PROGRAMS.with_borrow_mut(|programs| {
        let compile = || Program::compile(expression, &declarations).unwrap();
        let program = programs.entry(expression.to_owned()).or_insert_with(compile);
        Evaluator::new(&Globals(request), &[], &Budget::default()).holds(program).unwrap()
    })
}

struct Globals<'a>(&'a Value);

impl<'a> Host<'a> for Globals<'a> {
    fn global(&self, name: &str) -> stile_cel::Result<stile_cel::Value<'a>> {
        Ok(if name == "request" { self.0 } else { &self.0[name] }.into())
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }

    fn seed(&self) -> u64 {
        0
    }
}
