//! The estimate that a tenant is charged, against the memory that its policies really take. Alone in its process,
//! since it reads the process's own figures.
#![cfg(test)]
#![cfg(target_os = "linux")]

use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_dialect::{BYTES_PER_TENANT, Settings};
use stile_interrupter::{Templates, load};

/// Copies of each policy are loaded until they are charged this much.
const SAMPLE_BYTES: usize = 3 << 20;

fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_matches(|sign: char| !sign.is_ascii_digit()).parse::<usize>().unwrap() << 10
}

fn mod_rule(criterion: Value, value: &str) -> (PolicyKind, Value) {
    let patch = json!([{"op": "add", "path": "/metadata/labels/a", "value": value}]);
    (PolicyKind::MOD_RULE, json!({"type": "Patch", "match": [criterion], "patch": patch}))
}

fn kyverno(mut rule: Value) -> (PolicyKind, Value) {
    (rule["name"], rule["match"]) = ("a".into(), json!({"resources": {"kinds": ["Pod"]}}));
    (PolicyKind::POLICY, json!({"rules": [rule]}))
}

fn overriding(overriders: Value) -> (PolicyKind, Value) {
    let selectors = json!([{"apiVersion": "v1", "kind": "Pod"}]);
    (
        PolicyKind::OVERRIDE_POLICY,
        json!({"resourceSelectors": selectors, "overrideRules": [{"overriders": overriders}]}),
    )
}

fn shapes() -> Vec<(&'static str, (PolicyKind, Value))> {
    let pods = || json!({"select": "$.kind", "matchValue": "Pod"});
    let select = |text: String| mod_rule(json!({"select": text}), "a");
    let pattern = |text: &str| mod_rule(json!({"select": "$.a", "matchRegex": text}), "a");
    let checking = |value: Value| kyverno(json!({"validate": {"pattern": {"spec": {"a": value}}}}));
    let merging = |value: Value| kyverno(json!({"mutate": {"patchStrategicMerge": {"spec": {"a": value}}}}));
    let cue = |text: String| overriding(json!({"cue": format!("patches: []\n{text}")}));
    let each = |text: &str| String::from_iter((0..300).map(|number| text.replace('#', &number.to_string())));
    let keyed = |value: Value| Value::from_iter((0..300).map(|number| (format!("k{number}"), value.clone())));
    let condition = json!({"key": "{{request.name}}", "operator": "Equals", "value": "a"});
    let exception = json!({"policyName": "a", "ruleNames": ["a"]});
    let filters = json!({"any": vec![json!({"resources": {"kinds": ["Pod"], "names": ["a"]}}); 100]});
    vec![
        ("a ModRule", mod_rule(pods(), "a")),
        ("a Kyverno check", checking(json!({"b": "?*"}))),
        ("an override", overriding(json!({"plaintext": [{"op": "add", "path": "/a", "value": 1}]}))),
        (
            "an instance",
            (
                PolicyKind::TEMPLATE_POLICY,
                json!({"template": "required-labels", "parameters": {"labels": [{"key": "a"}]}}),
            ),
        ),
        (
            "an exception",
            (PolicyKind::POLICY_EXCEPTION, json!({"exceptions": [exception], "match": filters})),
        ),
        ("invalid", mod_rule(json!({"select": "$.a", "matchRegex": "a{100}"}), "{{")),
        ("a pattern", pattern("^[a-z]+-[0-9]+$")),
        ("Unicode classes", pattern(r"^[\pL\pN_-]{1,63}0$")),
        ("repeats", pattern("^(.{1,200})(abc){100}")),
        ("words", pattern(&(each("word#x|") + "a"))),
        ("steps of a select", select(format!("${}", each(".a")))),
        ("filters", select(format!("${}", each("[? @.a == 1]")))),
        ("listed values", mod_rule(json!({"select": "$.a", "matchValues": vec!["a"; 300]}), "a")),
        ("text", mod_rule(pods(), &each(&"a".repeat(100)))),
        ("a constant", mod_rule(pods(), &format!("[{}]", each("{a: [1]},")))),
        ("actions", mod_rule(pods(), &each("{{1}}"))),
        ("blocks", mod_rule(pods(), &each("{{if .a.b}}a{{(print 1)}}{{end}}"))),
        ("CUE fields", cue(each("a#: {b: 1}\n"))),
        ("CUE lists", cue(format!("a: [{}]", each("[1],")))),
        ("CUE references", cue(format!("object: _\na: [{}]", each("object.a#.b,")))),
        ("numbers", merging(vec![0; 300].into())),
        ("maps", merging(keyed(json!({"a": {"b": 1}})))),
        ("lists", checking(keyed(json!([[1]])))),
        ("alternatives", checking((each("#|") + "a").into())),
        ("places", merging(each("{{@}}").into())),
        ("variables", merging(keyed("{{request.object.spec.a}}".into()))),
        ("an expression", merging(format!("{{{{ request{} }}}}", each(" | [?a].b")).into())),
        ("conditions", kyverno(json!({"validate": {"deny": {"conditions": vec![condition; 100]}}}))),
        (
            "edits",
            overriding(
                json!({"plaintext": vec![json!({"op": "add", "path": "/a/b/c", "value": {"a": 1}}); 100]}),
            ),
        ),
        (
            "a long path",
            overriding(json!({"plaintext": [{"op": "add", "path": "/a".repeat(100), "value": 1}]})),
        ),
    ]
}

#[test]
fn a_tenant_is_charged_about_what_its_policies_take() {
    let (settings, templates) = (Settings::default(), Templates::default());
    // Nothing is dropped, or the next shape would fill its place.
    let (mut kept, mut misses) = (Vec::new(), Vec::new());
    for (name, (kind, spec)) in shapes() {
        let object = json!({"metadata": {"name": "a", "namespace": "shop"}, "spec": spec});
        let mut load_one = || {
            let (cost, loaded) = match load(kind, &object, &settings, &templates) {
                Ok(loaded) => (loaded.cost, loaded),
                Err(invalid) if name == "invalid" => (invalid.cost, invalid.placeholder(&settings)),
                Err(invalid) => panic!("{name}: {invalid}"),
            };
            kept.push(Box::new(loaded));
            cost.bytes()
        };
        let charged = load_one();
        let (count, before) = (SAMPLE_BYTES.div_ceil(charged), resident_bytes());
        for _ in 0..count {
            assert_eq!(load_one(), charged, "{name}");
        }
        let taken = resident_bytes().saturating_sub(before) / count;
        println!("{name}: charged {charged}, takes {taken}");
        let is_overcharged = name == "a ModRule" && 10_000 * charged > BYTES_PER_TENANT;
        misses.extend((taken > charged + charged / 5 || is_overcharged).then_some(name));
    }
    assert!(misses.is_empty(), "these are not charged what they take: {misses:?}");
}
