//! Calls whose callers give up are counted and logged.

use std::io::Write;

use stile_e2e::{Service, wait_for};

use super::*;

#[test]
fn a_call_that_is_given_up_is_counted_and_logged_without_its_values() {
    let service = Service::start(None).unwrap();
    let server = Server::limited(&calling([format!("{}/slow", service.url)]).to_string(), &[]);
    assert!(server.stile.metrics().unwrap().contains(r#"{stage="binding",result="unanswered"} 0"#));
    let dialler = Dialler::new(&server);
    let writing = |namespace: &str, kind: &str| {
        holding(r#""canary""#).replace("default", namespace).replace("ConfigMap", kind)
    };

    let looking_up = dialler.tls(&posting("30s", &writing("looking-up", "ConfigMap"), 0));
    wait_for("the look-up", || Ok((!service.requests("/slow").is_empty()).then_some(()))).unwrap();
    drop(looking_up);
    let binding = posting("30s", &writing("binding", "Binding"), 1).replace("/mutate", "/binding");
    for unfinished in [posting("30s", &writing("sending", "Secret"), 1), binding] {
        dialler.used().write_all(unfinished.as_bytes()).unwrap();
    }
    let _stalling = dialler.tls(&posting("1s", &writing("stalling", "Secret"), 1));
    // A frozen process finds the whole call, and the end of its connection, when it goes on.
    let mut frozen = dialler.used();
    std::thread::scope(|scope| {
        scope.spawn(|| server.stile.pause(Duration::from_secs(2)).unwrap());
        wait_for("it to freeze", || Ok(server.proc_file("status").contains("(stopped)").then_some(())))
            .unwrap();
        frozen.write_all(posting("30s", &writing("frozen", "Service"), 0).as_bytes()).unwrap();
        drop(frozen);
    });

    for (kind, namespace) in [
        ("ConfigMap", "looking-up"),
        ("Secret", "sending"),
        ("Binding", "binding"),
        ("Secret", "stalling"),
        ("Service", "frozen"),
    ] {
        let line = format!(r#"a call went unanswered uid="the-uid" kind="{kind}" namespace="{namespace}""#);
        let logged = wait_for(&line, || Ok(server.stile.log().contains(&line).then_some(())));
        assert!(logged.is_ok(), "{line}: {}", server.stile.log());
    }
    assert_eq!([server.count("mutate", "unanswered"), server.count("binding", "unanswered")], [4.0, 1.0]);
    assert!(!server.stile.log().contains("canary"));
}
