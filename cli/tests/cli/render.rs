use super::*;

const POLICY: &str = r#"
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: a}
spec:
  overrideRules:
    - overriders:
        template:
          type: labels
          path: team
          valueRef:
            from: http
            path: body.team
            http:
              url: https://user:canary@api.example/teams/{{metadata.name}}?key=canary
              params: {key: canary}
              header: {X-Api-Key: canary}
              body: {key: canary}
              auth: {authUrl: 'https://login.example/?key=canary', username: canary, password: canary, token: canary}
        cue: |
          processing: http: {method: "GET", url: "https://api.example/", request: header: Authorization: "canary"}
          patches: []
"#;

#[test]
fn rendered_rules_hold_no_credentials() {
    let run = stile("render -", &[], POLICY);
    assert_eq!(run.status, 0, "{run:?}");
    for shown in [
        "setText: valueRef",
        "https://api.example/teams/{{metadata.name}}?...",
        "X-Api-Key",
        "https://login.example/",
    ] {
        assert!(run.stdout.contains(shown), "{shown} is not in {}", run.stdout);
    }
    assert!(!(run.stdout + &run.stderr).contains("canary"));
}

#[test]
fn every_example_loads_with_no_warning() {
    let run = stile("render examples/policies -p examples/kinitiras -p examples/kyverno", &[], "");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert!(
        run.stdout.starts_with("---\nid:\n  kind: ModRule\n  namespace: kubemod-system\n"),
        "{}",
        run.stdout
    );
}
