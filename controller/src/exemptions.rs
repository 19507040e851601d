//! What the Stile of a cluster is not called for. It records that on its webhook configurations, so that the commands
//! which read the cluster can leave out the same.

use serde::{Deserialize, Serialize};
use stile_engine::model::{LabelTest, Stage};

use crate::RegistrationError;
use crate::registration::Configuration;

pub(crate) const ANNOTATION: &str = "stile.dev/exemptions";

/// Stile's own namespace, unless a flag names another.
pub const DEFAULT_SYSTEM_NAMESPACE: &str = "stile-system";

/// The flags of `stile serve` that keep policies away from objects.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exemptions {
    /// Stile's own namespace.
    pub system_namespace: String,
    /// Policies run only in namespaces with these labels.
    pub namespace_selector: Vec<LabelTest>,
    /// Policies run only on objects that have these labels, or had them.
    pub object_selector: Vec<LabelTest>,
}

impl Default for Exemptions {
    fn default() -> Self {
        let system_namespace = DEFAULT_SYSTEM_NAMESPACE.to_owned();
        Self { system_namespace, namespace_selector: Vec::new(), object_selector: Vec::new() }
    }
}

impl Exemptions {
    /// Reads the exemptions of the cluster's Stile. A cluster without one gets those of a new install.
    pub async fn read(client: &kube::Client) -> Result<Self, RegistrationError> {
        let configuration = match Configuration::read(client, Stage::Validate).await {
            Err(RegistrationError::Missing(_)) => return Ok(Self::default()),
            configuration => configuration?,
        };
        let recorded = configuration.annotation(ANNOTATION).map(serde_json::from_str).transpose();
        recorded.map(Option::unwrap_or_default).map_err(|error| RegistrationError::Refused {
            action: format!("read the annotation {ANNOTATION}"),
            cause: error.to_string(),
        })
    }
}
