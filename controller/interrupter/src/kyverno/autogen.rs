//! Copies a rule about Pods for the kinds that have a pod template.

use serde_json::{Value, json};
use stile_api::kyverno::{MatchResources, ResourceFilter, Rule, Spec};
use stile_api::normalized::{Condition, Trait};

use super::matching::{filters, kind_names, kind_pattern, single_name};

pub(crate) const ANNOTATION: &str = "pod-policies.kyverno.io/autogen-controllers";
pub(super) const PREFIX: &str = "autogen-";
const CRON_JOB_PREFIX: &str = "autogen-cronjob-";
/// What the names of a rule's copies start with.
pub(crate) const PREFIXES: [&str; 2] = [PREFIX, CRON_JOB_PREFIX];

const CRON_JOB: &str = "CronJob";
const CONTROLLERS: [&str; 7] =
    [CRON_JOB, "DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"];

/// Kinds that keep their pod template in the same place.
pub(super) struct Controllers {
    kinds: Vec<String>,
    prefix: &'static str,
    template: &'static [&'static str],
}

impl Controllers {
    /// Those that a policy's rules are copied for.
    pub(super) fn of(object: &Value, spec: &Spec) -> Vec<Self> {
        let names = || spec.rules.iter().flat_map(all_filters).flat_map(kind_names);
        if spec.rules.iter().any(cannot_be_copied)
            || !names().any(|name| name == "Pod" || CONTROLLERS.contains(&name.as_str()))
        {
            return Vec::new();
        }
        let wanted = object
            .pointer("/metadata/annotations")
            .and_then(|annotations| annotations.get(ANNOTATION)?.as_str());
        let kinds = match wanted.map(str::trim) {
            None | Some("all") => CONTROLLERS.to_vec(),
            Some(list) => {
                list.split(',').map(str::trim).filter(|kind| !matches!(*kind, "" | "none" | "Pod")).collect()
            }
        };
        let (cron_jobs, others) = kinds.into_iter().map(str::to_owned).partition(|kind| kind == CRON_JOB);
        let both = [
            Self { kinds: others, prefix: PREFIX, template: &["spec", "template"] },
            Self {
                kinds: cron_jobs,
                prefix: CRON_JOB_PREFIX,
                template: &["spec", "jobTemplate", "spec", "template"],
            },
        ];
        both.into_iter().filter(|controllers| !controllers.kinds.is_empty()).collect()
    }

    /// The rule, with its kinds and its variables turned to these controllers. None if it is not about Pods.
    pub(super) fn copy(&self, rule: &Rule, text: &Value) -> Option<Value> {
        let excluded = || rule.exclude.iter().flat_map(filters);
        let excludes_only_others =
            excluded().any(|filter| !kind_names(filter).is_empty()) && !excluded().any(is_for_pods);
        if rule.name.starts_with(PREFIX) || !filters(&rule.match_).any(is_for_pods) || excludes_only_others {
            return None;
        }
        let mut text = text.to_string();
        for object in ["request.object", "request.oldObject"] {
            // In this order, because the path of the template starts with `spec`.
            for part in ["spec", "metadata"] {
                text = text.replace(&format!("{object}.{part}"), &self.path(object, part));
            }
        }
        let mut copy: Rule = serde_json::from_str(&text).ok()?;
        copy.name.insert_str(0, self.prefix);
        copy.match_.any.retain(is_for_pods);
        [Some(&mut copy.match_), copy.exclude.as_mut()]
            .into_iter()
            .flatten()
            .for_each(|block| self.turn(block));
        serde_json::to_value(copy).ok()
    }

    fn turn(&self, block: &mut MatchResources) {
        let filters = block.any.iter_mut().chain(&mut block.all).chain([&mut block.filter]);
        for resources in
            filters.filter(|filter| is_for_pods(filter)).filter_map(|filter| filter.resources.as_mut())
        {
            resources.kinds.clone_from(&self.kinds);
        }
    }

    fn path(&self, object: &str, part: &str) -> String {
        format!("{object}.{}.{part}", self.template.join("."))
    }

    /// A pod template has no name, though each of its Pods will.
    pub(super) fn name_path(&self) -> String {
        self.path("request.object", "metadata.name")
    }

    /// Puts a pattern or a patch for a Pod where the template is.
    pub(super) fn nest(&self, value: Value) -> Value {
        self.template.iter().rfold(value, |inner, key| json!({*key: inner}))
    }
}

/// If the template of a Deployment's ReplicaSet came to differ from its own, it would make ReplicaSets without end.
pub(super) fn spare_rolled_out_replica_sets() -> Condition {
    let is_replica_set = Condition::Kind { api_version: "apps/v1".to_owned(), kind: "ReplicaSet".to_owned() };
    Condition::All(vec![is_replica_set, Condition::Like(Trait::OwnerKind, vec!["Deployment".to_owned()])])
        .negated()
}

fn all_filters(rule: &Rule) -> impl Iterator<Item = &ResourceFilter> {
    filters(&rule.match_).chain(rule.exclude.iter().flat_map(filters))
}

fn is_for_pods(filter: &ResourceFilter) -> bool {
    let mut patterns = kind_names(filter).iter().filter_map(|name| kind_pattern(name));
    patterns.any(|pattern| pattern.kind == "Pod" && pattern.subresource.is_empty())
}

/// A path, a name or a label of a Pod says nothing of its controller. One such rule stops the whole policy's copies.
fn cannot_be_copied(rule: &Rule) -> bool {
    let has_json_patch = rule.mutate.as_ref().is_some_and(|mutate| {
        let mut patches =
            mutate.foreach.iter().map(|each| &each.patches_json6902).chain([&mutate.patches_json6902]);
        patches.any(Option::is_some)
    });
    has_json_patch
        || all_filters(rule).any(|filter| {
            filter.resources.as_ref().is_some_and(|resources| {
                single_name(resources).is_some()
                    || !resources.names.is_empty()
                    || resources.selector.is_some()
                    || !resources.annotations.is_empty()
                    || resources.kinds.len() > 1 && is_for_pods(filter)
            })
        })
}
