//! A server on loopback that lists objects as the API server does, and in the ways of APIs that do otherwise.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(super) const COUNT: usize = 20_000;

/// Each of its lists has [`COUNT`] Pods or Ingresses. These namespaces are different:
///
/// | namespace | list |
/// |---|---|
/// | `unpaged` | comes whole, whatever the limit |
/// | `expiring` | has tokens that have always expired |
/// | `stalling` | stops in the middle of its first page |
/// | `small` | has 1,500 |
pub(super) struct ApiServer {
    pub(super) url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl ApiServer {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let requests = requests.clone();
                std::thread::spawn(move || answer(&stream, &requests));
            }
        });
        server
    }

    /// The heads of the requests so far that hold this text.
    pub(super) fn requests(&self, part: &str) -> Vec<String> {
        self.requests.lock().unwrap().iter().filter(|head| head.contains(part)).cloned().collect()
    }
}

fn answer(stream: &TcpStream, requests: &Mutex<Vec<String>>) -> std::io::Result<()> {
    let lines: Vec<_> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let head = lines.join("\n");
    requests.lock().unwrap().push(head.clone());
    let target = head.split(' ').nth(1).unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let query: HashMap<_, _> = query.split('&').filter_map(|pair| pair.split_once('=')).collect();
    let number = |name: &str| query.get(name).map(|text| text.parse::<usize>().unwrap());
    let (is_in, mut out) =
        (|namespace: &str| path.contains(&format!("/{namespace}/")), BufWriter::new(stream));
    let code = if !path.ends_with("/pods") && !path.ends_with("/ingresses") {
        404
    } else if is_in("expiring") && query.contains_key("continue") {
        410
    } else {
        200
    };
    write!(out, "HTTP/1.1 {code} -\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n")?;
    if code != 200 {
        let reason = if code == 404 { "NotFound" } else { "Expired" };
        return write!(out, r#"{{"kind":"Status","status":"Failure","reason":"{reason}","code":{code}}}"#);
    }
    let (count, start) = (if is_in("small") { 1500 } else { COUNT }, number("continue").unwrap_or(0));
    let end = number("limit").filter(|_| !is_in("unpaged")).map_or(count, |limit| count.min(start + limit));
    let token = if end < count { format!(r#""continue":"{end}""#) } else { String::new() };
    write!(out, r#"{{"kind":"List","apiVersion":"v1","metadata":{{{token}}},"items":["#)?;
    for number in start..end {
        let metadata = format!(
            r#""metadata":{{"name":"n{number}","namespace":"team{}","managedFields":[{{"manager":"m{}","fieldsV1":{{"f:{:x<300}":{{}}}}}}]}}"#,
            number % 100,
            number % 4,
            ""
        );
        let spec = if head.contains("as=PartialObjectMetadataList") {
            String::new()
        } else if path.ends_with("/pods") {
            format!(r#","spec":{{"nodeName":"node{}","containers":[{{"name":"a"}}]}}"#, number % 200)
        } else {
            format!(
                r#","spec":{{"rules":[{{"host":"n{number}.example","http":{{"paths":[{{"path":"/"}}]}}}}]}}"#
            )
        };
        write!(out, "{}{{{metadata}{spec}}}", if number == start { "" } else { "," })?;
    }
    if is_in("stalling") {
        out.flush()?;
        std::thread::sleep(Duration::from_secs(60));
    }
    write!(out, "]}}")
}
