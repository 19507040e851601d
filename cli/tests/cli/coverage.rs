//! `stile test` tells which rules no case has matched.

use crate::stile;

const POLICY: &str = "\
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p}
spec:
  rules:
    - {name: pods, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {pattern: {spec: {hostname: a}}}}
    - name: named
      match: {any: [{resources: {kinds: [Pod]}}]}
      preconditions: [{key: '{{ request.object.spec.hostname }}', operator: Equals, value: b}]
      mutate: {patchStrategicMerge: {spec: {subdomain: b}}}
";
const DEPLOYMENT: &str =
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {hostname: a}}}}";
const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {hostname: b}}";

fn suite(policy: &str, resource: &str) -> String {
    format!(
        "apiVersion: stile.dev/v1alpha1\nkind: PolicyTest\npolicies: [{policy}]\n\
         cases: [{{name: c, resource: {resource}, expect: {{allowed: true}}}}]\n"
    )
}

#[test]
fn a_rule_that_no_case_matches_is_listed_and_can_fail_the_run() {
    let files = [("p.yaml", POLICY), ("a.yaml", &suite("p.yaml", DEPLOYMENT))];
    let ending = "no case ClusterPolicy p: mutate rule named (a.yaml)\nthe cases match 1 of 2 rules\n";
    for (flag, status) in [("--coverage", 0), ("--require-coverage", 1)] {
        let run = stile(&format!("test a.yaml {flag}"), &files, "");
        assert!(run.status == status && run.stdout.ends_with(ending), "{run:#?}");
    }
    let junit = stile("test a.yaml --require-coverage -o junit", &files, "").stdout;
    assert_eq!(junit.matches(r#"<failure message="no case matches this rule">"#).count(), 1, "{junit}");
    stile("test a.yaml --require-coverage --filter c", &files, "").assert_could_not_run("--filter");
}

#[test]
fn suites_add_up_unless_their_policies_only_share_a_name() {
    let (other, first) = (POLICY.replace("subdomain: b", "subdomain: c"), suite("p.yaml", DEPLOYMENT));
    for (policy, status, count) in [("p.yaml", 0, "2 of 2"), ("q.yaml", 1, "3 of 4")] {
        let files =
            [("p.yaml", POLICY), ("q.yaml", &other), ("a.yaml", &first), ("b.yaml", &suite(policy, POD))];
        let run = stile("test a.yaml b.yaml --require-coverage", &files, "");
        assert!(run.status == status && run.stdout.contains(count), "{run:#?}");
    }
}

#[test]
fn an_instance_is_one_policy_whatever_its_parameters() {
    let run = stile("test examples/tests/library/required-labels.yaml --require-coverage", &[], "");
    assert!(run.status == 0 && !run.stdout.contains("match 0 of"), "{run:#?}");
}

#[test]
fn a_skip_in_a_suite_of_kyvernos_is_no_match() {
    let suite = "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: k}\npolicies: [p.yaml]\n\
        resources: [d.yaml]\nresults:\n- {policy: p, rule: autogen-pods, resources: [d], result: pass}\n\
        - {policy: p, rule: autogen-named, resources: [d], result: skip}\n";
    let files = [("p.yaml", POLICY), ("d.yaml", DEPLOYMENT), ("kyverno-test.yaml", suite)];
    let run = stile("test kyverno-test.yaml --coverage", &files, "");
    let ending = "mutate rule named (kyverno-test.yaml)\nthe cases match 1 of 2 rules\n";
    assert!(run.status == 0 && run.stdout.ends_with(ending), "{run:#?}");
}
