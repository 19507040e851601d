//! The flags of a cluster's Stile, which it records so that the commands which read the cluster can decide alike.
//!
//! The record is on Stile's webhook configurations. Those have no namespace and pass through no webhook, so neither
//! a tenant nor a tenant's policy can write it, as they could a Deployment that only looks like Stile's.

use stile_engine::model::Stage;

use crate::RegistrationError;
use crate::registration::Configuration;

pub(crate) const ANNOTATION: &str = "stile.dev/flags";

/// What a cluster says of its Stile's flags.
pub enum Recorded {
    /// Stile is not installed.
    NoStile,
    /// Stile has not started yet, or is of a release that records none.
    Nothing,
    /// The arguments, each as `--name` or `--name=value`.
    Flags(Vec<String>),
}

/// Reads the record.
pub async fn read(client: &kube::Client) -> Result<Recorded, RegistrationError> {
    let configuration = match Configuration::read(client, Stage::Validate).await {
        Err(RegistrationError::Missing(_)) => return Ok(Recorded::NoStile),
        configuration => configuration?,
    };
    let Some(text) = configuration.annotation(ANNOTATION) else { return Ok(Recorded::Nothing) };
    serde_json::from_str(text).map(Recorded::Flags).map_err(|error| RegistrationError::Refused {
        action: format!("read the annotation {ANNOTATION}"),
        cause: error.to_string(),
    })
}
