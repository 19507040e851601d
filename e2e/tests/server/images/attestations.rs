//! Attestations that the real cosign 2 and 3 have made.

use super::*;

const SCAN: &str = "https://scanner.example/v1";

fn attesting(name: &str, key: &str) -> Value {
    let clean = json!({"key": "{{ critical }}", "operator": "Equals", "value": 0, "message": "{{ image.tag }} is vulnerable"});
    let attestation =
        json!({"type": SCAN, "attestors": [{"entries": [by_key(key)]}], "conditions": [{"all": [clean]}]});
    verifying(name, json!({"attestations": [attestation]}))
}

fn attesting_in_cel(name: &str, key: &str) -> Value {
    let attestor =
        json!({"name": "own", "cosign": {"key": {"data": key}, "ctlog": {"insecureIgnoreTlog": true}}});
    let validations = json!([
        {"expression": "images.containers.all(it, verifyAttestationSignatures(it, attestations.scan, [attestors.own]) > 0)"},
        {"expression": "images.containers.all(it, extractPayload(it, attestations.scan).predicate.critical == 0)",
            "message": "it is vulnerable"},
    ]);
    let attestations = json!([{"name": "scan", "intoto": {"type": SCAN}}]);
    cel_policy(
        "ImageValidatingPolicy",
        name,
        json!({"attestors": [attestor], "attestations": attestations, "validations": validations}),
    )
}

fn an_attestation_must_meet_its_conditions(version: u8) {
    let registry = Registry::start().unwrap();
    let [key, _] = ["own", "other"].map(|name| registry.generate_key(name).unwrap());
    let [clean, _, _, copied] =
        ["clean", "faulty", "foreign", "copied"].map(|tag| registry.push(&format!("app:{tag}"), "").unwrap());
    for (key, name, critical) in
        [("own", "app:clean", 0), ("own", "app:faulty", 3), ("other", "app:foreign", 0)]
    {
        registry.attest(version, key, name, SCAN, &json!({"critical": critical})).unwrap();
    }
    let suffix = if version == 2 { ".att" } else { "" };
    registry
        .crane(&format!("tag {}/app:{} {}", registry.host, tag_of(&clean, suffix), tag_of(&copied, suffix)))
        .unwrap();
    let policies =
        [attesting("rule", &key), attesting_in_cel("cel", &key), trusting("signature", by_key(&key))];
    let server = serving(&policies, &OPEN);
    let at = |tag: &str| format!("{}/app:{tag}", registry.host);

    for name in ["rule", "cel"] {
        assert_eq!(server.pinned(name, &at("clean")), format!("{}@{clean}", at("clean")));
        server.assert_refuses(name, &at("faulty"), "is vulnerable");
        server.assert_refuses(name, &at("foreign"), "a signature is by another key");
        server.assert_refuses(name, &at("copied"), "a signature is for another digest");
    }
    for list in ["initContainers", "ephemeralContainers"] {
        let mut pod = pod("rule", &at("clean"));
        pod["spec"][list] = json!([{"name": "more", "image": at("faulty")}]);
        assert!(server.admit(pod).unwrap_err().contains("faulty is vulnerable"), "{list}");
    }
    // To attest something of an image is not to sign it.
    server.assert_refuses("signature", &at("clean"), "it has no signature");
}

#[test]
fn an_attestation_of_cosign_2_must_meet_its_conditions() {
    an_attestation_must_meet_its_conditions(2);
}

#[test]
fn an_attestation_of_cosign_3_must_meet_its_conditions() {
    an_attestation_must_meet_its_conditions(3);
}

#[test]
fn a_new_attestation_soon_counts() {
    let registry = Registry::start().unwrap();
    let (key, image) = (registry.generate_key("own").unwrap(), format!("{}/app:1", registry.host));
    registry.push("app:1", "").unwrap();
    registry.attest(2, "own", "app:1", SCAN, &json!({"critical": 0})).unwrap();
    let server = serving(&[attesting("rule", &key)], &OPEN);
    server.pinned("rule", &image);

    registry.attest(2, "own", "app:1", SCAN, &json!({"critical": 3})).unwrap();
    let denial = stile_e2e::wait_for("the new scan", || Ok(server.admit(pod("rule", &image)).err()));
    assert!(denial.unwrap().contains("is vulnerable"));
}

#[test]
fn every_page_of_referrers_counts() {
    let registry = Registry::start().unwrap();
    let (key, digest) = (registry.generate_key("own").unwrap(), registry.push("app:1", "").unwrap());
    let list =
        || Store(&registry, "app").get(&format!("manifests/{}", tag_of(&digest, "")))["manifests"].take();
    registry.attest(3, "own", "app:1", SCAN, &json!({"critical": 0})).unwrap();
    let first = list();
    registry.attest(3, "own", "app:1", SCAN, &json!({"critical": 3})).unwrap();
    let second = Vec::from_iter(list().as_array().unwrap().iter().filter(|it| **it != first[0]).cloned());
    let front = |has_more: bool| {
        let (real, first, second) = (registry.host.clone(), first.clone(), second.clone());
        Front::start(move |request| match &request.target {
            target if target.ends_with("?page=2") => Answer::new(200, json!({"manifests": second})),
            target if target.contains("/referrers/") && has_more => {
                Answer::new(200, json!({"manifests": first}))
                    .with("link", format!("<{target}?page=2>; rel=\"next\""))
            }
            target if target.contains("/referrers/") => Answer::new(200, json!({"manifests": first})),
            _ => request.pass_to(&real),
        })
    };
    let (server, whole, paged) = (serving(&[attesting("rule", &key)], &OPEN), front(false), front(true));
    server.pinned("rule", &format!("{}/app:1", whole.host));
    server.assert_refuses("rule", &format!("{}/app:1", paged.host), "1 is vulnerable");
}
