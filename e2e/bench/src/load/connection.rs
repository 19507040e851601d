//! HTTP/1.1 over TLS to a port of loopback. It shares the cores with the server, so it does as little as it can.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use openssl::ssl::{Ssl, SslContext, SslMethod, SslStream, SslVerifyMode};
use openssl::x509::X509;

const PATIENCE: Duration = Duration::from_secs(120);

/// A port of loopback, and the authority that its certificate is checked against.
#[derive(Clone)]
pub struct Endpoint {
    port: u16,
    context: SslContext,
    prefix: Option<Prefix>,
}

/// What goes before the path of each request. In a cluster that is a secret, which keeps changing.
pub type Prefix = Arc<RwLock<String>>;

impl Endpoint {
    /// The authority is in PEM.
    pub fn new(port: u16, authority: &[u8]) -> Result<Self> {
        let mut context = SslContext::builder(SslMethod::tls_client())?;
        context.set_verify(SslVerifyMode::PEER);
        context.verify_param_mut().set_ip(Ipv4Addr::LOCALHOST.into())?;
        context.cert_store_mut().add_cert(X509::from_pem(authority)?)?;
        Ok(Self { port, context: context.build(), prefix: None })
    }

    /// Has every request sent under the prefix as it is at that moment.
    pub fn under(self, prefix: Prefix) -> Self {
        Self { prefix: Some(prefix), ..self }
    }

    /// Opens a connection, and finishes the handshake.
    pub fn connect(&self) -> Result<Connection> {
        let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let stream = Ssl::new(&self.context)?.connect(socket).map_err(|error| anyhow!("no TLS: {error}"))?;
        Ok(Connection {
            stream: BufReader::new(stream),
            prefix: self.prefix.clone(),
            line: String::new(),
            body: Vec::new(),
        })
    }
}

/// The bytes of a POST of JSON.
pub fn post(path: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

/// A connection that is kept alive.
pub struct Connection {
    stream: BufReader<SslStream<TcpStream>>,
    prefix: Option<Prefix>,
    line: String,
    body: Vec<u8>,
}

impl Connection {
    /// Sends a whole request, and gives the body of the reply, whose status must be 200.
    pub fn send(&mut self, request: &[u8]) -> Result<&[u8]> {
        self.write(request)?;
        let status = self.next_line()?;
        ensure!(status.starts_with("HTTP/1.1 200"), "the server answered {status}");
        let mut length = None;
        while let Some((name, value)) = self.next_line()?.split_once(':') {
            if name.eq_ignore_ascii_case("content-length") {
                length = Some(value.trim().parse()?);
            }
        }
        self.body.resize(length.context("the reply has no Content-Length")?, 0);
        self.stream.read_exact(&mut self.body)?;
        Ok(&self.body)
    }

    /// Sends these bytes, waits, and closes the connection without reading a reply.
    pub fn abandon(mut self, bytes: &[u8], after: Duration) -> Result<()> {
        self.write(bytes)?;
        std::thread::sleep(after);
        Ok(())
    }

    fn write(&mut self, request: &[u8]) -> std::io::Result<()> {
        let Some((prefix, rest)) = self.prefix.as_ref().zip(request.strip_prefix(b"POST ")) else {
            return self.stream.get_mut().write_all(request);
        };
        let request =
            [b"POST ", prefix.read().unwrap_or_else(PoisonError::into_inner).as_bytes(), rest].concat();
        self.stream.get_mut().write_all(&request)
    }

    fn next_line(&mut self) -> Result<&str> {
        self.line.clear();
        let length = self.stream.read_line(&mut self.line).context("no reply came")?;
        ensure!(length > 0, "the server closed the connection");
        Ok(self.line.trim_end())
    }
}
