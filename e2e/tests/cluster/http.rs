//! Values from HTTP services.

use serde_json::json;
use stile_e2e::{CANARY, Service};

use crate::references::{copying, got};
use crate::world::*;

crate::tests![a_service_gives_values_or_fails_only_its_rule, an_unlisted_host_is_reported_with_its_flag];

fn start_service(world: &World) -> Service {
    Service::start_on(world.stile.host(), None).unwrap()
}

fn calling(kind: &str, name: &str, http: &str) -> String {
    let policy = copying(kind, name, &format!("from: http, path: body.value, http: {{{http}}}"));
    // A busy machine may take more than the default second, which only one policy is here to test.
    let patient = "metadata: {annotations: {stile.dev/http-timeout: 5s}, ";
    if name == "slow" { policy } else { policy.replacen("metadata: {", patient, 1) }
}

fn a_service_gives_values_or_fails_only_its_rule(world: &mut World) {
    let (service, unlisted) = (start_service(world), start_service(world));
    let (url, host) = (&service.url, &service.host);
    world.restart(&["--allow-http-host", host, "--log-level=trace"]);
    let auth = format!("auth: {{authUrl: '{url}/login', username: user, password: {CANARY}-password}}");
    let policies = [
        ("private", format!("url: '{url}/private', {auth}")),
        ("moved", format!("url: '{url}/redirect?to=/private', {auth}")),
        ("away", format!("url: '{url}/redirect?to={}/x'", unlisted.url)),
        ("slow", format!("url: '{url}/slow?key={CANARY}'")),
        ("broken", format!("url: '{url}/broken', header: {{X-Api-Key: {CANARY}}}")),
        ("huge", format!("url: '{url}/huge', auth: {{staticToken: {CANARY}}}")),
    ];
    assert_eq!(
        world.enforce(&policies.map(|(name, http)| calling("ClusterOverridePolicy", name, &http)).concat()),
        ""
    );
    let (private, logins) = (Ok(json!("private")), || service.requests("/login").len());

    assert_eq!((got(world, "private", ""), logins()), (private.clone(), 1));
    assert_eq!(
        (got(world, "private", ""), logins(), service.requests("/private").len()),
        (private.clone(), 1, 2)
    );
    service.revoke_tokens();
    assert_eq!((got(world, "private", ""), logins()), (private.clone(), 2));
    assert_eq!(got(world, "moved", ""), private);

    for (name, cause) in [
        ("slow", format!("{host} did not answer within 1s")),
        ("broken", format!("{host} answered 500 Internal Server Error")),
        ("huge", format!("the reply of {host} is larger than 1048576 bytes")),
        (
            "away",
            format!(
                "{host} redirected, but the host is not allowed: run Stile with --allow-http-host {}",
                unlisted.host
            ),
        ),
    ] {
        let denial = got(world, name, "").unwrap_err();
        assert_has(
            &denial,
            &format!(
                "ClusterOverridePolicy {name} could not be evaluated: spec.overrideRules[0].overriders.template.valueRef: {cause}"
            ),
        );
        assert!(!denial.contains(CANARY), "{denial}");
    }
    assert_eq!(unlisted.requests("/").len(), 0);
    assert_eq!(got(world, "private", ""), private);

    let statuses: String = world.get("clusteroverridepolicies")["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|policy| policy["status"].to_string())
        .collect();
    assert_has(&statuses, &format!("{url}/private"));
    for text in [statuses, world.stile.log(), world.stile.metrics().unwrap()] {
        assert!(!text.contains(CANARY), "{text}");
    }
}

fn an_unlisted_host_is_reported_with_its_flag(world: &mut World) {
    let service = start_service(world);
    let flag = format!("--allow-tenant-http-host {}", service.host);
    world.restart(&["--allow-http-host", &service.host]);
    let policy = calling("OverridePolicy", "tenant", &format!("url: '{}/a'", service.url));
    let selector = format!("kind: Secret, namespace: {}", world.namespace());
    assert_has(&world.enforce(&policy.replace("kind: Secret", &selector)), &flag);
    assert_has(&world.wait_for_warnings("overridepolicy tenant"), &flag);
    assert_has(&got(world, "tenant", "").unwrap_err(), &flag);
    assert_eq!(service.requests("/").len(), 0);

    world.restart(&["--allow-tenant-http-host", &service.host]);
    world.wait_for_no_warnings("overridepolicy tenant");
    assert_eq!(got(world, "tenant", ""), Ok(json!("/a")));
}
