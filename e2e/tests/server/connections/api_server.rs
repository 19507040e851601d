//! The kubeconfigs that kubectl takes.

use base64::Engine;
use stile_e2e::CANARY;

use super::*;

fn asking() -> Run {
    Run::apply(&[calling("a", json!({"urlPath": "/api/v1/nodes/answer"}), None)])
}

fn cluster(peer: &Peer, authority: &Issued) -> Value {
    json!({"server": format!("https://{}", peer.address), "certificate-authority-data": authority.data()})
}

#[test]
fn the_certificate_must_be_for_the_address_and_from_any_authority_of_its_chain() {
    let Pki { root, intermediate, sibling } = Pki::new();
    let serving = |ip: &str, name: &str| Peer::start(ip, Some(intermediate.sign(&[name]).acceptor(None)));
    for (ip, other) in [("::1", "::2"), ("127.0.0.1", "127.0.0.2")] {
        let peer = serving(ip, ip);
        asking().against(cluster(&peer, &root), json!({})).assert_answered();
        asking().against(cluster(&peer, &intermediate), json!({})).assert_answered();
        asking().against(cluster(&peer, &sibling), json!({})).assert_fails("certificate verify failed");
        asking().against(cluster(&serving(ip, other), &root), json!({})).assert_fails("IP address mismatch");
    }

    let mut named = cluster(&serving("::1", "api.test"), &intermediate);
    named["tls-server-name"] = json!("api.test");
    asking().against(named.clone(), json!({})).assert_answered();
    named["tls-server-name"] = json!("other.test");
    asking().against(named.clone(), json!({})).assert_fails("mismatch");
    asking()
        .against(json!({"server": named["server"], "insecure-skip-tls-verify": true}), json!({}))
        .assert_answered();

    let no_authority = intermediate.sign(&["leaf.test"]);
    let forged = Peer::start("127.0.0.1", Some(no_authority.sign(&["127.0.0.1"]).acceptor(None)));
    for trusted in [&intermediate, &no_authority] {
        asking().against(cluster(&forged, trusted), json!({})).assert_fails("certificate verify failed");
    }
}

#[test]
fn a_client_certificate_is_shown_with_its_chain() {
    let Pki { root, intermediate, sibling } = Pki::new();
    let peer = Peer::start("127.0.0.1", Some(intermediate.sign(&["127.0.0.1"]).acceptor(Some(&root))));
    let own = sibling.sign(&["stile"]);
    let [certificate, key] =
        [own.chain_pem(), own.key_pem()].map(|pem| base64::engine::general_purpose::STANDARD.encode(pem));
    let user = json!({"client-certificate-data": certificate, "client-key-data": key});
    asking().against(cluster(&peer, &intermediate), user).assert_answered();
}

#[test]
fn a_token_is_sent_without_its_line_end_before_and_after_a_rotation() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "first\n").unwrap();
    let path = file.path().to_owned();
    let peer = Peer::scripted("127.0.0.1", None, move |head, _| {
        let rotate = || std::fs::write(&path, "second\r\n").map(|()| "~".to_owned() + &reply("200 OK", "{}"));
        (head.contains("/version") && head.contains("first")).then(|| rotate().unwrap())
    });
    let cluster = json!({"server": format!("http://{}", peer.address)});
    asking().against(cluster.clone(), json!({"tokenFile": file.path()})).assert_answered();
    assert!(peer.heads("/version")[0].contains("Bearer first\n"));
    assert!(peer.heads("/answer")[0].contains("Bearer second\n"));

    asking().against(cluster.clone(), json!({"token": "inline\n"})).assert_answered();
    assert!(peer.heads("/answer").pop().unwrap().contains("Bearer inline\n"));
    std::fs::write(&file, format!("{CANARY}\n{CANARY}")).unwrap();
    asking()
        .against(cluster, json!({"tokenFile": file.path()}))
        .assert_fails("does not hold a token on one line");
}

#[test]
fn a_proxy_is_taken_from_the_kubeconfig_or_else_from_the_environment() {
    in_own_network(|| {
        let Pki { intermediate, .. } = Pki::new();
        let certificate = intermediate.sign(&["api.test", "127.0.0.1", OUTSIDE.0]);
        let peer = Peer::start("0.0.0.0", Some(certificate.acceptor(None)));
        let (port, proxy) = (peer.address.port(), Proxy::to(([127, 0, 0, 1], peer.address.port()).into()));
        let at = |host: &str, proxy: Option<&str>| {
            let (server, authority) = (format!("https://{host}:{port}"), intermediate.data());
            let cluster =
                json!({"server": server, "certificate-authority-data": authority, "proxy-url": proxy});
            asking().against(cluster, json!({}))
        };
        for (scheme, password) in [("socks5", "p%40ss"), ("http", "p@ss")] {
            let url = format!("{scheme}://me:{password}@{}", proxy.address);
            at("api.test", Some(&url)).env("NO_PROXY", "*").assert_answered();
            at("api.test", None).env("https_proxy", &url).assert_answered();
            assert_eq!(proxy.take_asked(), [format!("me:p@ss@api.test:{port}")]);
            at("other.test", Some(&url)).assert_fails("mismatch");
            proxy.take_asked();
        }
        let url = format!("socks5://{}", proxy.address);
        at("127.0.0.1", None).env("HTTPS_PROXY", &url).assert_answered();
        at(OUTSIDE.0, None).env("HTTPS_PROXY", &url).env("NO_PROXY", ".svc,192.0.2.0/24,").assert_answered();
        assert_eq!(proxy.take_asked(), [""; 0]);
        at("127.0.0.1", Some(&url)).assert_answered();
        assert_eq!(proxy.take_asked(), [format!("127.0.0.1:{port}")]);
        at("api.test", Some(&format!("socks5://me:{CANARY}@127.0.0.1:1")))
            .assert_fails("the proxy 127.0.0.1:1 gave no connection: Connection refused");
        at("api.test", Some("ftp://127.0.0.1:1")).assert_fails("not an http, https or socks5 URL");
    });
}

#[test]
fn a_pod_reaches_an_ipv6_api_server_with_its_service_account() {
    in_own_network(|| {
        let Pki { intermediate, .. } = Pki::new();
        let peer = Peer::start("::1", Some(intermediate.sign(&["::1"]).acceptor(None)));
        assert!(Command::new("mount").args(["-t", "tmpfs", "none", "/var/run"]).status().unwrap().success());
        let folder = std::path::Path::new("/var/run/secrets/kubernetes.io/serviceaccount");
        std::fs::create_dir_all(folder).unwrap();
        for (name, text) in [("token", "own\n"), ("namespace", "default"), ("ca.crt", &intermediate.pem())] {
            std::fs::write(folder.join(name), text).unwrap();
        }
        let run = Run::new("scan").env("KUBERNETES_SERVICE_HOST", "::1").env("HTTPS_PROXY", "127.0.0.1:1");
        run.env("KUBERNETES_SERVICE_PORT", &peer.address.port().to_string())
            .assert_fails("the cluster has no policies");
        assert!(peer.heads("/version")[0].contains("Bearer own\n"));
    });
}

#[test]
fn a_client_certificate_is_fetched_anew_when_the_api_server_refuses_it() {
    let Pki { root, intermediate, sibling } = Pki::new();
    let (folder, own) = (tempfile::tempdir().unwrap(), intermediate.sign(&["stile"]));
    let (file, stranger) = (folder.path().join("own.pem"), Pki::new().root.sign(&["stile"]));
    for (next, is_answered) in [(sibling.sign(&["stile"]), true), (stranger, false)] {
        std::fs::write(&file, own.chain_pem() + &own.key_pem()).unwrap();
        let (path, next) = (file.clone(), next.chain_pem() + &next.key_pem());
        let tls = intermediate.sign(&["127.0.0.1"]).acceptor(Some(&root));
        let peer = Peer::scripted("127.0.0.1", Some(tls), move |head, earlier| {
            let expire = || std::fs::write(&path, &next).map(|()| reply("401 Unauthorized", "{}")).unwrap();
            (head.contains("/answer") && earlier == 0).then(expire)
        });
        let user = json!({"client-certificate": file, "client-key": file});
        // The server takes no stranger, so that failure shows that the new certificate was sent.
        assert_eq!(asking().against(cluster(&peer, &root), user).outcome().is_ok(), is_answered);
    }
}

#[test]
fn a_kubeconfig_is_read_as_kubectl_reads_it() {
    let peer = Peer::start("127.0.0.1", None);
    let cluster = json!({"server": format!("http://{}", peer.address)});
    asking().env("HTTPS_PROXY", "http://a b").against(cluster.clone(), json!({})).assert_answered();
    asking().against(json!({"server": peer.address}), json!({})).assert_fails("must start with https://");

    let proxy = Proxy::to(peer.address);
    let behind =
        json!({"server": "http://api.test:1", "proxy-url": format!("socks5://unwanted:a@{}", proxy.address)});
    asking().against(behind, json!({})).assert_answered();
    assert_eq!(proxy.take_asked(), ["api.test:1"]);

    let scan = |list: &str| {
        Run::new("scan").file("own", kubeconfig(cluster.clone(), json!({}))).env("KUBECONFIG", list)
    };
    scan("missing").assert_fails("missing");
    let asked = peer.heads("/version").len();
    drop(scan("missing:own").outcome());
    assert!(peer.heads("/version").len() > asked);
}
