//! Which objects a scan judges.

use serde_json::{Value, json};
use stile_api::kinds::NAMESPACE_NAME_LABEL;
use stile_engine::model::{LabelTest, LookupError, Lookups, ObjectQuery, Pick, Tenancy};

use crate::Subject;

/// Which objects a scan judges. A kind goes by any of its names, in any case, with or without `.GROUP`.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only this namespace is scanned, even if it is exempt.
    pub namespace: Option<String>,
    /// These namespaces are left out.
    pub excluded_namespaces: Vec<String>,
    /// Only these kinds are scanned, if there are any.
    pub kinds: Vec<String>,
    /// These kinds are left out.
    pub excluded_kinds: Vec<String>,
    /// The namespaces that the webhook is never called for.
    pub exempt_namespaces: Vec<String>,
    /// The labels that a namespace needs for the webhook to be called.
    pub namespace_labels: Vec<LabelTest>,
    /// The labels that an object needs for the webhook to be called.
    pub object_labels: Vec<LabelTest>,
}

/// Whether what a user typed means the kind with this group and these names.
pub(crate) fn means(typed: &str, group: &str, names: &[String]) -> bool {
    let (name, typed_group) = typed.split_once('.').unwrap_or((typed, group));
    typed_group.eq_ignore_ascii_case(group) && names.iter().any(|own| own.eq_ignore_ascii_case(name))
}

fn has(labels: &[LabelTest], object: &Value) -> bool {
    labels.iter().all(|test| test.passes(object))
}

impl Filter {
    pub(crate) fn takes_kind(&self, group: &str, names: &[String]) -> bool {
        let is_among = |list: &[String]| list.iter().any(|typed| means(typed, group, names));
        (self.kinds.is_empty() || is_among(&self.kinds)) && !is_among(&self.excluded_kinds)
    }

    pub(crate) fn takes_namespace(&self, namespace: Option<&str>) -> bool {
        self.namespace.as_deref().is_none_or(|only| namespace == Some(only))
            && !self.excluded_namespaces.iter().any(|excluded| namespace == Some(excluded))
    }

    /// Whether the API server would leave the webhook out. It judges a Namespace by its own name and labels.
    pub(crate) async fn exempts(
        &self,
        subject: &Subject,
        object: &Value,
        lookups: &dyn Lookups,
    ) -> Result<bool, LookupError> {
        let is_namespace = subject.group().is_empty() && subject.kind == "Namespace";
        let namespace = subject.namespace.as_ref().or(is_namespace.then_some(&subject.name));
        if !has(&self.object_labels, object) {
            return Ok(true);
        }
        let Some(name) = namespace.filter(|_| self.namespace.is_none()) else { return Ok(false) };
        self.exempts_namespace(name, is_namespace.then_some(object), lookups).await
    }

    /// Whether it would leave out all that is in a namespace. That is looked up, unless it is the object at hand.
    pub async fn exempts_namespace(
        &self,
        name: &str,
        at_hand: Option<&Value>,
        lookups: &dyn Lookups,
    ) -> Result<bool, LookupError> {
        if self.exempt_namespaces.iter().any(|exempt| exempt == name) {
            return Ok(true);
        }
        if let Some(object) = at_hand {
            return Ok(!has(&self.namespace_labels, object));
        }
        let (of_name, others): (Vec<_>, Vec<_>) =
            self.namespace_labels.iter().cloned().partition(|test| test.key == NAMESPACE_NAME_LABEL);
        let has_the_name = has(&of_name, &json!({"metadata": {"labels": {NAMESPACE_NAME_LABEL: name}}}));
        if !has_the_name || others.is_empty() {
            return Ok(!has_the_name);
        }
        let (api_version, kind) = ("v1".to_owned(), "Namespace".to_owned());
        let query = ObjectQuery { api_version, kind, namespace: None, pick: Pick::Name(name.to_owned()) };
        let found = lookups.object(&Tenancy::Cluster, &query).await?;
        let found = found.ok_or_else(|| {
            LookupError("its labels are not known; with files, give it with --cluster".to_owned())
        })?;
        Ok(!has(&others, &found))
    }
}
