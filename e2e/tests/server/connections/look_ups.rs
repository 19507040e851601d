//! The ways to an HTTP service.

use super::*;

fn asking(url: &str, authority: &Issued, host: &str) -> Run {
    let call = json!({"service": {"url": url, "caBundle": authority.pem()}});
    Run::apply(&[calling("a", call, None)]).flag("--allow-http-host", host)
}

fn kinitiras(overriders: &[Value]) -> Run {
    let rules = Value::from_iter(overriders.iter().map(|it| json!({"overriders": it})));
    let policy = json!({
        "apiVersion": "policy.kcloudlabs.io/v1alpha1",
        "kind": "ClusterOverridePolicy",
        "metadata": {"name": "a", "annotations": {"stile.dev/http-timeout": "15s"}},
        "spec": {"overrideRules": rules},
    });
    Run::apply(&[policy]).flag("--allow-http-host", "[::1]")
}

#[test]
fn a_service_must_have_a_certificate_for_its_address_from_any_authority_of_its_chain() {
    let Pki { root, intermediate, sibling } = Pki::new();
    let at = |name: &str, authority: &Issued| {
        let address = Peer::start("::1", Some(intermediate.sign(&[name]).acceptor(None))).address;
        asking(&format!("https://{address}/answer"), authority, &address.to_string())
    };
    at("::1", &root).assert_answered();
    at("::1", &intermediate).assert_answered();
    at("::1", &sibling).assert_fails("certificate verify failed");
    at("::2", &intermediate).assert_fails("IP address mismatch");
}

#[test]
fn a_cue_program_trusts_an_intermediate_and_shows_its_chain() {
    let Pki { root, intermediate, sibling } = Pki::new();
    let peer = Peer::start("::1", Some(intermediate.sign(&["::1"]).acceptor(Some(&root))));
    let own = sibling.sign(&["stile"]);
    let tls = json!({"ca": intermediate.pem(), "client_crt": own.chain_pem(), "client_key": own.key_pem()});
    let cue = format!(
        r#"processing: output: value: string
        processing: http: {{method: "GET", url: "https://{}/answer", tls_config: {tls}}}
        patches: [{{op: "add", path: "/metadata/labels", value: a: processing.output.value}}]"#,
        peer.address
    );
    kinitiras(&[json!({"cue": cue})]).assert_answered();
}

#[test]
fn the_reply_to_a_login_may_spell_its_names_in_any_case() {
    let peer = Peer::scripted("::1", None, |head, _| {
        let grant = json!({"token": "earlier", "Token": "granted", "TOKEN": null, "ExpireAt": 1});
        head.contains("/login").then(|| reply("200 OK", grant))
    });
    let copying = |label: &str| {
        let auth = json!({"authUrl": format!("http://{}/login", peer.address), "username": "me"});
        let http = json!({"url": format!("http://{}/answer/{label}", peer.address), "auth": auth});
        json!({"template": {"type": "labels", "path": label, "valueRef": {"from": "http", "path": "body.value", "http": http}}})
    };
    // Two rules take turns, where two objects might share one login.
    assert_eq!(kinitiras(&["a", "b"].map(copying)).labels(), json!({"a": "answer", "b": "answer"}));
    assert_eq!(peer.heads("Bearer granted\n").len(), 2);
    assert_eq!(peer.heads("/login").len(), 2, "the token had expired");
}

#[test]
fn a_proxy_is_used_and_takes_no_guard_away() {
    in_own_network(|| {
        let Pki { intermediate, .. } = Pki::new();
        let (address, name) = OUTSIDE;
        let certificate = intermediate.sign(&[name, "remote.test", "inward.test", "127.0.0.1"]);
        for (scheme, tls) in [("https", Some(certificate.acceptor(None))), ("http", None)] {
            let peer = Peer::scripted("0.0.0.0", tls, |head, _| {
                let onward = head.split(['?', ' ']).nth(2).filter(|_| head.contains("/redirect?"))?;
                Some(reply(&format!("302 Found\r\nlocation: //{onward}/answer"), ""))
            });
            let (port, proxy) =
                (peer.address.port(), Proxy::to(([127, 0, 0, 1], peer.address.port()).into()));
            let variable = format!("{}_PROXY", scheme.to_uppercase());
            let at = |host: &str, path: &str| {
                let run = asking(&format!("{scheme}://{host}:{port}/{path}"), &intermediate, host);
                run.env(&variable, &format!("me:secret@{}", proxy.address))
            };
            let target = if scheme == "https" { name } else { address };
            at(name, "answer").assert_answered();
            assert_eq!(proxy.take_asked(), [format!("me:secret@{target}:{port}")]);
            at(name, "answer").env(&variable, &format!("socks5://{}", proxy.address)).assert_answered();
            assert_eq!(proxy.take_asked(), [format!("{target}:{port}")]);
            assert_eq!(peer.heads(&format!("host: {name}:{port}\n")).len(), 2);

            at(name, "answer").env("no_proxy", "*.test").assert_answered();
            at("127.0.0.1", "answer").assert_answered();
            at("inward.test", "answer").assert_fails("its name leads to a loopback");
            assert_eq!(proxy.take_asked(), [""; 0]);

            let redirect = || at(name, &format!("redirect?inward.test:{port}"));
            redirect().assert_fails("the host is not allowed");
            redirect().flag("--allow-http-host", "inward.test").assert_fails("its name leads to a loopback");
            // Only the proxy can resolve these.
            match scheme {
                "https" => at("remote.test", "answer").assert_answered(),
                _ => at("remote.test", "answer").assert_fails("failed to lookup address"),
            }
            let cause = if scheme == "https" { "mismatch" } else { "failed to lookup address" };
            at("impostor.test", "answer").assert_fails(cause);
            assert_eq!([peer.heads("host: inward"), peer.heads("host: impostor")].concat(), [""; 0]);
        }
    });
}

#[test]
fn only_a_read_is_sent_again_when_its_connection_closes_and_an_empty_post_has_a_length() {
    let peer = Peer::scripted("127.0.0.1", None, |head, earlier| {
        (head.contains("/closing") && earlier == 0).then(String::new)
    });
    let asking = |method: &str, path: &str| {
        let call = json!({"method": method, "service": {"url": format!("http://{}{path}", peer.address)}});
        Run::apply(&[calling("a", call, None)]).flag("--allow-http-host", &peer.address.to_string())
    };
    asking("GET", "/closing/answer").assert_answered();
    asking("POST", "/closing/answer").assert_fails("connection closed");

    let reference = json!({"from": "http", "path": "body.value", "http": {"method": "POST", "url": format!("http://{}/empty/answer", peer.address)}});
    kinitiras(&[json!({"template": {"type": "labels", "path": "a", "valueRef": reference}})])
        .flag("--allow-http-host", &peer.address.to_string())
        .assert_answered();
    assert!(peer.heads("/empty")[0].contains("content-length: 0\n"));
}
