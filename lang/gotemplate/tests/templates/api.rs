//! What a caller relies on besides the output: contexts, the shorthand, and the static analyses.

use std::borrow::Cow;

use data_encoding::BASE64;
use serde_json::{Value, json};
use stile_gotemplate::{Context, Field, Options, Template};
use stile_lang::Budget;

use crate::render;

fn on_record(source: &str, target: &Value) -> String {
    let keys = ["007", "a/b"].map(Cow::from);
    let fields = [
        ("Namespace", Field::Text("prod")),
        ("Target", Field::Json(target)),
        ("Keys", Field::Keys(&keys)),
        ("Item", target.get("spec").map_or(Field::Nil, Field::Json)),
    ];
    render(source, Context::Record(&fields), &Budget::default()).unwrap_or_else(|error| error.render(source))
}

fn compile(source: &str) -> Template {
    Template::compile(source, Options { index_shorthand: Some("Keys") }).unwrap()
}

#[test]
fn a_record_has_only_its_fields() {
    let run = |source| on_record(source, &json!({"kind": "Pod"}));
    assert_eq!(
        run("{{ .Namespace }} {{ .Target.kind }} {{ .Target.nope }} {{ .Item }}"),
        "prod Pod <no value> <no value>"
    );
    assert_eq!(
        run("{{ toJson . }}"),
        r#"{"Namespace":"prod","Target":{"kind":"Pod"},"Keys":[7,"a/b"],"Item":null}"#
    );
    assert_eq!(
        run("{{ .target }}"),
        "1:4: there is no field `.target`; try `.Target`\n    {{ .target }}\n       ^^^^^^^"
    );
    assert!(
        run("{{ .kind }}")
            .starts_with("1:4: there is no field `.kind`, only `.Namespace`, `.Target`, `.Keys`, `.Item`")
    );
    assert!(run("{{ .Item.name }}").starts_with("1:4: cannot read `.name` of null"));
}

#[test]
fn the_shorthand_is_an_operand_and_keeps_spans() {
    let run = |source| on_record(source, &json!({}));
    assert_eq!(run(r#".#0 {{ add .#0 1 }} {{.#1|upper}} {{ ".#0" }} {{ eq .#0 7 }}"#), ".#0 8 A/B .#0 true");
    assert_eq!(
        run("{{ .#0 }}{{ cat .#10 }}"),
        "1:17: `index`: the index is out of range\n    {{ .#0 }}{{ cat .#10 }}\n                    ^^^^"
    );
    assert_eq!(run("{{ $_0 := 1 }}{{ $_0 }}{{ .#0 }}"), "17");
}

#[test]
fn a_change_is_seen_by_every_path_to_it_and_ends_with_the_rendering() {
    let target = json!({"spec": {"a": 1}});
    let source = r#"{{ .Target }} {{ $_ := set .Item "b" 2 }}{{ .Target }}"#;
    for _ in 0..2 {
        assert_eq!(on_record(source, &target), "map[spec:map[a:1]] map[spec:map[a:1 b:2]]");
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_stay_text() {
    let source = "\u{feff}a\r\n{{- if\r\ntrue -}}\r\n{{ `b\r\n` }}\r\n{{ end }}";
    assert_eq!(on_record(source, &json!({})), "\u{feff}ab\n\r\n");
}

#[test]
fn only_a_template_without_actions_is_constant() {
    assert_eq!(compile("").constant(), Some(""));
    assert_eq!(compile("a }} {{- /* note */}} b").constant(), Some("a }} b"));
    assert_eq!(compile("a{{ 1 }}").constant(), None);
    assert_eq!(compile("a{{ 1 }}").source(), "a{{ 1 }}");
}

#[test]
fn templates_can_be_shared_between_threads() {
    let template = compile(r#"{{ regexMatch "a" "a" }}"#);
    assert!(std::thread::scope(|scope| scope.spawn(|| template.constant().is_none()).join().unwrap()));
}

#[test]
fn may_read_follows_the_path() {
    let reads = |source: &str| compile(source).may_read(&["Target", "refs", "node"]);
    for source in [
        "{{ . }}",
        "{{ .Target.refs.node.name }}",
        "{{ toJson .Target.refs }}",
        "{{ .Target | toJson }}",
        "{{ if .Target.refs }}a{{ end }}",
        "{{ range .Target.refs }}a{{ end }}",
        "{{ range $v := .Target }}{{ $v.node }}{{ end }}",
        "{{ range .Target.items }}{{ $.Target.refs.node }}{{ end }}",
        "{{ with .Target.x }}{{ else }}{{ .Target.refs.node }}{{ end }}",
        "{{ index .Target.refs .#0 }}",
        r#"{{ "node" | index .Target.refs }}"#,
        r#"{{ hasKey .Target.refs "node" }}"#,
        r#"{{ (dig "x" .Target.refs dict).node }}"#,
        "{{ (or .Target.x .Target).refs.node }}",
        "{{ $a := 0 }}{{ $b := 0 }}{{ range .Keys }}{{ $a.node }}{{ $a = $b }}{{ $b = $.Target.refs }}{{ end }}",
        r#"{{ define "t" }}{{ .refs.node }}{{ end }}{{ template "t" .Target }}"#,
    ] {
        assert!(reads(source), "{source}");
    }
    for source in [
        "node",
        "{{ .Namespace }} {{ .#0 }} {{ toJson .Target.spec }} {{ .Target.refs.namespace.node }}",
        r#"{{ index .Target "refs" "namespace" }} {{ index .Target.labels .#0 }} {{ get .Target "kind" }}"#,
        r#"{{ .Target | dig "metadata" "name" "none" }} {{ hasKey .Target "spec" }}"#,
        "{{ with .Target }}{{ .kind }}{{ end }}",
        "{{ range $i, $c := .Target.spec.containers }}{{ . }}{{ $c.refs.node }}{{ end }}",
        "{{ $refs := .Target.refs }}{{ $refs.namespace }}",
        r#"{{ define "t" }}{{ . }}{{ end }}{{ template "t" .Target.spec }}"#,
    ] {
        assert!(!reads(source), "{source}");
    }
    assert!(compile("{{ .Namespace }}").may_read(&[]));
    assert!(!compile("{{ 1 }}").may_read(&[]));
}

#[test]
fn a_derived_password_is_that_of_the_master_password_algorithm() {
    let source = r#"{{ derivePassword 2 "maximum" "open sesame" "ada" "stile.dev" }}"#;
    assert_eq!(on_record(source, &json!({})), "D8#TPKkD*GkIt@$tC1cW");
}

#[test]
fn a_certificate_and_a_key_are_told_apart_by_their_outline() {
    let pem = |label, der: &[u8]| {
        format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64.encode(der))
    };
    let certificate = pem("CERTIFICATE", &[0x30, 7, 0x30, 0, 0x30, 0, 3, 1, 0]);
    let key = pem("PRIVATE KEY", &[0x30, 7, 2, 1, 0, 0x30, 0, 4, 0]);
    let source =
        "{{ with buildCustomCert (b64enc .Target.a) (b64enc .Target.b) }}{{ .Cert }}{{ .Key }}{{ end }}";
    assert_eq!(on_record(source, &json!({"a": certificate, "b": key})), format!("{certificate}{key}"));
    assert!(on_record(source, &json!({"a": key, "b": key})).contains("holds no certificate"));
    assert!(on_record(source, &json!({"a": certificate, "b": certificate})).contains("holds no private key"));
}

#[test]
fn a_uuid_is_of_version_4() {
    let source = r#"{{ uuidv4 | regexMatch `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$` }}"#;
    assert_eq!(on_record(source, &json!({})), "true");
}
