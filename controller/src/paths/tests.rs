//! When a replica asks for a new secret, on a paused clock.

use std::sync::Mutex;

use serde_json::json;

use super::*;
use crate::{Metrics, testing};

fn paths() -> Arc<Paths> {
    let (lifetime, shutdown_delay) = (Duration::from_secs(3600), Duration::ZERO);
    Paths::new(PathOptions { base: String::new(), is_called_directly: false, lifetime, shutdown_delay })
}

/// Runs `events` beside `replica` for five minutes. Gives the second of each request for a new secret.
async fn requests(paths: &Paths, replica: impl Future, events: impl Future) -> Vec<u64> {
    let (started, seconds) = (Instant::now(), Arc::new(Mutex::new(Vec::new())));
    let noted = seconds.clone();
    let client = testing::client(move |_, patch| {
        assert!(patch["metadata"]["annotations"][rotation::ROTATE].is_string());
        noted.lock().unwrap().push(started.elapsed().as_secs());
        Ok(patch)
    });
    let all = futures::future::join3(paths.ask_for_rotations(&client), replica, events);
    assert!(timeout(Duration::from_secs(300), all).await.is_err());
    seconds.lock().unwrap().clone()
}

#[tokio::test(start_paused = true)]
async fn a_replica_that_stood_still_for_half_of_a_calls_timeout_asks_for_a_new_secret() {
    for (pause, seconds) in [(4, vec![]), (6, vec![16])] {
        let (paths, metrics) = (paths(), Metrics::default());
        let stand_still = async {
            sleep(Duration::from_secs(10)).await;
            tokio::time::advance(Duration::from_secs(pause)).await;
        };
        let replica = paths.notice_stalls(Duration::from_secs(10), &metrics);
        assert_eq!(requests(&paths, replica, stand_still).await, seconds);
        assert_eq!(metrics.stalls.get(), seconds.len() as u64);
    }
}

#[tokio::test(start_paused = true)]
async fn a_replica_that_dies_brings_two_new_secrets_and_one_that_leaves_brings_none() {
    // Its last sign is seen in the 30th second, and the Lease is read in every third.
    for (leaves, seconds) in [(false, vec![39, 102]), (true, vec![])] {
        let mut lease = json!({"metadata": {}});
        let client = testing::client(move |_, patch| {
            json_patch::merge(&mut lease, &patch);
            Ok(lease.clone())
        });
        let [own, others] = [paths(), paths()];
        let replica = Replicas::new(client.clone(), "default", "own", &own);
        let other = Replicas::new(client, "default", "other", &others);
        let end = async {
            sleep(Duration::from_secs(1)).await;
            assert!(timeout(Duration::from_secs(28), other.follow()).await.is_err());
            if leaves {
                other.leave().await;
            }
        };
        assert_eq!(requests(&own, replica.follow(), end).await, seconds);
    }
}
