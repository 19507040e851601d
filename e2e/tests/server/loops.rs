//! A loop that calls an HTTP service for each of its items.

use stile_e2e::Service;

use super::*;

/// The denial of a ConfigMap with 256 keys by a rule that asks about each, and how many calls that took.
fn check(method: &str, refused: &str) -> (String, usize) {
    let service = Service::start(None).unwrap();
    let call = json!({"method": method, "service": {"url": format!("{}/{{{{ element }}}}", service.url)}});
    let each = json!({
        "list": "sort(keys(request.object.data))",
        "context": [{"name": "reply", "apiCall": call}],
        "deny": {"conditions": [{"key": "{{ reply.value }}", "operator": "Equals", "value": format!("/{refused}")}]},
    });
    let rule = json!({
        "name": "each",
        "match": {"resources": {"kinds": ["ConfigMap"]}},
        "validate": {"failureAction": "Enforce", "message": "not {{ element }}", "foreach": [each]},
    });
    let policy = json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": "p"}, "spec": {"rules": [rule]}});
    let server =
        Server::start(&policy.to_string(), &["--allow-http-host", "127.0.0.1", "--webhook-timeout", "30"]);
    let data: Value = (0..256).map(|position| (format!("k{position:03}"), "")).collect();
    let response =
        server.ask("/validate", review("ConfigMap", json!({"metadata": {"name": "a"}, "data": data})));
    (response["status"]["message"].as_str().unwrap().to_owned(), service.requests("/k").len())
}

#[test]
fn each_of_256_is_made_once() {
    for method in ["GET", "POST"] {
        let (denial, calls) = check(method, "k255");
        assert!(denial.contains("not k255"), "{denial}");
        assert_eq!(calls, 256, "{method}");
    }
}

#[test]
fn no_post_is_sent_for_an_item_that_the_loop_does_not_come_to() {
    let (denial, calls) = check("POST", "k002");
    assert!(denial.contains("not k002"), "{denial}");
    assert_eq!(calls, 3);
}
