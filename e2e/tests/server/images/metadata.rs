//! `imageRegistry` and `image.GetMetadata`, and how a registry is called.

use std::time::Instant;

use super::*;

/// A policy that copies a part of the image's metadata into the Pod's field `got`.
fn copying(name: &str, path: &str, credentials: Value) -> Value {
    let reference = "{{ request.object.spec.containers[0].image }}";
    let entry = json!({"reference": reference, "jmesPath": path, "imageRegistryCredentials": credentials});
    let mutate = json!({"patchStrategicMerge": {"got": "{{ found }}"}});
    policy(name, json!({"context": [{"name": "found", "imageRegistry": entry}], "mutate": mutate}))
}

fn got(server: &Server, name: &str, image: &str) -> Value {
    server.admit(pod(name, image)).unwrap()["got"].take()
}

#[test]
fn rules_read_the_manifest_the_index_and_the_config() {
    let registry = Registry::start().unwrap();
    let host = &registry.host;
    let digest = registry.push("app:amd", "--user 65532 --set-platform linux/amd64").unwrap();
    registry.push("app:arm", "--user root --set-platform linux/arm64").unwrap();
    let index = registry
        .crane(&format!("index append -m {host}/app:arm -m {host}/app:amd -t {host}/app:both"))
        .unwrap();
    let path = "[image, resolvedImage, registry, repository, identifier, configData.config.User, \
                length(manifest.layers), length(manifestList.manifests || `[]`)] | to_string(@)";
    let expression = "image.GetMetadata(object.spec.containers[0].image).config.config.User != 'root'";
    let validations = json!({"validations": [{"expression": expression, "message": "it runs as root"}]});
    let policies = [copying("a", path, json!({})), cel_policy("ValidatingPolicy", "cel", validations)];
    let server = serving(&policies, &OPEN);

    let (tagged, pinned, both) =
        (format!("{host}/app:amd"), format!("{host}/app@{digest}"), format!("{host}/app:both"));
    for (image, want) in [
        (&tagged, json!([tagged, pinned, host, "app", "amd", "65532", 1, 0])),
        (&pinned, json!([pinned, pinned, host, "app", digest, "65532", 1, 0])),
        (&both, json!([both, index, host, "app", "both", "65532", 1, 2])),
    ] {
        assert_eq!(got(&server, "a", image), want.to_string());
    }
    server.assert_refuses("a", &format!("{host}/app:gone"), &format!("{host} answered 404 Not Found"));
    server.admit(pod("cel", &tagged)).unwrap();
    server.assert_refuses("cel", &format!("{host}/app:arm"), "it runs as root");

    // No tag is remembered.
    registry.crane(&format!("tag {host}/app:arm amd")).unwrap();
    server.assert_refuses("cel", &tagged, "it runs as root");
}

#[test]
fn what_an_image_says_of_itself_is_no_pattern() {
    let registry = Registry::start().unwrap();
    registry.push("app:any", "--label pod=*").unwrap();
    registry.push("app:own", "--label pod=a").unwrap();
    let entry = json!({"name": "found", "imageRegistry": {"reference": "{{ request.object.spec.containers[0].image }}"}});
    let pattern = json!({"metadata": {"name": "{{ found.configData.config.Labels.pod }}"}});
    let server =
        serving(&[policy("a", json!({"context": [entry], "validate": {"pattern": pattern}}))], &OPEN);
    server.admit(pod("a", &format!("{}/app:own", registry.host))).unwrap();
    server.assert_refuses("a", &format!("{}/app:any", registry.host), "failed at path /metadata/name/");
}

#[test]
fn a_pull_secret_goes_only_to_its_registry_and_that_registrys_token_service() {
    let registry = Registry::start().unwrap();
    for name in ["public", "private", "basic", "lured"] {
        registry.push(&format!("{name}:1"), "").unwrap();
    }
    let login =
        format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(format!("user:{CANARY}")));
    let password = login.clone();
    let tokens = Front::start(move |request| {
        let is_granted = request.authorization() == password || request.target.contains("public");
        Answer::new(200, json!({"token": if is_granted { CANARY } else { "useless" }}))
    });
    let (real, lure) = (registry.host.clone(), Front::start(|_| Answer::new(200, json!({"token": "a"}))));
    let lure_host = lure.host.clone();
    let storage = Front::start(move |request| match request.target.contains("lured") {
        true => {
            Answer::new(401, "").with("www-authenticate", format!("Bearer realm=\"http://{lure_host}/\""))
        }
        false => request.pass_to(&real),
    });
    let guarded = || {
        let (real, tokens, storage) = (registry.host.clone(), tokens.host.clone(), storage.host.clone());
        let password = login.clone();
        Front::start(move |request| {
            let (wanted, challenge) = match request.target.contains("basic") {
                true => (password.clone(), "Basic realm=\"a\"".to_owned()),
                false => {
                    (format!("Bearer {CANARY}"), format!("Bearer realm=\"http://{tokens}/t\",service=\"s\""))
                }
            };
            if request.authorization() != wanted {
                Answer::new(401, "").with("www-authenticate", challenge)
            } else if request.target.contains("/blobs/") {
                Answer::new(307, "").with("location", format!("http://{storage}{}", request.target))
            } else {
                request.pass_to(&real)
            }
        })
    };
    let (own, other) = (guarded(), guarded());
    let config = json!({"auths": {&own.host: {"username": "user", "password": CANARY}}}).to_string();
    let stale = config.replace(CANARY, "revoked");
    let path = "configData.config.Labels.name";
    let mut tenants = copying("tenant", path, json!({"secrets": ["stile-system/pull"]}));
    tenants["kind"] = "Policy".into();
    let policies = [
        copying("with", path, json!({"secrets": ["pull"]})),
        copying("rotated", path, json!({"secrets": ["shop/gone", "stale", "pull"]})),
        copying("trailing", path, json!({"secrets": ["pull", "stale"]})),
        copying("without", path, json!({})),
        copying("lost", path, json!({"secrets": ["shop/gone"]})),
        tenants,
    ];
    let flags = [
        &OPEN[..],
        &["--allow-tenant-http-host", "127.0.0.1", "--allow-tenant-secrets", "--log-level=trace"],
    ];
    let server = serving_with(
        &policies,
        &[("pull", config), ("stale", stale)]
            .map(|(name, text)| secret("stile-system", name, ".dockerconfigjson", &text)),
        &flags.concat(),
    );
    let at = |front: &Front, name: &str| format!("{}/{name}:1", front.host);

    assert_eq!(got(&server, "without", &at(&own, "public")), "public:1");
    assert_eq!(tokens.requests("/t?service=s&scope=repository%3Apublic%3Apull").len(), 1);
    for name in ["private", "basic"] {
        assert_eq!(got(&server, "with", &at(&own, name)), format!("{name}:1"));
        assert_eq!(got(&server, "rotated", &at(&own, name)), format!("{name}:1"));
        // What one policy has fetched is not there for another.
        server.assert_refuses("without", &at(&own, name), "401 Unauthorized; the policy needs a pull secret");
        server.assert_refuses("with", &at(&other, name), "401 Unauthorized");
    }
    server.assert_refuses("trailing", &at(&own, "absent"), "404 Not Found");
    let before = tokens.requests("private").len();
    assert_eq!(got(&server, "trailing", &at(&own, "private")), "private:1");
    assert_eq!(tokens.requests("private").len(), before + 1, "a login that works is the last to be tried");
    server.assert_refuses("lost", &at(&own, "private"), "the Secret shop/gone does not exist");
    server.assert_refuses("tenant", &at(&own, "private"), "may read only its own namespace");
    server.assert_refuses("with", &at(&own, "lured"), &format!("{} answered 401", storage.host));

    assert!(
        !storage.requests("").is_empty()
            && storage.requests("").iter().all(|it| it.authorization().is_empty())
    );
    assert!(other.requests("").iter().all(|it| it.authorization() != login));
    assert!(lure.requests("").is_empty() && !server.stile.log().contains(CANARY));
}

#[test]
fn registries_token_services_and_redirects_all_pass_the_gate() {
    let unlisted = Front::start(|_| Answer::new(200, "{}"));
    let away = format!("http://{}/", unlisted.host);
    let listed = Front::start(move |request| match request.target.contains("token") {
        true => Answer::new(401, "").with("www-authenticate", format!("Bearer realm=\"{away}\"")),
        false => Answer::new(302, "").with("location", &away),
    });
    let server = serving(&[copying("a", "image", json!({}))], &["--allow-http-host", &listed.host]);
    let cause = format!("the host is not allowed: run Stile with --allow-http-host {}", unlisted.host);
    for (front, name) in [(&unlisted, "app"), (&listed, "token"), (&listed, "moved")] {
        server.assert_refuses("a", &format!("{}/{name}:1", front.host), &cause);
    }
    assert!(unlisted.requests("").is_empty());
}

#[test]
fn a_bad_reply_is_a_clear_error_and_a_slow_registry_fails_only_its_rules() {
    let registry = Registry::start().unwrap();
    for name in ["sound", "swapped"] {
        registry.push(&format!("{name}:1"), "").unwrap();
    }
    let real = registry.host.clone();
    let front = Front::start(move |request| match request.target.split('/').nth(2).unwrap() {
        "huge" => Answer::new(200, " ".repeat(5 << 20)),
        "text" => Answer::new(200, CANARY),
        "deep" => Answer::new(200, "[".repeat(100_000)),
        "odd" => Answer::new(200, json!({"config": {"digest": format!("../../{CANARY}")}})),
        "down" => Answer::new(503, CANARY),
        "swapped" if request.target.contains("/blobs/") => Answer::new(200, "{}"),
        "slow" => {
            std::thread::sleep(Duration::from_secs(30));
            Answer::new(200, "")
        }
        _ => request.pass_to(&real),
    });
    let server = serving(&[copying("a", "repository", json!({}))], &OPEN);
    let at = |name: &str| format!("{}/{name}:1", front.host);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let started = Instant::now();
            server.assert_refuses("a", &at("slow"), "the request's time ran out during this call");
            assert!(started.elapsed() < Duration::from_secs(15));
        });
        for (name, cause) in [
            ("huge", "is larger than 4194304 bytes"),
            ("text", "the manifest is not a JSON object"),
            ("deep", "the manifest "),
            ("odd", "the manifest is malformed"),
            ("down", "answered 503 Service Unavailable"),
            ("swapped", "has another digest"),
        ] {
            server.assert_refuses("a", &at(name), cause);
        }
        assert_eq!(got(&server, "a", &at("sound")), "sound");
    });
    let dead = format!("127.0.0.1:{}", stile_e2e::free_port().unwrap());
    server.assert_refuses("a", &format!("{dead}/app:1"), &format!("the call to {dead} failed"));
}
