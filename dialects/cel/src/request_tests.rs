//! The parts of Kubernetes' matching that no condition of the engine says exactly.

use serde::Serialize;
use serde_json::{Value, json};
use stile_engine::model::{Input, LabelTest, Mismatch, choices, member};
use stile_engine::step::{Compiler, NormalizedPredicate, Predicate, Stop, View};

/// A test that runs no expression.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum RequestTest {
    /// The object has a namespace. A Namespace has none.
    IsNamespaced,
    /// The request has one of these names. One that is yet to be generated has none.
    Names(Vec<String>),
    /// The client called this very version of the resource, as `matchPolicy: Exact` asks.
    IsUnconverted,
    /// The labels of the object, or else those of the old object, pass every test.
    ObjectLabels(Vec<LabelTest>),
}

impl NormalizedPredicate for RequestTest {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Predicate>> {
        if let Self::ObjectLabels(_) = self {
            compiler.usage.add(Input::Object, ["metadata", "labels"]);
        }
        Some(Box::new(self.clone()))
    }

    fn to_json(&self) -> Value {
        json!({"request": self})
    }
}

impl Predicate for RequestTest {
    fn holds(&self, view: &View<'_>) -> Result<bool, Stop> {
        let request = view.call.request;
        Ok(match self {
            Self::IsNamespaced => request.object_namespace().is_some(),
            Self::Names(names) => {
                view.call.budget.steps(names.len())?;
                names.contains(&request.name)
            }
            Self::IsUnconverted => {
                let details = view.call.request_details();
                member(details, "requestResource") == member(details, "resource")
            }
            Self::ObjectLabels(tests) => {
                let passes = |object| tests.iter().all(|test| test.passes(object));
                passes(view.object) || view.old_object()?.is_some_and(passes)
            }
        })
    }

    fn mismatch(&self, _: bool, view: &View<'_>) -> Option<Mismatch> {
        let request = view.call.request;
        Some(match self {
            Self::IsNamespaced => {
                Mismatch::new("the namespace", request.object_namespace().unwrap_or("none"), "a namespace")
            }
            Self::Names(names) => Mismatch::new("the name", json!(request.name), choices(names)),
            Self::IsUnconverted => {
                let called = member(member(view.call.request_details(), "requestResource"), "version");
                Mismatch::new("the version that was called", called, json!(request.kind.version))
            }
            Self::ObjectLabels(tests) => Mismatch::of_labels(tests, view.object)?,
        })
    }
}
