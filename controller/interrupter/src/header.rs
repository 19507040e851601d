//! What every kind of policy says in its metadata: its name, and Stile's own annotations.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_api::normalized::*;

use crate::findings::{Findings, suggestion};

const PREFIX: &str = "stile.dev/";
const TIER: &str = "stile.dev/tier";
const FAILURE_POLICY: &str = "stile.dev/failure-policy";
const HTTP_TIMEOUT: &str = "stile.dev/http-timeout";
const HTTP_CACHE_TTL: &str = "stile.dev/http-cache-ttl";
const HTTP_CA_BUNDLE: &str = "stile.dev/http-ca-bundle";
const HTTP_CREDENTIALS: &str = "stile.dev/http-credentials-secret";
const HTTP_ANNOTATIONS: [&str; 4] = [HTTP_TIMEOUT, HTTP_CACHE_TTL, HTTP_CA_BUNDLE, HTTP_CREDENTIALS];

/// The API server waits no longer for any webhook.
const MAX_HTTP_TIMEOUT: Duration = Duration::from_secs(30);
const TIERS: RangeInclusive<i16> = -32767..=32766;

/// Where in a tier each kind of policy runs.
#[derive(Clone, Copy)]
pub(crate) enum Phase {
    ClusterModRules,
    TenantModRules,
    ClusterOverrides,
    TenantOverrides,
    ClusterValidations,
    ClusterPolicies,
    TenantPolicies,
}

pub(crate) struct Header {
    pub(crate) kind: PolicyKind,
    pub(crate) id: PolicyId,
    pub(crate) tier: i16,
    /// Set if the policy overrides what its dialect does.
    pub(crate) on_error: Option<OnError>,
    pub(crate) http: HttpOptions,
}

/// The name of a policy object.
pub fn policy_id(kind: PolicyKind, object: &Value) -> PolicyId {
    let text = |key: &str| object.get("metadata")?.get(key)?.as_str().filter(|text| !text.is_empty());
    PolicyId {
        kind: kind.name(),
        namespace: kind.is_namespaced().then(|| text("namespace").unwrap_or_default().to_owned()),
        name: text("name").or(text("generateName")).unwrap_or_default().to_owned(),
    }
}

/// All that can change in a stored policy and bears on how it loads: its spec and some annotations.
pub fn meaningful_parts(object: &Value) -> (Option<&Value>, Vec<(&String, &Value)>) {
    let is_read = |key: &str| key.starts_with(PREFIX) || key == crate::kyverno::AUTOGEN_ANNOTATION;
    (object.get("spec"), annotations(object).filter(|(key, _)| is_read(key)).collect())
}

fn annotations(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let annotations = object.pointer("/metadata/annotations").and_then(Value::as_object);
    annotations.into_iter().flatten()
}

impl Header {
    pub(crate) fn read(kind: PolicyKind, object: &Value, findings: &mut Findings) -> Self {
        let mut header =
            Self { kind, id: policy_id(kind, object), tier: 0, on_error: None, http: HttpOptions::default() };
        if header.id.name.is_empty() {
            findings.error("metadata.name", "is required, and must be a string");
        }
        for (key, value) in annotations(object).filter(|(key, _)| key.starts_with(PREFIX)) {
            if let Err(message) = header.read_annotation(key, value) {
                findings.error(format!("metadata.annotations[{key}]"), message);
            }
        }
        header
    }

    /// A policy with no rules, for everything that its namespace or lack of one lets it reach. It fails closed.
    pub(crate) fn outline(&self, phase: Phase) -> Policy {
        let home = self.id.namespace.clone();
        Policy {
            id: self.id.clone(),
            reach: home.clone().map_or(Reach::Cluster, Reach::Namespace),
            order: Order { tier: self.tier, phase: phase as u8 },
            scope: Scope {
                kinds: Kinds::Any { resources: None },
                cluster_objects: home.is_none(),
                namespaces: home.map_or(Namespaces::All, |home| Namespaces::Listed(vec![home])),
                exempt_label: None,
                object_labels: Vec::new(),
            },
            select: Vec::new(),
            select_at: SelectAt::Phase,
            on_error: self.on_error.unwrap_or(OnError::Deny),
            on_error_is_chosen: self.on_error.is_some(),
            fails_whole: false,
            ends_at_first_result: false,
            writes_labels_as_text: false,
            may_run_twice: true,
            denial: DenialStyle::Line {
                heading: "denied by ",
                label: self.id.to_string(),
                quoted: false,
                is_final: true,
            },
            attachments: None,
            mirror_annotation: None,
            http: self.http.clone(),
            rules: Vec::new(),
        }
    }

    fn read_annotation(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let text = value.as_str().ok_or("must be a string; put it in quotes")?;
        let is_mod_rule = self.kind == PolicyKind::ModRule;
        match (key, text) {
            (TIER, _) if is_mod_rule => return Err("a ModRule has spec.executionTier".into()),
            (TIER, text) => self.tier = tier(text.parse().unwrap_or(i64::MAX))?,
            (FAILURE_POLICY, "Fail") => self.on_error = Some(OnError::Deny),
            (FAILURE_POLICY, "Ignore") => self.on_error = Some(OnError::Skip),
            (FAILURE_POLICY, _) => return Err("must be Fail or Ignore".into()),
            _ if is_mod_rule && HTTP_ANNOTATIONS.contains(&key) => {
                return Err("a ModRule makes no HTTP calls".into());
            }
            (HTTP_TIMEOUT, text) => {
                let timeout = Some(duration(text)?)
                    .filter(|timeout| !timeout.is_zero() && *timeout <= MAX_HTTP_TIMEOUT);
                self.http.timeout = Some(timeout.ok_or("must be more than 0s and at most 30s")?);
            }
            (HTTP_CACHE_TTL, text) => {
                self.http.cache_for = Some(duration(text)?).filter(|time| !time.is_zero())
            }
            (HTTP_CA_BUNDLE, text)
                if text.contains("-----BEGIN CERTIFICATE-----") && !text.contains("PRIVATE KEY") =>
            {
                self.http.ca_bundle = Some(text.to_owned());
            }
            (HTTP_CA_BUNDLE, _) => return Err("must hold certificates in PEM, and no key".into()),
            (HTTP_CREDENTIALS, text) => self.http.credentials_secret = Some(self.secret_name(text)?),
            _ => {
                let known = [TIER, FAILURE_POLICY].into_iter().chain(HTTP_ANNOTATIONS);
                return Err(format!("unknown annotation{}", suggestion(key, known)));
            }
        }
        Ok(())
    }

    fn secret_name(&self, text: &str) -> Result<(String, String), String> {
        let own = self.id.namespace.as_deref();
        let (namespace, name) = text.split_once('/').unwrap_or((own.unwrap_or_default(), text));
        match is_dns_subdomain(namespace) && is_dns_subdomain(name) && own.is_none_or(|own| own == namespace)
        {
            true => Ok((namespace.to_owned(), name.to_owned())),
            false if own.is_some() => {
                Err("must be the name of a Secret in the policy's own namespace".into())
            }
            false => Err("must be the NAMESPACE/NAME of a Secret".into()),
        }
    }

    pub(crate) fn tier_field(&self) -> &'static str {
        match self.kind {
            PolicyKind::ModRule => "spec.executionTier",
            _ => "metadata.annotations[stile.dev/tier]",
        }
    }
}

pub(crate) fn tier(number: i64) -> Result<i16, String> {
    i16::try_from(number)
        .ok()
        .filter(|tier| TIERS.contains(tier))
        .ok_or_else(|| format!("must be a whole number from {} to {}", TIERS.start(), TIERS.end()))
}

/// A duration as Go writes it.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let nanoseconds =
        stile_lang::go_time::parse_duration(text).ok().and_then(|signed| u64::try_from(signed).ok());
    nanoseconds.map(Duration::from_nanos).ok_or("must be a duration, such as 500ms or 5m")
}
