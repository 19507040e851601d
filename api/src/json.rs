//! Turns JSON into the types of this crate.
//!
//! Serde's code is compiled by whichever crate first names a format for it. This crate is optimized for size, and the
//! dialects for speed, so doing that here makes the program smaller, and its memory too.

use serde::Deserialize;
use serde_json::{Result, Value};

use crate::{cel, kinitiras, kubemod, kyverno, stile};

/// A spec, or a part of one.
pub trait FromJson: Sized {
    /// Deserializes the value.
    fn from_json(value: &Value) -> Result<Self>;
}

macro_rules! from_json {
    ($($type:ty,)*) => {$(
        impl FromJson for $type {
            fn from_json(value: &Value) -> Result<Self> {
                Self::deserialize(value)
            }
        }
    )*};
}

from_json! {
    cel::DeletingSpec,
    cel::GeneratingSpec,
    cel::ImageValidatingSpec,
    cel::MutatingAdmissionPolicyBindingSpec,
    cel::MutatingAdmissionPolicySpec,
    cel::MutatingSpec,
    cel::PolicyExceptionSpec,
    cel::ValidatingAdmissionPolicyBindingSpec,
    cel::ValidatingAdmissionPolicySpec,
    cel::ValidatingSpec,
    kinitiras::ClusterValidatePolicySpec,
    kinitiras::OverridePolicySpec,
    kubemod::ModRuleSpec,
    kyverno::Attestor,
    kyverno::AttestorSet,
    kyverno::CleanupSpec,
    kyverno::Condition,
    kyverno::Conditions,
    kyverno::ForEachMutation,
    kyverno::ForEachValidation,
    kyverno::GlobalContextEntrySpec,
    kyverno::PolicyExceptionSpec,
    kyverno::Rule,
    kyverno::Spec,
    stile::Instance,
    stile::PolicyTemplateSpec,
    stile::PolicyWaiverSpec,
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(value: &Value) -> Result<Self> {
        let items = value.as_array().ok_or_else(|| serde::de::Error::custom("must be a list"))?;
        items.iter().map(T::from_json).collect()
    }
}

impl kyverno::Rule {
    /// The rule as JSON.
    #[doc(hidden)]
    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}
