//! One webhook configuration as it is stored, and how its list of entries is replaced.

use futures::{Stream, StreamExt};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams, PostParams};
use serde_json::{Value, json};
use stile_api::kinds::NAMESPACE_NAME_LABEL;
use stile_cluster::watch::{self, Event, FaultFilter, Scope};
use stile_engine::model::Stage;

use super::entries::{NAME_SUFFIX, name};
use super::{NAME, RegistrationError, refused};
use crate::FIELD_MANAGER;
use crate::recorded_flags::ANNOTATION as FLAGS;
use crate::watches::cause_of;

/// An annotation that tells the namespace labels that Stile selects by from those that others have added.
const OWN_KEYS: &str = "stile.dev/namespace-selector-keys";
const EXPRESSIONS: &str = "/namespaceSelector/matchExpressions";

/// The mutating or the validating configuration, as it was last read or written.
pub(crate) struct Configuration {
    api: Api<DynamicObject>,
    pub(crate) stage: Stage,
    stored: DynamicObject,
}

impl Configuration {
    pub(crate) fn resource(stage: Stage) -> ApiResource {
        let kind = match stage {
            Stage::Mutate => "MutatingWebhookConfiguration",
            Stage::Validate => "ValidatingWebhookConfiguration",
        };
        ApiResource::from_gvk(&GroupVersionKind::gvk("admissionregistration.k8s.io", "v1", kind))
    }

    /// Creates it with no entries, unless it exists.
    pub(crate) async fn create(client: &kube::Client, stage: Stage) -> Result<(), RegistrationError> {
        let resource = Self::resource(stage);
        let params = PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() };
        let api = Api::<DynamicObject>::all_with(client.clone(), &resource);
        match api.create(&params, &DynamicObject::new(NAME, &resource)).await {
            Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(()),
            result => result.map(drop).map_err(refused(format!("create the {}", resource.kind))),
        }
    }

    pub(crate) async fn read(client: &kube::Client, stage: Stage) -> Result<Self, RegistrationError> {
        let resource = Self::resource(stage);
        let api = Api::all_with(client.clone(), &resource);
        let stored = api.get_opt(NAME).await.map_err(refused(format!("read the {}", resource.kind)))?;
        Ok(Self { api, stage, stored: stored.ok_or(RegistrationError::Missing(resource.kind))? })
    }

    /// Follows the configuration. An item is a version as it is stored, or None when it does not exist.
    pub(crate) fn watch(client: &kube::Client, stage: Stage) -> impl Stream<Item = Option<Self>> + use<> {
        let resource = Self::resource(stage);
        let api = Api::all_with(client.clone(), &resource);
        let (mut faults, mut is_listed) = (FaultFilter::default(), false);
        watch::follow(client.clone(), &resource, Scope::Named(NAME)).filter_map(move |event| {
            if let Some(fault) = faults.new_fault(&event) {
                tracing::warn!(kind = resource.kind, cause = cause_of(fault), "cannot watch");
            }
            let was_listed = std::mem::replace(&mut is_listed, matches!(event, Event::Stored(_)));
            std::future::ready(match event {
                Event::Stored(stored) => Some(Some(Self { api: api.clone(), stage, stored })),
                Event::Deleted(_) => Some(None),
                Event::ListEnded if !was_listed => Some(None),
                _ => None,
            })
        })
    }

    /// Sets an annotation, and says whether the configuration exists.
    pub(crate) async fn annotate(
        client: &kube::Client,
        stage: Stage,
        key: &str,
        value: &str,
    ) -> kube::Result<bool> {
        let api = Api::<DynamicObject>::all_with(client.clone(), &Self::resource(stage));
        let patch = Patch::Merge(json!({"metadata": {"annotations": {key: value}}}));
        match api.patch(NAME, &PatchParams::apply(FIELD_MANAGER), &patch).await {
            Err(kube::Error::Api(status)) if status.is_not_found() => Ok(false),
            patched => patched.map(|_| true),
        }
    }

    pub(crate) fn annotation(&self, key: &str) -> Option<&str> {
        self.stored.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }

    /// The entries that have one of Stile's names.
    pub(crate) fn own_entries(&self) -> impl Iterator<Item = &Value> {
        entries(&self.stored).iter().filter(|entry| name(entry).ends_with(NAME_SUFFIX))
    }

    /// Makes these its only entries, whoever manages the stored ones, and says whether that changed anything.
    /// `keys` are the labels that they select namespaces by.
    pub(super) async fn replace_entries(
        &mut self,
        mut wanted: Vec<Value>,
        keys: &[&str],
        flags: &[String],
    ) -> Result<bool, RegistrationError> {
        self.keep_platform_expressions(&mut wanted, keys);
        let flags = json!(flags).to_string();
        if wanted == entries(&self.stored) && self.annotation(FLAGS) == Some(&flags) {
            return Ok(false);
        }
        let (resource, before) = (Self::resource(self.stage), &self.stored.metadata);
        // With the uid, an apply cannot bring back a configuration that has just been deleted.
        let patch = json!({
            "apiVersion": resource.api_version,
            "kind": resource.kind,
            "metadata": {
                "name": NAME,
                "uid": before.uid,
                "resourceVersion": before.resource_version,
                "annotations": {OWN_KEYS: keys.join(","), FLAGS: flags},
            },
            "webhooks": wanted,
        });
        // An apply leaves what other field managers have set, and only a merge patch removes that. Where both give
        // the same, the apply is taken, because after a rollback 0.1.0 can remove only entries that were applied.
        let apply = PatchParams::apply(FIELD_MANAGER).force();
        let tried = self.api.patch(NAME, &apply.clone().dry_run(), &Patch::Apply(&patch)).await;
        let written = if tried.is_ok_and(|applied| wanted == entries(&applied)) {
            self.api.patch(NAME, &apply, &Patch::Apply(&patch)).await
        } else {
            self.api.patch(NAME, &PatchParams::apply(FIELD_MANAGER), &Patch::Merge(&patch)).await
        };
        let written = written.map_err(|error| match error {
            kube::Error::Api(status) if status.is_conflict() => {
                RegistrationError::Conflict(resource.kind.clone())
            }
            error => refused(format!("write the {}", resource.kind))(error),
        })?;
        let has_changed = written.metadata.resource_version != before.resource_version;
        if has_changed {
            tracing::info!(kind = resource.kind, entries = wanted.len(), "webhook configuration written");
        }
        self.stored = written;
        Ok(has_changed)
    }

    /// Some platforms add expressions to every entry that leave out their own namespaces, and would add them again
    /// without end. An expression that asks for a label leaves out nearly all, and so is none of theirs.
    fn keep_platform_expressions(&self, wanted: &mut [Value], keys: &[&str]) {
        let keys_before = self.annotation(OWN_KEYS).into_iter().flat_map(|keys| keys.split(','));
        let own_keys: Vec<_> = keys_before.chain(keys.iter().copied()).collect();
        // A policy may select by a platform's label too. What an entry has that Stile gives no selector is not Stile's.
        let plain: Vec<_> =
            wanted.iter().filter(|it| list_at(it, EXPRESSIONS).is_empty()).map(name).collect();
        let stored_plain = self.own_entries().filter(|stored| plain.contains(&name(stored)));
        let foreign: Vec<_> = stored_plain.flat_map(|stored| list_at(stored, EXPRESSIONS)).collect();
        let is_a_platforms = |expression: &&Value| {
            let text = |field| expression.get(field).and_then(Value::as_str).unwrap_or_default();
            matches!(text("operator"), "NotIn" | "DoesNotExist")
                && text("key") != NAMESPACE_NAME_LABEL
                && (!own_keys.contains(&text("key")) || foreign.contains(expression))
        };
        for entry in wanted {
            // A new entry has them from the start, so that it is never called for the platform's namespaces.
            let same = self.own_entries().find(|stored| name(stored) == name(entry));
            let sources = same.map_or_else(|| self.own_entries().collect(), |same| vec![same]);
            let mut expressions = list_at(entry, EXPRESSIONS).to_vec();
            for added in sources.iter().flat_map(|stored| list_at(stored, EXPRESSIONS)).filter(is_a_platforms)
            {
                if !expressions.contains(added) {
                    expressions.push(added.clone());
                }
            }
            if let Some(selector) = entry.get_mut("namespaceSelector").filter(|_| !expressions.is_empty()) {
                *selector = json!({"matchExpressions": expressions});
            }
        }
    }
}

fn entries(configuration: &DynamicObject) -> &[Value] {
    list_at(&configuration.data, "/webhooks")
}

pub(crate) fn list_at<'v>(value: &'v Value, pointer: &str) -> &'v [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
