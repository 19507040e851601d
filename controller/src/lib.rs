//! Keeps the policy set in step with a cluster or with files. In a cluster it also keeps the policies'
//! status, Stile's certificates and its webhook configurations. It must not know the HTTP routes' insides.
//!
//! ```text
//! watches -> store -> the policy set, for the webhook
//!              \-> snapshot -> registration -> status
//! ```
//!
//! Internal to Stile: this API changes without notice.

pub mod certificates;
pub mod files;
mod metrics;
mod pods;
mod registration;
mod status;
mod store;
mod watches;

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use stile_engine::PolicySet;
use stile_interrupter::Settings;
use tokio::sync::watch;

pub use metrics::Metrics;
pub use pods::annotate_unbound_pod;
pub use registration::{Endpoint, Registrar, RegistrationError};

/// The name under which Stile owns the fields that it writes.
const FIELD_MANAGER: &str = "stile";

/// Where policies come from does not matter to these.
#[derive(Clone)]
pub struct Loader {
    /// How policies are read.
    pub settings: Settings,
    /// Where the set goes. It is first filled when every policy has been loaded, and never emptied.
    pub policies: Arc<ArcSwapOption<PolicySet>>,
    /// Counts the policies.
    pub metrics: Metrics,
}

/// Follows the policies of a cluster, until the future is dropped.
pub async fn run(client: kube::Client, loader: Loader, registrar: Registrar) {
    let (snapshots, snapshot) = watch::channel(None);
    let (registrations, registration) = watch::channel(None);
    tokio::join!(
        watches::follow(client.clone(), loader, snapshots),
        registrar.follow(snapshot, registrations),
        status::follow(client, registration),
    );
}

/// The causes of an error on one line, since kube's own text often stops short of the reason.
pub fn explain(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    let mut source = error.source();
    while let Some(cause) = source {
        let cause_text = cause.to_string();
        if !text.contains(&cause_text) {
            text = format!("{text}: {cause_text}");
        }
        source = cause.source();
    }
    text
}
