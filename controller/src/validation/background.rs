//! Refuses a policy whose background rules could not act.

use std::time::Duration;

use stile_interrupter::Loaded;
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
}
