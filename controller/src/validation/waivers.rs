//! Warns of a waiver that names a policy which is not stored.

use std::collections::BTreeSet;

use kube::api::ListParams;
use stile_dialect::policy_id;
use stile_interrupter::Loaded;

use super::Validator;

impl Validator {
    /// The warnings for a valid object. One that is no waiver has none.
    pub(super) async fn absent_policies(&self, loaded: &Loaded) -> Vec<String> {
        // A Stile that serves files is not told here which policies those hold.
        if self.client.is_none() && self.from_files.is_empty() {
            return Vec::new();
        }
        let kinds = BTreeSet::from_iter(loaded.waived_policies().iter().map(|waived| waived.kind));
        let lists = kinds.into_iter().map(|kind| async move {
            let stored = self.list(kind, ListParams::default()).await?;
            Ok::<_, String>(Vec::from_iter(stored.iter().map(|policy| policy_id(kind, policy))))
        });
        match futures::future::try_join_all(lists).await {
            Ok(existing) => {
                loaded.absent_policies(existing.iter().flatten()).iter().map(ToString::to_string).collect()
            }
            Err(cause) => vec![format!("the policies that it names were not looked for: {cause}")],
        }
    }
}
