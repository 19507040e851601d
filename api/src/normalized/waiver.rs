//! Exemptions from policies.

use std::time::SystemTime;

use serde::{Serialize, Serializer};

use super::{Condition, PolicyId};

/// Keeps some rules from running on some requests.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waiver {
    /// The object that it came from.
    pub id: PolicyId,
    /// The rules.
    pub waives: Vec<Waived>,
    /// The requests. If it cannot be tested, the rules run.
    pub when: Condition,
    /// From then on it has no effect.
    #[serde(serialize_with = "timestamp")]
    pub expires: Option<SystemTime>,
}

/// Some rules of some policies. All but the kind are wildcards.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waived {
    /// The kind of policy.
    pub kind: &'static str,
    /// Its namespace, which is empty if it has none.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The names of its rules, or the fields of those that have none. None means the whole policy.
    pub rules: Option<Vec<String>>,
}

fn timestamp<S: Serializer>(time: &Option<SystemTime>, serializer: S) -> Result<S::Ok, S::Error> {
    let time = time.and_then(|time| k8s_openapi::jiff::Timestamp::try_from(time).ok());
    time.map(|time| time.to_string()).serialize(serializer)
}
