//! No write fails while certificates are damaged, or while a replica cannot follow the policies.

use std::path::Path;
use std::time::Duration;

use serde_json::json;
use stile_controller::certificates::Bundle;
use stile_e2e::{ControlPlane, Stile, wait_for};

use crate::balancer::Balancer;
use crate::writer::Writer;
use crate::{Fleet, POLICY};

const SECRET: &str = "secret stile-tls -n stile-system";
const GARBAGE: &str = "bm90IFBFTQ==";

impl Fleet {
    /// A connection that is kept open never checks the certificate again, and a new path makes the API server reconnect.
    fn write_on_new_connections(&self, writer: &Writer) {
        self.run(&format!(
            "annotate --overwrite validatingwebhookconfiguration stile stile.dev/rotate-path={}",
            writer.admitted()
        ));
        writer.wait_for_more(30);
        assert_eq!(writer.refusals(), Vec::<String>::new());
    }

    fn wait_for_a_whole_secret(&self) {
        let is_whole = || {
            let secret = self.control_plane.kubectl().run(&format!("get {SECRET} -o json"), "").ok()?;
            let data = serde_json::from_str::<serde_json::Value>(&secret).unwrap()["data"].take();
            let has_all = ["ca.crt", "ca.key", "tls.crt", "tls.key"]
                .iter()
                .all(|key| data[key].as_str().is_some_and(|pem| pem.len() > 100));
            (has_all && data["ca.crt"] == self.authorities()).then_some(())
        };
        wait_for("the Secret to be mended", || Ok(is_whole())).unwrap();
    }
}

#[test]
fn only_a_replica_that_follows_the_policies_leads_and_a_damaged_secret_fails_no_write() {
    let turn = crate::take_turn();
    let mut fleet = Fleet::empty(ControlPlane::start().unwrap(), Balancer::start(), &[], turn);
    let rule = fleet.get("clusterrole stile")["rules"][0].take();
    let take_right = r#"patch clusterrole stile --type json --patch [{"op":"remove","path":"/rules/0"}]"#;
    fleet.run(take_right);
    let url = fleet.balancer.url.clone();
    let mut sick = Stile::replica(&fleet.binary, &fleet.control_plane, &url, &[]).unwrap();
    wait_for("a refused list", || Ok(sick.log().contains("cannot watch policies").then_some(()))).unwrap();
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(sick.metric("stile_leader").unwrap(), 0.0);

    let give_right = json!([{"op": "add", "path": "/rules/0", "value": rule}]);
    fleet.run(&format!("patch clusterrole stile --type json --patch {give_right}"));
    sick.wait_for("/readyz").unwrap();
    fleet.balancer.add(&sick);
    fleet.replicas.push(sick);
    fleet.enforce(POLICY);
    // The administrator's rights stay when Stile's are taken.
    let admin = fleet.control_plane.kubectl().kubeconfig().to_owned();
    let add_healthy = |fleet: &mut Fleet| {
        let mut healthy = Stile::with_kubeconfig(admin.clone(), Some(&url), &[]).unwrap();
        healthy.wait_for("/readyz").unwrap();
        fleet.balancer.add(&healthy);
        fleet.replicas.push(healthy);
    };
    add_healthy(&mut fleet);
    fleet.run(take_right);

    let writer = Writer::start(&fleet.control_plane);
    let first = fleet.authorities();
    let stranger = Bundle::new(&["127.0.0.1"]).unwrap();
    let [ca, ca_key, tls, tls_key] = [
        stranger.authority.certificate,
        stranger.authority.key,
        stranger.serving.certificate,
        stranger.serving.key,
    ]
    .map(|pem| openssl::base64::encode_block(&pem));
    for (data, keeps_authorities) in [
        (json!({"ca.crt": GARBAGE}), true),
        (json!({"ca.crt": null, "tls.key": ""}), true),
        (json!({"ca.crt": "", "ca.key": GARBAGE, "tls.crt": GARBAGE, "tls.key": ""}), false),
        (json!({"ca.crt": ca, "ca.key": ca_key, "tls.crt": tls, "tls.key": tls_key}), false),
    ] {
        fleet.run(&format!("patch {SECRET} --type merge --patch {}", json!({"data": data})));
        fleet.wait_for_a_whole_secret();
        fleet.write_on_new_connections(&writer);
        assert_eq!(fleet.authorities() == first, keeps_authorities, "{data}");
    }
    // One that starts now has nothing to mend it from.
    fleet.run(&format!("delete {SECRET}"));
    add_healthy(&mut fleet);
    fleet.wait_for_a_whole_secret();
    fleet.write_on_new_connections(&writer);

    wait_for("a healthy leader", || Ok((fleet.leader() != 0).then_some(()))).unwrap();
    fleet.write_on_new_connections(&writer);
}

#[test]
fn a_damaged_authority_in_a_folder_fails_no_write() {
    let turn = crate::take_turn();
    let mut fleet = Fleet::empty(ControlPlane::start().unwrap(), Balancer::start(), &[], turn);
    let write = |folder: &Path, authority: &[u8], bundle: &Bundle| {
        let files = [
            ("ca.crt", authority),
            ("tls.crt", &bundle.serving.certificate),
            ("tls.key", &bundle.serving.key),
        ];
        for (name, pem) in &files {
            std::fs::write(folder.join(name), pem).unwrap();
        }
    };
    let [first, second] = [(); 2].map(|()| Bundle::new(&["127.0.0.1"]).unwrap());
    // Each Pod has its own copy, which its kubelet updates in its own time. The first replica leads.
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for folder in &folders {
        write(folder.path(), b"not PEM", &first);
        fleet.flags = vec![format!("--cert-dir={}", folder.path().display())];
        fleet.add_replicas(1);
        fleet.leader();
    }
    fleet.enforce(POLICY);
    let writer = Writer::start(&fleet.control_plane);
    fleet.write_on_new_connections(&writer);

    // Long enough for the follower to have served it, if it did not wait for the leader.
    write(folders[1].path(), &second.authority.certificate, &second);
    std::thread::sleep(Duration::from_secs(6));
    fleet.write_on_new_connections(&writer);

    write(folders[0].path(), b"", &second);
    let have_moved =
        || fleet.replicas.iter().all(|replica| replica.log().contains("serving a new certificate"));
    wait_for("the new certificate", || Ok(have_moved().then_some(()))).unwrap();
    fleet.write_on_new_connections(&writer);
}
