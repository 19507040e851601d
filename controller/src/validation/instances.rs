//! Lets a template and its instances be stored in any order, and says what is broken until they agree.

use kube::api::ListParams;
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::policy_id;
use stile_interrupter::{Invalid, Loaded, Templates, has_been_valid, load, template_name};

use super::{Validator, unchecked};
use crate::access::Author;
use crate::status;

const MAX_NAMED_INSTANCES: usize = 10;

impl Validator {
    /// The templates that judging an instance takes: its own or, if there is none, the names of the others.
    pub(super) async fn templates_for(&self, instance: &Value) -> Result<Templates, String> {
        let name = template_name(instance);
        let mut templates = self.only(self.stored_template(name).await?.as_ref());
        if !templates.names().contains_key(name) {
            for other in self.list(PolicyKind::POLICY_TEMPLATE, ListParams::default()).await? {
                let other_name = policy_id(PolicyKind::POLICY_TEMPLATE, &other).name;
                // It may have been stored between the two reads.
                if other_name == name {
                    return Ok(self.only(Some(&other)));
                }
                templates.mention(other_name);
            }
        }
        Ok(templates)
    }

    /// Admits an instance that only a template can mend. What it will then do is not known, and its author is not
    /// asked again, so the author of a namespaced one must be allowed to do anything there.
    pub(super) async fn admit_ahead_of_template(
        &self,
        instance: &Value,
        invalid: &Invalid,
        stored: Option<&Value>,
        author: Option<&Author<'_>>,
    ) -> Result<Vec<String>, String> {
        let id = &invalid.id;
        if let Some(author) = author
            && !author.has_every_right().await?
        {
            return Err(format!(
                "{invalid}\nIf the template is yet to be stored or changed, do that first: the rights that this needs depend on it."
            ));
        }
        self.find_room(id, instance, invalid.cost, stored).await?;
        let meanwhile =
            if stored.is_some_and(has_been_valid) { "keeps its last valid rules" } else { "is not enforced" };
        let warnings = invalid.diagnostics.iter();
        Ok(warnings.map(|error| format!("{id} {meanwhile} until it fits its template: {error}")).collect())
    }

    /// Names the instances that a write to their template breaks and, unless it is a dry run, tells them all that it
    /// is coming. With no `successor`, the `stored` template is being deleted.
    pub(super) async fn notify_instances(
        &self,
        name: &str,
        successor: Option<(&Value, &Loaded)>,
        stored: Option<&Value>,
        is_dry_run: bool,
    ) -> Vec<String> {
        let mut instances = Vec::new();
        for kind in [PolicyKind::CLUSTER_TEMPLATE_POLICY, PolicyKind::TEMPLATE_POLICY] {
            match self.list(kind, ListParams::default()).await {
                Ok(all) => instances
                    .extend(all.into_iter().filter(|it| template_name(it) == name).map(|it| (kind, it))),
                Err(cause) => return vec![unchecked(&cause)],
            }
        }
        let mut warnings = Vec::new();
        if let Some(client) = self.client.as_ref().filter(|_| !is_dry_run) {
            let announced = status::announce(client, successor.map(|(template, _)| template), &instances);
            warnings.extend(announced.await.err());
        }

        let (before, mut after) = (self.only(stored), Templates::default());
        if let Some((_, loaded)) = successor {
            after.insert(loaded);
        } else if !instances.is_empty() && after.get(name).is_some() {
            warnings.push(format!(
                "the instances of PolicyTemplate {name} now use the built-in template of that name"
            ));
        }
        let mut broken = instances.iter().filter_map(|(kind, instance)| {
            let invalid = load(*kind, instance, &self.settings, &after).err()?;
            load(*kind, instance, &self.settings, &before).ok()?;
            Some(format!(
                "this breaks {}, which keeps its last valid rules: {}",
                invalid.id,
                invalid.summary()
            ))
        });
        warnings.extend(broken.by_ref().take(MAX_NAMED_INSTANCES));
        warnings
            .extend(broken.next().map(|_| format!("this breaks more than {MAX_NAMED_INSTANCES} instances")));
        warnings
    }
}
