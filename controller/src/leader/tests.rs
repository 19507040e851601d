//! Elections on a paused clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use http::Method;
use serde_json::json;
use tokio::task::JoinHandle;

use super::*;

/// An API server with a free Lease. It refuses a write that names an old version.
fn api_server() -> kube::Client {
    let (mut stored, mut version) = (json!({"metadata": {"name": LEASE_NAME, "resourceVersion": "0"}}), 0);
    crate::testing::client(move |method, mut lease| {
        if method == Method::PUT {
            if lease["metadata"]["resourceVersion"] != stored["metadata"]["resourceVersion"] {
                return Err(409);
            }
            version += 1;
            lease["metadata"]["resourceVersion"] = version.to_string().into();
            stored = lease;
        }
        Ok(stored.clone())
    })
}

struct Replica {
    is_leader: watch::Receiver<bool>,
    is_fit: Arc<AtomicBool>,
    campaign: JoinHandle<()>,
}

impl Replica {
    fn start(client: &kube::Client, identity: &str, wait: Duration) -> Self {
        let candidate = Candidate::new(client.clone(), "default", identity.to_owned());
        let ((leads, is_leader), is_fit) = (watch::channel(false), Arc::new(AtomicBool::new(true)));
        let fit = is_fit.clone();
        let campaign =
            async move { candidate.campaign(&leads, || wait, || fit.load(Ordering::Relaxed)).await };
        Self { is_leader, is_fit, campaign: tokio::spawn(campaign) }
    }

    async fn leading(client: &kube::Client) -> Self {
        let mut leader = Self::start(client, "first", Duration::ZERO);
        assert_eq!(leader.seconds_until_it_leads(true).await, Some(0));
        leader
    }

    /// The whole seconds until it starts or stops leading. None if that does not happen in five minutes.
    async fn seconds_until_it_leads(&mut self, leads: bool) -> Option<u64> {
        let started = Instant::now();
        timeout(Duration::from_secs(300), self.is_leader.wait_for(|now| *now == leads)).await.ok()?.unwrap();
        Some(started.elapsed().as_secs())
    }
}

#[tokio::test(start_paused = true)]
async fn the_lease_of_a_leader_that_is_killed_is_taken_after_its_term() {
    let client = api_server();
    let leader = Replica::leading(&client).await;
    leader.campaign.abort();
    assert_eq!(
        Replica::start(&client, "second", Duration::ZERO).seconds_until_it_leads(true).await,
        Some(12)
    );
}

#[tokio::test(start_paused = true)]
async fn a_replica_that_waits_leads_only_if_no_other_takes_the_lease_meanwhile() {
    let wait = Duration::from_secs(8);
    assert_eq!(Replica::start(&api_server(), "new", wait).seconds_until_it_leads(true).await, Some(8));

    let client = api_server();
    let mut new = Replica::start(&client, "new", wait);
    sleep(Duration::from_secs(7)).await;
    let _old = Replica::leading(&client).await;
    assert_eq!(new.seconds_until_it_leads(true).await, None);
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_cannot_follow_the_policies_leads_on_only_until_another_can() {
    let client = api_server();
    let mut sick = Replica::leading(&client).await;
    sick.is_fit.store(false, Ordering::Relaxed);
    assert_eq!(sick.seconds_until_it_leads(false).await, Some(3));
    assert_eq!(sick.seconds_until_it_leads(true).await, Some(5));

    let mut healthy = Replica::start(&client, "second", Duration::ZERO);
    assert_eq!(sick.seconds_until_it_leads(false).await, Some(21));
    assert!(healthy.seconds_until_it_leads(true).await.is_some_and(|seconds| seconds <= 1));
    assert_eq!(sick.seconds_until_it_leads(true).await, None);
}
