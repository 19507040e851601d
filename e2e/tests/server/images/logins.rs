//! Policies with several pull secrets, of which some do not work.

use super::*;

fn basic(user: &str) -> String {
    format!("Basic {}", encode_block(format!("{user}:p").as_bytes()))
}

/// A Secret with the name of its user.
fn pull_secret(front: &Front, user: &str) -> Value {
    let config = json!({"auths": {&front.host: {"username": user, "password": "p"}}});
    secret("stile-system", user, ".dockerconfigjson", &config.to_string())
}

fn failing_open(mut policy: Value, secrets: &[&str]) -> Value {
    policy["spec"]["failurePolicy"] = "Ignore".into();
    policy["spec"]["rules"][0]["verifyImages"][0]["imageRegistryCredentials"] = json!({"secrets": secrets});
    policy
}

#[test]
fn a_login_that_cannot_see_the_repository_hides_no_signature_and_one_that_is_down_admits_no_image() {
    let registry = Registry::start().unwrap();
    let key = registry.generate_key("own").unwrap();
    let [signed, unsigned] = ["app:signed", "app:unsigned"].map(|name| registry.push(name, "").unwrap());
    registry.sign(3, "own", "app:signed", "").unwrap();
    let real = registry.host.clone();
    let front = Front::start(move |request| match request.authorization() {
        login if login == basic("reader") => request.pass_to(&real),
        login if login == basic("blind") => Answer::new(404, ""),
        login if login == basic("throttled") => Answer::new(429, ""),
        _ => Answer::new(401, "").with("www-authenticate", "Basic realm=\"a\""),
    });
    let secrets = ["reader", "blind", "throttled"].map(|user| pull_secret(&front, user));
    let lists = [("later", ["blind", "throttled", "reader"]), ("first", ["reader", "throttled", "gone"])];
    let policies = lists.map(|(name, secrets)| failing_open(trusting(name, by_key(&key)), &secrets));
    let server = serving_with(&policies, &secrets, &OPEN);
    for name in ["later", "first"] {
        // By digest, so that the first thing to be asked for is a signature.
        server.assert_refuses(name, &format!("{}/app@{unsigned}", front.host), "it has no signature");
        server.pinned(name, &format!("{}/app@{signed}", front.host));
        let tagged = format!("{}/app:signed", front.host);
        assert_eq!(server.pinned(name, &tagged), format!("{tagged}@{signed}"));
    }
    // A login that hangs would otherwise use up the request's time, once for each thing that is missing.
    assert_eq!(front.requests("").iter().filter(|it| it.authorization() == basic("throttled")).count(), 1);
}

#[test]
fn a_login_that_hangs_is_waited_for_once_where_signatures_are_in_another_repository() {
    let registry = Registry::start().unwrap();
    registry.push("app:1", "").unwrap();
    let front = Front::start(|request| match request.authorization() {
        login if login == basic("blind") => Answer::new(404, ""),
        login if login == basic("hanging") => {
            std::thread::sleep(Duration::from_secs(8));
            Answer::new(503, "")
        }
        _ => Answer::new(401, "").with("www-authenticate", "Basic realm=\"a\""),
    });
    let mut attestor = by_key(&super::sigstore::Key::new().public());
    attestor["repository"] = format!("{}/signatures", front.host).into();
    let mut policy = failing_open(trusting("rule", attestor), &["hanging", "blind"]);
    policy["metadata"]["annotations"]["stile.dev/http-timeout"] = "4s".into();
    let server = serving_with(&[policy], &["hanging", "blind"].map(|user| pull_secret(&front, user)), &OPEN);
    server.assert_refuses("rule", &format!("{}/app:1", registry.host), "it has no signature");
    assert_eq!(front.requests("").iter().filter(|it| it.authorization() == basic("hanging")).count(), 1);
}
