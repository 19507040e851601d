//! Policies and templates that are refused when they are applied.

use super::*;

/// Just under the limit on a policy.
const LARGEST: usize = 250 << 10;

fn applying(policy: Value, refusal: &'static str) -> Excess {
    let group = policy["apiVersion"].as_str().unwrap().split('/').next().unwrap().to_owned();
    let mut review = review(policy["kind"].as_str().unwrap(), policy.clone());
    review["request"]["kind"]["group"] = json!(group);
    Excess { route: "/validate", ..Excess::mutating("", review, refusal) }
}

fn matching(criteria: impl IntoIterator<Item = Value>) -> Value {
    mod_rule("a", &Vec::from_iter(criteria), json!([{"op": "remove", "path": "/a"}]))
}

fn regex(pattern: String) -> Value {
    json!({"select": "$.a", "matchRegex": pattern})
}

fn merging(value: Value) -> Value {
    kyverno("a", "mutate", json!({"patchStrategicMerge": {"a": value}}))
}

fn template(text: String) -> Value {
    let parameters =
        json!({"type": "object", "properties": {"a": {"type": "array", "items": {"type": "string"}}}});
    json!({
        "apiVersion": "stile.dev/v1alpha1",
        "kind": "PolicyTemplate",
        "metadata": {"name": "a"},
        "spec": {"parameters": parameters, "template": text},
    })
}

#[test]
fn a_policy_past_a_limit_is_refused() {
    let parentheses = nested("(", "a", ")", 10_000);
    let many_regexes = (0..1000).map(|number| regex(format!("(abcdefghij){{1000}}{number}")));
    let in_selects =
        (0..1000).map(|number| json!({"select": format!(r#"$.a =~ "(abcdefghij){{1000}}{number}""#)}));
    let chain: String = (0..300).map(|link| format!("a{link}: a{} + 1\n", link + 1)).collect();
    let together = "the regular expressions of one policy may take 32 MiB together";
    assert_refused([
        (
            "size",
            applying(
                rendering("a", &"a".repeat(3 << 20)),
                "the limit of 262144 bytes for a policy was exceeded",
            ),
        ),
        ("values", applying(merging(vec![0; 300_000].into()), "the limit of 250000 values was exceeded")),
        (
            "faults",
            applying(
                mod_rule("a", &[], vec![json!({"op": "a"}); 5000].into()),
                "(a denial is cut at 65536 bytes)",
            ),
        ),
        (
            "select",
            applying(
                matching([json!({"select": nested("(", "1", ")", 10_000)})]),
                "the select nests more than 100 deep",
            ),
        ),
        (
            "Go template",
            applying(
                rendering("a", &format!("{{{{ {} }}}}", nested("(", "1", ")", 10_000))),
                "the template is nested more than 40 deep",
            ),
        ),
        (
            "CUE",
            applying(
                overriding([json!({"cue": format!("a: {parentheses}")})]),
                "a program may nest 100 levels",
            ),
        ),
        (
            "JMESPath",
            applying(
                merging(format!("{{{{ {parentheses} }}}}").into()),
                "the expression nests more than 100 levels deep",
            ),
        ),
        ("depth of a regex", applying(matching([regex(parentheses)]), "groups nest more than 50 deep")),
        (
            "size of a regex",
            applying(matching([regex("a{999}".repeat(999))]), "the regular expression is too large"),
        ),
        (
            "depth of CUE",
            applying(
                overriding([json!({"cue": chain + "a300: 0\npatches: []"})]),
                "the depth limit was exceeded",
            ),
        ),
        ("regexes", applying(matching(many_regexes), together)),
        ("regexes in selects", applying(matching(in_selects), together)),
    ]);
}

#[test]
fn a_template_past_a_limit_is_refused() {
    assert_refused([
        (
            "size",
            applying(template("#".repeat(200_000)), "the limit of 131072 bytes for a template was exceeded"),
        ),
        (
            "expressions",
            applying(template("{{a}}".repeat(25_000)), "the limit of 2000 expressions was exceeded"),
        ),
        (
            "blocks",
            applying(
                template(nested("{{#if a}}", "", "{{/if}}", 500)),
                "the limit of 16 blocks inside each other",
            ),
        ),
        (
            "branches",
            applying(
                template("#".repeat(100_000) + &"{{#if a}}{{else}}{{/if}}".repeat(64)),
                "the limit of 2097152 for a template's bytes times its branches",
            ),
        ),
        (
            "brackets",
            applying(
                template(format!("{{{{not {}}}}}", nested("(not ", "a", ")", 5000))),
                "the limit of 32 brackets",
            ),
        ),
    ]);
}

#[test]
fn files_whose_template_renders_too_much_are_not_loaded() {
    let server = Server::limited("", &[]);
    let looping = |body: &str| template(nested("{{#each @root.a}}", body, "{{/each}}", 4));
    for (template, parameters, refusal) in [
        (looping(""), 100, "the limit of 50000 rendering steps was exceeded"),
        (looping(&"#".repeat(1000)), 100, "the limit of 1048576 rendered bytes was exceeded"),
        (looping(""), 20_000, "the limit of 65536 bytes was exceeded"),
    ] {
        let mut template = template;
        let text = format!(
            "{}\n# {}",
            rendering("b", "x").to_string().replace('}', " }"),
            template["spec"]["template"].as_str().unwrap()
        );
        template["spec"]["template"] = json!(text);
        let instance = json!({
            "apiVersion": "stile.dev/v1alpha1",
            "kind": "ClusterTemplatePolicy",
            "metadata": {"name": "a"},
            "spec": {"template": "a", "parameters": {"a": vec!["a"; parameters]}},
        });
        server.within_limits(refusal, || {
            std::fs::write(server.policy_file(), documents([template, instance])).unwrap();
            let logged =
                stile_e2e::wait_for(refusal, || Ok(server.stile.log().contains(refusal).then_some(())));
            assert!(logged.is_ok(), "{:.4000}", server.stile.log());
        });
    }
}

#[test]
#[ignore = "it takes a minute in a debug build: see docs/limits.md"]
fn the_costliest_policies_are_judged_in_time() {
    let for_pods =
        |policy: Value| serde_json::from_str(&policy.to_string().replace("ConfigMap", "Pod")).unwrap();
    let wide = |value: Value| {
        for_pods(kyverno("a", "mutate", json!({"patchStrategicMerge": {"spec": {"a": value}}})))
    };
    let branches = "{{#if a}}{{else}}{{/if}}".repeat(15);
    let long_line = format!("# {}{}", "é".repeat(55_000), "{{a}}".repeat(1_800));
    let policy = merging(vec![0; 60_000].into()).to_string().replace('}', " }");
    let allowed = r#""allowed":true"#;
    assert_refused([
        ("Go template", applying(rendering("a", &"{{1}}".repeat(LARGEST / 5)), allowed)),
        (
            "select",
            applying(matching([json!({"select": format!("${}", ".a".repeat(LARGEST / 2))})]), allowed),
        ),
        ("CUE", applying(overriding([json!({"cue": format!("a: {}", list("1", LARGEST / 2))})]), "allowed")),
        ("values", applying(wide(vec![0; LARGEST / 2].into()), allowed)),
        ("variables", applying(wide("{{@}}".repeat(LARGEST / 5).into()), allowed)),
        (
            "regexes",
            applying(matching((0..1000).map(|number| regex(format!(r"\pL{{100}}{number}")))), "together"),
        ),
        ("a long line", applying(template(long_line + &branches), "it gives no policy")),
        ("branches", applying(template(format!("{policy}\n{branches}")), "allowed")),
    ]);
}
