//! The workload in each dialect, and the policies that are loaded beside it.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use stile_api::kinds::plural_of;

use crate::case::Case;
use crate::json::{documents, put, reworded, text_at};

const OTHER_KINDS: [(&str, &str); 8] = [
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("apps/v1", "DaemonSet"),
    ("batch/v1", "Job"),
    ("batch/v1", "CronJob"),
    ("networking.k8s.io/v1", "Ingress"),
    ("v1", "Service"),
    ("v1", "PersistentVolumeClaim"),
];

/// One way of writing the workload.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Dialect {
    /// KubeMod's ModRules
    ModRule,
    /// kinitiras's override and validate policies
    Kinitiras,
    /// Kyverno's policies
    Kyverno,
    /// Kyverno's ValidatingPolicies and MutatingPolicies
    Cel,
}

impl Dialect {
    /// Every dialect that the workload is written in.
    pub const ALL: [Self; 4] = [Self::ModRule, Self::Kinitiras, Self::Kyverno, Self::Cel];

    /// The name of the dialect, as the manual spells it.
    pub fn title(self) -> &'static str {
        match self {
            Self::ModRule => "ModRule",
            Self::Kinitiras => "kinitiras",
            Self::Kyverno => "Kyverno",
            Self::Cel => "CEL",
        }
    }

    /// The text of the ten rules.
    pub fn source(self) -> &'static str {
        match self {
            Self::ModRule => include_str!("../modrule.yaml"),
            Self::Kinitiras => include_str!("../kinitiras.yaml"),
            Self::Kyverno => include_str!("../kyverno.yaml"),
            Self::Cel => include_str!("../cel.yaml"),
        }
    }

    /// Gives the policies that hold the ten rules.
    pub fn workload(self) -> Result<Vec<Value>> {
        documents(self.source())
    }

    /// Gives the policies of a text that are in this dialect.
    pub fn pick(self, text: &str) -> Result<Vec<Value>> {
        let api_version = match self {
            Self::ModRule => "api.kubemod.io/v1beta1",
            Self::Kinitiras => "policy.kcloudlabs.io/v1alpha1",
            Self::Kyverno => "kyverno.io/v1",
            Self::Cel => "policies.kyverno.io/v1",
        };
        Ok(documents(text)?
            .into_iter()
            .filter(|policy| text_at(policy, "/apiVersion") == api_version)
            .collect())
    }

    /// The workload this many times over, and its case. Each copy adds labels of its own, which show that it ran.
    pub fn repeated(self, copies: usize) -> Result<(Vec<Value>, Case)> {
        let (workload, mut case) = (self.workload()?, Case::reference()?);
        let mut policies = workload.clone();
        let labelling = workload.first().context("the workload is empty")?;
        for (number, policy) in (1..copies).flat_map(|_| &workload).enumerate() {
            // Dialects differ in whether a copy sees the item that another has added to a list.
            let adds_an_item = ["m5-spot", "m6-sidecar"].contains(&text_at(policy, "/metadata/name"));
            if adds_an_item || policy == labelling {
                let label = format!("team{number}");
                put(&mut case.admitted, &format!("/metadata/labels/{label}"), "platform")?;
                policies.push(reworded(labelling, &[("team", &label)])?);
            } else {
                policies.push(numbered(policy.clone(), number)?);
            }
        }
        Ok((policies, case))
    }

    /// Policies that do not match the reference Pod: by turns for other kinds, and for Pods of other namespaces.
    pub fn others(self, count: usize) -> Result<Vec<Value>> {
        let patterns = self.pick(include_str!("../extras/other-kinds.yaml"))?;
        let for_kinds =
            OTHER_KINDS.iter().flat_map(|kind| patterns.iter().map(move |pattern| (kind, pattern)));
        let workload = self.workload()?;
        let mut policies = Vec::new();
        let both = for_kinds.cycle().zip(workload.iter().cycle()).take(count.div_ceil(2));
        for (number, (((api_version, kind), pattern), for_pods)) in both.enumerate() {
            let group = api_version.split_once('/').map_or("", |(group, _)| group);
            let (plural, number_text) = (plural_of(kind), number.to_string());
            let blanks = [
                ("API_VERSION", *api_version),
                ("GROUP", group),
                ("KIND", kind),
                ("PLURAL", &plural),
                ("NUMBER", &number_text),
            ];
            policies.push(reworded(pattern, &blanks)?);
            policies.push(for_tenant(for_pods, number / workload.len())?);
        }
        policies.truncate(count);
        Ok(policies)
    }
}

/// The namespaces of these policies, but for the workload's.
pub fn tenant_namespaces(policies: &[Value]) -> BTreeSet<&str> {
    let namespaces = policies.iter().map(|policy| text_at(policy, "/metadata/namespace"));
    namespaces.filter(|namespace| !["", "shop"].contains(namespace)).collect()
}

fn numbered(mut policy: Value, number: usize) -> Result<Value> {
    let name = format!("{}-{number}", text_at(&policy, "/metadata/name"));
    put(&mut policy, "/metadata/name", name)?;
    Ok(policy)
}

/// A policy of the workload in a tenant's namespace, with that tenant's own names and regular expressions.
fn for_tenant(policy: &Value, tenant: usize) -> Result<Value> {
    let own_words = ["platform", "docker", "mirror", "spot", "agent", "latest"]
        .map(|word| (word, format!("{word}{tenant}")));
    let replacements = own_words.each_ref().map(|(word, own)| (*word, own.as_str()));
    let mut policy = numbered(reworded(policy, &replacements)?, tenant)?;
    let namespace = format!("tenant-{tenant}");
    match text_at(&policy, "/kind").to_owned().as_str() {
        // It has no namespaced counterpart.
        "ClusterValidatePolicy" => put(&mut policy, "/spec/resourceSelectors/0/namespace", namespace)?,
        kind => {
            let namespaced = kind.strip_prefix("Cluster").map_or_else(
                || if kind.ends_with("atingPolicy") { format!("Namespaced{kind}") } else { kind.to_owned() },
                str::to_owned,
            );
            put(&mut policy, "/kind", namespaced)?;
            put(&mut policy, "/metadata/namespace", namespace)?;
        }
    }
    Ok(policy)
}
