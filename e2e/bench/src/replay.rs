//! A webhook that does no work: it admits every Pod, with the workload's patch from memory.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread::spawn;

use anyhow::{Context, Result, anyhow};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use openssl::ssl::{SslAcceptor, SslFiletype, SslMethod};
use serde_json::{Value, json};
use stile_bench::case::review_of;
use stile_bench::in_process::Engine;
use stile_bench::json::text_at;
use stile_bench::policies::Dialect;
use stile_engine::model::Stage;

use crate::plan::Plan;

/// Starts it for the rest of the process's life, and gives the two configurations that have the API server call it.
pub(crate) fn start(plan: &Plan) -> Result<Vec<Value>> {
    let reply = Engine::new(&Dialect::Kyverno.workload()?)?
        .answer(Stage::Mutate, &review_of(&plan.reference.pod)?)?;
    let patch = text_at(&serde_json::from_slice(&reply)?, "/response/patch").to_owned();
    let mut acceptor = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls_server())?;
    acceptor.set_certificate_chain_file(plan.path("tls.crt"))?;
    acceptor.set_private_key_file(plan.path("tls.key"), SslFiletype::PEM)?;
    let (acceptor, listener) = (acceptor.build(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
    let (host, authority) = (listener.local_addr()?, STANDARD.encode(std::fs::read(plan.path("ca.crt"))?));
    spawn(move || {
        for socket in listener.incoming().flatten() {
            let (acceptor, patch) = (acceptor.clone(), patch.clone());
            spawn(move || serve(&acceptor, socket, &patch));
        }
    });
    let configuration = |(kind, route): (&str, &str)| {
        let entry = json!({
            "name": "replay.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "clientConfig": {"url": format!("https://{host}/{route}"), "caBundle": authority},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
        });
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "replay"}, "webhooks": [entry]})
    };
    Ok([("ValidatingWebhookConfiguration", "validate"), ("MutatingWebhookConfiguration", "mutate")]
        .map(configuration)
        .into())
}

/// Answers one connection until it ends. It reads only the uid of a review, since a library would do more.
fn serve(acceptor: &SslAcceptor, socket: TcpStream, patch: &str) -> Result<()> {
    socket.set_nodelay(true)?;
    let mut stream = BufReader::new(acceptor.accept(socket).map_err(|error| anyhow!("no TLS: {error}"))?);
    loop {
        let lines = stream.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: "));
        let mut body = vec![0; length.context("the connection has ended")?.parse()?];
        stream.read_exact(&mut body)?;
        let (_, rest) = str::from_utf8(&body)?.split_once(r#""uid":""#).context("the review has no uid")?;
        let mut response = json!({"uid": rest.split('"').next(), "allowed": true});
        if head.first().is_some_and(|line| line.starts_with("POST /mutate")) {
            json_patch::merge(&mut response, &json!({"patchType": "JSONPatch", "patch": patch}));
        }
        let reply =
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
                .to_string();
        let head = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n",
            reply.len()
        );
        stream.get_mut().write_all((head + &reply).as_bytes())?;
    }
}
