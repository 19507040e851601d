//! Only the API server is told the path under which reviews are answered.

use serde_json::json;
use stile_e2e::{called_path, free_port, review_status, secret_in};

use crate::backend;
use crate::world::*;

crate::tests![
    a_review_is_answered_only_under_the_secret_path,
    the_path_that_an_outage_gave_away_stops_working,
    the_path_is_hidden_in_the_errors_that_stile_gets,
];

/// The path of the first mutating entry.
fn path(world: &World) -> String {
    called_path(&world.entries()[0])
}

/// What a forged review gets.
fn status(world: &World, path: &str) -> u16 {
    if !backend::is_kind() {
        let entry = world.entries().remove(0);
        let url = entry["clientConfig"]["url"].as_str().unwrap();
        return review_status(&url.replace(&called_path(&entry), path)).unwrap();
    }
    let proxy = "/api/v1/namespaces/stile-system/services/https:stile:443/proxy";
    let answer = world.attempt(&format!("create --raw {proxy}{path} -f -"), stile_e2e::REVIEW);
    assert!(answer.succeeded || answer.stderr.contains("(NotFound)"), "{answer:?}");
    if answer.succeeded { 200 } else { 404 }
}

fn a_review_is_answered_only_under_the_secret_path(world: &mut World) {
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    for route in
        ["/mutate", "/validate", "/validate/enforced", "/validate/tried", "/mutate/converted", "/binding"]
    {
        assert_eq!(status(world, route), 404, "{route}");
    }
    let path = path(world);
    let secret = secret_in(&path).unwrap();
    assert_eq!(status(world, &path), 200);
    for guess in ["0".repeat(32), secret.split_at(31).0.to_owned(), format!("{secret}0"), String::new()] {
        assert_eq!(status(world, &path.replace(secret, &guess)), 404, "{guess}");
    }
    assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"]["colour"], "red");
    for text in [world.stile.log(), world.stile.metrics().unwrap(), world.run("get modrules -o json")] {
        assert!(!text.contains(secret), "{text}");
    }
}

fn the_path_that_an_outage_gave_away_stops_working(world: &mut World) {
    let stamp = "resourceSelectors: [{apiVersion: v1, kind: ConfigMap}],
        overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/stamp, value: x}]}}]";
    world.enforce(&kinitiras("OverridePolicy", "stamp", stamp));
    world.stile.stop().unwrap();
    let leaked = path(world);
    assert_has(&world.refusal("create -f -", &config_map("name: a")), &leaked);

    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
    world.eventually("the leaked path to be refused", || {
        assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"]["stamp"], "x");
        std::thread::sleep(std::time::Duration::from_millis(500));
        status(world, &leaked) == 404
    });
    assert_eq!(status(world, &path(world)), 200);
}

/// A dead webhook under Stile's path stands in for a call to Stile that fails while Stile writes a status.
fn the_path_is_hidden_in_the_errors_that_stile_gets(world: &mut World) {
    let path = path(world);
    let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["modrules/status"]});
    let dead = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "unreachable"},
        "webhooks": [{
            "name": "unreachable.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": format!("https://127.0.0.1:{}{path}", free_port().unwrap())},
            "rules": [rule],
        }],
    });
    world.create(&dead.to_string());
    world.create(&labelling("paint", "ConfigMap", "colour", "red"));
    let failure = || {
        let mut lines =
            world.logged("cannot write the status").into_iter().map(|line| line["cause"].to_string());
        lines.find(|cause| cause.contains("unreachable.example.com"))
    };
    world.eventually("the status to be refused", || failure().is_some());
    world.run("delete validatingwebhookconfiguration unreachable");
    assert_has(&failure().unwrap(), "/(hidden)/validate");
    assert!(!world.stile.log().contains(secret_in(&path).unwrap()));
}
