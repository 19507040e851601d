use std::net::TcpStream;
use std::path::Path;

use openssl::ssl::{SslConnector, SslMethod, SslVersion};
use openssl::x509::X509;
use stile_controller::certificates::Bundle;
use stile_e2e::wait_for;

use super::*;

fn write_new_certificate(folder: &Path) -> Bundle {
    let bundle = Bundle::new(&["127.0.0.1"]).unwrap();
    std::fs::write(folder.join("tls.crt"), &bundle.serving.certificate).unwrap();
    std::fs::write(folder.join("tls.key"), &bundle.serving.key).unwrap();
    bundle
}

fn shakes_hands(server: &Server, trusted: &Bundle, newest: SslVersion) -> bool {
    let mut connector = SslConnector::builder(SslMethod::tls_client()).unwrap();
    connector.cert_store_mut().add_cert(X509::from_pem(&trusted.authority.certificate).unwrap()).unwrap();
    connector.set_max_proto_version(Some(newest)).unwrap();
    let stream = TcpStream::connect(server.stile.url.trim_start_matches("https://")).unwrap();
    connector.build().connect("127.0.0.1", stream).is_ok()
}

#[test]
fn the_certificate_of_a_folder_is_served_and_followed() {
    let folder = tempfile::tempdir().unwrap();
    let first = write_new_certificate(folder.path());
    let server =
        Server::start(&labelling("one", "ConfigMap", "x"), &["--cert-dir", folder.path().to_str().unwrap()]);
    assert!(shakes_hands(&server, &first, SslVersion::TLS1_3));
    assert!(!shakes_hands(&server, &first, SslVersion::TLS1_2));

    let second = write_new_certificate(folder.path());
    wait_for("the new certificate", || Ok(shakes_hands(&server, &second, SslVersion::TLS1_3).then_some(())))
        .unwrap();
    assert!(!shakes_hands(&server, &first, SslVersion::TLS1_3));
}

#[test]
fn tls_1_2_can_be_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let bundle = write_new_certificate(folder.path());
    let flags = ["--cert-dir", folder.path().to_str().unwrap(), "--tls-min-version", "1.2"];
    assert!(shakes_hands(
        &Server::start(&labelling("one", "ConfigMap", "x"), &flags),
        &bundle,
        SslVersion::TLS1_2
    ));
}

#[test]
fn a_key_of_another_certificate_stops_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let bundle = write_new_certificate(folder.path());
    std::fs::write(folder.path().join("tls.key"), bundle.authority.key).unwrap();
    let policies = stile_e2e::repository().join("examples/policies");
    let mut stile = Stile::on_files(&policies, &["--cert-dir", folder.path().to_str().unwrap()]).unwrap();
    let error = format!("{:#}", stile.wait_for("/readyz").unwrap_err());
    assert!(
        error.contains("tls.key is not the key of tls.crt") && error.contains("exit status: 2"),
        "{error}"
    );
}

#[test]
fn a_client_can_be_made_to_show_a_certificate() {
    let (folder, stranger) = (tempfile::tempdir().unwrap(), Bundle::new(&["127.0.0.1"]).unwrap());
    let known = Bundle::new(&["127.0.0.1"]).unwrap();
    let authorities = folder.path().join("clients.crt");
    std::fs::write(&authorities, &known.authority.certificate).unwrap();
    let server = Server::start(
        &labelling("one", "ConfigMap", "x"),
        &["--client-ca-file", authorities.to_str().unwrap()],
    );
    let is_answered = |bundle: Option<&Bundle>| {
        let client = Client::builder().no_proxy().danger_accept_invalid_certs(true);
        let client = bundle
            .map(client_identity)
            .into_iter()
            .fold(client, |client, identity| client.identity(identity));
        client.build().unwrap().get(format!("{}/readyz", server.stile.url)).send().is_ok()
    };
    assert_eq!([Some(&known), Some(&stranger), None].map(is_answered), [true, false, false]);
}

/// The serving certificate, signed again without the extension that confines it to servers.
fn client_identity(bundle: &Bundle) -> reqwest::Identity {
    let serving = X509::from_pem(&bundle.serving.certificate).unwrap();
    let mut client = X509::builder().unwrap();
    client.set_subject_name(serving.subject_name()).unwrap();
    client.set_issuer_name(serving.issuer_name()).unwrap();
    client.set_not_before(serving.not_before()).unwrap();
    client.set_not_after(serving.not_after()).unwrap();
    client.set_pubkey(&serving.public_key().unwrap()).unwrap();
    let authority_key = openssl::pkey::PKey::private_key_from_pem(&bundle.authority.key).unwrap();
    client.sign(&authority_key, openssl::hash::MessageDigest::sha256()).unwrap();
    reqwest::Identity::from_pkcs8_pem(&client.build().to_pem().unwrap(), &bundle.serving.key).unwrap()
}
