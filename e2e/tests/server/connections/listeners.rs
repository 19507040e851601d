//! Who can reach the two listeners.

use reqwest::blocking::Client;
use stile_e2e::Process;

use super::*;
use crate::{Server, labelling};

/// Whether the HTTPS listener takes IPv4 and IPv6, and then the same of the plain one.
fn families(flags: &str) -> [bool; 4] {
    let arguments = format!("serve -p policies.yaml {flags}");
    let Run { mut command, folder } =
        Run::new(arguments.trim()).file("policies.yaml", labelling("a", "Pod", "x"));
    let log = folder.path().join("log");
    let mut stile = Process::start(&mut command, log.clone()).unwrap();
    stile.wait_until("it listens", || std::fs::read_to_string(&log).unwrap().contains("listening")).unwrap();
    let client = stile_e2e::trusting_client().unwrap();
    ["https://127.0.0.1:8443", "https://[::1]:8443", "http://127.0.0.1:8080", "http://[::1]:8080"]
        .map(|url| client.get(format!("{url}/readyz")).send().is_ok())
}

#[test]
fn both_families_are_served_by_default_and_ipv4_where_ipv6_is_off() {
    in_own_network(|| {
        std::fs::write("/proc/sys/net/ipv6/bindv6only", "1").unwrap();
        assert_eq!(families(""), [true; 4]);
        assert_eq!(families("--bind-address [::] --metrics-bind-address [::]:8080"), [true; 4]);
        assert_eq!(
            families("--bind-address ::1 --metrics-bind-address 0.0.0.0:8080"),
            [false, true, true, false]
        );
        assert_eq!(
            families("--bind-address 0.0.0.0 --metrics-bind-address [::1]:8080"),
            [true, false, false, true]
        );
        std::fs::write("/proc/sys/net/ipv6/conf/all/disable_ipv6", "1").unwrap();
        assert_eq!(families(""), [true, false, true, false]);
    });
}

#[test]
fn an_intermediate_vouches_for_clients_and_the_serving_chain_is_shown() {
    let (Pki { root, intermediate, sibling }, folder) = (Pki::new(), tempfile::tempdir().unwrap());
    let serving = sibling.sign(&["127.0.0.1"]);
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let files =
        [("tls.crt", serving.chain_pem()), ("tls.key", serving.key_pem()), ("clients", intermediate.pem())];
    for (name, pem) in &files {
        std::fs::write(path(name), pem).unwrap();
    }
    let flags = ["--cert-dir", &path(""), "--client-ca-file", &path("clients")];
    let server = Server::start(&labelling("a", "Pod", "x"), &flags);
    let is_answered = |signer: &Issued, shown: fn(&Issued) -> String| {
        let own = signer.sign(&["client"]);
        let identity = reqwest::Identity::from_pkcs8_pem(shown(&own).as_bytes(), own.key_pem().as_bytes());
        let trusted = reqwest::Certificate::from_pem(root.pem().as_bytes()).unwrap();
        let client = Client::builder().no_proxy().tls_certs_only([trusted]).identity(identity.unwrap());
        client.build().unwrap().get(format!("{}/readyz", server.stile.url)).send().is_ok()
    };
    assert!(is_answered(&intermediate, Issued::pem) && is_answered(&intermediate, Issued::chain_pem));
    for stranger in [&sibling, &root, &intermediate.sign(&["no-authority"])] {
        assert!(!is_answered(stranger, Issued::chain_pem));
    }
}
