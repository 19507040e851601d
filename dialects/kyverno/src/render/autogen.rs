//! Copies a rule about Pods for the kinds that have a pod template.

use serde_json::Value;
use stile_api::json::FromJson;
use stile_api::kinds::{WORKLOADS, Workload};
use stile_api::kyverno::{MatchResources, ResourceFilter, Rule, Spec};

use super::matching::{filters, kind_names, kind_pattern, single_name};
use super::pod_template::{PodTemplate, Purpose};

/// Lists the kinds for which a policy's rules about Pods are copied.
pub(crate) const ANNOTATION: &str = "pod-policies.kyverno.io/autogen-controllers";
pub(super) const PREFIX: &str = "autogen-";
const CRON_JOB_PREFIX: &str = "autogen-cronjob-";
/// What the names of a rule's copies start with.
pub(crate) const PREFIXES: [&str; 2] = [PREFIX, CRON_JOB_PREFIX];

const CRON_JOB: &str = "CronJob";

/// Kinds that keep their pod template in the same place.
pub(super) struct Controllers {
    kinds: Vec<String>,
    prefix: &'static str,
    pub(super) template: PodTemplate,
}

impl Controllers {
    /// The controllers that a policy's rules are copied for.
    pub(super) fn of(object: &Value, spec: &Spec) -> Vec<Self> {
        let names = || spec.rules.iter().flat_map(all_filters).flat_map(kind_names);
        if spec.rules.iter().any(cannot_be_copied)
            || !names().any(|name| name == "Pod" || workload(name).is_some())
        {
            return Vec::new();
        }
        let wanted = object
            .pointer("/metadata/annotations")
            .and_then(|annotations| annotations.get(ANNOTATION)?.as_str());
        let kinds = match wanted.map(str::trim) {
            None | Some("all") => WORKLOADS.map(|workload| workload.kind).to_vec(),
            Some(list) => {
                list.split(',').map(str::trim).filter(|kind| !matches!(*kind, "" | "none" | "Pod")).collect()
            }
        };
        let is_cron_job =
            |name: &String| kind_pattern(name).is_some_and(|pattern| pattern.kind() == CRON_JOB);
        let (cron_jobs, others) = kinds.into_iter().map(with_group).partition(is_cron_job);
        let template_of = |kind| PodTemplate(workload(kind).map_or(&[], |workload| workload.pod_template));
        let both = [
            // A custom kind that the annotation names is taken to be laid out as a Deployment is.
            Self { kinds: others, prefix: PREFIX, template: template_of("Deployment") },
            Self { kinds: cron_jobs, prefix: CRON_JOB_PREFIX, template: template_of(CRON_JOB) },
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
        let mut text = text.clone();
        self.template.turn_variables(&mut text);
        self.nest_in_loops(text.get_mut("validate"));
        let mut copy = Rule::from_json(&text).ok()?;
        copy.name.insert_str(0, self.prefix);
        copy.match_.any.retain(is_for_pods);
        for block in std::iter::once(&mut copy.match_).chain(&mut copy.exclude) {
            self.turn(block);
        }
        Some(copy.to_json())
    }

    fn turn(&self, block: &mut MatchResources) {
        let filters = block.any.iter_mut().chain(&mut block.all).chain([&mut block.filter]);
        for resources in
            filters.filter(|filter| is_for_pods(filter)).filter_map(|filter| filter.resources.as_mut())
        {
            resources.kinds.clone_from(&self.kinds);
        }
    }

    /// Moves the patterns of each loop with `elementScope: false` to the pod template, since those are for the whole
    /// Pod.
    fn nest_in_loops(&self, parent: Option<&mut Value>) {
        let loops = parent.and_then(|parent| parent.get_mut("foreach")?.as_array_mut()).into_iter().flatten();
        for each in loops.filter(|each| each.get("elementScope") == Some(&Value::Bool(false))) {
            let nest = |pattern: &mut Value| *pattern = self.template.nest(pattern.take(), Purpose::Pattern);
            if let Some(pattern) = each.get_mut("pattern").filter(|pattern| !pattern.is_null()) {
                nest(pattern);
            }
            for pattern in each.get_mut("anyPattern").and_then(Value::as_array_mut).into_iter().flatten() {
                nest(pattern);
            }
            self.nest_in_loops(Some(each));
        }
    }
}

pub(super) fn workload(kind: &str) -> Option<Workload> {
    WORKLOADS.into_iter().find(|workload| workload.kind == kind)
}

/// A name of the annotation as `GROUP/VERSION/KIND`. Without a group, the name of a built-in controller means that one.
fn with_group(name: &str) -> String {
    let (version, kind) = name.split_once('/').unwrap_or(("*", name));
    let is_version = kind_pattern(name).is_some_and(|pattern| pattern.kind() == kind);
    match workload(kind) {
        Some(Workload { group, .. }) if is_version => format!("{group}/{version}/{kind}"),
        // A controller's pod template is in no subresource, so this is `GROUP/KIND`.
        _ if !is_version && !kind.contains('/') && kind.starts_with(char::is_uppercase) => {
            format!("{version}/*/{kind}")
        }
        _ => name.to_owned(),
    }
}

fn all_filters(rule: &Rule) -> impl Iterator<Item = &ResourceFilter> {
    filters(&rule.match_).chain(rule.exclude.iter().flat_map(filters))
}

fn is_for_pods(filter: &ResourceFilter) -> bool {
    let mut patterns = kind_names(filter).iter().filter_map(|name| kind_pattern(name));
    patterns.any(|pattern| pattern.kind() == "Pod" && pattern.subresource.is_empty())
}

/// Whether a rule stops the whole policy's copies. A path, a name or a label of a Pod says nothing of its controller.
fn cannot_be_copied(rule: &Rule) -> bool {
    let has_json_patch = rule.mutate.as_ref().is_some_and(|mutate| {
        let mut patches =
            mutate.foreach.iter().map(|each| &each.patches_json6902).chain([&mutate.patches_json6902]);
        patches.any(Option::is_some)
    });
    has_json_patch
        || super::generate::given(rule).is_some()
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
