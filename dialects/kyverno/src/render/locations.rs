//! The fields by which `generate` and `mutate.targets` name other objects.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::json;
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_api::kyverno::ResourceSpec;
use stile_api::schema::Kind;
use stile_dialect::lints::warning_about_kind;
use stile_engine::model::{Address, Class, Code, LabelTest};
use stile_engine::policy::ObjectKind;

use super::RuleContext;
use crate::normalized::{Data, Location};

pub(super) fn has_variable(text: &str) -> bool {
    text.contains("{{")
}

pub(super) fn text(field: String, text: &str) -> Data {
    Data { field, value: text.into() }
}

/// The namespace of a tenant's policy.
pub(super) fn own_namespace<'c>(context: &RuleContext<'c>) -> Option<&'c str> {
    context.header.home.as_deref().filter(|_| context.header.kind == PolicyKind::POLICY)
}

impl Location {
    pub(super) fn of(written: &ResourceSpec, field: &str) -> Self {
        let part = |name: &str, written: &str| text(format!("{field}.{name}"), written);
        Self {
            api_version: part("apiVersion", &written.api_version),
            kind: part("kind", &written.kind),
            namespace: part("namespace", &written.namespace),
            name: part("name", &written.name),
        }
    }

    /// The texts as they are written, with their variables.
    pub(crate) fn written(&self) -> Address<'_> {
        let [api_version, kind, namespace, name] =
            [&self.api_version, &self.kind, &self.namespace, &self.name]
                .map(|text| text.value.as_str().unwrap_or_default());
        Address { api_version, kind, namespace, name }
    }

    /// The kind, unless a variable gives it.
    pub(crate) fn object_kind(&self, subresource: &str) -> Option<ObjectKind> {
        let Address { api_version, kind, .. } = self.written();
        (!has_variable(api_version) && !has_variable(kind) && !kind.is_empty()).then(|| ObjectKind {
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            subresource: subresource.to_owned(),
        })
    }

    /// Gives one of Kubernetes' own kinds its API version, if the policy leaves that open.
    pub(super) fn with_version(mut self) -> Self {
        let Address { api_version, kind, .. } = self.written();
        let (group, version) = split_api_version(api_version);
        let is_meant = |known: &&Kind| {
            known.name == kind
                && known.plural.is_some()
                && (matches!(group, "" | "*") || group == known.group)
        };
        if let Some(known) = Kind::all().iter().find(is_meant).filter(|_| matches!(version, "" | "*")) {
            let Kind { group, version, .. } = known;
            self.api_version.value = format!("{group}/{version}").trim_start_matches('/').into();
        }
        self
    }

    /// Refuses a kind that is not given in full, or that a tenant's policy cannot reach.
    pub(super) fn check_kind(&self, context: &mut RuleContext<'_>) {
        let (written, is_tenants) = (self.written(), own_namespace(context).is_some());
        let findings = &mut *context.findings;
        for (part, text) in [(&self.api_version, written.api_version), (&self.kind, written.kind)] {
            if text.is_empty() {
                findings.error_of(Class::Incomplete, &part.field, "is required");
            } else if has_variable(text) && is_tenants {
                let cause =
                    "may have no variable in a Policy, whose author must have the right to write the kind";
                findings.error(&part.field, cause);
            } else if !has_variable(text) && text.contains(['*', '?']) {
                findings.error(&part.field, "must be spelt out, without wildcards");
            }
        }
        if is_tenants && written.is_namespaced() == Some(false) {
            findings
                .error(&self.kind.field, "is cluster-scoped, but a Policy reaches only its own namespace");
        } else if self.object_kind("").is_some() {
            let (group, version) = split_api_version(written.api_version);
            if let Some(warning) = warning_about_kind(group, version, written.kind, false) {
                findings.flag_once(Code::Doubtful, &self.kind.field, warning);
            }
        }
    }

    /// Refuses a namespace that does not fit the kind's scope, or that is not a tenant's own.
    pub(super) fn check_namespace(&self, context: &mut RuleContext<'_>) {
        let written = self.written();
        let cause = match (own_namespace(context), written.is_namespaced()) {
            (Some(own), _) if written.namespace != own => {
                format!("must be {own}, since a Policy reaches only its own namespace")
            }
            (None, Some(true)) if written.namespace.is_empty() => {
                format!("is required, since a {} is namespaced", written.kind)
            }
            (None, Some(false)) if !written.namespace.is_empty() => {
                format!("must be left out, since a {} is cluster-scoped", written.kind)
            }
            _ => return,
        };
        context.findings.error(&self.namespace.field, cause);
    }
}

/// Renders a selector. One with variables is checked when they have been filled in.
pub(super) fn selector(written: &Option<LabelSelector>, parent: &str, context: &mut RuleContext<'_>) -> Data {
    let (written, field) = (written.clone().unwrap_or_default(), format!("{parent}.selector"));
    let value = json!(written);
    if !has_variable(&value.to_string()) {
        context.findings.accept(&field, LabelTest::from_selector(&written));
    }
    Data { field, value }
}
