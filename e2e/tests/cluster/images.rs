//! Signed images, from a real registry.

use serde_json::{Value, json};
use stile_e2e::Registry;

use crate::world::*;

crate::tests![signed_images_are_pinned_and_others_refused: Only::Local("its registry is on loopback")];

/// The same check in each of its three forms.
fn policies(images: &str, key: &str) -> [String; 3] {
    let key = json!(key);
    let attestor = format!("{{keys: {{publicKeys: {key}, rekor: {{ignoreTlog: true}}}}}}");
    let check = format!("{{imageReferences: ['{images}'], attestors: [{{entries: [{attestor}]}}]}}");
    let rule = format!("{{name: signed, match: {{resources: {{kinds: [Pod]}}}}, verifyImages: [{check}]}}");
    let spec = format!(
        "attestors: [{{name: own, cosign: {{key: {{data: {key}}}, ctlog: {{insecureIgnoreTlog: true}}}}}}], \
         validations: [{{expression: 'images.containers.all(it, verifyImageSignatures(it, [attestors.own]) > 0)'}}]"
    );
    let parameters = format!("images: ['{images}'], signers: [{{publicKey: {key}}}], transparencyLog: false");
    [
        kyverno("ClusterPolicy", "signed", &rule),
        cel("ImageValidatingPolicy", "signed", "CREATE, UPDATE", "pods", &spec),
        own(
            "ClusterTemplatePolicy",
            "name: signed",
            &format!("template: signed-images, parameters: {{{parameters}}}"),
        ),
    ]
}

fn signed_images_are_pinned_and_others_refused(world: &mut World) {
    let registry = Registry::start().unwrap();
    let key = registry.generate_key("own").unwrap();
    let [digest, _] = ["app:signed", "app:unsigned"].map(|name| registry.push(name, "").unwrap());
    registry.sign(3, "own", "app:signed", "").unwrap();
    let [signed, unsigned] = ["signed", "unsigned"].map(|tag| format!("{}/app:{tag}", registry.host));
    let pinned = format!("{signed}@{digest}");
    world.restart(&["--allow-http-host", &registry.host]);

    let spec = |image: &str| json!({"containers": [{"name": "app", "image": image}]});
    let running = |name: &str, image: &str| {
        pod(&format!("name: {name}")).replace("image: app", &format!("image: '{image}'"))
    };
    let deployment = |image: &str| {
        let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": spec(image)});
        let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
            .to_string()
    };
    let patch = |flags: &str, spec: Value| {
        format!("patch pod old --dry-run=server {flags} -p {}", json!({"spec": spec}))
    };
    let debug = |image: &str| {
        patch(
            "--subresource ephemeralcontainers",
            json!({"ephemeralContainers": [{"name": "debug", "image": image}]}),
        )
    };
    world.create(&running("old", &signed));

    for policy in policies(&format!("{}/*", registry.host), &key) {
        assert_eq!(world.enforce(&policy), "");
        assert_eq!(world.dry_run(&yaml(&running("new", &signed)))["spec"]["containers"][0]["image"], pinned);
        assert_eq!(
            world.dry_run(&deployment(&signed))["spec"]["template"]["spec"]["containers"][0]["image"],
            pinned
        );
        let debugged = world.json(&debug(&signed), "");
        assert_eq!(debugged["spec"]["ephemeralContainers"][0]["image"], pinned);
        // A new digest would restart the container.
        let labelled = world.json("label pod old a=b --dry-run=server", "");
        assert_eq!([&debugged, &labelled].map(|pod| &pod["spec"]["containers"][0]["image"]), [&signed; 2]);

        for (command, input) in [
            ("create -f -".to_owned(), yaml(&running("new", &unsigned))),
            ("create -f -".to_owned(), deployment(&unsigned)),
            (debug(&unsigned), String::new()),
            (patch("", spec(&unsigned)), String::new()),
        ] {
            assert_has(&world.refusal(&command, &input), "it has no signature");
        }
        world.kubectl.run("delete -f -", &policy).unwrap();
        world.eventually("the policy to go", || world.attempt(&debug(&unsigned), "").succeeded);
    }
}
