//! What a Service does: each new connection goes to a replica that was ready a moment ago, and stays there.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use stile_e2e::Stile;

const PROBE_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) struct Balancer {
    pub(crate) url: String,
    replicas: Arc<Mutex<Vec<Replica>>>,
}

#[derive(Clone)]
struct Replica {
    address: String,
    is_ready: bool,
}

impl Balancer {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let balancer =
            Self { url: format!("https://{}", listener.local_addr().unwrap()), replicas: Arc::default() };
        let (for_probes, for_connections) =
            (Arc::downgrade(&balancer.replicas), Arc::downgrade(&balancer.replicas));
        std::thread::spawn(move || probe(&for_probes));
        std::thread::spawn(move || {
            for (count, client) in listener.incoming().flatten().enumerate() {
                let Some(replicas) = for_connections.upgrade() else { return };
                let ready: Vec<_> =
                    replicas.lock().unwrap().iter().filter(|replica| replica.is_ready).cloned().collect();
                if let Some(Ok(server)) =
                    ready.iter().cycle().nth(count).map(|replica| TcpStream::connect(&replica.address))
                {
                    forward(client.try_clone().unwrap(), server.try_clone().unwrap());
                    forward(server, client);
                }
            }
        });
        balancer
    }

    pub(crate) fn add(&self, replica: &Stile) {
        self.replicas
            .lock()
            .unwrap()
            .push(Replica { address: replica.url.replace("https://", ""), is_ready: true });
    }
}

fn probe(replicas: &Weak<Mutex<Vec<Replica>>>) {
    let client =
        reqwest::blocking::Client::builder().no_proxy().danger_accept_invalid_certs(true).build().unwrap();
    while let Some(replicas) = replicas.upgrade() {
        let known = replicas.lock().unwrap().clone();
        for (position, replica) in known.iter().enumerate().filter(|(_, replica)| replica.is_ready) {
            let answer = client.get(format!("https://{}/readyz", replica.address)).send();
            replicas.lock().unwrap()[position].is_ready = answer.is_ok_and(|answer| answer.status() == 200);
        }
        std::thread::sleep(PROBE_INTERVAL);
    }
}

fn forward(mut from: TcpStream, mut to: TcpStream) {
    std::thread::spawn(move || {
        let _ = to.set_nodelay(true);
        let _ = std::io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Both);
    });
}
