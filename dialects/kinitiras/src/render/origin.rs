//! `origin`: changes to well-known fields of the metadata and the pod spec.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Toleration;
use serde_json::{Map, Value};
use stile_api::kinitiras::{IntOrText, OriginOverrider, OriginType, OverrideOperation};
use stile_dialect::Findings;
use stile_engine::model::{Code, is_label_key, is_label_value};

use super::RuleContext;
use super::values::{self, as_stored};
use crate::normalized::{Base, Change, Edits, FieldEdit, ListItem, References, Scaling, Spelling};

const TOLERATION_IDENTITY: [&str; 4] = ["key", "operator", "value", "effect"];

pub(super) fn render(
    entries: Vec<OriginOverrider>,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Vec<Edits> {
    let containers_of = |type_| {
        entries
            .iter()
            .filter(move |entry| entry.type_ == Some(type_))
            .map(|entry| (&entry.containers, entry.container_count.unwrap_or(0)))
    };
    if containers_of(OriginType::ResourceRequirements)
        .any(|set| containers_of(OriginType::ResourceOversell).any(|scaled| scaled == set))
    {
        context
            .findings
            .error(field, "resourceRequirements and resourceOversell cannot both be for one container");
    }
    let steps = entries.iter().enumerate().map(|(position, entry)| {
        let field = format!("{field}[{position}]");
        for (position, toleration) in entry.tolerations.iter().enumerate() {
            if let Err((name, cause)) = check_toleration(toleration) {
                context.findings.error(format!("{field}.tolerations[{position}].{name}"), cause);
            }
        }
        if !matches!(entry.type_, None | Some(OriginType::Annotations | OriginType::Labels)) {
            context.warn_of_missed_workloads(&field, |kind| !matches!(kind, "Pod" | "Deployment"));
        }
        Edits { edits: edits(entry, &field, context.findings), field, references: References::new() }
    });
    steps.collect()
}

fn edits(entry: &OriginOverrider, field: &str, findings: &mut Findings) -> Vec<FieldEdit> {
    let Some(type_) = entry.type_ else {
        findings.error(format!("{field}.type"), "is required");
        return Vec::new();
    };
    let operation = entry.operation.unwrap_or(OverrideOperation::Replace);
    let merges = matches!(
        type_,
        OriginType::Annotations | OriginType::Labels | OriginType::NodeSelector | OriginType::Tolerations
    );
    if !merges && operation != OverrideOperation::Replace {
        findings.error(format!("{field}.operation"), "this type can only be replaced");
    }
    let position = usize::try_from(entry.container_count.unwrap_or(0)).unwrap_or_else(|_| {
        findings.error(format!("{field}.containerCount"), "must not be negative");
        0
    });
    let containers = values::containers(&entry.containers, position);
    let (is_whole, removes) = (entry.replace == Some(true), operation == OverrideOperation::Remove);
    let edit = |at: Base, path: &[&str], change| FieldEdit {
        at,
        path: path.iter().map(|key| key.to_string()).collect(),
        change,
    };
    let set_or_remove =
        |value: Value, is_given: bool| if is_given { Change::Set(value) } else { Change::Remove };
    let of_map = |given: &BTreeMap<String, String>| {
        let entries: Map<_, _> =
            given.iter().map(|(key, text)| (key.clone(), text.as_str().into())).collect();
        match (is_whole, removes) {
            (true, _) => set_or_remove(entries.into(), !given.is_empty()),
            (false, true) => Change::RemoveKeys(given.keys().cloned().collect()),
            (false, false) => Change::SetKeys(entries),
        }
    };
    let (key, change) = match type_ {
        OriginType::Annotations => {
            return vec![edit(Base::Object, &["metadata", "annotations"], of_map(&entry.annotations))];
        }
        OriginType::Labels => {
            return vec![edit(Base::Object, &["metadata", "labels"], of_map(&entry.labels))];
        }
        OriginType::ResourceRequirements => {
            return vec![edit(containers, &["resources"], Change::Set(requirements(entry)))];
        }
        OriginType::ResourceOversell => return oversell(entry, &containers, field, findings),
        OriginType::Tolerations => {
            let match_on: Vec<_> = TOLERATION_IDENTITY.map(str::to_owned).into();
            let items = entry
                .tolerations
                .iter()
                .map(|each| ListItem { value: as_stored(each), match_on: match_on.clone() })
                .collect();
            let change = match (is_whole, removes) {
                (true, _) => Change::Set(as_stored(&entry.tolerations)),
                (false, true) => Change::DropItems(items),
                (false, false) => Change::Lead(items),
            };
            return [change, Change::RemoveIfEmpty]
                .map(|change| edit(Base::PodSpec, &["tolerations"], change))
                .into();
        }
        OriginType::NodeSelector => ("nodeSelector", of_map(&entry.node_selector)),
        OriginType::HostNetwork => ("hostNetwork", Change::Set(entry.host_network.unwrap_or(false).into())),
        OriginType::SchedulerName => {
            ("schedulerName", Change::Set(entry.scheduler_name.clone().unwrap_or_default().into()))
        }
        OriginType::Affinity => {
            ("affinity", set_or_remove(as_stored(&entry.affinity), entry.affinity.is_some()))
        }
        OriginType::TopologySpreadConstraints => {
            let constraints = &entry.topology_spread_constraints;
            ("topologySpreadConstraints", set_or_remove(as_stored(constraints), !constraints.is_empty()))
        }
    };
    vec![edit(Base::PodSpec, &[key], change)]
}

fn requirements(entry: &OriginOverrider) -> Value {
    let resources = entry.resource_requirements.clone().unwrap_or_default();
    let as_texts = |amounts: BTreeMap<String, IntOrText>| {
        amounts.into_iter().map(|(name, amount)| (name, values::text(&amount))).collect::<Value>()
    };
    let lists = [("limits", resources.limits), ("requests", resources.requests)];
    lists
        .into_iter()
        .filter(|(_, amounts)| !amounts.is_empty())
        .map(|(list, amounts)| (list, as_texts(amounts)))
        .collect()
}

fn oversell(
    entry: &OriginOverrider,
    containers: &Base,
    field: &str,
    findings: &mut Findings,
) -> Vec<FieldEdit> {
    // It changes nothing, but a container that is not there is an error even with no factor to apply.
    let mut edits = vec![FieldEdit {
        at: containers.clone(),
        path: vec!["resources".to_owned()],
        change: Change::RemoveKeys(Vec::new()),
    }];
    for (list, factors) in &entry.resources_oversell {
        for (resource, factor) in factors {
            let field = format!("{field}.resourcesOversell[{list}][{resource}]");
            let spelling = match (list.as_str(), resource.as_str()) {
                ("requests" | "limits", "cpu") => Spelling::TruncatedDecimal,
                ("requests" | "limits", "memory" | "storage" | "ephemeral-storage") => {
                    Spelling::TruncatedBinary
                }
                _ => {
                    findings.flag(
                        Code::NoEffect,
                        field,
                        "has no effect: only the requests and limits of cpu, memory and storage are scaled",
                    );
                    continue;
                }
            };
            if values::number(factor, &field, findings).is_some() {
                let path = vec!["resources".to_owned(), list.clone(), resource.clone()];
                let scaling = Scaling {
                    from: path.clone(),
                    factor: factor.clone(),
                    spelling,
                    skips_zero: true,
                    keeps_zero: false,
                };
                edits.push(FieldEdit { at: containers.clone(), path, change: Change::Scale(scaling) });
            }
        }
    }
    edits
}

/// The field for which Kubernetes would refuse a toleration, and why.
fn check_toleration(toleration: &Toleration) -> Result<(), (&'static str, &'static str)> {
    let [key, operator, value, effect] =
        [&toleration.key, &toleration.operator, &toleration.value, &toleration.effect]
            .map(|text| text.as_deref().unwrap_or_default());
    let checks = [
        (key.is_empty() || is_label_key(key), "key", "is not the key of a taint"),
        (matches!(operator, "" | "Equal" | "Exists"), "operator", "must be Equal or Exists"),
        (!key.is_empty() || operator == "Exists", "operator", "must be Exists when there is no key"),
        (value.is_empty() || operator != "Exists", "value", "must be empty when the operator is Exists"),
        (is_label_value(value), "value", "is not the value of a taint"),
        (
            matches!(effect, "" | "NoSchedule" | "PreferNoSchedule" | "NoExecute"),
            "effect",
            "must be NoSchedule, PreferNoSchedule or NoExecute",
        ),
        (
            toleration.toleration_seconds.is_none() || effect == "NoExecute",
            "effect",
            "must be NoExecute when tolerationSeconds is set",
        ),
    ];
    checks.into_iter().find(|(holds, ..)| !holds).map_or(Ok(()), |(_, name, cause)| Err((name, cause)))
}
