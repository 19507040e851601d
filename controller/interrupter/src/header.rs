//! What every kind of policy says in its metadata: its name, and Stile's own annotations.

use std::ops::RangeInclusive;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_api::normalized::{OnError, PolicyId};

use crate::findings::{Findings, suggestion};

const PREFIX: &str = "stile.dev/";
const TIER: &str = "stile.dev/tier";
const FAILURE_POLICY: &str = "stile.dev/failure-policy";
const TIERS: RangeInclusive<i16> = -32767..=32766;

/// Where in a tier each kind of policy runs.
#[derive(Clone, Copy)]
pub(crate) enum Phase {
    ClusterModRules,
    TenantModRules,
    ClusterOverrides,
    TenantOverrides,
    ClusterValidations,
}

pub(crate) struct Header {
    pub(crate) kind: PolicyKind,
    pub(crate) id: PolicyId,
    pub(crate) tier: i16,
    /// Set if the policy overrides what its dialect does.
    pub(crate) on_error: Option<OnError>,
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

/// All that can change in a stored policy and bears on how it loads: its spec and Stile's annotations.
pub fn meaningful_parts(object: &Value) -> (Option<&Value>, Vec<(&String, &Value)>) {
    (object.get("spec"), own_annotations(object).collect())
}

fn own_annotations(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let annotations = object.pointer("/metadata/annotations").and_then(Value::as_object);
    annotations.into_iter().flatten().filter(|(key, _)| key.starts_with(PREFIX))
}

impl Header {
    pub(crate) fn read(kind: PolicyKind, object: &Value, findings: &mut Findings) -> Self {
        let mut header = Self { kind, id: policy_id(kind, object), tier: 0, on_error: None };
        if header.id.name.is_empty() {
            findings.error("metadata.name", "is required, and must be a string");
        }
        for (key, value) in own_annotations(object) {
            if let Err(message) = header.read_annotation(key, value) {
                findings.error(format!("metadata.annotations[{key}]"), message);
            }
        }
        header
    }

    fn read_annotation(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let text = value.as_str().ok_or("must be a string; put it in quotes")?;
        match (key, text) {
            (TIER, _) if self.kind == PolicyKind::ModRule => {
                return Err("a ModRule has spec.executionTier".into());
            }
            (TIER, text) => self.tier = tier(text.parse().unwrap_or(i64::MAX))?,
            (FAILURE_POLICY, "Fail") => self.on_error = Some(OnError::Deny),
            (FAILURE_POLICY, "Ignore") => self.on_error = Some(OnError::Skip),
            (FAILURE_POLICY, _) => return Err("must be Fail or Ignore".into()),
            _ => return Err(format!("unknown annotation{}", suggestion(key, [TIER, FAILURE_POLICY]))),
        }
        Ok(())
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
