//! Connections that a test writes to and reads from as it pleases.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;

use openssl::ssl::{SslConnector, SslMethod, SslStream, SslVerifyMode};

use super::*;

const PATIENCE: Duration = Duration::from_secs(60);
pub(super) const READY: &str = "GET /readyz HTTP/1.1\r\nHost: stile\r\n\r\n";

pub(super) struct Dialler {
    pub(super) address: String,
    connector: SslConnector,
}

impl Dialler {
    pub(super) fn new(server: &Server) -> Self {
        let mut connector = SslConnector::builder(SslMethod::tls_client()).unwrap();
        connector.set_verify(SslVerifyMode::NONE);
        Self {
            address: server.stile.url.trim_start_matches("https://").to_owned(),
            connector: connector.build(),
        }
    }

    pub(super) fn tcp(&self, sending: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(sending).unwrap();
        stream
    }

    pub(super) fn tls(&self, sending: &str) -> SslStream<TcpStream> {
        let mut stream = self.connector.connect("127.0.0.1", self.tcp(&[])).unwrap();
        stream.write_all(sending.as_bytes()).unwrap();
        stream
    }

    /// Opens a connection that has served a request, as an API server's mostly have, and so may stay idle for long.
    pub(super) fn used(&self) -> SslStream<TcpStream> {
        let mut stream = self.tls(READY);
        first_piece(&mut stream);
        stream
    }
}

/// A request that promises `missing` more bytes than it has.
pub(super) fn posting(timeout: &str, body: &str, missing: usize) -> String {
    let length = body.len() + missing;
    format!(
        "POST /mutate?timeout={timeout} HTTP/1.1\r\nHost: stile\r\nContent-Length: {length}\r\n\r\n{body}"
    )
}

pub(super) fn until_closed(mut stream: impl Read) -> String {
    let mut text = Vec::new();
    if let Err(error) = stream.read_to_end(&mut text) {
        assert_ne!(error.kind(), ErrorKind::WouldBlock, "it is still open");
    }
    String::from_utf8_lossy(&text).into_owned()
}

pub(super) fn first_piece(stream: &mut impl Read) -> String {
    let mut text = [0; 1024];
    let length = stream.read(&mut text).unwrap();
    String::from_utf8_lossy(&text[..length]).into_owned()
}

/// The `response` in the next reply, which must have the status 200.
pub(super) fn response(stream: impl Read) -> Value {
    let mut stream = BufReader::new(stream);
    let head = Vec::from_iter((&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    assert_eq!(head[0], "HTTP/1.1 200 OK");
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    serde_json::from_reader::<_, Value>(stream.take(length.parse().unwrap())).unwrap()["response"].take()
}

/// Whether it is a denial that has the client try again.
pub(super) fn is_throttled(response: &Value) -> bool {
    let status = &response["status"];
    response["allowed"] == false && status["code"] == 429 && status["details"]["retryAfterSeconds"] == 1
}
