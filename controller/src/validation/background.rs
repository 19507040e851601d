//! Refuses a policy whose background rules could not act, and warns of an edit that leaves generated objects behind.

use std::time::Duration;

use serde_json::Value;
use stile_engine::policy::BackgroundRule;
use stile_interrupter::{Loaded, Templates, load};
use tokio::time::{sleep, timeout};

use super::Validator;
use crate::background::rights;

/// One `kubectl apply` may send a role and then the policy, and the role takes a moment to be aggregated.
const TIME_TO_AGGREGATE: Duration = Duration::from_millis(750);
const TIME_FOR_THE_CHECK: Duration = Duration::from_secs(4);

impl Validator {
    /// The refusal, or else a warning if the rights cannot be told. Only the server can ask about its own rights.
    pub(super) async fn check_background(&self, loaded: &Loaded) -> Result<Option<String>, String> {
        let Some((client, allows_tenant_writes)) = self.client.as_ref().zip(self.allows_tenant_writes) else {
            return Ok(None);
        };
        let find = || rights::obstacle(client, &loaded.policies, allows_tenant_writes);
        let found = timeout(TIME_FOR_THE_CHECK, async {
            if find().await?.is_none() {
                return Ok(None);
            }
            sleep(TIME_TO_AGGREGATE).await;
            find().await
        });
        match found.await {
            Ok(Ok(None)) => Ok(None),
            Ok(Ok(Some(obstacle))) => Err(format!("{} cannot run: {}", loaded.id, obstacle.message)),
            _ => Ok(Some("Stile's own rights were not checked, so see the policy's status".to_owned())),
        }
    }

    /// A warning for each synchronized rule that is to make its objects somewhere else than the stored version did.
    pub(super) fn moved_objects(&self, loaded: &Loaded, stored: &Value) -> Vec<String> {
        if background_rules(loaded).next().is_none() {
            return Vec::new();
        }
        let Ok(before) = load(loaded.id.kind, stored, &self.settings, &Templates::default()) else {
            return Vec::new();
        };
        let has_moved = |now: &&BackgroundRule| {
            let earlier = background_rules(&before).find(|it| it.rule.name == now.rule.name);
            let both = now.task.synchronized().zip(earlier.and_then(|it| it.task.synchronized()));
            both.is_some_and(|(now, earlier)| !now.covers(earlier))
        };
        let warning = |moved: &BackgroundRule| {
            format!(
                "{}: now generates other objects, so those that it has made stay, and are no longer synchronized",
                moved.rule.field
            )
        };
        background_rules(loaded).filter(has_moved).map(warning).collect()
    }
}

fn background_rules(loaded: &Loaded) -> impl Iterator<Item = &BackgroundRule> {
    loaded.policies.iter().flat_map(|policy| &policy.normalized().background)
}
