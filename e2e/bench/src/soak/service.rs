//! A look-up service on loopback that misbehaves as the start of each key tells it to, so that the one who asks knows
//! what must come of it. It writes HTTP by hand, since no server library sends garbage or hangs up halfway.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread::{sleep, spawn};
use std::time::Duration;

use anyhow::Result;

/// How long policies wait for it.
pub(super) const TIMEOUT: Duration = Duration::from_secs(1);

/// How it can treat a key, each with whether that gives an answer in time. Some come twice, to come more often.
pub(super) const MOODS: [(&str, bool); 11] = [
    ("right", true),
    ("broken", false),
    ("right", true),
    ("garbled", false),
    ("slow", true),
    ("silent", false),
    ("right", true),
    ("cut", false),
    ("right", true),
    ("late", false),
    ("babbling", false),
];

pub(super) fn value_of(key: &str) -> String {
    format!("value-of-{key}")
}

/// Starts it for the rest of the process's life, and gives its `IP:PORT`.
pub(super) fn start() -> Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let host = listener.local_addr()?.to_string();
    spawn(move || {
        for stream in listener.incoming().flatten() {
            spawn(move || serve(&stream));
        }
    });
    Ok(host)
}

fn serve(mut stream: &TcpStream) -> std::io::Result<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    while let Some(first) = lines.next() {
        lines.find(String::is_empty);
        let key = first.split(' ').nth(1).unwrap_or_default().trim_start_matches('/');
        let body = serde_json::json!({"value": value_of(key)}).to_string();
        let reply = |status: u16, body: &str| {
            format!("HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        };
        let after = |delay: Duration| {
            sleep(delay);
            reply(200, &body)
        };
        let text = match key.split('-').next().unwrap_or_default() {
            "slow" => after(TIMEOUT / 10),
            // This must not be taken for the answer to a later question.
            "late" => after(TIMEOUT * 5),
            "broken" => reply(500, "try again later"),
            "garbled" => reply(200, body.trim_end_matches('}')),
            "babbling" => format!("{body}\r\n"),
            "cut" => return stream.write_all(reply(200, &body).trim_end_matches('}').as_bytes()),
            "silent" => return Ok(()),
            _ => reply(200, &body),
        };
        stream.write_all(text.as_bytes())?;
    }
    Ok(())
}
