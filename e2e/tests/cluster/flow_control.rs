//! Look-ups on an API server whose seats are all taken by the writes that wait for them.

use serde_json::{Value, json};
use stile_e2e::{ControlPlane, Kubectl, Stile, repository, wait_for};

use crate::world::*;

crate::tests![look_ups_do_not_queue_behind_writes: Only::Local("it needs flags of the API server")];

/// With these flags each priority level has a seat or two.
const FEW_SEATS: [&str; 2] = ["--max-requests-inflight=6", "--max-mutating-requests-inflight=4"];
const WRITES: usize = 40;

fn token(admin: &Kubectl, account: &str) -> String {
    admin.run(&format!("create token {account} -n stile-system"), "").unwrap().trim().to_owned()
}

fn look_ups_do_not_queue_behind_writes(_: &mut World) {
    let control_plane = ControlPlane::start_with(&repository(), &FEW_SEATS).unwrap();
    let admin = control_plane.kubectl();
    for command in [
        "apply --filename config/stile.yaml --selector app.kubernetes.io/component=flow-control",
        "create clusterrolebinding url --clusterrole stile-url --serviceaccount stile-system:stile",
        "create serviceaccount stile-scan -n stile-system",
        "create serviceaccount writer -n stile-system",
        "create role writer --verb create --resource secrets",
        "create rolebinding writer --role writer --serviceaccount stile-system:writer",
        "create configmap sizes --from-literal size=small",
    ] {
        admin.run(command, "").unwrap();
    }
    let mut config: Value = serde_json::from_slice(&std::fs::read(admin.kubeconfig()).unwrap()).unwrap();
    config["users"][0]["user"]["token"] = token(admin, "stile").into();
    let kubeconfig = admin.kubeconfig().with_file_name("account.json");
    std::fs::write(&kubeconfig, config.to_string()).unwrap();
    let mut stile = Stile::with_kubeconfig(kubeconfig, None, &[]).unwrap();
    stile.wait_for("/readyz").unwrap();

    let rule = "{name: a, match: {resources: {kinds: [Secret], namespaces: [default]}},
        context: [{name: got, apiCall: {urlPath: '/api/v1/namespaces/default/configmaps?limit={{ request.name }}'}}],
        mutate: {patchStrategicMerge: {metadata: {labels: {size: '{{ got.items[0].data.size }}'}}}}}";
    let policy = yaml(&kyverno("ClusterPolicy", "size", rule));
    admin.run("apply -f -", &policy).unwrap();
    admin.run("wait --for condition=Ready --timeout 60s -f -", &policy).unwrap();

    let client = stile_e2e::trusting_client().unwrap();
    let url = format!("https://{}/api/v1/namespaces/default/secrets", control_plane.address());
    let writer = token(admin, "writer");
    let write = |number: usize| {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": number.to_string()}});
        let request = client.post(format!("{url}?dryRun=All")).bearer_auth(&writer).body(secret.to_string());
        request.header("Content-Type", "application/json").send().unwrap().text().unwrap()
    };
    let is_patched = |answer: &String| answer.contains(r#""size":"small""#);
    let schema_of = |account: &str| {
        let answer = client.get(&url).bearer_auth(token(admin, account)).send().unwrap();
        answer.headers()["X-Kubernetes-PF-FlowSchema-UID"].to_str().unwrap().to_owned()
    };
    wait_for("the policy", || Ok(is_patched(&write(1)).then_some(()))).unwrap();

    let answers: Vec<_> = std::thread::scope(|scope| {
        let writers: Vec<_> = (1..=WRITES).map(|number| scope.spawn(move || write(number))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });
    let failed: Vec<_> = answers.iter().filter(|answer| !is_patched(answer)).collect();
    assert!(failed.is_empty(), "{} writes failed, the first with {:?}", failed.len(), failed.first());
    let own = admin.run("get flowschema stile -o jsonpath={.metadata.uid}", "").unwrap();
    assert_eq!(["stile", "stile-scan"].map(|account| schema_of(account) == own), [true, false]);
}
