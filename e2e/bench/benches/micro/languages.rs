//! Compiling and evaluating the kinds of expression that the workload is made of.

use std::hint::black_box;
use std::time::SystemTime;

use criterion::Criterion;
use serde_json::Value;
use stile_gotemplate::{Context, Template};
use stile_jmespath::Expression;
use stile_jsonpath::Selection;
use stile_lang::Budget;

pub(crate) fn select(criterion: &mut Criterion, pod: &Value) {
    let programs = [
        ("path", "$.metadata.labels.app"),
        ("wildcard", "$.spec.containers[*].name"),
        ("filter", r#"$.spec.containers[? @.imagePullPolicy == "Always"]"#),
        ("regex", r#"$.spec.containers[? @.image =~ "^docker.io/"].image"#),
    ];
    let compile = |source: &str| Selection::compile(source).unwrap();
    measure(criterion, "select", &programs, compile, |selection| {
        !black_box(selection.select(black_box(pod), &Budget::default()).unwrap()).is_empty()
    });
}

pub(crate) fn go_templates(criterion: &mut Criterion, pod: &Value) {
    let programs = [
        ("field", "--app={{ .metadata.labels.app }}"),
        ("range", "{{ range .spec.containers }}{{ .name | quote }},{{ end }}"),
        (
            "regex",
            r#"{{ regexReplaceAll "^docker.io/" (index .spec.containers 0).image "mirror.example.com/" }}"#,
        ),
    ];
    let environment = stile_gotemplate::Environment { now: SystemTime::now() };
    let compile = |source: &str| Template::compile(source, stile_gotemplate::Options::default()).unwrap();
    measure(criterion, "gotemplate", &programs, compile, |template| {
        let text = template.render(Context::Json(black_box(pod)), &environment, &Budget::default());
        !black_box(text.unwrap()).is_empty()
    });
}

pub(crate) fn jmespath(criterion: &mut Criterion, pod: &Value) {
    let programs = [
        ("path", "metadata.labels.app"),
        ("projection", "spec.containers[].name"),
        ("filter", "spec.containers[?imagePullPolicy == 'Always'].name"),
        ("regex", "regex_replace_all('^docker.io/', spec.containers[0].image, 'mirror.example.com/')"),
    ];
    let environment = stile_jmespath::Environment { now: SystemTime::now(), seed: 0 };
    let compile = |source: &str| Expression::compile(source).unwrap();
    measure(criterion, "jmespath", &programs, compile, |expression| {
        !black_box(expression.evaluate(black_box(pod).into(), &environment, &Budget::default()).unwrap())
            .is_null()
    });
}

/// `evaluate` says whether the program found something, since one that finds nothing would look fast.
fn measure<Program>(
    criterion: &mut Criterion,
    language: &str,
    programs: &[(&str, &str)],
    compile: impl Fn(&str) -> Program,
    evaluate: impl Fn(&Program) -> bool,
) {
    for (name, source) in programs {
        let program = compile(source);
        assert!(evaluate(&program), "{source} finds nothing");
        let mut group = criterion.benchmark_group(format!("{language}/{name}"));
        group.bench_function("compile", |bencher| bencher.iter(|| compile(black_box(source))));
        group.bench_function("evaluate", |bencher| bencher.iter(|| evaluate(&program)));
    }
}
