//! What a Service does: each new connection goes to a replica that was ready a moment ago, and stays there.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use stile_e2e::{Link, Stile, trusting_client};

const PROBE_INTERVAL: Duration = Duration::from_millis(500);
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

/// Whether each is ready.
type Replicas = Mutex<BTreeMap<SocketAddr, bool>>;

pub(crate) struct Balancer {
    pub(crate) url: String,
    /// This relay carries the API server's calls.
    pub(crate) link: Link,
    replicas: Arc<Replicas>,
}

impl Balancer {
    pub(crate) fn start() -> Self {
        let replicas = Arc::<Replicas>::default();
        let (for_probes, for_connections) = (Arc::downgrade(&replicas), replicas.clone());
        std::thread::spawn(move || probe(&for_probes));
        let mut count = 0;
        let link = Link::choosing(move || {
            count += 1;
            let replicas = for_connections.lock().unwrap();
            let ready: Vec<_> = replicas.iter().filter(|(_, is_ready)| **is_ready).collect();
            ready.get(count % ready.len().max(1)).map(|(address, _)| **address)
        });
        let link = link.unwrap();
        Self { url: format!("https://{}", link.address), link, replicas }
    }

    pub(crate) fn add(&self, replica: &Stile) {
        let address = replica.url.trim_start_matches("https://").parse().unwrap();
        self.replicas.lock().unwrap().insert(address, true);
    }
}

fn probe(replicas: &Weak<Replicas>) {
    let client = trusting_client().unwrap();
    while let Some(replicas) = replicas.upgrade() {
        let known: Vec<_> = replicas.lock().unwrap().keys().copied().collect();
        for address in known {
            let answer = client.get(format!("https://{address}/readyz")).timeout(PROBE_TIMEOUT).send();
            replicas.lock().unwrap().insert(address, answer.is_ok_and(|answer| answer.status() == 200));
        }
        std::thread::sleep(PROBE_INTERVAL);
    }
}
