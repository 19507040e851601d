//! Reviews that are too large, too deep, or too many at once.

use stile_e2e::wait_for;

use super::clients::unread_bytes;
use super::*;

const TOO_MANY_VALUES: &str = "the limit of 250000 values was exceeded";

fn reading(review: impl ToString, refusal: &'static str) -> Excess {
    Excess::mutating(rendering("b", "x"), review, refusal)
}

#[test]
fn a_review_past_a_limit_is_refused() {
    let mut long_name = config_map();
    long_name["request"]["name"] = json!("a".repeat(1 << 20));
    let mut shrinking = config_map();
    shrinking["request"]["operation"] = json!("UPDATE");
    shrinking["request"]["oldObject"] = json!({"a": "@"});
    let shrinking = shrinking.to_string().replace(r#""@""#, &list("[]", 1_000_000));
    let reads_old =
        kyverno("a", "mutate", json!({"patchStrategicMerge": {"b": "{{ length(request.oldObject.a) }}"}}));
    assert_refused([
        (
            "size",
            reading(
                " ".repeat((16 << 20) + 1),
                "413 the review is larger than 16777216 bytes (--max-review-bytes)",
            ),
        ),
        (
            "envelope",
            reading(
                long_name,
                "400 malformed AdmissionReview: beside its objects, a review may have 1048576 bytes",
            ),
        ),
        ("depth", reading(holding(&nested("[", "", "]", 1_000_000)), "may nest at most 127 levels deep")),
        ("numbers", reading(holding(&list("0", 8_000_000)), TOO_MANY_VALUES)),
        ("lists", reading(holding(&list("[[[[0]]]]", 300_000)), TOO_MANY_VALUES)),
        ("maps", reading(holding(&list(&nested(r#"{"":"#, "0", "}", 100), 6_000)), TOO_MANY_VALUES)),
        ("old object", Excess::mutating(reads_old, shrinking, TOO_MANY_VALUES)),
    ]);
}

#[test]
fn the_heaviest_reviews_at_once_are_answered_or_told_to_try_again() {
    // A policy that is only tried has the object copied twice, and one that runs long has it kept between turns.
    let mut tried = rendering("b", "{{ range until 200000 }}{{ end }}x");
    tried["metadata"]["annotations"] = json!({"stile.dev/mode": "warn"});
    let server = Server::limited(&tried.to_string(), &[]);
    let heaviest = holding(&list(&nested(r#"{"":"#, "0", "}", 99), 2_490));
    let answers = server.within_limits("at once", || {
        std::thread::scope(|scope| {
            let calls = [(); 6].map(|()| scope.spawn(|| server.post("/validate", &heaviest)));
            calls.map(|call| call.join().unwrap())
        })
    });
    assert!(answers.iter().any(|(_, text)| text.contains("would change /b")));
    for (_, text) in answers {
        // A policy that is only tried never has a write denied.
        assert!(text.contains(r#""allowed":true"#), "{text}");
        assert!(text.contains("would change /b") || text.contains("too busy to look"), "{text}");
    }
}

#[test]
fn a_throttled_write_is_judged_by_the_resource_that_it_calls() {
    let mut kindless = rendering("b", "x");
    kindless["spec"]["match"] = json!([{"select": "$.metadata.name"}]);
    let flags = ["--modrule-resources=deployments/scale,mice,cactuses"];
    let server = Server::limited(&kindless.to_string(), &flags);
    let dialler = Dialler::new(&server);
    let start = config_map().to_string() + &" ".repeat(65 << 10);
    let _unfinished = [(); 4].map(|()| dialler.tls(&posting("30s", &start, (16 << 20) - start.len())));
    wait_for("the server to read them", || Ok((unread_bytes(&dialler) == 0).then_some(()))).unwrap();

    let is_denied = |(kind_group, kind), (group, resource), subresource| {
        let object = json!({"kind": kind, "metadata": {"name": "a"}, "a": "a".repeat(100 << 10)});
        let mut review = config_map();
        review["request"] = json!({
            "uid": "the-uid",
            "kind": {"group": kind_group, "version": "v1", "kind": kind},
            "resource": {"group": group, "version": "v1", "resource": resource},
            "subResource": subresource,
            "name": "a",
            "namespace": "default",
            "operation": "UPDATE",
            "object": object,
            "oldObject": {},
        });
        let response = server.ask("/mutate?timeout=1s", review);
        assert!(is_throttled(&response) || response.to_string().contains("too busy to look"), "{response}");
        is_throttled(&response)
    };
    let denied = [
        is_denied(("autoscaling", "Scale"), ("apps", "deployments"), "scale"),
        is_denied(("zoo.example", "Mouse"), ("zoo.example", "mice"), ""),
        is_denied(("autoscaling", "Scale"), ("apps", "statefulsets"), "scale"),
        is_denied(("zoo.example", "Cactus"), ("zoo.example", "cacti"), ""),
    ];
    assert_eq!(denied, [true, true, false, false]);
}

#[test]
fn a_copy_of_the_object_that_is_too_large_to_read_is_left_as_it_is() {
    let server = Server::limited(&rendering("b", "x").to_string(), &[]);
    let mut review = config_map();
    let copy = format!(r#"{{"a":{}}}"#, list("[0]", 2_000_000));
    review["request"]["object"]["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": copy});
    let review = review.to_string();
    assert_eq!(
        server.within_limits("copy", || server.patch(&review)),
        json!([{"op": "add", "path": "/b", "value": "x"}])
    );
}
