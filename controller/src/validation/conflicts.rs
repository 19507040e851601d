//! Warns of the conflicts that an instance, or a change to a template, brings among the stored instances.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use k8s_openapi::api::core::v1::Namespace;
use kube::Api;
use kube::api::ListParams;
use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_dialect::{Settings, policy_id};
use stile_interrupter::{Loaded, Templates, conflicts, load, may_conflict, template_name};
use tokio::sync::Semaphore;

use super::{TIME_FOR_A_LIST, Validator};

/// Past this, the stored instances that have not been loaded yet are left out.
const TIME_TO_LOAD: Duration = Duration::from_secs(1);
/// A reply has room for 16 warnings, and other checks give some too.
const MAX_WARNINGS: usize = 10;

/// One search runs at a time, so that a flood of policies takes no more than one core from admission.
static SEARCHES: Semaphore = Semaphore::const_new(1);

/// What a write is compared with.
struct Stored {
    settings: Settings,
    templates: HashMap<String, Value>,
    instances: Vec<(PolicyKind, Value)>,
    /// For a tenant's instance, its Namespace, or null if that cannot be read.
    home: Option<Value>,
}

impl Validator {
    /// The warnings for a valid object, which takes the place of the `stored` one.
    pub(super) async fn conflicts(&self, loaded: &Loaded, stored: Option<&Value>) -> Vec<String> {
        if loaded.template.is_none() && !may_conflict(loaded) {
            return Vec::new();
        }
        let search = async {
            let all = self.stored_beside(loaded).await?;
            let (loaded, stored) = (loaded.clone(), stored.cloned());
            let turn = SEARCHES.acquire().await.map_err(|error| error.to_string())?;
            let search =
                tokio::task::spawn_blocking(move || (all.conflicts(&loaded, stored.as_ref()), turn).0);
            search.await.map_err(|error| error.to_string())
        };
        let found = tokio::time::timeout(TIME_FOR_A_LIST, search).await;
        let found = found.unwrap_or_else(|_| Err("that took too long".to_owned()));
        found.unwrap_or_else(|cause| {
            vec![format!("conflicts with other policies were not looked for: {cause}")]
        })
    }

    /// The instances that an object may conflict with. A tenant is shown nothing of another namespace's.
    async fn stored_beside(&self, loaded: &Loaded) -> Result<Stored, String> {
        let (all, home) = (ListParams::default, loaded.id.namespace.as_deref());
        let of_home = home.map_or_else(all, |home| all().fields(&format!("metadata.namespace={home}")));
        let (templates, of_cluster, of_tenants) = futures::try_join!(
            self.list(PolicyKind::POLICY_TEMPLATE, all()),
            self.list(PolicyKind::CLUSTER_TEMPLATE_POLICY, all()),
            self.list(PolicyKind::TEMPLATE_POLICY, of_home),
        )?;
        let of_cluster = of_cluster.into_iter().map(|it| (PolicyKind::CLUSTER_TEMPLATE_POLICY, it));
        let instances = of_cluster.chain(of_tenants.into_iter().map(|it| (PolicyKind::TEMPLATE_POLICY, it)));
        let is_shown = |(kind, instance): &(PolicyKind, Value)| {
            let id = policy_id(*kind, instance);
            id != loaded.id && home.zip(id.namespace).is_none_or(|(home, own)| own == home)
        };
        let by_name = |template| (policy_id(PolicyKind::POLICY_TEMPLATE, &template).name, template);
        Ok(Stored {
            settings: self.settings.clone(),
            templates: templates.into_iter().map(by_name).collect(),
            instances: instances.filter(is_shown).collect(),
            home: match home {
                Some(home) => Some(self.namespace(home).await.unwrap_or_default()),
                None => None,
            },
        })
    }

    async fn namespace(&self, name: &str) -> Option<Value> {
        let namespace = Api::<Namespace>::all(self.client.clone()?).get_metadata(name).await.ok()?;
        Some(json!({"metadata": {"labels": namespace.metadata.labels}}))
    }
}

impl Stored {
    fn conflicts(mut self, loaded: &Loaded, stored: Option<&Value>) -> Vec<String> {
        let is_own =
            |(_, it): &mut (_, Value)| loaded.template.is_some() && template_name(it) == loaded.id.name;
        let own: Vec<_> = self.instances.extract_if(.., is_own).collect();
        if loaded.template.is_some() && own.is_empty() {
            return Vec::new();
        }
        let (deadline, mut is_late) = (Instant::now() + TIME_TO_LOAD, false);
        let mut load_each =
            |instances: &[(PolicyKind, Value)], templates: &mut Templates, unread: &mut HashMap<_, _>| {
                let mut all = Vec::new();
                for (kind, instance) in instances {
                    is_late |= Instant::now() > deadline;
                    if is_late {
                        break;
                    }
                    if let Some(template) = unread.remove(template_name(instance)) {
                        _ = templates.load(&template, &self.settings);
                    }
                    all.extend(load(*kind, instance, &self.settings, templates).ok());
                }
                all
            };
        let (after, before) = if loaded.template.is_some() {
            let mut changed = Templates::default();
            changed.insert(loaded);
            let mut old = HashMap::from_iter(stored.map(|stored| (loaded.id.name.clone(), stored.clone())));
            (
                load_each(&own, &mut changed, &mut HashMap::new()),
                load_each(&own, &mut Templates::default(), &mut old),
            )
        } else {
            (vec![loaded.clone()], Vec::new())
        };
        if !after.iter().any(may_conflict) {
            return Vec::new();
        }
        let others = load_each(&self.instances, &mut Templates::default(), &mut self.templates);
        let others: Vec<_> =
            others.iter().filter(|other| self.home.as_ref().is_none_or(|it| selects(other, it))).collect();
        let [after, before] =
            [after, before].map(|judged| conflicts(&others, &Vec::from_iter(&judged)).concat());

        let mut new = after.iter().filter(|warning| !before.contains(warning)).map(ToString::to_string);
        let mut warnings: Vec<_> = new.by_ref().take(MAX_WARNINGS).collect();
        if is_late || new.next().is_some() {
            warnings.push("there may be further conflicts, which `stile lint --kubeconfig` lists".to_owned());
        }
        warnings
    }
}

/// Whether a policy's selector is known to take in a Namespace. One that is for other teams is not a tenant's to see.
fn selects(loaded: &Loaded, namespace: &Value) -> bool {
    let mut tests =
        loaded.policies.iter().flat_map(|policy| &policy.normalized().scope.match_.namespace_labels);
    tests.all(|test| !namespace.is_null() && test.passes(namespace))
}
