//! An API server that refuses, dawdles or says nothing.

use std::time::{Duration, Instant};

use super::*;

fn asking(name: &str, spare: Option<&str>) -> Value {
    calling(name, json!({"urlPath": format!("/apis/{name}.example/v1/things/answer")}), spare)
}

fn cluster(peer: &Peer) -> Value {
    json!({"server": format!("http://{}", peer.address)})
}

#[test]
fn only_retry_after_brings_a_retry_and_only_if_there_is_time() {
    let peer = Peer::scripted("127.0.0.1", None, |head, earlier| {
        let refusal = match head.split(['/', '.']).nth(2)? {
            "down" => "503 Down",
            "throttled" => "429 Busy",
            "busy" if earlier == 0 => "429 Busy\r\nretry-after: 1",
            "starting" if earlier < 2 => "503 Starting\r\nretry-after: 0",
            "always" => "429 Busy\r\nretry-after: 0",
            "later" => "429 Busy\r\nretry-after: 25",
            "never" => "503 Down\r\nretry-after: 18446744073709551615",
            "forbidden" => "403 No\r\nretry-after: 0",
            _ => return None,
        };
        Some(reply(refusal, ""))
    });
    let cases = [
        ("down", "spare", 1),
        ("throttled", "spare", 1),
        ("busy", "answer", 2),
        ("starting", "answer", 3),
        ("always", "spare", 11),
        ("later", "spare", 1),
        ("never", "spare", 1),
        ("forbidden", "spare", 1),
    ];
    let policies = cases.map(|(name, ..)| asking(name, Some("spare")));
    let labels = Run::apply(&policies).against(cluster(&peer), json!({})).labels();
    for (name, label, calls) in cases {
        assert_eq!((&labels[name], peer.heads(&format!("/{name}.")).len()), (&json!(label), calls), "{name}");
    }
    Run::apply(&[asking("later", None)]).against(cluster(&peer), json!({})).assert_fails("answered 429");
}

/// These cases wait out real time-outs of the binary, so they run together. The longer time-outs are tested on a
/// paused clock, in `stile-cluster`.
#[test]
fn silence_ends_in_an_error_and_leaves_time_for_others() {
    let silence = "~".repeat(120);
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let deaf = json!({"server": format!("https://{}", listener.local_addr().unwrap())});
    let started = Instant::now();
    std::thread::scope(|scope| {
        for command in ["apply object.json", "lint", "scan"] {
            let run = Run::new(command).against(deaf.clone(), json!({}));
            scope.spawn(|| run.assert_fails("did not answer a new connection"));
        }
        let hangs = [
            silence.clone(),
            reply("200 OK", format!("{{{silence}}}")),
            reply("429 Busy\r\nretry-after: 1", ""),
        ];
        for text in hangs {
            let peer = Peer::scripted("127.0.0.1", None, move |head, _| {
                head.contains("/hangs").then(|| text.clone())
            });
            scope.spawn(move || {
                let policies = [
                    asking("hangs-1", Some("spare")),
                    asking("hangs-2", Some("spare")),
                    asking("well", None),
                ];
                let labels = Run::apply(&policies).against(cluster(&peer), json!({})).labels();
                assert_eq!(labels, json!({"hangs-1": "spare", "hangs-2": "spare", "well": "answer"}));
            });
        }
    });
    assert!(started.elapsed() < Duration::from_secs(60));
}
