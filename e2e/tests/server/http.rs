//! What is sent to HTTP services, and what is not.

use std::time::{Duration, Instant};

use openssl::pkey::PKey;
use openssl::ssl::{SslAcceptor, SslMethod, SslVerifyMode};
use openssl::x509::X509;
use stile_controller::certificates::Bundle;
use stile_e2e::{CANARY, Service, wait_for};

use super::*;

const OPEN: [&str; 2] = ["--allow-http-host", "127.0.0.1"];

/// A policy for the ConfigMap of the same name.
fn policy(name: &str, mut annotations: Value, overriders: Value) -> String {
    // The default is a second, which a busy machine may need for any call.
    annotations["stile.dev/http-timeout"] = json!("15s");
    let selector = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name});
    let policy = json!({
        "apiVersion": "policy.kcloudlabs.io/v1alpha1",
        "kind": "ClusterOverridePolicy",
        "metadata": {"name": name, "annotations": annotations},
        "spec": {"resourceSelectors": [selector], "overrideRules": [{"overriders": overriders}]},
    });
    policy.to_string()
}

fn copying(path: &str, http: Value) -> Value {
    json!({"template": {"type": "labels", "path": "got", "valueRef": {"from": "http", "path": path, "http": http}}})
}

fn calling(name: &str, http: Value) -> String {
    policy(name, json!({}), copying("body.value", http))
}

impl Server {
    /// The value that is patched into a ConfigMap with this data, or the denial.
    fn got(&self, name: &str, data: Value) -> Result<Value, String> {
        let review = review("ConfigMap", json!({"metadata": {"name": name, "labels": {}}, "data": data}));
        let response = self.ask("/mutate", review);
        if let Some(denial) = response["status"]["message"].as_str() {
            assert!(!denial.contains(CANARY), "{denial}");
            return Err(denial.to_owned());
        }
        Ok(patch_of(&response)[0]["value"].clone())
    }

    #[track_caller]
    fn assert_fails(&self, name: &str, data: Value, cause: &str) {
        let denial = self.got(name, data).unwrap_err();
        assert!(denial.contains(cause), "{denial}");
    }
}

#[test]
fn a_request_is_sent_as_written_and_a_placeholder_stays_in_its_place() {
    let service = Service::start(None).unwrap();
    let http = json!({
        "method": "POST",
        "url": format!("{}/teams/{{{{data.team}}}}?fixed=1", service.url),
        "params": {"q": "{{ data.team }}!", "a b": "c"},
        "header": {"X-Own": "{{data.team}}", "Host": "elsewhere.example"},
        "body": {"text": "{{data.team}}"},
        "auth": {"staticToken": "fixed"},
    });
    let server = Server::start(&policy("a", json!({}), copying("/header/X-Served-By/0", http)), &OPEN);
    assert_eq!(server.got("a", json!({"team": "../x?y=ż&z#"})), Ok(json!("test")));

    let sent = service.requests("/").remove(0);
    let escaped = "..%2Fx%3Fy%3D%C5%BC%26z%23";
    assert_eq!(sent["target"], format!("/teams/{escaped}?fixed=1&a%20b=c&q={escaped}%21"));
    assert_eq!((&sent["method"], &sent["body"]), (&json!("POST"), &json!(r#"{"text":"{{data.team}}"}"#)));
    let headers = ["x-own", "host", "authorization"].map(|name| sent["headers"][name].clone());
    assert_eq!(headers, ["{{data.team}}", &service.host, "Bearer fixed"]);

    server.assert_fails("a", json!({"team": ".."}), "a placeholder would make `.` or `..` a segment");
    server.assert_fails("a", json!({"team": 7}), "{{data.team}} is a number, not a string");
    assert_eq!(server.got("a", json!({})), Ok(Value::Null));
    assert_eq!(service.requests("/").len(), 1);
}

#[test]
fn credentials_follow_a_redirect_only_within_their_origin() {
    let (first, second) = (Service::start(None).unwrap(), Service::start(None).unwrap());
    let redirected = |name: &str, query: String| {
        let header = json!({"X-Api-Key": CANARY, "Cookie": CANARY, "Accept": "application/json"});
        let url = format!("{}/redirect?{query}", first.url.replace("://", &format!("://user:{CANARY}@")));
        calling(
            name,
            json!({"method": "POST", "url": url, "header": header, "body": 1, "auth": {"staticToken": CANARY}}),
        )
    };
    let policies = [
        redirected("within", "status=307&to=/end".to_owned()),
        redirected("across", format!("to={}/end", second.url)),
        redirected("back", format!("to={}/redirect?to={}/back", second.url, first.url)),
        redirected("with-body", format!("status=308&to={}/leak", second.url)),
        redirected("endless", String::new()),
    ];
    let server = Server::start(&policies.concat(), &OPEN);
    for (name, end) in [("within", "/end"), ("across", "/end"), ("back", "/back")] {
        assert_eq!(server.got(name, json!({})), Ok(json!(end)));
    }
    let within = first.requests("/end").remove(0);
    assert_eq!([&within["method"], &within["body"], &within["headers"]["x-api-key"]], ["POST", "1", CANARY]);
    assert_eq!(within["headers"]["authorization"], format!("Bearer {CANARY}"));
    for request in [second.requests("/end").remove(0), first.requests("/back").remove(0)] {
        assert_eq!([&request["method"], &request["headers"]["accept"]], ["GET", "application/json"]);
        assert!(
            request["headers"]["authorization"].is_null() && !request.to_string().contains(CANARY),
            "{request}"
        );
    }
    server.assert_fails("with-body", json!({}), "which is never sent a body");
    assert_eq!(second.requests("/leak").len(), 0);
    server.assert_fails("endless", json!({}), "more than 10 redirects");
}

#[test]
fn a_token_is_fetched_once_for_all_who_log_in_alike() {
    let service = Service::start(None).unwrap();
    let private = |auth: Value| json!({"url": format!("{}/private", service.url), "auth": auth});
    let login = |password: &str| json!({"authUrl": format!("{}/login", service.url), "username": "user", "password": password});
    let from_secret = json!({"stile.dev/http-credentials-secret": "vault/login"});
    let policies = [
        calling("inline", private(login(&format!("{CANARY}-password")))),
        policy("secret", from_secret, copying("body.value", private(login("")))),
        calling("wrong", private(login("guess"))),
    ];
    let password = base64::engine::general_purpose::STANDARD.encode(format!("{CANARY}-password\n"));
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "vault", "name": "login"}, "data": {"password": password}});
    let cluster = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&cluster, secret.to_string()).unwrap();
    let server =
        Server::start(&policies.concat(), &[OPEN[0], OPEN[1], "--cluster", cluster.path().to_str().unwrap()]);

    std::thread::scope(|scope| {
        for name in ["inline", "secret"].repeat(6) {
            scope.spawn(|| assert_eq!(server.got(name, json!({})), Ok(json!("private"))));
        }
    });
    assert_eq!(service.requests("/login").len(), 1);
    server.assert_fails(
        "wrong",
        json!({}),
        &format!("cannot get a token: {} answered 401 Unauthorized", service.host),
    );
}

#[test]
fn replies_are_cached_only_on_request() {
    let service = Service::start(None).unwrap();
    let get = |path: &str| copying("body.value", json!({"url": format!("{}{path}", service.url)}));
    let cached = |name: &str, lifetime: &str| {
        policy(name, json!({"stile.dev/http-cache-ttl": lifetime}), get(&format!("/{name}")))
    };
    let server = Server::start(
        &[policy("plain", json!({}), get("/plain")), cached("long", "1h"), cached("short", "200ms")].concat(),
        &OPEN,
    );
    for name in ["plain", "long", "short"].repeat(2) {
        assert_eq!(server.got(name, json!({})), Ok(json!(format!("/{name}"))));
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(["/plain", "/long", "/short"].map(|path| service.requests(path).len()), [2, 1, 2]);
}

#[test]
fn only_a_success_is_an_answer_and_404_is_absent() {
    let service = Service::start(None).unwrap();
    let cached = || json!({"stile.dev/http-cache-ttl": "1h"});
    let reference = json!({"url": format!("{}/status", service.url), "params": {"code": "{{data.code}}"}});
    let cue = format!(
        r#"object: _
        processing: output: {{...}}
        processing: http: {{method: "GET", url: "{}/status?code=\(object.data.code)"}}
        patches: [if processing.output.value != _|_ {{op: "add", path: "/metadata/labels/got", value: processing.output.value}}]"#,
        service.url
    );
    let policies = [
        policy("reference", cached(), copying("body.value", reference)),
        policy("cue", cached(), json!({"cue": cue})),
    ];
    let server = Server::start(&policies.concat(), &OPEN);
    let asked = || service.requests("/status").len();
    for name in ["reference", "cue"] {
        for code in ["304", "400", "401", "403", "429", "500", "503"].repeat(2) {
            let before = asked();
            server.assert_fails(name, json!({"code": code}), &format!("{} answered {code}", service.host));
            assert_eq!(asked(), before + 1, "an error was cached");
        }
        let before = asked();
        for (code, value) in [("404", None), ("201", Some("given"))].repeat(2) {
            assert_eq!(server.got(name, json!({"code": code})), Ok(json!(value)));
        }
        assert_eq!(asked(), before + 3, "only the success is cached");
    }
}

#[test]
fn a_slow_service_holds_up_nothing_else_and_ends_within_the_request_deadline() {
    let service = Service::start(None).unwrap();
    let slow = copying("body.value", json!({"url": format!("{}/slow", service.url)}));
    let dead = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let policies = [
        policy("slow", json!({}), slow),
        calling("quick", json!({"url": format!("{}/quick", service.url)})),
        calling("dead", json!({"url": format!("http://{dead}/?key={CANARY}")})),
    ];
    let server = Server::start(&policies.concat(), &OPEN);
    std::thread::scope(|scope| {
        let started = Instant::now();
        let ask =
            || server.ask("/mutate?timeout=12s", review("ConfigMap", json!({"metadata": {"name": "slow"}})));
        let waiting: Vec<_> = (0..16).map(|_| scope.spawn(ask)).collect();
        wait_for("the slow calls", || Ok((service.requests("/slow").len() == 16).then_some(()))).unwrap();
        assert_eq!(server.got("quick", json!({})), Ok(json!("/quick")));
        assert!(waiting.iter().all(|call| !call.is_finished()));
        for call in waiting {
            assert!(
                call.join().unwrap()["status"]["message"]
                    .as_str()
                    .unwrap()
                    .ends_with("the request's time ran out during this call")
            );
        }
        assert!(started.elapsed() < Duration::from_secs(12));
    });
    server.assert_fails("dead", json!({}), &format!("the call to {dead} failed: Connection refused"));
}

#[test]
fn a_service_that_hangs_leaves_time_for_the_rules_after_it() {
    let service = Service::start(None).unwrap();
    let get = |path: &str| copying("body.value", json!({"url": format!("{}{path}", service.url)}));
    let hanging = policy("b", json!({"stile.dev/failure-policy": "Ignore"}), get("/slow")).replacen(
        r#""name":"b""#,
        r#""name":"a""#,
        1,
    );
    let server = Server::start(&(hanging + &policy("b", json!({}), get("/quick"))), &OPEN);
    assert_eq!(server.got("b", json!({})), Ok(json!("/quick")));
    assert_eq!(service.requests("/slow").len(), 1);
}

fn tls_service(bundle: &Bundle, needs_client_certificate: bool) -> Service {
    let mut acceptor = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls_server()).unwrap();
    acceptor.set_certificate(&X509::from_pem(&bundle.serving.certificate).unwrap()).unwrap();
    acceptor.set_private_key(&PKey::private_key_from_pem(&bundle.serving.key).unwrap()).unwrap();
    if needs_client_certificate {
        acceptor.set_verify_callback(SslVerifyMode::PEER | SslVerifyMode::FAIL_IF_NO_PEER_CERT, |_, _| true);
    }
    Service::start(Some(acceptor)).unwrap()
}

fn pem(bytes: &[u8]) -> Value {
    std::str::from_utf8(bytes).unwrap().into()
}

#[test]
fn a_private_authority_is_trusted_only_by_the_policy_that_names_it() {
    let bundle = Bundle::new(&["127.0.0.1"]).unwrap();
    let service = tls_service(&bundle, false);
    let get = copying("body.value", json!({"url": format!("{}/a", service.url)}));
    let trusting = json!({"stile.dev/http-ca-bundle": pem(&bundle.authority.certificate)});
    let server =
        Server::start(&(policy("trusting", trusting, get.clone()) + &policy("wary", json!({}), get)), &OPEN);
    assert_eq!(server.got("trusting", json!({})), Ok(json!("/a")));
    server.assert_fails("wary", json!({}), "certificate verify failed");
}

#[test]
fn a_cue_program_makes_one_call_and_goes_on_with_the_reply() {
    let bundle = Bundle::new(&["127.0.0.1"]).unwrap();
    let service = tls_service(&bundle, true);
    let program = |url: &str, identity: &str| {
        let cue = format!(
            r#"object: _
            processing: output: value: string
            processing: http: {{
                method: "PUT"
                url: "{url}"
                request: body: object.data.note
                tls_config: {{ca: {}, {identity}}}
            }}
            patches: [{{op: "add", path: "/metadata/labels/got", value: processing.output.value + "!"}}]"#,
            pem(&bundle.authority.certificate)
        );
        json!({"cue": cue})
    };
    let identity =
        format!("client_crt: {}, client_key: {}", pem(&bundle.serving.certificate), pem(&bundle.serving.key));
    let policies = [
        policy("known", json!({}), program(&format!(r"{}/\(object.metadata.name)", service.url), &identity)),
        policy("anonymous", json!({}), program(&service.url, "")),
        policy("computed", json!({}), program(r"https://\(object.data.note)/", &identity)),
    ];
    let server = Server::start(&policies.concat(), &["--allow-http-host", &service.host]);
    assert_eq!(server.got("known", json!({"note": "hello"})), Ok(json!("/known!")));
    let sent = service.requests("/");
    assert_eq!((sent.len(), &sent[0]["method"], &sent[0]["body"]), (1, &json!("PUT"), &json!("hello")));
    assert_eq!(sent[0]["headers"]["content-type"], "application/json");

    server.assert_fails("anonymous", json!({"note": ""}), "processing.http: the call to ");
    server.assert_fails(
        "computed",
        json!({"note": "127.0.0.1:1"}),
        "run Stile with --allow-http-host 127.0.0.1:1",
    );
}
