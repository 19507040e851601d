//! Signatures that the real cosign 2 and 3 have made with keys.

use openssl::bn::BigNumContext;
use openssl::ec::{EcKey, PointConversionForm};
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::rsa::Rsa;

use super::*;

const OTHER_KEY: &str = "a signature is by another key, or what it signs was changed";

fn validating(name: &str, key: &str) -> Value {
    let attestor =
        json!({"name": "own", "cosign": {"key": {"data": key}, "ctlog": {"insecureIgnoreTlog": true}}});
    let expression = "images.containers.all(image, verifyImageSignatures(image, [attestors.own]) > 0)";
    let spec =
        json!({"attestors": [attestor], "validations": [{"expression": expression, "message": "unsigned"}]});
    cel_policy("ImageValidatingPolicy", name, spec)
}

/// Copies the signature of one digest to another. With `is_changed`, what is signed then names that other digest.
fn forge(store: &Store<'_>, version: u8, (from, to): (&str, &str), is_changed: bool) {
    let change = |text: String| {
        if is_changed { text.replace(&from.replace("sha256:", ""), &to.replace("sha256:", "")) } else { text }
    };
    if version == 3 {
        let mut bundle = store.bundle(from);
        let statement = decode_block(bundle["dsseEnvelope"]["payload"].as_str().unwrap()).unwrap();
        bundle["dsseEnvelope"]["payload"] =
            encode_block(change(String::from_utf8(statement).unwrap()).as_bytes()).into();
        return store.put_bundle(to, &bundle);
    }
    let mut layer = store.get(&format!("manifests/{}", tag_of(from, ".sig")))["layers"][0].take();
    let payload = change(store.get(&format!("blobs/{}", layer["digest"].as_str().unwrap())).to_string());
    let blob = store.put_blob(layer["mediaType"].as_str().unwrap(), &payload);
    json_patch::merge(&mut layer, &blob);
    store.put_layer(&tag_of(to, ".sig"), layer);
}

fn only_the_signed_image_is_admitted(version: u8) {
    let registry = Registry::start().unwrap();
    let [key, _] = ["own", "other"].map(|name| registry.generate_key(name).unwrap());
    let [signed, _, _, copied, changed] = ["signed", "unsigned", "foreign", "copied", "changed"]
        .map(|tag| registry.push(&format!("app:{tag}"), "").unwrap());
    registry.sign(version, "own", "app:signed", "").unwrap();
    registry.sign(version, "other", "app:foreign", "").unwrap();
    forge(&Store(&registry, "app"), version, (&signed, &copied), false);
    forge(&Store(&registry, "app"), version, (&signed, &changed), true);
    let logged = trusting("logged", json!({"keys": {"publicKeys": key}}));
    let server = serving(&[trusting("rule", by_key(&key)), validating("cel", &key), logged], &OPEN);
    let at = |tag: &str| format!("{}/app:{tag}", registry.host);

    for name in ["rule", "cel"] {
        assert_eq!(server.pinned(name, &at("signed")), format!("{}@{signed}", at("signed")));
        for (tag, cause) in [
            ("unsigned", "it has no signature"),
            ("foreign", OTHER_KEY),
            ("copied", "a signature is for another digest"),
            ("changed", OTHER_KEY),
            ("absent", "404 Not Found"),
        ] {
            for list in ["containers", "initContainers", "ephemeralContainers"] {
                let mut pod = pod(name, &at("signed"));
                pod["spec"][list] = json!([{"name": "more", "image": at(tag)}]);
                pod["metadata"]["annotations"] =
                    json!({"kyverno.io/verify-images": json!({at(tag): "pass"}).to_string()});
                for outcome in
                    [server.admit(pod.clone()), server.call("/validate", pod).map_err(|_| cause.to_owned())]
                {
                    assert!(
                        outcome.as_ref().is_err_and(|it| it.contains(cause)),
                        "{name}, {tag}, {list}: {outcome:?}"
                    );
                }
            }
        }
        // The runtime goes by the digest, whatever tag stands before it.
        server.assert_refuses(name, &format!("{}@{copied}", at("signed")), "for another digest");
    }
    server.assert_refuses("logged", &at("signed"), "a signature has no entry of a transparency log");
}

#[test]
fn only_the_image_that_cosign_2_has_signed_is_admitted() {
    only_the_signed_image_is_admitted(2);
}

#[test]
fn only_the_image_that_cosign_3_has_signed_is_admitted() {
    only_the_signed_image_is_admitted(3);
}

#[test]
fn a_tag_that_moves_between_the_calls_gets_nothing_in() {
    let registry = Registry::start().unwrap();
    let key = registry.generate_key("own").unwrap();
    let [signed, _] = ["signed", "unsigned"].map(|tag| registry.push(&format!("app:{tag}"), "").unwrap());
    registry.sign(2, "own", "app:signed", "").unwrap();
    let attestors = json!([{"entries": [by_key(&key)]}]);
    let unpinned =
        verifying("unpinned", json!({"attestors": attestors, "mutateDigest": false, "verifyDigest": false}));
    let server = serving(&[trusting("rule", by_key(&key)), validating("cel", &key), unpinned], &OPEN);
    let moving = format!("{}/app:moving", registry.host);
    let admit = |name: &str, before: &str, after: &str| {
        let point = |tag| registry.crane(&format!("tag {}/app:{tag} moving", registry.host)).unwrap();
        point(before);
        let mutated = server.call("/mutate", pod(name, &moving)).unwrap();
        point(after);
        server.call("/validate", mutated).map(|mut pod| pod["spec"]["containers"][0]["image"].take())
    };
    for name in ["rule", "cel"] {
        assert_eq!(admit(name, "signed", "unsigned"), Ok(format!("{moving}@{signed}").into()));
        assert!(admit(name, "unsigned", "unsigned").unwrap_err().contains("it has no signature"));
        assert!(admit(name, "unsigned", "signed").unwrap_err().contains("missing digest"));
        // Another webhook may put the tag back.
        assert!(server.call("/validate", pod(name, &moving)).unwrap_err().contains("missing digest"));
    }
    assert_eq!(admit("unpinned", "signed", "signed"), Ok(moving.clone().into()));
    assert!(admit("unpinned", "signed", "unsigned").unwrap_err().contains("it has no signature"));
}

#[test]
fn five_hundred_pods_of_one_image_cost_one_verification() {
    let registry = Registry::start().unwrap();
    let key = registry.generate_key("own").unwrap();
    registry.push("app:1", "").unwrap();
    registry.sign(2, "own", "app:1", "").unwrap();
    let real = registry.host.clone();
    let front = Front::start(move |request| {
        // The first requests must all come while the first verification is under way.
        std::thread::sleep(Duration::from_millis(if request.target.ends_with(".sig") { 300 } else { 0 }));
        request.pass_to(&real)
    });
    let attestors = json!([{"entries": [by_key(&key)]}]);
    let policies = [
        trusting("a", by_key(&key)),
        verifying("uncached", json!({"attestors": attestors, "useCache": false})),
    ];
    let (server, image) = (serving(&policies, &OPEN), format!("{}/app:1", front.host));
    std::thread::scope(|scope| {
        for _ in 0..10 {
            scope.spawn(|| (0..50).for_each(|_| drop(server.pinned("a", &image))));
        }
    });
    assert_eq!([".sig", "/blobs/"].map(|part| front.requests(part).len()), [1, 1]);
    (0..2).for_each(|_| drop(server.pinned("uncached", &image)));
    // Each Pod is verified before it gets its digest, and after.
    assert_eq!(front.requests(".sig").len(), 5);
}

#[test]
fn keys_come_from_secrets_and_signatures_from_other_repositories_with_their_annotations() {
    let registry = Registry::start().unwrap();
    let (key, host) = (registry.generate_key("own").unwrap(), &registry.host);
    let [two, _] = ["two", "three"].map(|tag| registry.push(&format!("app:{tag}"), "").unwrap());
    registry.sign(2, "own", "app:two", "-a team=shop").unwrap();
    registry.sign(3, "own", "app:three", "-a team=shop").unwrap();
    registry.crane(&format!("copy {host}/app:two {host}/mirror:two")).unwrap();
    let with = |field: &str, value: Value| {
        let mut attestor = by_key(&key);
        attestor[field] = value;
        attestor
    };
    let in_secret =
        |name| json!({"secret": {"namespace": "keys", "name": name}, "rekor": {"ignoreTlog": true}});
    let policies = [
        trusting("shop", with("annotations", json!({"team": "shop"}))),
        trusting("bank", with("annotations", json!({"team": "bank"}))),
        trusting("elsewhere", with("repository", format!("{host}/app").into())),
        trusting("secret", with("keys", in_secret("own"))),
        trusting("reference", by_key("k8s://keys/own")),
        trusting("lost", with("keys", in_secret("gone"))),
    ];
    let server = serving_with(&policies, &[secret("keys", "own", "cosign.pub", &key)], &OPEN);
    for image in ["two", "three"].map(|tag| format!("{host}/app:{tag}")) {
        for name in ["shop", "secret", "reference"] {
            server.pinned(name, &image);
        }
        server.assert_refuses("bank", &image, "a signature lacks the annotation team=bank");
        server.assert_refuses("lost", &image, "the Secret keys/gone does not exist");
    }
    let mirrored = format!("{host}/mirror:two");
    assert_eq!(server.pinned("elsewhere", &mirrored), format!("{mirrored}@{two}"));
    server.assert_refuses("shop", &mirrored, "it has no signature");
}

#[test]
fn the_replica_set_of_an_older_deployment_is_verified_and_needs_no_digest() {
    let registry = Registry::start().unwrap();
    let key = registry.generate_key("own").unwrap();
    let _ = ["app:signed", "app:unsigned"].map(|name| registry.push(name, "").unwrap());
    registry.sign(2, "own", "app:signed", "").unwrap();
    let mut policy = trusting("rule", by_key(&key));
    policy["spec"]["rules"][0]["match"]["resources"]["kinds"] = json!(["ReplicaSet"]);
    let server = serving(&[policy], &OPEN);
    let denial = |tag: &str, user: &str| {
        let template = pod("rule", &format!("{}/app:{tag}", registry.host));
        let mut review =
            review("ReplicaSet", json!({"metadata": {"name": "rule"}, "spec": {"template": template}}));
        review["request"]["kind"]["group"] = "apps".into();
        review["request"]["name"] = "rule".into();
        review["request"]["userInfo"] = json!({"username": user});
        server.ask("/validate", review)["status"]["message"].as_str().map(str::to_owned)
    };
    let controller = "system:serviceaccount:kube-system:deployment-controller";

    assert_eq!(denial("signed", controller), None);
    assert!(denial("unsigned", controller).unwrap().contains("it has no signature"));
    assert!(denial("signed", "alice").unwrap().contains("missing digest"));
}

#[test]
fn either_key_of_a_secret_will_do() {
    let registry = Registry::start().unwrap();
    let keys = ["old", "new", "other"].map(|name| {
        let key = registry.generate_key(name).unwrap();
        registry.push(&format!("app:{name}"), "").unwrap();
        registry.sign(2, name, &format!("app:{name}"), "").unwrap();
        key
    });
    let both = secret("keys", "both", "cosign.pub", &keys[..2].join("\n"));
    let server = serving_with(&[trusting("rule", by_key("k8s://keys/both"))], &[both], &OPEN);
    let at = |tag: &str| format!("{}/app:{tag}", registry.host);
    server.pinned("rule", &at("old"));
    server.pinned("rule", &at("new"));
    server.assert_refuses("rule", &at("other"), OTHER_KEY);
}

#[test]
fn a_key_that_is_in_the_policy_and_in_a_secret_counts_once() {
    let registry = Registry::start().unwrap();
    let [one, two] = ["one", "two"].map(|name| registry.generate_key(name).unwrap());
    let _ = ["app:once", "app:twice"].map(|name| registry.push(name, "").unwrap());
    for (version, key, name) in [(2, "one", "app:once"), (2, "one", "app:twice"), (3, "two", "app:twice")] {
        registry.sign(version, key, name, "").unwrap();
    }
    let mut cel = validating("cel", &one);
    let both = json!({"key": {"kms": "k8s://keys/both"}, "ctlog": {"insecureIgnoreTlog": true}});
    cel["spec"]["attestors"].as_array_mut().unwrap().push(json!({"name": "both", "cosign": both}));
    cel["spec"]["validations"][0]["expression"] =
        "verifyImageSignatures(images.containers[0], [attestors.own, attestors.both]) == 2".into();
    let entries = [by_key("k8s://keys/both"), by_key(&one)];
    let policies = [
        verifying("counted", json!({"attestors": [{"count": 2, "entries": entries}]})),
        verifying("all", json!({"attestors": [{"entries": entries}]})),
        cel,
    ];
    let server = serving_with(&policies, &[secret("keys", "both", "cosign.pub", &(one + &two))], &OPEN);
    let at = |tag: &str| format!("{}/app:{tag}", registry.host);
    server.assert_refuses("counted", &at("once"), "has 1: a signer who fits several of them counts once");
    server.pinned("counted", &at("twice"));
    server.pinned("all", &at("once"));
    server.assert_refuses("cel", &at("once"), "unsigned");
    server.pinned("cel", &at("twice"));
}

#[test]
fn a_second_key_that_is_damaged_or_is_the_first_respelt_is_no_second_signer() {
    let registry = Registry::start().unwrap();
    let [own, other] = ["own", "other"].map(|name| registry.generate_key(name).unwrap());
    registry.push("app:1", "").unwrap();
    registry.sign(2, "own", "app:1", "").unwrap();
    let point = EcKey::public_key_from_pem(own.as_bytes()).unwrap();
    let bits = point.public_key().to_bytes(
        point.group(),
        PointConversionForm::COMPRESSED,
        &mut BigNumContext::new().unwrap(),
    );
    let der = point.public_key_to_der().unwrap();
    // The algorithm stays, between the two lengths that get shorter.
    let compressed =
        encode_block(&[&[0x30, 0x39], &der[2..23], &[0x03, 0x22, 0x00], &bits.unwrap()[..]].concat());
    let compressed = format!("-----BEGIN PUBLIC KEY-----\n{compressed}\n-----END PUBLIC KEY-----");
    assert!(PKey::public_key_from_pem(compressed.as_bytes()).is_ok());
    let texts = [
        ("dash", format!("{own}{}", other.replacen('-', "", 1))),
        ("start", format!("{}{own}", other.split_once('\n').unwrap().1)),
        ("end", format!("{own}{}", Vec::from_iter(other.lines().take(2)).join("\n"))),
        ("spaces", format!("{own}{}", other.replace(' ', "\u{a0}"))),
        ("encoded", format!("{own}{}", encode_block(other.as_bytes()))),
        ("reference", format!("{own}k8s://keys/other")),
        ("compressed", format!("{own}{compressed}")),
    ];
    let mut policies = Vec::from_iter(texts.iter().map(|(name, text)| trusting(name, by_key(text))));
    policies.push(trusting(
        "labelled",
        by_key(&format!("# The key of CI, {}\n{own}\nIt is not for people.", "0a".repeat(32))),
    ));
    policies.push(trusting("secret", by_key("k8s://keys/damaged")));
    let server = serving_with(&policies, &[secret("keys", "damaged", "cosign.pub", &texts[0].1)], &OPEN);
    let image = format!("{}/app:1", registry.host);
    for (name, _) in texts {
        server.assert_refuses(
            name,
            &image,
            "it needs 2 of 2 attestors, and has 1: a public key of the policy",
        );
    }
    server.pinned("labelled", &image);
    server.pinned("secret", &image);
    assert_eq!(server.stile.log().matches("is damaged, and verifies nothing").count(), 6);
}

#[test]
fn keys_of_each_algorithm_verify_what_both_cosigns_sign() {
    let registry = Registry::start().unwrap();
    let keys = [
        ("rsa", PKey::from_rsa(Rsa::generate(2048).unwrap())),
        ("p384", PKey::ec_gen("secp384r1")),
        ("ed25519", PKey::generate_ed25519()),
    ];
    let policies = keys.map(|(name, key)| {
        let public = registry.import_key(name, &key.unwrap().private_key_to_pem_pkcs8().unwrap()).unwrap();
        for version in [2, 3] {
            registry.push(&format!("{name}:{version}"), "").unwrap();
            registry.sign(version, name, &format!("{name}:{version}"), "").unwrap();
        }
        trusting(name, by_key(&public))
    });
    let server = serving(&policies, &OPEN);
    for (name, other) in [("rsa", "p384"), ("p384", "ed25519"), ("ed25519", "rsa")] {
        for version in [2, 3] {
            let image = format!("{}/{name}:{version}", registry.host);
            server.pinned(name, &image);
            server.assert_refuses(other, &image, OTHER_KEY);
        }
    }
}

#[test]
fn a_registry_whose_certificate_is_not_trusted_is_no_outage() {
    let mut policy = trusting("rule", by_key(&super::sigstore::Key::new().public()));
    policy["spec"]["failurePolicy"] = "Ignore".into();
    // Stile's own certificate is one that no system trusts.
    let stranger = serving(std::slice::from_ref(&policy), &[]);
    let image = format!("{}/app:1", stranger.stile.url.trim_start_matches("https://"));
    serving(&[policy], &OPEN).assert_refuses("rule", &image, "certificate verify failed");
}

#[test]
fn a_named_hash_rules_out_the_others() {
    let (registry, key) = (Registry::start().unwrap(), super::sigstore::Key::new());
    let store = Store(&registry, "app");
    for (tag, hash) in [("256", MessageDigest::sha256()), ("512", MessageDigest::sha512())] {
        let digest = registry.push(&format!("app:{tag}"), "").unwrap();
        let payload = json!({"critical": {"image": {"docker-manifest-digest": digest}}}).to_string();
        let mut layer = store.put_blob("application/vnd.dev.cosign.simplesigning.v1+json", &payload);
        let signature = encode_block(&key.sign_over(hash, payload.as_bytes()));
        layer["annotations"] = json!({"dev.cosignproject.cosign/signature": signature});
        store.put_layer(&tag_of(&digest, ".sig"), layer);
    }
    let naming = |name: &str| {
        let mut attestor = by_key(&key.public());
        attestor["signatureAlgorithm"] = name.into();
        trusting(name, attestor)
    };
    let mut cel = validating("cel", &key.public());
    cel["spec"]["attestors"][0]["cosign"]["key"]["hashAlgorithm"] = "sha512".into();
    let server = serving(&[naming("sha256"), naming("sha512"), cel], &OPEN);
    let at = |tag: &str| format!("{}/app:{tag}", registry.host);

    server.pinned("sha256", &at("256"));
    server.pinned("sha256", &at("512"));
    for name in ["sha512", "cel"] {
        server.pinned(name, &at("512"));
        server.assert_refuses(name, &at("256"), "over another hash than the policy names");
    }
}

#[test]
fn an_outage_that_is_passed_over_keeps_no_signed_image_out() {
    let (registry, down) = (Registry::start().unwrap(), Front::start(|_| Answer::new(503, "")));
    let key = registry.generate_key("own").unwrap();
    registry.push("app:1", "").unwrap();
    registry.sign(2, "own", "app:1", "").unwrap();
    let mut policies = [trusting("rule", by_key(&key)), validating("cel", &key)];
    policies.iter_mut().for_each(|policy| policy["spec"]["failurePolicy"] = "Ignore".into());
    let server = serving(&policies, &OPEN);
    for name in ["rule", "cel"] {
        let mut both = pod(name, &format!("{}/app:1", registry.host));
        both["spec"]["initContainers"] = json!([{"name": "first", "image": format!("{}/app:1", down.host)}]);
        assert_eq!(server.admit(both.clone()), Ok(both));
    }
}

#[test]
fn a_registry_that_hangs_is_not_waited_for_once_for_each_attestor() {
    let registry = Registry::start().unwrap();
    let digest = registry.push("app:1", "").unwrap();
    let (arrivals, arrived) = std::sync::mpsc::channel();
    let hanging = Front::start(move |_| {
        _ = arrivals.send(std::time::Instant::now());
        std::thread::sleep(Duration::from_secs(5));
        Answer::new(503, "")
    });
    let keys = Vec::from_iter((0..8).map(|_| super::sigstore::Key::new().public()));
    let mut cel = validating("cel", &keys[0]);
    for (number, key) in keys.iter().enumerate().skip(1) {
        let attestor = json!({"name": format!("k{number}"), "cosign": {"key": {"data": key}}});
        cel["spec"]["attestors"].as_array_mut().unwrap().push(attestor);
    }
    cel["spec"]["validations"][0]["expression"] = "true".into();
    let any = json!({"attestors": [{"count": 1, "entries": [by_key(&keys.concat())]}]});
    let mut policies = [verifying("rule", any), cel];
    for policy in &mut policies {
        policy["spec"]["failurePolicy"] = "Ignore".into();
        policy["metadata"]["annotations"]["stile.dev/http-timeout"] = "2s".into();
    }
    let server = serving(&policies, &OPEN);
    for name in ["rule", "cel"] {
        let mut both = pod(name, &format!("{}/app@{digest}", registry.host));
        both["spec"]["initContainers"] =
            json!([{"name": "first", "image": format!("{}/app@{digest}", hanging.host)}]);
        assert!(server.call("/validate", both).unwrap_err().contains("it has no signature"), "{name}");
        let times = Vec::from_iter(arrived.try_iter());
        assert!(times[times.len() - 1] - times[1] < Duration::from_secs(4), "{name}: {times:?}");
    }
}

#[test]
fn a_policy_that_fails_open_does_so_only_for_an_outage() {
    let front = Front::start(|request| match request.target.split('/').nth(2).unwrap() {
        "down" => Answer::new(503, ""),
        "text" => Answer::new(200, CANARY),
        "private" => Answer::new(401, ""),
        "many" | "large" if request.target.ends_with(".sig") => {
            let (count, size) = if request.target.contains("many") { (101, 1) } else { (1, 17 << 20) };
            let media_type = "application/vnd.dev.cosign.simplesigning.v1+json";
            let layer = json!({"mediaType": media_type, "size": size, "digest": digest_of("")});
            Answer::new(200, json!({"layers": vec![layer; count]}))
        }
        _ => Answer::new(200, "{}"),
    });
    let key = super::sigstore::Key::new().public();
    let mut policies = [trusting("rule", by_key(&key)), validating("cel", &key)];
    policies.iter_mut().for_each(|policy| policy["spec"]["failurePolicy"] = "Ignore".into());
    let server = serving(&policies, &["--allow-http-host", &front.host]);
    let at = |name: &str| format!("{}/{name}:1", front.host);
    for name in ["rule", "cel"] {
        assert_eq!(server.pinned(name, &at("down")), at("down"));
        server.assert_refuses(name, &at("text"), "the manifest is not a JSON object");
        server.assert_refuses(name, &at("private"), "401 Unauthorized");
        server.assert_refuses(name, &at("many"), "it has more than 100 signatures");
        server.assert_refuses(name, &at("large"), "its signatures are larger than 16777216 bytes");
        server.assert_refuses(name, "127.0.0.1:1/app:1", "the host is not allowed");
        server.assert_refuses(name, &at("App"), "an image is named by");
        // One image's outage must not carry another past the check.
        let mut both = pod(name, &at("unsigned"));
        both["spec"]["initContainers"] = json!([{"name": "first", "image": at("down")}]);
        assert!(server.admit(both).unwrap_err().contains("it has no signature"));
    }
}
