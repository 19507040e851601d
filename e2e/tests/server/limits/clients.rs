//! Clients that stall, and clients that are too many.

use std::io::{Read, Write};

use stile_e2e::{Service, wait_for};

use super::*;

#[test]
fn a_client_that_stalls_is_dropped() {
    let server = Server::limited("", &[]);
    let dialler = Dialler::new(&server);
    let unfinished = READY.trim_end();
    let stalls: [(_, Box<dyn Read>, _, _); 6] = [
        (
            "long headers",
            Box::new(dialler.tls(&format!("{unfinished}{}", "a".repeat(131_072)))),
            0,
            "HTTP/1.1 431",
        ),
        (
            "body",
            Box::new(dialler.tls(&posting("1s", "{", 1))),
            2,
            "did not arrive within the call's timeout of 1s",
        ),
        ("silence", Box::new(dialler.tcp(&[])), 3, ""),
        ("handshake", Box::new(dialler.tcp(&[22, 3, 1, 2, 0, 1])), 3, ""),
        ("headers", Box::new(dialler.tls(unfinished)), 5, "HTTP/1.1 408"),
        ("later headers", Box::new(dialler.tls(&format!("{READY}{unfinished}"))), 5, "HTTP/1.1 408"),
    ];
    let started = Instant::now();
    server.assert_well("while they stall");
    for (name, stream, seconds, refusal) in stalls {
        let text = until_closed(stream);
        assert!(text.contains(refusal), "{name}: {text}");
        assert!(!is_release() || started.elapsed() < Duration::from_secs(seconds) + RELEASE_TIME, "{name}");
    }
    server.assert_well("afterwards");
}

#[test]
fn large_reviews_share_a_pool_of_which_one_namespace_gets_half() {
    let server = Server::limited(&cluster_wide(rendering("b", "x")).to_string(), &[]);
    let dialler = Dialler::new(&server);
    let start = config_map().to_string() + &" ".repeat(65 << 10);
    let unfinished = [(); 4].map(|()| dialler.tls(&posting("30s", &start, (16 << 20) - start.len())));
    wait_for("the server to read them", || Ok((unread_bytes(&dialler) == 0).then_some(()))).unwrap();

    let own = holding(&json!("a".repeat(100 << 10)).to_string());
    let refused = server.within_limits("a fifth", || server.ask("/mutate?timeout=1s", &own));
    assert!(is_throttled(&refused), "{refused}");
    assert!(refused.to_string().contains("large reviews and replies may take 67108864 bytes together"));
    // No policy checks a ConfigMap, so nothing is skipped by admitting it.
    assert_eq!(server.ask("/validate?timeout=1s", &own)["allowed"], true);

    let object_first = |review: &str| {
        let mut review: Value = serde_json::from_str(review).unwrap();
        let namespace = review["request"].as_object_mut().unwrap().shift_remove("namespace").unwrap();
        review["request"]["namespace"] = namespace;
        review.to_string()
    };
    let others = own.replace("default", "other");
    assert!(server.patch(&others).is_array() && server.patch(object_first(&others)).is_array());
    assert!(is_throttled(&server.ask("/mutate", object_first(&own))));

    let waiting = dialler.tls(&posting("30s", &own, 0));
    drop(unfinished);
    assert!(patch_of(&response(waiting)).is_array());
}

/// What the system has queued on either end of the connections to the server.
pub(super) fn unread_bytes(dialler: &Dialler) -> u64 {
    let port = format!(":{:04X}", dialler.address.rsplit_once(':').unwrap().1.parse::<u16>().unwrap());
    let table = std::fs::read_to_string("/proc/net/tcp").unwrap();
    let sockets = table.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let queued = |socket: Vec<&str>| {
        let (sent, received) = socket[4].split_once(':')?;
        let queue =
            if socket[1].ends_with(&port) { received } else { socket[2].ends_with(&port).then_some(sent)? };
        u64::from_str_radix(queue, 16).ok()
    };
    sockets.filter_map(queued).sum()
}

#[test]
fn a_client_that_never_reads_its_reply_is_dropped() {
    let policy = rendering("b", "{{ range until 75 }}{{ $.Target.a }}{{ end }}");
    let server = Server::limited(&policy.to_string(), &["--max-review-bytes=1000000"]);
    let holding_text = |length| holding(&json!("a".repeat(length)).to_string());
    let mut deaf = Dialler::new(&server).tls(&posting("10s", &holding_text(100_000), 0));
    assert!(first_piece(&mut deaf).starts_with("HTTP/1.1 200"));

    let large_reply = || server.ask("/mutate", holding_text(1_000));
    let refused = server.within_limits("another reply", large_reply);
    assert!(is_throttled(&refused) && refused.to_string().contains("replies may take 4000000 bytes"));
    wait_for("the pool to empty", || Ok((large_reply()["allowed"] == true).then_some(()))).unwrap();
    assert_eq!(server.count("mutate", "unanswered"), 1.0);
    assert!(until_closed(deaf).len() < 10_000_000);
}

#[test]
fn requests_that_wait_share_a_pool_for_their_objects() {
    let service = Service::start(None).unwrap();
    let server = Server::limited(&calling([format!("{}/slow", service.url)]).to_string(), &[]);
    let (dialler, heavy) = (Dialler::new(&server), holding(&list(r#"{"a":1}"#, 120_000)));
    let _waiting = [(); 3].map(|()| dialler.tls(&posting("30s", &heavy, 0)));
    wait_for("them to call", || Ok((service.requests("/slow").len() == 3).then_some(()))).unwrap();
    let refused = server.within_limits("a fourth", || server.ask("/mutate", &heavy));
    assert!(is_throttled(&refused), "{refused}");
    assert!(refused.to_string().contains("the objects of requests in progress may take 201326592 bytes"));
    let (calls, _others) = (
        service.requests("/slow").len(),
        dialler.tls(&posting("30s", &heavy.replace("default", "other"), 0)),
    );
    wait_for("another namespace's to call", || Ok((service.requests("/slow").len() > calls).then_some(())))
        .unwrap();
    assert_eq!(server.count("mutate", "throttled"), 1.0);
}

#[test]
fn connections_are_bounded_and_idle_ones_cannot_take_them_all() {
    let server = Server::limited("", &[]);
    let dialler = Dialler::new(&server);
    let keep = |_| {
        let mut stream = dialler.tls(READY);
        (!first_piece(&mut stream).contains("connection: close")).then_some(stream)
    };
    let mut kept: Vec<_> = (0..600).filter_map(keep).collect();
    assert_eq!(kept.len(), 512);
    server.assert_well("beside idle ones");

    // Each now holds all that it can without a portion of the pool. A debug build reads long headers too slowly.
    let padding = format!("Host: stile\r\nPadding: {}", "a".repeat(if is_release() { 120 << 10 } else { 1 }));
    let stalled = posting("30s", &" ".repeat(64 << 10), 1).replace("Host: stile", &padding);
    for stream in &mut kept {
        stream.write_all(stalled.as_bytes()).unwrap();
    }
    let descriptors = || std::fs::read_dir(format!("/proc/{}/fd", server.stile.pid())).unwrap().count();
    let room = 768_usize.next_multiple_of(std::thread::available_parallelism().unwrap().get()) - kept.len();
    let most = descriptors() + room;
    kept.extend((0..room).map(|_| dialler.tls(&stalled)));
    let waiting = [(); 50].map(|()| dialler.tcp(&[]));
    std::thread::sleep(Duration::from_millis(500));
    assert!(descriptors() <= most, "{} are open", descriptors());
    drop(waiting);
    drop(kept);
    server.within_limits("afterwards", || server.assert_well("afterwards"));
}
