//! Creates a ConfigMap as a dry run through a client with an override policy, and prints what would be stored.
//!
//!     cargo run --example operator -- KUBECONFIG
//!
//! The cluster needs neither Stile nor its CRDs.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{Api, ObjectMeta, PostParams};
use kube::client::ClientBuilder;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use stile_client::OverrideLayer;

const POLICIES: &str = "
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: team}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]
  overrideRules:
    - overriders:
        plaintext: [{op: add, path: /metadata/labels/team, value: platform}]
";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let kubeconfig = Kubeconfig::read_from(std::env::args_os().nth(1).ok_or("usage: operator KUBECONFIG")?)?;
    let config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;

    // `OverrideLayer::watch` would follow the cluster's own policies instead.
    let layer = OverrideLayer::from_yaml(Client::try_from(config.clone())?, POLICIES).await?;
    let client = ClientBuilder::try_from(config)?.with_layer(&layer).build();

    let metadata = ObjectMeta { generate_name: Some("example-".to_owned()), ..ObjectMeta::default() };
    let dry_run = PostParams { dry_run: true, ..PostParams::default() };
    let stored = Api::default_namespaced(client)
        .create(&dry_run, &ConfigMap { metadata, ..ConfigMap::default() })
        .await?;
    println!("labels: {:?}", stored.metadata.labels.unwrap_or_default());
    Ok(())
}
