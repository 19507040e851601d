//! The `kinds` of a template.

use stile_api::kinds::{SUBRESOURCE_PAYLOADS, WORKLOADS};
use stile_api::schema::Kind;
use stile_dialect::Findings;
use stile_dialect::components::{is_a_deployments_replica_set, is_a_mirror_pod, is_by_a_kubelet, is_kind};
use stile_engine::model::{ResourceRule, is_dns_subdomain};
use stile_engine::step::Condition;
use stile_lang::{is_slip_for, nearest};

use crate::payload::Payload;

const FIELD: &str = "spec.kinds";
/// The subresources that are only ever connected to.
const CONNECTIONS: [&str; 4] = ["attach", "exec", "portforward", "proxy"];

/// The resources that a template is for.
#[derive(Debug)]
pub(crate) struct Kinds {
    /// The kinds as they are written.
    pub(crate) written: Vec<String>,
    /// The resources that are named, without the controllers that `Pod` stands for.
    pub(crate) named: Vec<ResourceRule>,
}

impl Kinds {
    /// Reads the kinds, and leaves out those that have an error.
    pub(crate) fn read(written: Vec<String>, findings: &mut Findings) -> Self {
        if written.is_empty() {
            findings.error(FIELD, "must name the kinds that `cue` is for, such as [Pod]");
        }
        let rules = written.iter().enumerate();
        let rules =
            rules.filter_map(|(index, kind)| findings.accept(format!("{FIELD}[{index}]"), parse(kind)));
        Self { named: rules.flatten().collect(), written }
    }

    /// Whether Pods are named, and so the pod templates of controllers are covered too.
    pub(crate) fn has_pods(&self) -> bool {
        self.named
            .iter()
            .any(|rule| rule.is_exact() && rule.subresource.is_empty() && rule.may_name("", "Pod"))
    }

    /// What is sent to each resource that is named.
    pub(crate) fn payloads(&self) -> impl Iterator<Item = Payload<'_>> {
        self.named.iter().map(Payload::of)
    }

    /// Whether objects of this kind are covered as they are.
    pub(crate) fn names(&self, group: &str, kind: &str) -> bool {
        self.named.iter().any(|rule| rule.subresource.is_empty() && rule.may_name(group, kind))
    }

    /// Holds for all but the writes of Kubernetes' own components that these kinds take in without naming them. Refusing
    /// one would stop nothing that runs, or would keep a Node from working.
    pub(crate) fn spare_components(&self) -> Option<Condition> {
        let (exact, wildcards): (Vec<_>, Vec<_>) =
            self.named.iter().cloned().partition(ResourceRule::is_exact);
        let names_replica_sets = exact.iter().any(|rule| rule.may_name("apps", "ReplicaSet"));
        let mirror_pod = vec![is_kind("v1", "Pod"), is_a_mirror_pod(), is_by_a_kubelet()];
        let unnamed =
            vec![is_kind("v1", "Pod").negated(), Condition::Resources(exact).negated(), is_by_a_kubelet()];
        let has_pods = self.has_pods() || !wildcards.is_empty();
        let spared = [
            has_pods.then_some(Condition::All(mirror_pod)),
            (!wildcards.is_empty()).then_some(Condition::All(unnamed)),
            (has_pods && !names_replica_sets).then(is_a_deployments_replica_set),
        ];
        has_pods.then(|| Condition::Unless(Condition::Any(spared.into_iter().flatten().collect()).into()))
    }

    /// All the resources whose writes the template sees.
    pub(crate) fn resources(&self) -> Vec<ResourceRule> {
        let mut resources = self.named.clone();
        for workload in WORKLOADS.iter().filter(|_| self.has_pods()) {
            let rule = ResourceRule::of_kind(workload.group, workload.kind);
            if !resources.contains(&rule) {
                resources.push(rule);
            }
        }
        resources
    }
}

/// Parses `[GROUP/][VERSION/]KIND[/SUBRESOURCE]`.
fn parse(text: &str) -> Result<Vec<ResourceRule>, String> {
    let parts: Vec<_> = text.split('/').collect();
    let is_a_kind = |part: &&str| {
        *part == "*"
            || part.starts_with(char::is_uppercase) && part.chars().all(|it| it.is_ascii_alphanumeric())
    };
    let malformed = || {
        let hint = suggestion(parts.last().copied().unwrap_or_default());
        let hint = hint.map(|kind| format!("; did you mean `{kind}`?")).unwrap_or_default();
        format!("must be a kind, as in Pod, apps/Deployment, example.com/v1/Widget or Deployment/scale{hint}")
    };
    let (before, rest) = parts.split_at(parts.iter().rposition(is_a_kind).ok_or_else(malformed)?);
    let (kind, subresource) = match *rest {
        [kind] => (kind, ""),
        [kind, subresource] if is_dns_subdomain(subresource) => (kind, subresource),
        _ => return Err(malformed()),
    };
    let (group, version) = match *before {
        [] => (None, "*"),
        [version] if is_version(version) => (None, version),
        [group] if is_dns_subdomain(group) => (Some(group), "*"),
        [group, version] if is_dns_subdomain(group) && (is_version(version) || version == "*") => {
            (Some(group), version)
        }
        _ => return Err(malformed()),
    };
    let payloads = SUBRESOURCE_PAYLOADS.iter().filter(|payload| payload.kind == kind);
    if CONNECTIONS.contains(&subresource) || payloads.clone().any(|payload| payload.kind.ends_with("Options"))
    {
        return Err("is only connected to, and a CUE template runs on CREATE and UPDATE".to_owned());
    }
    let built_in = Kind::all().iter().filter(|it| it.name == kind).map(|it| it.group);
    let mut groups: Vec<_> = built_in.chain(payloads.map(|payload| payload.group)).collect();
    groups.sort_unstable();
    groups.dedup();
    let is_of_kubernetes = |group: &str| group == "core" || Kind::all().iter().any(|it| it.group == group);
    match (group, suggestion(kind)) {
        (Some("core"), _) if groups.contains(&"") => groups = vec![""],
        (Some(group), _) if is_of_kubernetes(group) && !groups.is_empty() && !groups.contains(&group) => {
            return Err(format!("the API group {group} has no {kind}; write just `{kind}`"));
        }
        (group, Some(meant)) if groups.is_empty() && group.is_none_or(is_of_kubernetes) => {
            return Err(format!(
                "is no kind of Kubernetes; did you mean `{meant}`? Give a custom kind its API group"
            ));
        }
        (Some(group), _) => groups = vec![group],
        (None, _) if groups.is_empty() => groups = vec!["*"],
        (None, _) => {}
    }
    let versions = Kind::all().iter().filter(|it| it.name == kind && groups.contains(&it.group));
    let stable = versions.clone().find(|it| !it.version.contains(['a', 'b']));
    // A newer cluster may have a version that the table lacks, but none that comes before a stable one.
    if let Some(stable) = stable
        .filter(|it| version.starts_with(it.version) && versions.clone().all(|it| it.version != version))
    {
        return Err(format!(
            "Kubernetes no longer serves {version}; write {}, or no version",
            stable.version
        ));
    }
    Ok(groups.into_iter().map(|group| ResourceRule::glob(group, version, kind, subresource)).collect())
}

fn is_version(text: &str) -> bool {
    text.strip_prefix('v').is_some_and(|rest| {
        rest.starts_with(|it: char| it.is_ascii_digit()) && rest.chars().all(|it| it.is_ascii_alphanumeric())
    })
}

/// The built-in kind that a name is a plural of, or a slip for. Short names are too alike to tell a slip, as Route and
/// Role are.
fn suggestion(name: &str) -> Option<&'static str> {
    let is_meant = |kind: &&Kind| {
        kind.name.eq_ignore_ascii_case(name) || kind.plural.is_some_and(|it| it.eq_ignore_ascii_case(name))
    };
    let near = || nearest(name, Kind::all().iter().map(|kind| kind.name));
    let slip = || near().filter(|near| name.len() > 5 && is_slip_for(name, &near.to_lowercase()));
    Kind::all().iter().find(is_meant).map(|kind| kind.name).or_else(slip)
}
