//! What `verifyImages` and an ImageValidatingPolicy make of canned images. The tests of `stile serve` have real signatures.

use super::*;

#[test]
fn the_suites_about_images_pass() {
    run_in(Path::new(env!("CARGO_MANIFEST_DIR")), "test tests/images", b"")
        .assert_ends(0, " passed, 0 failed\n");
}

#[test]
fn an_image_that_a_suite_does_not_list_fails_its_case() {
    let suite = include_str!("../../../examples/tests/image-metadata.yaml").replacen(
        "app:1\", configData",
        "app:2\", configData",
        1,
    );
    let run = stile("test suite.yaml", &[("suite.yaml", &suite)], "");
    run.assert_ends(1, "`images` does not have registry.example/app:1");
}

#[test]
fn a_result_in_a_suite_of_kyvernos_is_skipped_only_if_it_needs_a_registry() {
    let rule = |name: &str, more: &str| {
        format!(
            "{{name: {name}, match: {{resources: {{kinds: [Pod]}}}}, verifyImages: [{{imageReferences: ['*'], required: false, failureAction: Enforce, {more}}}]}}"
        )
    };
    let policy = |name: &str, more: &str| {
        format!(
            "---\n{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: {name}}}, spec: {{rules: [{}]}}}}\n",
            rule("r", more)
        )
    };
    let policies = policy("pin", "") + &policy("digest", "mutateDigest: false");
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: 'a.example/app:1'}]}}";
    let suite = "{policies: [p.yaml], resources: [pod.yaml], results: [
        {policy: pin, rule: r, resources: [web], result: pass}, {policy: digest, rule: r, resources: [web], result: fail}]}";
    let run = stile(
        "test kyverno-test.yaml",
        &[("kyverno-test.yaml", suite), ("p.yaml", &policies), ("pod.yaml", pod)],
        "",
    );
    run.assert_ends(0, "it needs the registry of a.example/app:1");
    run.assert_ends(0, "1 passed, 0 failed");
}
