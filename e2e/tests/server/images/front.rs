//! A server on loopback that stands before a registry, to add what that lacks: logins, redirects and faults.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use stile_e2e::trusting_client;

#[derive(Clone, Debug)]
pub(super) struct Request {
    pub(super) method: String,
    pub(super) target: String,
    pub(super) headers: HashMap<String, String>,
}

impl Request {
    pub(super) fn authorization(&self) -> &str {
        self.headers.get("authorization").map_or("", String::as_str)
    }

    /// What the registry at `host` answers.
    pub(super) fn pass_to(&self, host: &str) -> Answer {
        let url = format!("http://{host}{}", self.target);
        let reply = trusting_client().unwrap().request(self.method.parse().unwrap(), url).send().unwrap();
        let digest = reply.headers().get("docker-content-digest").map(|it| it.to_str().unwrap().to_owned());
        let headers = Vec::from_iter(digest.map(|digest| ("docker-content-digest", digest)));
        Answer { status: reply.status().as_u16(), headers, body: reply.bytes().unwrap().into() }
    }
}

pub(super) struct Answer {
    pub(super) status: u16,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: Vec<u8>,
}

impl Answer {
    pub(super) fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string().into() }
    }

    pub(super) fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

pub(super) struct Front {
    pub(super) host: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Front {
    pub(super) fn start(answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let front = Self { host: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let (answer, requests) = (Arc::new(answer), front.requests.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (answer, requests) = (answer.clone(), requests.clone());
                std::thread::spawn(move || {
                    let Some(request) = read(&stream) else { return };
                    requests.lock().unwrap().push(request.clone());
                    // The client may have given up.
                    _ = write(&stream, answer(&request));
                });
            }
        });
        front
    }

    /// The requests so far that have this text in their target.
    pub(super) fn requests(&self, part: &str) -> Vec<Request> {
        self.requests.lock().unwrap().iter().filter(|it| it.target.contains(part)).cloned().collect()
    }
}

/// None for a handshake of TLS, which starts with no letter.
fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    reader.fill_buf().ok()?.first().filter(|byte| byte.is_ascii_uppercase())?;
    let mut lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let mut words = first.split(' ').map(str::to_owned);
    let field =
        |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    Some(Request { method: words.next()?, target: words.next()?, headers: lines.filter_map(field).collect() })
}

fn write(mut stream: &TcpStream, Answer { status, headers, body }: Answer) -> std::io::Result<()> {
    write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n", body.len())?;
    for (name, value) in headers {
        write!(stream, "{name}: {value}\r\n")?;
    }
    stream.write_all(&[b"\r\n", &body[..]].concat())
}
