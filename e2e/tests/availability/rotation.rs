//! The secret path changes regularly, and whenever a call may have failed.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use openssl::ssl::{SslConnector, SslMethod, SslVerifyMode};
use stile_controller::certificates::Bundle;
use stile_e2e::{ControlPlane, REVIEW, review_status, secret_in, wait_for};

use crate::balancer::Balancer;
use crate::writer::Writer;
use crate::{Fleet, POLICY};

impl Fleet {
    fn wait_for_another_path(&self, why: &str, old: &str) -> String {
        wait_for(&format!("a new path after {why}"), || Ok(Some(self.path()).filter(|path| path != old)))
            .unwrap()
    }
}

/// As with cert-manager, Stile has no right to any Secret. Its URL has a path of its own.
#[test]
fn no_write_fails_while_the_path_rotates_and_a_replica_lags() {
    let turn = crate::take_turn();
    let (control_plane, folder) = (ControlPlane::start().unwrap(), tempfile::tempdir().unwrap());
    let Bundle { authority, serving } = Bundle::new(&["127.0.0.1"]).unwrap();
    for (name, pem) in
        [("ca.crt", authority.certificate), ("tls.crt", serving.certificate), ("tls.key", serving.key)]
    {
        std::fs::write(folder.path().join(name), pem).unwrap();
    }
    let take_right = |role: &str, resource: &str, verb: &str| {
        let mut role: serde_json::Value =
            serde_json::from_str(&control_plane.kubectl().run(&format!("get {role} -o json"), "").unwrap())
                .unwrap();
        let rules = role["rules"].as_array_mut().unwrap();
        for rule in rules.iter_mut().filter(|rule| rule["resources"][0] == resource) {
            rule["verbs"].as_array_mut().unwrap().retain(|granted| verb != "*" && granted != verb);
        }
        rules.retain(|rule| rule["verbs"] != serde_json::json!([]));
        control_plane.kubectl().run("replace -f -", &role.to_string()).unwrap();
    };
    take_right("role stile -n stile-system", "secrets", "*");
    // With no watch, a replica learns of each path only from the first call under it.
    take_right("clusterrole stile", "mutatingwebhookconfigurations", "watch");

    let mut balancer = Balancer::start();
    balancer.url.push_str("/hooks/stile/");
    let flags = ["--path-lifetime=2s", &format!("--cert-dir={}", folder.path().display())];
    let mut fleet = Fleet::empty(control_plane, balancer, &flags, turn);
    fleet.add_replicas(2);
    fleet.enforce(POLICY);

    let (writer, first) = (Writer::start(&fleet.control_plane), fleet.path());
    assert!(first.starts_with("/hooks/stile/secret-"), "{first}");
    let second = fleet.wait_for_another_path("its lifetime", &first);
    // A proxy may take the URL's own path off.
    assert_eq!(fleet.statuses(second.trim_start_matches("/hooks/stile")), [200, 200]);
    assert_eq!(
        (fleet.statuses("/mutate"), fleet.statuses("/hooks/stile/mutate")),
        (vec![404; 2], vec![404; 2])
    );
    wait_for("the first path to go", || Ok((fleet.statuses(&first) == [404, 404]).then_some(()))).unwrap();
    writer.wait_for_more(100);
    assert_eq!(writer.refusals(), Vec::<String>::new());
    assert!(fleet.replicas.iter().all(|replica| !replica.log().contains(secret_in(&first).unwrap())));
}

#[test]
fn each_sign_of_a_failed_call_brings_a_new_path() {
    let fleet = Fleet::start(&["--webhook-timeout=2", "--max-review-bytes=100000"]);
    let follower = 1 - fleet.leader();
    let url = fleet.replicas[follower].url.clone();
    assert_eq!(review_status(&format!("{url}{}", fleet.path())).unwrap(), 200);

    let path = fleet.settled_path();
    let client = stile_e2e::trusting_client().unwrap();
    let too_large = client.post(format!("{url}{path}")).body(REVIEW.to_owned() + &" ".repeat(100_000)).send();
    assert_eq!(too_large.unwrap().status(), 413);
    fleet.wait_for_another_path("an error", &path);

    let path = fleet.settled_path();
    let mut tls = SslConnector::builder(SslMethod::tls_client()).unwrap();
    tls.set_verify(SslVerifyMode::NONE);
    let socket = TcpStream::connect(url.trim_start_matches("https://")).unwrap();
    let mut caller = tls.build().connect("stile", socket).unwrap();
    write!(caller, "POST {path} HTTP/1.1\r\nHost: stile\r\nContent-Length: 100\r\n\r\n{{").unwrap();
    std::thread::sleep(Duration::from_millis(500));
    drop(caller);
    fleet.wait_for_another_path("a caller gave up", &path);

    let path = fleet.settled_path();
    let damage = r#"patch mutatingwebhookconfiguration stile --type json --patch [{"op":"remove","path":"/webhooks/0/clientConfig/caBundle"}]"#;
    fleet.control_plane.kubectl().run(damage, "").unwrap();
    fleet.wait_for_another_path("the loss of the CA", &path);

    // That a pause and a replica that goes silent each bring a new path is tested on a paused clock, in `stile-controller`.
    fleet.replicas[follower].pause(Duration::from_secs(2)).unwrap();
    let has_stalled = || fleet.metric("stile_stalls_total")[follower] >= 1.0;
    let has_said_so = || fleet.replicas[follower].log().contains("this replica was frozen");
    wait_for("the pause to be noticed", || Ok((has_stalled() && has_said_so()).then_some(()))).unwrap();

    let signs = || fleet.get("lease stile-replicas -n stile-system")["metadata"]["annotations"].take();
    let before = signs();
    let before = before.as_object().unwrap();
    assert_eq!(before.len(), 2, "{before:?}");
    wait_for("a sign of life from each replica", || {
        let now = signs();
        Ok(before
            .iter()
            .all(|(replica, sign)| now[replica].is_string() && now[replica] != *sign)
            .then_some(()))
    })
    .unwrap();
}
