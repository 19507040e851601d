//! Clients that stall, and clients that are too many.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;

use openssl::ssl::{SslConnector, SslMethod, SslStream, SslVerifyMode};
use stile_e2e::{Service, wait_for};

use super::*;

const PATIENCE: Duration = Duration::from_secs(60);
const READY: &str = "GET /readyz HTTP/1.1\r\nHost: stile\r\n\r\n";

struct Dialler {
    address: String,
    connector: SslConnector,
}

impl Dialler {
    fn new(server: &Server) -> Self {
        let mut connector = SslConnector::builder(SslMethod::tls_client()).unwrap();
        connector.set_verify(SslVerifyMode::NONE);
        Self {
            address: server.stile.url.trim_start_matches("https://").to_owned(),
            connector: connector.build(),
        }
    }

    fn tcp(&self, sending: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(sending).unwrap();
        stream
    }

    fn tls(&self, sending: &str) -> SslStream<TcpStream> {
        let mut stream = self.connector.connect("127.0.0.1", self.tcp(&[])).unwrap();
        stream.write_all(sending.as_bytes()).unwrap();
        stream
    }
}

/// A request that promises `missing` more bytes than it has.
fn posting(timeout: &str, body: &str, missing: usize) -> String {
    let length = body.len() + missing;
    format!(
        "POST /mutate?timeout={timeout} HTTP/1.1\r\nHost: stile\r\nContent-Length: {length}\r\n\r\n{body}"
    )
}

fn until_closed(mut stream: impl Read) -> String {
    let mut text = Vec::new();
    if let Err(error) = stream.read_to_end(&mut text) {
        assert_ne!(error.kind(), ErrorKind::WouldBlock, "it is still open");
    }
    String::from_utf8_lossy(&text).into_owned()
}

fn first_piece(stream: &mut impl Read) -> String {
    let mut text = [0; 1024];
    let length = stream.read(&mut text).unwrap();
    String::from_utf8_lossy(&text[..length]).into_owned()
}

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
fn large_reviews_share_a_pool_that_small_ones_do_not_need() {
    let server = Server::limited("", &[]);
    let dialler = Dialler::new(&server);
    let largest = posting("30s", &" ".repeat((16 << 20) - 1), 1);
    let unfinished = [(); 4].map(|()| dialler.tls(&largest));
    // It is no larger than need be, or it could take the room of one of those before that has all been read.
    let large = || server.post("/mutate", config_map().to_string() + &" ".repeat(64 << 10));
    wait_for("the server to read them", || Ok((unread_bytes(&dialler) == 0).then_some(()))).unwrap();
    wait_for("the pool to fill", || Ok((large().0 == 429).then_some(()))).unwrap();
    assert_eq!(
        server.within_limits("a fifth", large).1,
        "large reviews and replies may take 67108864 bytes together; try again\n"
    );
    drop(unfinished);
    wait_for("the pool to empty", || Ok((large().0 == 200).then_some(()))).unwrap();
}

/// What the system has queued on either end of the connections to the server.
fn unread_bytes(dialler: &Dialler) -> u64 {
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

    let large_reply = || server.post("/mutate", holding_text(1_000));
    let (status, text) = server.within_limits("another reply", large_reply);
    assert!(
        status == 429 && text.contains("large reviews and replies may take 4000000 bytes"),
        "{status} {text:.200}"
    );
    wait_for("the pool to empty", || Ok((large_reply().0 == 200).then_some(()))).unwrap();
    assert!(until_closed(deaf).len() < 10_000_000);
}

#[test]
fn requests_that_wait_share_a_pool_for_their_objects() {
    let service = Service::start(None).unwrap();
    let server = Server::limited(&calling([format!("{}/slow", service.url)]).to_string(), &[]);
    let (dialler, heavy) = (Dialler::new(&server), holding(&list(r#"{"a":1}"#, 120_000)));
    let _waiting = [(); 4].map(|()| dialler.tls(&posting("30s", &heavy, 0)));
    wait_for("them to call", || Ok((service.requests("/slow").len() == 4).then_some(()))).unwrap();
    let refusal = "the objects of requests in progress may take 134217728 bytes together; try again\n";
    assert_eq!(server.within_limits("a fifth", || server.post("/mutate", &heavy)), (429, refusal.to_owned()));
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
    kept.iter_mut().for_each(|stream| stream.write_all(stalled.as_bytes()).unwrap());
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
