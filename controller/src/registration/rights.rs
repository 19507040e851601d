//! The rights that it takes to do by hand what a policy can do. Kinds are resolved as they are for the webhook
//! rules, so whatever the API server calls Stile for on a policy's behalf is counted.

use std::collections::BTreeMap;
use std::sync::Arc;

use stile_api::kinds::{RBAC_GROUP, is_built_in_group, plural_of, split_api_version};
use stile_cluster::discovery::Discovery;
use stile_engine::model::{Input, LookedUp, Operation, ResourceName, ResourceRule, Tenancy};
use stile_engine::policy::{BackgroundRule, CompiledPolicy, Policy, Rule, Task};
use stile_lang::wildcard::has_wildcard;
use stile_lookup::ApiPath;

use super::ADMITTED_VERBS;
use super::targets::{Target, Targets};
use crate::access::{ANY, Right};
use crate::background::rights::{names, resource_of as resource_with_subresource, uses};

/// Rights, each with the first reason why it is needed.
pub(crate) type Rights = BTreeMap<Right, String>;

/// The rights that some policies need. `policy_scope` is how far a policy in their namespace can reach.
pub(crate) async fn rights_of(
    policies: &[Arc<CompiledPolicy>],
    policy_scope: Option<&str>,
    client: &kube::Client,
) -> kube::Result<Rights> {
    let discovery = Discovery::read(client, ADMITTED_VERBS).await?;
    let (mut targets, mut rights) = (Targets::new(&discovery), Rights::new());
    for compiled in policies {
        let policy = compiled.normalized();
        let mut needs = Needs { policy, policy_scope, rights: &mut rights };
        for rule in &policy.rules {
            for resources in policy.resources_of(rule) {
                let reached: Vec<_> =
                    targets.reached_by(resources).iter().map(|(target, _)| *target).collect();
                let reads_the_old_object = compiled.usage(&rule.field).reads(Input::OldObject, &[]);
                needs.add_writes(rule, resources, &reached, reads_the_old_object);
            }
        }
        for rule in &policy.background {
            for resources in policy.resources_of(&rule.rule) {
                let reached: Vec<_> =
                    targets.reached_by(resources).iter().map(|(target, _)| *target).collect();
                needs.add_triggers(rule, resources, &reached);
            }
            needs.add_task(rule, &discovery);
        }
        for looked_up in compiled.looked_up() {
            needs.add_reads(looked_up, &discovery);
        }
    }
    Ok(rights)
}

/// Collects the rights of one policy.
struct Needs<'a> {
    policy: &'a Policy,
    policy_scope: Option<&'a str>,
    rights: &'a mut Rights,
}

impl<'a> Needs<'a> {
    /// None stands for the whole cluster.
    fn namespace(&self) -> Option<&'a str> {
        match &self.policy.tenancy {
            Tenancy::Cluster => None,
            Tenancy::Namespace(own) => Some(own),
        }
    }

    fn add(&mut self, right: Right, reason: &str) {
        self.rights.entry(right).or_insert_with(|| reason.to_owned());
    }

    fn add_writes(
        &mut self,
        rule: &Rule,
        resources: &ResourceRule,
        reached: &[Target<'_>],
        reads_the_old_object: bool,
    ) {
        let (policy, namespace) = (self.policy, self.namespace());
        let reason = format!("for the rule {}", rule.name());
        let is_mutation = rule.is_mutation();
        let operations = rule.operations.iter().copied();
        let operations = operations.filter(|operation| !is_mutation || operation.can_be_patched());
        // A rule can quote or copy a stored object, which a right to delete or to replace it does not show.
        let sees_what_is_stored = operations.clone().any(|operation| {
            operation == Operation::Delete || operation == Operation::Update && reads_the_old_object
        });
        // A rule that runs only in a scan can still quote objects in its reports.
        let reading = [sees_what_is_stored.then_some("get"), rule.operations.is_empty().then_some("list")];
        let open_ended = yet_to_come(resources, reached);
        // One right on `*` then stands for all that a tenant's wildcard reaches.
        let is_all_covered = namespace.is_some() && open_ended.iter().any(|(_, resource)| resource == ANY);
        let is_within_reach = |target: &&Target<'_>| {
            !is_all_covered
                && (target.is_namespaced || namespace.is_none() && policy.scope.cluster_objects)
                && target.is_open_to(resources, &policy.tenancy)
        };
        for target in reached.iter().filter(is_within_reach) {
            let resource = governing(target.resource);
            let verbs = operations.clone().filter_map(|operation| verb(resource, target, operation));
            let verbs: Vec<_> = verbs.collect();
            for verb in &verbs {
                self.add(Right::new(verb, target.group, resource, namespace), &reason);
            }
            for verb in reading.into_iter().flatten() {
                self.add(Right::new(verb, target.group, target.parent(), namespace), &reason);
            }
            if target.has_a_payload_of_its_own()
                && !verbs.is_empty()
                && !policy.scope.match_.object_labels.is_empty()
            {
                self.add(
                    Right::new("get", target.group, target.parent(), namespace),
                    "for the objectSelector",
                );
            }
            if is_mutation && !verbs.is_empty() {
                self.add_borrowed_rights(target, &reason);
            }
        }
        for (group, resource) in open_ended {
            let reason = format!("{reason}, which covers kinds that the cluster does not serve yet");
            for verb in operations.clone().map(plain_verb).chain(reading.into_iter().flatten()) {
                self.add(Right::new(verb, group, governing(&resource), namespace), &reason);
            }
        }
    }

    /// A background rule can copy its triggers into other objects, and one for cleanup deletes them.
    fn add_triggers(&mut self, rule: &BackgroundRule, resources: &ResourceRule, reached: &[Target<'_>]) {
        let (namespace, reason) = (self.namespace(), format!("for the rule {}", rule.rule.name()));
        let verbs = ["list"].into_iter().chain(matches!(rule.task, Task::Delete(_)).then_some("delete"));
        let served = reached.iter().filter(|target| target.is_namespaced || namespace.is_none());
        let served = served.map(|target| (target.group, target.parent().to_owned()));
        for (group, resource) in served.chain(yet_to_come(resources, reached)) {
            for verb in verbs.clone() {
                self.add(Right::new(verb, group, &resource, namespace), &reason);
            }
        }
    }

    /// What a background rule writes and copies. Stile holds a tenant's rule to the kinds that are counted here.
    fn add_task(&mut self, rule: &BackgroundRule, discovery: &Discovery) {
        let (namespace, reason) = (self.namespace(), format!("for the rule {}", rule.rule.name()));
        let written = match &rule.task {
            Task::Generate(generation) => &generation.kinds,
            Task::Change(changes) => &changes.kinds,
            Task::Delete(_) => return,
        };
        if written.is_empty() {
            self.add(Right::all(namespace), &format!("{reason}, which does not spell out its kinds"));
        }
        for (kind, verbs) in uses(&rule.task) {
            let group = if kind.api_version.is_empty() || has_wildcard(&kind.api_version) {
                ANY
            } else {
                split_api_version(&kind.api_version).0
            };
            let served = discovery.served.iter().find(|it| it.group == group && names(kind, group, &it.kind));
            let plural = served.map_or_else(|| plural_of(&kind.kind), |served| served.plural.clone());
            let resource = resource_with_subresource(&plural, kind);
            if group == ANY || has_wildcard(&resource) || has_wildcard(&kind.kind) {
                self.add(Right::all(namespace), &format!("{reason}, which does not spell out its kinds"));
                continue;
            }
            for verb in verbs.iter().filter(|verb| **verb != "watch") {
                self.add(Right::new(verb, group, &resource, namespace), &reason);
            }
            if written.contains(kind) {
                let target = Target { group, resource: &plural, kind: &kind.kind, is_namespaced: true };
                self.add_borrowed_rights(&target, &reason);
            }
        }
    }

    /// The API server, and Stile too, hold a changed object to the rights of whoever wrote it, and not to those of
    /// the policy's author. So changing an object that grants rights takes the right to grant any.
    fn add_borrowed_rights(&mut self, target: &Target<'_>, reason: &str) {
        let namespace = self.namespace();
        let reason = format!("{reason}, which can change what another user grants");
        let rights = match (target.group, target.resource) {
            (RBAC_GROUP, roles @ ("roles" | "clusterroles")) => {
                vec![Right::new("escalate", RBAC_GROUP, roles, namespace)]
            }
            (RBAC_GROUP, _) => {
                ["clusterroles", "roles"].map(|roles| Right::new("bind", RBAC_GROUP, roles, namespace)).into()
            }
            _ if target.is_policy() => vec![Right::all(self.policy_scope)],
            _ => Vec::new(),
        };
        for right in rights {
            self.add(right, &reason);
        }
    }

    fn add_reads(&mut self, looked_up: &LookedUp, discovery: &Discovery) {
        const NAMED: &str = "for a look-up";
        let namespace = self.namespace();
        let read = |verb, group: &str, resource: &str| {
            let plural = resource.split('/').next().unwrap_or_default();
            let mut served =
                discovery.served.iter().filter(|served| served.group == group && served.plural == plural);
            match (group, plural, verb) {
                // A role in a namespace can grant reading that very Namespace.
                ("", "namespaces", "get") => Right {
                    name: namespace.map(str::to_owned),
                    ..Right::new(verb, group, resource, namespace)
                },
                _ if served.any(|served| !served.is_namespaced) => Right::new(verb, group, resource, None),
                _ => Right::new(verb, group, resource, namespace),
            }
        };
        match looked_up {
            LookedUp::Kind { api_version, kind, is_search } => {
                let group = split_api_version(api_version).0;
                let served =
                    discovery.served.iter().find(|served| served.group == group && served.kind == *kind);
                let plural = served.map_or_else(|| plural_of(kind), |served| served.plural.clone());
                self.add(read(if *is_search { "list" } else { "get" }, group, &plural), NAMED);
            }
            LookedUp::Path { outline, is_post } => match (resource_of(outline), is_post) {
                (Some((group, resource, _)), true) => self.add(read("create", &group, &resource), NAMED),
                (Some((group, resource, verb)), false) => self.add(read(verb, &group, &resource), NAMED),
                // A policy may send nothing else.
                (None, true) => {
                    self.add(read("create", "authorization.k8s.io", "localsubjectaccessreviews"), NAMED)
                }
                (None, false) => {
                    for verb in ["get", "list"] {
                        self.add(
                            read(verb, ANY, ANY),
                            "for a look-up whose path does not spell out its kind",
                        );
                    }
                }
            },
            LookedUp::Owner => {
                self.add(read("get", ANY, ANY), "for the look-up of an owner, which may be of any kind")
            }
            LookedUp::Namespace => self.add(read("get", "", "namespaces"), NAMED),
            // A tenant sees only its name and labels.
            LookedUp::Node if namespace.is_some() => {}
            LookedUp::Node => self.add(read("get", "", "nodes"), NAMED),
            LookedUp::Roles => {
                self.add(read("list", RBAC_GROUP, "rolebindings"), "for the look-up of a user's roles")
            }
        }
    }
}

/// The resource whose rights count for this one. Whoever writes a Pod chooses its containers and their sizes anyway.
fn governing(resource: &str) -> &str {
    if matches!(resource, "pods/ephemeralcontainers" | "pods/resize") { "pods" } else { resource }
}

/// The verb that an operation on a resource takes, or none if the resource has no such operation.
fn verb(resource: &str, target: &Target<'_>, operation: Operation) -> Option<&'static str> {
    let is_possible = match (resource.contains('/'), target.kind) {
        _ if operation == Operation::Connect || !target.takes(operation) => target.takes(operation),
        (false, _) => true,
        (true, "Binding" | "Eviction" | "TokenRequest") => operation == Operation::Create,
        (true, _) => operation == Operation::Update,
    };
    is_possible.then(|| plain_verb(operation))
}

fn plain_verb(operation: Operation) -> &'static str {
    match operation {
        Operation::Create | Operation::Connect => "create",
        Operation::Update => "update",
        Operation::Delete => "delete",
    }
}

/// The API groups and resources that a rule will come to cover when they are installed.
fn yet_to_come<'p>(resources: &'p ResourceRule, reached: &[Target<'_>]) -> Vec<(&'p str, String)> {
    let group = if has_wildcard(&resources.group) { ANY } else { &resources.group };
    match (&resources.name, resources.subresource.as_str()) {
        (ResourceName::KindGlob(_) | ResourceName::Any | ResourceName::Every, _) => {
            Vec::from_iter((!is_built_in_group(group)).then(|| (group, ANY.to_owned())))
        }
        _ if !reached.is_empty() => Vec::new(),
        (ResourceName::Plural(_), _) => vec![(group, resources.to_string())],
        (ResourceName::Kind(kind), "") => vec![(group, plural_of(kind))],
        (ResourceName::Kind(_), any) if has_wildcard(any) => vec![(group, ANY.to_owned())],
        (ResourceName::Kind(kind), subresource) => {
            vec![(group, format!("{}/{subresource}", plural_of(kind)))]
        }
    }
}

/// The API group and the resource that a path reads, and the verb, unless a variable has a say in them.
fn resource_of(outline: &str) -> Option<(String, String, &'static str)> {
    let ApiPath { group, version, plural, name, subresource, .. } = ApiPath::parse(outline).ok()?;
    if plural.is_empty() || [&group, &version, &plural].iter().any(|part| part.contains(LookedUp::VARIABLE)) {
        return None;
    }
    let resource =
        subresource.map_or_else(|| plural.clone(), |subresource| format!("{plural}/{subresource}"));
    Some((group, resource, if name.is_some() { "get" } else { "list" }))
}
