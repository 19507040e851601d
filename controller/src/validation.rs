//! Judges a policy that is being applied, or a template that is being deleted.
//!
//! Templates and instances are read from the API server, and not from this replica's watch, since one
//! `kubectl apply` sends a template and its instances within milliseconds.

mod allowance;
mod background;
mod conflicts;
mod instances;
mod waivers;

use std::collections::BTreeMap;
use std::time::Duration;

use kube::api::ListParams;
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::{Settings, policy_id};
use stile_engine::model::{PolicyId, Request};
use stile_engine::run::Admission;
use stile_interrupter::{Invalid, Loaded, Templates, load, meaningful_parts};

use crate::access::Author;
use crate::{Ledger, Presence, stored};

const TIME_FOR_A_LIST: Duration = Duration::from_secs(3);

/// Judges policies that are being applied.
pub struct Validator {
    /// How policies are read.
    pub settings: Settings,
    /// The cluster in which templates and their instances are, if there is one.
    pub client: Option<kube::Client>,
    /// The policies of files. They count as stored, in place of the cluster's of the same names.
    pub from_files: Vec<(PolicyKind, Value)>,
    /// Which kinds Stile may refuse.
    pub presence: Presence,
    /// Whether namespaced policies may have background rules. Only the server knows.
    allows_tenant_writes: Option<bool>,
    /// What the policies of each tenant take.
    ledger: Ledger,
    /// How many of `from_files` the ledger has been told of.
    counted_files: usize,
}

impl Validator {
    /// One for the webhook, whose loader keeps the `ledger`.
    pub fn serving(
        settings: Settings,
        client: Option<kube::Client>,
        presence: Presence,
        allows_tenant_writes: bool,
        ledger: Ledger,
    ) -> Self {
        let allows_tenant_writes = Some(allows_tenant_writes);
        Self { presence, allows_tenant_writes, ledger, ..Self::offline(settings, client, Vec::new()) }
    }

    /// One for a Stile that has these policies from files, and no other engine beside it.
    pub fn offline(
        settings: Settings,
        client: Option<kube::Client>,
        from_files: Vec<(PolicyKind, Value)>,
    ) -> Self {
        Self {
            settings,
            client,
            from_files,
            presence: Presence::Alone,
            allows_tenant_writes: None,
            ledger: Ledger::default(),
            counted_files: 0,
        }
    }

    /// The warnings, or why it is refused. With no `policy`, the `stored` one is being deleted.
    /// `user` is the request's `userInfo`, which only a call from an API server has. A dry run writes nothing.
    pub async fn validate(
        &self,
        kind: PolicyKind,
        policy: Option<&Value>,
        stored: Option<&Value>,
        user: Option<&Value>,
        is_dry_run: bool,
    ) -> Result<Vec<String>, String> {
        // An invalid policy that is already stored must still be able to lose a finalizer.
        if stored.map(meaningful_parts) == policy.map(meaningful_parts) {
            return Ok(Vec::new());
        }
        let id = policy.map(|policy| policy_id(kind, policy));
        let author = id.as_ref().zip(user).and_then(|(id, user)| self.author(kind, id, user));
        let mut templates = Templates::default();
        if let Some(instance) = policy.filter(|_| kind.is_instance()) {
            match (self.templates_for(instance).await, &author) {
                (Ok(found), _) => templates = found,
                (Err(cause), Some(author)) => return Err(author.unconfirmed(&cause)),
                (Err(cause), None) => return Ok(vec![unchecked(&cause)]),
            }
        }
        let loaded =
            policy.map(|policy| load(kind, policy, &self.settings, &templates)?.strictly()).transpose();
        if let (Some(instance), Err(invalid)) = (policy, &loaded)
            && invalid.awaits_template()
        {
            return self.admit_ahead_of_template(instance, invalid, stored, author.as_ref()).await;
        }
        let is_shrinking = match (policy, &loaded) {
            (Some(policy), Err(invalid)) => self.is_shrinking(kind, policy, invalid, stored).await,
            _ => false,
        };
        let is_stored_anyway = is_shrinking || !self.presence.owns(kind);
        match (&author, &loaded) {
            (Some(author), Ok(Some(loaded))) => author.authorize(&loaded.policies).await?,
            // It is about to be stored all the same, and what stands in for it can refuse what it selects.
            (Some(author), Err(invalid)) if is_stored_anyway => {
                author.authorize(&invalid.placeholder(&self.settings).policies).await?;
            }
            _ => {}
        }
        match self.judge(kind, policy, stored, loaded, is_dry_run).await {
            Err(refusal) if is_stored_anyway => Ok(vec![format!(
                "Stile cannot run this: {}",
                refusal.split_whitespace().collect::<Vec<_>>().join(" ")
            )]),
            verdict => verdict,
        }
    }

    /// Adds to an admission from files what the webhook says when the object is itself a policy. One that is
    /// admitted then counts as stored, so that the instances of a template can follow it.
    pub async fn review(
        &mut self,
        request: &Request<'_>,
        Admission { decision, object }: &mut Admission<'_>,
    ) {
        let kind = PolicyKind::find(&request.kind.group, &request.kind.kind);
        let Some(kind) = kind.filter(|_| request.sub_resource.is_empty()) else { return };
        let stored = request.old_object.and_then(|raw| raw.parse().ok());
        let mut policy = request.operation.can_be_patched().then(|| object.clone());
        let metadata = policy.as_mut().and_then(|policy| policy.get_mut("metadata")?.as_object_mut());
        if let Some((metadata, namespace)) = metadata.zip(request.object_namespace()) {
            metadata.insert("namespace".to_owned(), namespace.into());
        }
        if kind.is_namespaced() {
            self.count_files();
        }
        match self.validate(kind, policy.as_ref(), stored.as_ref(), None, true).await {
            Ok(warnings) => decision.warnings.extend(warnings),
            Err(refusal) => decision.denial = Some(refusal),
        }
        self.from_files.extend(policy.filter(|_| decision.denial.is_none()).map(|policy| (kind, policy)));
    }

    /// Whoever must be held to their own rights for this policy, if anyone.
    fn author<'a>(&'a self, kind: PolicyKind, id: &'a PolicyId, user: &Value) -> Option<Author<'a>> {
        let client =
            self.client.as_ref().filter(|_| kind.has_rules() && self.presence != Presence::Shadow)?;
        let scope =
            Some(id.namespace.as_deref()?).filter(|own| *own != self.settings.cluster_modrules_namespace);
        // The API server refuses a review that names nobody.
        let user = serde_json::from_value(user.clone()).unwrap_or_default();
        Some(Author { client, id, user, scope })
    }

    async fn judge(
        &self,
        kind: PolicyKind,
        policy: Option<&Value>,
        stored: Option<&Value>,
        loaded: Result<Option<Loaded>, Invalid>,
        is_dry_run: bool,
    ) -> Result<Vec<String>, String> {
        let loaded = loaded.map_err(|invalid| invalid.to_string())?;
        if let Some((policy, loaded)) = policy.zip(loaded.as_ref()) {
            self.find_room(&loaded.id, policy, loaded.cost, stored).await?;
        }
        let mut warnings: Vec<_> =
            loaded.iter().flat_map(|loaded| &loaded.warnings).map(ToString::to_string).collect();
        if let Some(template) = policy.or(stored).filter(|_| kind == PolicyKind::POLICY_TEMPLATE) {
            let (name, successor) = (policy_id(kind, template).name, policy.zip(loaded.as_ref()));
            warnings.extend(self.notify_instances(&name, successor, stored, is_dry_run).await);
        }
        if let Some(loaded) = &loaded {
            warnings.extend(self.check_background(loaded).await?);
            warnings.extend(stored.into_iter().flat_map(|stored| self.moved_objects(loaded, stored)));
            warnings.extend(self.conflicts(loaded, stored).await);
            warnings.extend(self.absent_policies(loaded).await);
        }
        Ok(warnings)
    }

    /// The built-in templates, and this one.
    fn only(&self, template: Option<&Value>) -> Templates {
        let mut templates = Templates::default();
        if let Some(template) = template {
            let _ = templates.load(template, &self.settings);
        }
        templates
    }

    async fn stored_template(&self, name: &str) -> Result<Option<Value>, String> {
        if !stile_engine::model::is_dns_subdomain(name) {
            return Ok(None);
        }
        let named = ListParams::default().fields(&format!("metadata.name={name}"));
        let mut templates = self.list(PolicyKind::POLICY_TEMPLATE, named).await?.into_iter();
        Ok(templates.find(|template| policy_id(PolicyKind::POLICY_TEMPLATE, template).name == name))
    }

    async fn list(&self, kind: PolicyKind, params: ListParams) -> Result<Vec<Value>, String> {
        let from_files =
            self.from_files.iter().filter(|(own, _)| *own == kind).map(|(_, object)| object.clone());
        let all = self.list_in_cluster(kind, params).await?.into_iter().chain(from_files);
        let by_name: BTreeMap<_, _> = all.map(|object| (policy_id(kind, &object), object)).collect();
        Ok(by_name.into_values().collect())
    }

    async fn list_in_cluster(&self, kind: PolicyKind, params: ListParams) -> Result<Vec<Value>, String> {
        let Some(client) = &self.client else { return Ok(Vec::new()) };
        let listed = tokio::time::timeout(TIME_FOR_A_LIST, stored::list(client, kind, params)).await;
        listed
            .map_err(|_| "the API server did not answer in time".to_owned())?
            .map_err(|error| error.to_string())
    }
}

/// This check fails open like the entry that it is called through, so that policies can always be repaired.
fn unchecked(cause: &str) -> String {
    format!("this was not checked, so see the status of the instances: {cause}")
}
