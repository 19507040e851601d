//! A server that misbehaves on request, and a proxy.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use openssl::ssl::SslAcceptorBuilder;
use serde_json::json;

type Log = Arc<Mutex<Vec<String>>>;

fn listen(
    ip: &str,
    serve: impl Fn(TcpStream, &Log) -> Option<()> + Send + Sync + 'static,
) -> (SocketAddr, Log) {
    let listener = TcpListener::bind((ip, 0)).unwrap_or_else(|error| panic!("this test needs {ip}: {error}"));
    let (address, log, serve) = (listener.local_addr().unwrap(), Log::default(), Arc::new(serve));
    let shared = log.clone();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (serve, log) = (serve.clone(), shared.clone());
            std::thread::spawn(move || serve(stream, &log));
        }
    });
    (address, log)
}

fn read_head(stream: &mut impl BufRead) -> Option<String> {
    let lines: Vec<_> = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    (!lines.is_empty()).then(|| lines.join("\n") + "\n")
}

pub(super) fn reply(status_and_headers: &str, body: impl ToString) -> String {
    let body = body.to_string();
    format!("HTTP/1.1 {status_and_headers}\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

/// Enough of an API server for `stile apply`, or an HTTP service. Any path with `/answer` has a `value`.
pub(super) struct Peer {
    pub(super) address: SocketAddr,
    heads: Log,
}

impl Peer {
    pub(super) fn start(ip: &str, tls: Option<SslAcceptorBuilder>) -> Self {
        Self::scripted(ip, tls, |_, _| None)
    }

    /// `script` gets the head of a request and how many like it came before, and may give the reply. That is
    /// sent with a second's pause for each `~`. An empty one closes the connection.
    pub(super) fn scripted(
        ip: &str,
        tls: Option<SslAcceptorBuilder>,
        script: impl Fn(&str, usize) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        let tls = tls.map(SslAcceptorBuilder::build);
        let (address, heads) = listen(ip, move |stream, heads| match &tls {
            Some(tls) => converse(tls.accept(stream).ok()?, heads, &script),
            None => converse(stream, heads, &script),
        });
        Self { address, heads }
    }

    pub(super) fn heads(&self, part: &str) -> Vec<String> {
        self.heads.lock().unwrap().iter().filter(|head| head.contains(part)).cloned().collect()
    }
}

fn converse(
    stream: impl Read + Write,
    heads: &Log,
    script: impl Fn(&str, usize) -> Option<String>,
) -> Option<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let head = read_head(&mut stream)?;
        let earlier = heads.lock().unwrap().iter().filter(|earlier| **earlier == head).count();
        heads.lock().unwrap().push(head.clone());
        let text = script(&head, earlier).unwrap_or_else(|| {
            if head.contains("/answer") {
                reply("200 OK", json!({"value": "answer"}))
            } else if head.contains("/version") {
                reply("200 OK", "{}")
            } else if head.starts_with("GET /api ") {
                reply("200 OK", json!({"items": [{"versions": [{"version": "v1"}]}]}))
            } else if head.starts_with("GET /apis ") {
                reply("200 OK", json!({"items": []}))
            } else {
                reply("404 Not Found", json!({"code": 404, "reason": "NotFound"}))
            }
        });
        if text.is_empty() {
            return None;
        }
        for (position, piece) in text.split('~').enumerate() {
            std::thread::sleep(Duration::from_secs(position.min(1) as u64));
            stream.get_mut().write_all(piece.as_bytes()).ok()?;
        }
    }
}

/// Speaks SOCKS5 and HTTP's CONNECT. Whatever it is asked for, it connects to one address.
pub(super) struct Proxy {
    pub(super) address: SocketAddr,
    asked: Log,
}

impl Proxy {
    pub(super) fn to(target: SocketAddr) -> Self {
        let (address, asked) = listen("127.0.0.1", move |mut client, asked| {
            let mut first = [0];
            client.peek(&mut first).ok()?;
            let (wish, consent) = match first {
                [5] => (socks(&mut client)?, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0][..]),
                _ => (connect(&client)?, &b"HTTP/1.1 200 OK\r\n\r\n"[..]),
            };
            asked.lock().unwrap().push(wish);
            let server = TcpStream::connect(target).ok()?;
            client.write_all(consent).ok()?;
            std::thread::scope(|scope| {
                for (mut from, mut to) in [(&client, &server), (&server, &client)] {
                    scope.spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
                }
            });
            None
        });
        Self { address, asked }
    }

    /// Gives each distinct `[USER:PASSWORD@]HOST:PORT` that was asked for since the last call.
    pub(super) fn take_asked(&self) -> Vec<String> {
        let mut asked = std::mem::take(&mut *self.asked.lock().unwrap());
        asked.dedup();
        asked
    }
}

fn connect(client: &TcpStream) -> Option<String> {
    let head = read_head(&mut BufReader::new(client))?;
    let credentials = head.lines().find_map(|line| line.strip_prefix("Proxy-Authorization: Basic "));
    let credentials =
        credentials.and_then(|text| String::from_utf8(openssl::base64::decode_block(text).ok()?).ok());
    Some(
        credentials.map_or(String::new(), |pair| pair + "@")
            + head.strip_prefix("CONNECT ")?.split(' ').next()?,
    )
}

fn socks(client: &mut TcpStream) -> Option<String> {
    let bytes = |count: u8| {
        let mut bytes = vec![0; count.into()];
        (&*client).read_exact(&mut bytes).ok().map(|()| bytes)
    };
    let text = || String::from_utf8(bytes(bytes(1)?[0])?).ok();
    let method = *bytes(bytes(2)?[1])?.iter().max()?;
    (&*client).write_all(&[5, method]).ok()?;
    let mut credentials = String::new();
    if method == 2 {
        bytes(1)?;
        credentials = format!("{}:{}@", text()?, text()?);
        let is_unwanted = credentials.starts_with("unwanted:");
        (&*client).write_all(&[1, is_unwanted.into()]).ok().filter(|()| !is_unwanted)?;
    }
    let host = match bytes(4)?[3] {
        1 => Ipv4Addr::from(<[u8; 4]>::try_from(bytes(4)?).ok()?).to_string(),
        _ => text()?,
    };
    Some(format!("{credentials}{host}:{}", u16::from_be_bytes(bytes(2)?.try_into().ok()?)))
}
