//! The languages. An input is a program, which runs on the document of its language's own cases, or on
//! the JSON that follows it after a NUL.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::*;
use serde_json::Value;
use stile_cel::{Declarations, Evaluator, Libraries};
use stile_cue::{Output, Program};
use stile_gotemplate::{Context, Field, Template};
use stile_jsonpath::Selection;
use stile_lang::{Budget, Limits, SourceDiagnostic};

use crate::seeds::json_file;

/// Far less than a rule has, so that an input which is slow or large shows work that is not charged for.
pub(crate) const LIMITS: Limits = Limits { steps: 50_000, bytes: 4 << 20, ..Limits::RULE };

fn take_apart<'i>(input: &'i [u8], usual: &'static Value) -> Option<(&'i str, Cow<'static, Value>)> {
    let text = str::from_utf8(input).ok()?;
    Some(match text.split_once('\0') {
        Some((source, json)) => (source, Cow::Owned(serde_json::from_str(json).ok()?)),
        None => (text, Cow::Borrowed(usual)),
    })
}

fn explain(error: &SourceDiagnostic, source: &str) {
    let is_inside = error.span.is_none_or(|span| span.start <= source.len());
    assert!(is_inside && !error.message.is_empty(), "{}", error.render(source));
    assert!(error.render(source).contains(&error.message));
}

/// The result of `work`, which must not have hidden a breach of its limits.
fn metered<T>(
    source: &str,
    work: impl FnOnce(&Budget) -> Result<T, SourceDiagnostic>,
) -> Result<T, SourceDiagnostic> {
    let budget = Budget::new(LIMITS);
    let result = work(&budget).inspect_err(|error| explain(error, source));
    assert!(result.is_err() || budget.breach().is_none(), "a breach gave a result");
    result
}

/// The document without the members that a program claims not to read.
fn only(document: &Value, is_read: impl Fn(&str) -> bool) -> Value {
    let Some(members) = document.as_object() else { return document.clone() };
    members.iter().filter(|(key, _)| is_read(key)).map(|(key, member)| (key, member.clone())).collect()
}

/// Each key of the document is a variable of CEL.
struct Globals<'a>(&'a Value);

impl<'a> stile_cel::Host<'a> for Globals<'a> {
    fn global(&self, name: &str) -> stile_cel::Result<stile_cel::Value<'a>> {
        Ok(self.0.get(name).map(Into::into).unwrap_or_default())
    }

    fn now(&self) -> SystemTime {
        UNIX_EPOCH
    }

    fn seed(&self) -> u64 {
        0
    }
}

pub(crate) fn cel(input: &[u8]) {
    static USUAL: LazyLock<Value> = LazyLock::new(|| json_file("lang/cel/tests/cases/document.json"));
    let Some((source, document)) = take_apart(input, &USUAL) else { return };
    let globals: Vec<_> = document.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
    let declarations = Declarations {
        libraries: Libraries::Kyverno,
        globals: &globals,
        has_patch_types: true,
        ..Default::default()
    };
    let Ok(program) = metered(source, |_| stile_cel::Program::compile(source, &declarations)) else { return };
    let run = |root: &Value| {
        metered(source, |budget| {
            Ok(Evaluator::new(&Globals(root), &[], budget).evaluate(&program)?.to_json(budget)?)
        })
    };
    let (result, paths) = (run(&document), program.reads().paths);
    let pruned = only(&document, |key| paths.iter().any(|(global, _)| *global == key));
    assert_eq!(run(&pruned), result, "it reads more than it says");
    if result == Ok(Value::Bool(false)) {
        let (host, budget) = (Globals(&document), Budget::new(LIMITS));
        let reason = Evaluator::new(&host, &[], &budget).reason(&program);
        assert!(!reason.part.is_empty(), "no part of it is the reason");
    }
}

pub(crate) fn cue(input: &[u8]) {
    static POD: LazyLock<Value> = LazyLock::new(|| {
        json_file("lang/cue/tests/cases/inputs.json").get("pod").cloned().unwrap_or_default()
    });
    let Some((source, document)) = take_apart(input, &POD) else { return };
    let Ok(program) = metered(source, |_| Program::compile(source, Default::default())) else { return };
    let inputs: Vec<_> = document.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
    let checked = metered(source, |budget| program.check(&inputs, budget));
    if let Ok(Value::Object(fields)) = metered(source, |budget| program.export(Some(&document), budget)) {
        let refusal = checked.err().filter(|error| !error.message.contains("limit was exceeded"));
        assert_eq!(refusal, None, "what can run with some input was refused without one");
        for name in fields.keys().filter(|name| !inputs.contains(&name.as_str())) {
            assert!(program.may_define(&[name]), "`{name}` was said not to be defined");
        }
    }
    let bindings = ["object", "oldObject"].map(|name| (name, document.get(name)));
    let output = if program.declares("validate") {
        Output { path: &["validate"], members: Some(&["valid", "reason"]) }
    } else {
        Output { path: &["patches"], members: None }
    };
    if program.mentions("object") {
        let _ = metered(source, |budget| program.read(&bindings, output, budget));
    }
}

pub(crate) fn gotemplate(input: &[u8]) {
    static USUAL: LazyLock<Value> =
        LazyLock::new(|| json_file("lang/gotemplate/tests/templates/cases/input.json"));
    let Some((source, document)) = take_apart(input, &USUAL) else { return };
    let options = stile_gotemplate::Options { index_shorthand: Some("Keys") };
    let Ok(template) = metered(source, |_| Template::compile(source, options)) else { return };
    let keys = ["0".into(), "name".into()];
    let record = [("Target", Field::Json(&document)), ("Keys", Field::Keys(&keys)), ("Item", Field::Nil)];
    let is_for_a_record = source.contains(".Target") || source.contains(".#");
    let context = if is_for_a_record { Context::Record(&record) } else { Context::Json(&document) };
    let environment = stile_gotemplate::Environment { now: UNIX_EPOCH };
    let output = metered(source, |budget| template.render(context, &environment, budget));
    if let Some(constant) = template.constant() {
        assert_eq!(output.as_deref(), Ok(constant));
        assert!(!template.may_read(&["labels", "tier"]), "a constant was said to read its input");
    } else {
        std::hint::black_box(template.may_read(&["labels", "tier"]));
    }
}

/// An input that is not UTF-8 is taken as DER, since a change to base64 seldom gives another certificate.
pub(crate) fn jmespath(input: &[u8]) {
    static USUAL: LazyLock<Value> = LazyLock::new(|| json_file("lang/jmespath/tests/cases/document.json"));
    match take_apart(input, &USUAL) {
        Some((source, document)) => search(source, &document),
        None => ["CERTIFICATE", "CERTIFICATE REQUEST"].into_iter().for_each(|label| {
            let body = BASE64_STANDARD.encode(input);
            search(
                "x509_decode(@)",
                &format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----").into(),
            );
        }),
    }
}

fn search(source: &str, document: &Value) {
    let Ok(expression) = metered(source, |_| stile_jmespath::Expression::compile(source)) else { return };
    let environment = stile_jmespath::Environment { now: UNIX_EPOCH, seed: 0 };
    let run = |root: &Value| {
        metered(source, |budget| {
            Ok(expression.evaluate(root.into(), &environment, budget)?.to_json(budget)?)
        })
    };
    let result = run(document);
    if expression.reads().iter().all(|chain| !chain.is_empty()) {
        let is_read =
            |key: &str| expression.reads().iter().flat_map(|chain| chain.first()).any(|own| own == key);
        assert_eq!(run(&only(document, is_read)).ok(), result.clone().ok(), "it reads more than it says");
    }
    if let Ok(Ok(text)) = result.map(|value| stile_jmespath::marshal(&value, &Budget::new(LIMITS))) {
        serde_json::from_str::<&serde_json::value::RawValue>(&text).expect("what is marshalled is JSON");
    }
}

pub(crate) fn jsonpath(input: &[u8]) {
    static USUAL: LazyLock<Value> = LazyLock::new(|| json_file("lang/jsonpath/tests/cases/document.json"));
    let Some((source, document)) = take_apart(input, &USUAL) else { return };
    if let Ok(selection) = metered(source, |_| Selection::compile(source)) {
        let _ = metered(source, |budget| selection.select(&document, budget));
    }
    let Ok(expression) = metered(source, |_| stile_jsonpath::Expression::compile(source)) else { return };
    for remark in expression.defects().iter().chain(expression.warnings()) {
        explain(remark, source);
    }
    let run = |root: &Value| {
        metered(source, |budget| {
            let value = expression.evaluate(root, budget)?;
            Ok((value.spellings(budget)?.collect::<String>(), value.to_json(budget)?))
        })
    };
    let Ok((text, json)) = run(&document) else { return };
    let pruned = only(&document, |key| expression.may_read(&[key]));
    assert_eq!(run(&pruned), Ok((text, json.clone())), "it reads more than it says");
    let kind = document.get("kind").and_then(Value::as_str);
    if let Some((kinds, kind)) = expression.required_values(&["kind"]).zip(kind) {
        assert!(
            json != true || kinds.iter().any(|own| own == kind),
            "it is true of a kind that it ruled out"
        );
    }
}
