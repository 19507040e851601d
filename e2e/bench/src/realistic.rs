//! A workload in the proportions of a real cluster: a platform's policies for everybody, and a few for each of many teams.

use anyhow::Result;
use serde_json::{Value, json};

use crate::case::Case;
use crate::json::{at, documents, put, reworded, text_at};
use crate::policies::Dialect;

/// How many policies the workload has.
pub const POLICIES: usize = 200;

/// The workload, in all dialects. It makes of the reference Pod what the ten rules do.
pub fn policies() -> Result<Vec<Value>> {
    policies_where(|_| true)
}

/// As many policies as the workload has, but only of Kyverno's kinds, and so for more teams.
pub fn policies_for_kyverno() -> Result<Vec<Value>> {
    policies_where(|policy| text_at(policy, "/apiVersion").ends_with("kyverno.io/v1"))
}

fn policies_where(is_wanted: fn(&Value) -> bool) -> Result<Vec<Value>> {
    let mut policies =
        [Dialect::Kyverno.workload()?, documents(include_str!("../extras/platform.yaml"))?].concat();
    policies.retain(is_wanted);
    let mut of_a_team = documents(include_str!("../extras/team.yaml"))?;
    of_a_team.retain(is_wanted);
    // The first team is that of the benchmark's objects.
    let others = (1..).map(|number| (format!("team-{number}"), format!("team-{number}")));
    let teams = [("platform".to_owned(), "shop".to_owned())].into_iter().chain(others);
    for (team, home) in teams.take(POLICIES.div_ceil(of_a_team.len())) {
        for policy in &of_a_team {
            policies.push(reworded(policy, &[("TEAM", &team), ("HOME", &home)])?);
        }
    }
    policies.truncate(POLICIES);
    Ok(policies)
}

/// The reference Pod, and a Deployment and a CronJob with that Pod as their template.
pub fn cases() -> Result<[Case; 3]> {
    let pod = Case::reference()?;
    let labels = at(&pod.admitted, "/metadata/labels")?;
    let metadata = json!({"labels": labels, "annotations": at(&pod.admitted, "/metadata/annotations")?});
    let mut template = json!({"metadata": metadata, "spec": at(&pod.admitted, "/spec")?});
    let case = |api_version: &str, kind: &str, spec: Value, (pointer, patched): (&str, Value)| {
        let metadata = json!({"name": "checkout", "namespace": "shop", "labels": labels});
        let submitted = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec});
        let mut admitted = submitted.clone();
        put(&mut admitted, pointer, patched).map(|()| Case { pod: submitted, admitted })
    };

    let spec = json!({"replicas": 3, "selector": {"matchLabels": {"app": "checkout"}}, "template": template});
    let deployment = case("apps/v1", "Deployment", spec, ("/spec/revisionHistoryLimit", 3.into()))?;
    put(&mut template, "/spec/restartPolicy", "Never")?;
    let spec = json!({"schedule": "0 3 * * *", "jobTemplate": {"spec": {"template": template}}});
    let cron_job = case("batch/v1", "CronJob", spec, ("/spec/concurrencyPolicy", "Forbid".into()))?;
    Ok([pod, deployment, cron_job])
}
