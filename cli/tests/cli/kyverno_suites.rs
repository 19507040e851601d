//! `stile test`, with suites in Kyverno's format. Kyverno 1.17.1 passes those of `tests/kyverno`, apart from `old`,
//! whose spellings it no longer reads.

use super::*;

fn samples() -> String {
    format!("{}/tests/kyverno", env!("CARGO_MANIFEST_DIR"))
}

/// Runs the sample `current` with these further lines in place of its results.
fn with(lines: &str) -> Run {
    let files =
        ["policies", "resources", "exception", "values", "user", "with-team", "kyverno-test"].map(|name| {
            let text = std::fs::read_to_string(format!("{}/current/{name}.yaml", samples())).unwrap();
            let replaced = text.split_once("results:").map(|(head, _)| format!("{head}{lines}\n"));
            (format!("{name}.yaml"), replaced.unwrap_or(text))
        });
    stile("test kyverno-test.yaml", &files.each_ref().map(|(name, text)| (&**name, &**text)), "")
}

fn with_result(fields: &str) -> Run {
    with(&format!("results: [{{{fields}}}]"))
}

#[test]
fn suites_of_today_and_of_old_pass() {
    let run = |name: &str| stile(&format!("test {}/{name}", samples()), &[], "");
    run("current").assert_ends(0, "\n21 passed, 0 failed\n");
    run("old").assert_ends(0, "ok      old/images/pinned/Pod/lab/debug\n2 passed, 0 failed\n");
}

#[test]
fn a_result_for_a_policy_in_cel_is_about_the_whole_policy() {
    let run = stile(&format!("test {}/cel --require-coverage", samples()), &[], "");
    run.assert_ends(0, "\n13 passed, 0 failed\n");

    let folder = format!("{}/cel", samples());
    for (fields, complaint) in [
        (
            "policy: pinned, isValidatingPolicy: true, resources: [loose], result: pass",
            "is fail, but should be pass",
        ),
        (
            "policy: pinned, isValidatingPolicy: true, resources: [web], result: fail",
            "is pass, but should be fail",
        ),
        ("policy: pinned, isValidatingPolicy: true, resources: [debug], result: pass", "covers it"),
        ("policy: replicas, isValidatingAdmissionPolicy: true, resources: [big], result: pass", "at most 3"),
    ] {
        let suite = format!(
            "{{policies: [{folder}/policies.yaml], resources: [{folder}/resources.yaml], exceptions: [{folder}/exceptions.yaml],
              paramResources: [{folder}/params.yaml], context: {folder}/context.yaml, results: [{{{fields}}}]}}"
        );
        stile("test kyverno-test.yaml", &[("kyverno-test.yaml", &suite)], "").assert_ends(1, complaint);
    }
}

#[test]
fn a_global_context_entry_may_be_among_the_policies() {
    let policies = "
apiVersion: kyverno.io/v2
kind: GlobalContextEntry
metadata: {name: maps}
spec: {kubernetesResource: {version: v1, resource: configmaps}, projections: [{name: names, jmesPath: '[].data.name'}]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p}
spec:
  rules:
    - name: r
      match: {resources: {kinds: [Namespace]}}
      context: [{name: names, globalReference: {name: maps.names}}]
      validate: {deny: {conditions: [{key: '{{ request.object.metadata.name }}', operator: AnyIn, value: '{{ names }}'}]}}";
    let folder = format!("{}/mixed", samples());
    let suite = format!(
        "{{policies: [p.yaml], resources: [{folder}/resources.yaml], clusterResources: [{folder}/cluster.yaml], results: [
          {{policy: p, rule: r, resources: [shop], result: pass}}, {{policy: p, rule: r, resources: [root], result: fail}}]}}"
    );
    let files = [("kyverno-test.yaml", &*suite), ("p.yaml", policies)];
    stile("test kyverno-test.yaml", &files, "").assert_ends(0, "2 passed, 0 failed\n");
}

#[test]
fn what_stile_cannot_run_is_skipped_with_the_reason() {
    let run = stile(&format!("test {}/mixed", samples()), &[], "");
    let want = "\
skipped mixed/namespaces/signed/Namespace/shop: Stile cannot run `verifyImages[0].type`
ok      mixed/namespaces/not-reserved/Namespace/shop
ok      mixed/namespaces/not-reserved/Namespace/root
skipped mixed/short/Namespace/shop: Stile cannot run a AuthorizingPolicy of policies.kyverno.io/v1alpha1
";
    assert!(run.stdout.starts_with(want), "{run:#?}");

    let skip = stile(&format!("test {}/mixed --filter short -o junit", samples()), &[], "");
    skip.assert_ends(1, "<skipped message=\"Stile cannot run a AuthorizingPolicy");
    with("checks: [{assert: {status: pass}}]").assert_ends(1, "no test ran, since each was skipped");
    with("checks: [{assert: {status: pass}}]").assert_ends(1, "skipped current/checks[0]: Stile cannot run");
}

#[test]
fn a_policy_that_a_cluster_would_refuse_fails_its_suite() {
    for filter in ["", "--filter not-reserved"] {
        let run = stile(&format!("test {}/mixed {}/current {filter}", samples(), samples()), &[], "");
        run.assert_ends(1, "FAILED  mixed/namespaces (");
        run.assert_ends(1, "policies.yaml:1: in a cluster Stile would run no rule of this policy:");
        run.assert_ends(1, "spec.rules[0].verifyImages[0].type: Stile cannot verify");
        run.assert_ends(1, "kind: Stile cannot run a AuthorizingPolicy");
        run.assert_ends(1, "passed, 2 failed");
    }

    // The suite's values define a variable that a cluster would know nothing of.
    let rule = "{name: r, match: {resources: {kinds: [Pod]}}, validate: {pattern: {kind: '{{ wanted }}'}}}";
    let policy = format!(
        "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{rules: [{rule}]}}}}"
    );
    let suite = "{policies: [p.yaml], resources: [pod.yaml], values: {globalValues: {wanted: Pod}},
      results: [{policy: p, rule: r, result: pass}]}";
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}}";
    let run = stile(
        "test kyverno-test.yaml",
        &[("p.yaml", &policy), ("pod.yaml", pod), ("kyverno-test.yaml", suite)],
        "",
    );
    run.assert_ends(1, "1 passed, 1 failed");
}

#[test]
fn a_wrong_result_fails() {
    for (fields, complaint) in [
        ("policy: images, rule: pinned, resources: [batch], result: pass", "is fail, but should be pass: "),
        ("policy: images, rule: pinned, resources: [web], result: fail", "is pass, but should be fail"),
        (
            "policy: images, rule: pinned, resources: [debug], result: pass",
            "but should be pass: PolicyException lab/lab covers it",
        ),
        ("policy: images, rule: pinned, resources: [fresh], result: fail", "is skip, but should be fail"),
        ("policy: guard, rule: frozen, resources: [fresh], result: pass", "is skip, but should be pass"),
        ("policy: guard, rule: broken, resources: [fresh], result: fail", "the key `absent` is missing"),
        ("policy: images, rule: pinned, kind: Pod, result: pass", "1 passed, 2 failed"),
        ("policy: image, rule: pinned, resources: [web], result: skip", "has no policy image"),
        ("policy: images, rule: pined, resources: [web], result: skip", "has no rule pined"),
        ("policy: images, rule: pinned, resources: [shop/web], result: skip", "has no such resource"),
        (
            "policy: a-owner, rule: from-team, resources: [web], patchedResources: with-team.yaml, result: pass",
            "+    owner: payments@example.com",
        ),
    ] {
        with_result(fields).assert_ends(1, complaint);
    }
}

#[test]
fn a_result_that_checks_nothing_does_not_pass() {
    with_result("policy: a-owner, rule: from-team, resources: [batch], result: pass").assert_ends(
        1,
        "skipped current/a-owner/from-team/Pod/shop/batch: the rule is not for this resource",
    );
    with_result(
        "policy: a-owner, rule: from-team, resources: [web], patchedResources: user.yaml, result: pass",
    )
    .assert_ends(1, "`patchedResources` does not have this resource");
}

#[test]
fn a_value_stays_text_and_a_missing_one_leaves_the_default() {
    let with_values = |values: &str| {
        let result =
            "policy: z-team, rule: from-directory, resources: [web], patchedResources: with-team.yaml";
        with(&format!("values: {{globalValues: {{{values}}}}}\nresults: [{{{result}, result: pass}}]"))
    };
    with_values("").assert_ends(1, "+    team: nobody");
    with_values("directory: {data: {example.com/team: '{{ request.name }} $(a)'}}")
        .assert_ends(1, "+    team: \"{{ request.name }} $(a)\"");
    with_values("request.operation: BACKGROUND")
        .assert_ends(1, "cannot set `request.operation` to \"BACKGROUND\"");
}

#[test]
fn a_bad_suite_is_named() {
    with("").assert_ends(2, "kyverno-test.yaml:1: there are no `results`");
    with("result: []").assert_ends(2, "result: unknown field; did you mean `results`?");
    with("values: {globalValue: {}}").assert_ends(2, "did you mean `globalValues`?");
    with_result("policy: images, rule: pinned, result: passed").assert_ends(2, "must be one of pass, fail");
}

#[test]
fn a_suite_beside_its_policies_does_not_disturb_them() {
    let run = stile(&format!("render {}/current", samples()), &[], "");
    run.assert_ends(0, "from-directory");
}
