//! Which secret the leader puts in the entries.

use std::collections::HashMap;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use openssl::error::ErrorStack;
use serde_json::Value;
use stile_engine::model::Stage;
use tokio::time::Instant;

use super::{Paths, Secret};
use crate::registration::Configuration;

/// An annotation of a configuration. A new value asks for a new secret.
pub(super) const ROTATE: &str = "stile.dev/rotate-path";
/// An annotation of a configuration, with the time until which replicas of 0.1.0 may come back.
const PLAIN_UNTIL: &str = "stile.dev/plain-paths-until";

/// The secrets of one term as leader. Each term starts with a new one, as every outage ends with a new term.
pub(crate) struct Rotation {
    lifetime: Duration,
    /// The secret in use, and when it is to be replaced.
    current: Option<(Secret, Instant)>,
    /// What [`marks`] gave for each configuration, when this leader last dealt with it.
    remembered: HashMap<Stage, HashMap<String, Value>>,
}

impl Rotation {
    pub(crate) fn new(paths: &Paths) -> Self {
        Self { lifetime: paths.options.lifetime, current: None, remembered: HashMap::new() }
    }

    /// What goes before the route in each entry, given the configurations that exist.
    pub(crate) fn prefix(&mut self, stored: &[&Configuration]) -> Result<String, ErrorStack> {
        let is_disturbed = stored.iter().any(|configuration| self.is_disturbed(configuration));
        let (secret, _) = match self.current.take().filter(|(_, end)| Instant::now() < *end && !is_disturbed)
        {
            Some(current) => self.current.insert(current),
            None => self.current.insert((Secret::random()?, Instant::now() + self.lifetime)),
        };
        let mut ends = stored.iter().filter_map(|it| it.annotation(PLAIN_UNTIL)?.parse::<Timestamp>().ok());
        Ok(if ends.any(|end| Timestamp::now() < end) { String::new() } else { secret.as_str().to_owned() })
    }

    /// When the secret is to be replaced, if nothing happens before.
    pub(crate) fn due(&self) -> Option<Instant> {
        self.current.as_ref().map(|(_, end)| *end)
    }

    pub(crate) fn remember(&mut self, configuration: &Configuration) {
        self.remembered.insert(configuration.stage, marks(configuration).collect());
    }

    /// Whether a rotation was asked for, or something else has changed an entry's address or CA, which fails calls.
    fn is_disturbed(&self, configuration: &Configuration) -> bool {
        let Some(before) = self.remembered.get(&configuration.stage) else { return false };
        marks(configuration).any(|(key, now)| before.get(&key).is_some_and(|before| *before != now))
    }
}

/// The request for a rotation, and each entry's `clientConfig` under the entry's name.
fn marks(configuration: &Configuration) -> impl Iterator<Item = (String, Value)> {
    let clients = configuration.own_entries().filter_map(|entry| {
        Some((entry.get("name")?.as_str()?.to_owned(), entry.get("clientConfig")?.clone()))
    });
    clients.chain([(ROTATE.to_owned(), configuration.annotation(ROTATE).into())])
}
