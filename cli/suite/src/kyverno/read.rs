//! The format of Kyverno's Test, with the spellings that its earlier releases had.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_files::Manifest;
use stile_files::classify::{Class, classify};
use stile_lookup::Fixtures;

use super::cel::{KIND_FLAGS, kind_of};
use super::named::Named;
use super::policy::Policy;
use super::values::Values;
use crate::Error;
use crate::discover::documents;
use crate::field::{Document, Field};
use crate::source::Source;

pub(super) struct Suite<'d> {
    pub(super) policies: Named<Policy>,
    /// The positions of those that have a mutation to run.
    pub(super) mutators: Vec<usize>,
    pub(super) exceptions: Vec<Manifest>,
    pub(super) resources: Named<Manifest>,
    /// The stored objects that rules with targets may change.
    pub(super) targets: Named<Manifest>,
    /// Without a cluster, look-ups are switched off, so that values stand in for them.
    pub(super) has_cluster: bool,
    /// The objects of that cluster, and the Namespaces of the values.
    pub(super) fixtures: Fixtures,
    pub(super) values: Values,
    pub(super) expected: Vec<Expected<'d>>,
    pub(super) checks: Vec<Field<'d>>,
}

/// One entry of `results`.
pub(super) struct Expected<'d> {
    pub(super) field: Field<'d>,
    pub(super) policy: &'d str,
    pub(super) rule: Option<&'d str>,
    /// What the name of the policy's kind ends in, if the result says that it is one in CEL.
    pub(super) policy_kind: Option<&'static str>,
    pub(super) result: Report,
    pub(super) kind: Option<&'d str>,
    /// The resources, each as `NAME` or `NAMESPACE/NAME` and perhaps with a kind. With none, it is about every resource.
    pub(super) resources: Vec<(String, Option<&'d str>)>,
    pub(super) patched: Option<Rc<Patched<'d>>>,
    /// The objects that the rule should generate.
    pub(super) generated: Option<Source<'d>>,
}

/// The objects that mutations should give. A file of them is read once, however many results name it.
pub(super) struct Patched<'d> {
    source: Source<'d>,
    objects: OnceCell<Named<Manifest>>,
}

impl Patched<'_> {
    pub(super) fn of(&self, resource: &Manifest) -> Result<Option<&Manifest>, Error> {
        let objects = match self.objects.get() {
            Some(objects) => objects,
            None => {
                let objects = self.source.objects()?;
                self.objects.get_or_init(|| Named::new(objects, Manifest::name))
            }
        };
        Ok(objects.find(resource.name()).find(|wanted| identity(wanted) == identity(resource)))
    }
}

/// What Kyverno reports for a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Report {
    Pass,
    Fail,
    Warn,
    Error,
    Skip,
}

impl Report {
    const ALL: [Self; 5] = [Self::Pass, Self::Fail, Self::Warn, Self::Error, Self::Skip];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Warn => "warn",
            Self::Error => "error",
            Self::Skip => "skip",
        }
    }
}

pub(super) const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];

pub(super) fn suite<'d>(test: &Field<'d>) -> Result<Suite<'d>, Error> {
    const READ: [&str; 13] = [
        "targetResources",
        "paramResources",
        "context",
        "name",
        "policies",
        "resources",
        "exceptions",
        "clusterResources",
        "variables",
        "values",
        "userinfo",
        "results",
        "checks",
    ];
    const FOR_WHAT_STILE_CANNOT_RUN: [&str; 1] = ["jsonPayload"];
    test.allow_only(&[&HEADER[..], &READ, &FOR_WHAT_STILE_CANNOT_RUN].concat())?;

    let mut values = match (test.get("values"), test.get("variables")) {
        (Some(inline), _) => Values::read(&inline)?,
        (None, Some(path)) => Values::read(&side_file(&path)?.root())?,
        (None, None) => Values::default(),
    };
    if let Some(path) = test.get("userinfo") {
        values.read_requester(&side_file(&path)?.root())?;
    }
    let cluster = test.list("clusterResources", |path| cluster_objects(&side_file(path)?.root()))?;
    let is_entry = |it: &Manifest| kind_of(it) == Some(PolicyKind::GLOBAL_CONTEXT_ENTRY);
    let (entries, others): (Vec<_>, Vec<_>) = all_objects(test, "policies")?.into_iter().partition(is_entry);
    let (policies, mut patched) = (policies(others)?, HashMap::new());
    let mut mutators: Vec<_> = policies.iter().enumerate().filter(|(_, it)| it.has_a_mutation()).collect();
    // Kyverno runs its older kinds first, then Kubernetes' own, and then its kinds in CEL.
    mutators.sort_by_key(|(_, policy)| (policy.is_cel(), policy.bindings.is_empty()));
    let parameters = objects(test, "paramResources")?.into_iter().map(|it| it.value);
    let context = test.optional("context", |path| context_objects(&side_file(path)?.root()))?;
    let targets = objects(test, "targetResources")?;
    let sources =
        test.list("results", |it| it.optional("cloneSourceResource", |path| Source::read(path)?.objects()))?;
    let written = targets.iter().chain(sources.iter().flatten().flatten()).map(|it| it.value.clone());
    let looked_up = parameters
        .chain(context.into_iter().flatten())
        .chain(entries.into_iter().map(|it| it.value))
        .chain(written);
    let suite = Suite {
        mutators: mutators.into_iter().map(|(position, _)| position).collect(),
        policies: Named::new(policies, |policy| policy.manifest.name()),
        exceptions: objects(test, "exceptions")?,
        resources: Named::new(objects(test, "resources")?, Manifest::name),
        has_cluster: !cluster.is_empty(),
        fixtures: Fixtures::new(
            looked_up
                .chain(cluster.into_iter().flatten())
                .chain(std::mem::take(&mut values.namespaces))
                .collect(),
            "default",
        ),
        targets: Named::new(targets, Manifest::name),
        values,
        expected: test.list("results", |field| expected(field, &mut patched))?,
        checks: test.list("checks", |check| Ok(check.clone()))?,
    };
    if suite.expected.is_empty() && suite.checks.is_empty() {
        return Err(test.error("there are no `results`, so the suite expects nothing"));
    }
    Ok(suite)
}

/// Reads the objects that a field names, and gives each its namespace.
fn all_objects(parent: &Field<'_>, name: &str) -> Result<Vec<Manifest>, Error> {
    let mut manifests = parent.list(name, |path| Source::read(path)?.objects())?.concat();
    for manifest in &mut manifests {
        manifest.value = manifest.in_namespace("default");
    }
    Ok(manifests)
}

/// Reads the objects that a field names, and keeps the first of two with one name.
fn objects(parent: &Field<'_>, name: &str) -> Result<Vec<Manifest>, Error> {
    let (mut manifests, mut seen) = (all_objects(parent, name)?, HashSet::new());
    manifests.retain(|manifest| seen.insert(identity(manifest).map(str::to_owned)));
    Ok(manifests)
}

/// A mistyped one would be skipped, and the second of a name would never run, so both are refused.
fn policies(manifests: Vec<Manifest>) -> Result<Vec<Policy>, Error> {
    let (mut policies, mut positions) = (Vec::<Policy>::new(), HashMap::new());
    let is_binding = |it: &Manifest| kind_of(it).is_some_and(|kind| kind.bound_kind().is_some());
    let (bindings, others): (Vec<_>, Vec<_>) = manifests.into_iter().partition(is_binding);
    for manifest in others {
        if let Class::NearMiss(problem) = classify(&manifest) {
            return Err(manifest.place.find(&problem.field).fault(problem.message).into());
        }
        let position = *positions.entry(identity(&manifest).map(str::to_owned)).or_insert(policies.len());
        match policies.get(position).map(|policy| &policy.manifest) {
            None => policies.push(Policy::examine(manifest, &bindings)),
            Some(first) if first.value == manifest.value => {}
            Some(Manifest { place, .. }) => {
                let cause = format!("{} {} is already defined at {place}", manifest.kind(), manifest.name());
                return Err(manifest.place.fault(cause).into());
            }
        }
    }
    Ok(policies)
}

pub(super) fn identity(manifest: &Manifest) -> [&str; 4] {
    [
        manifest.api_version(),
        manifest.kind(),
        manifest.namespace("default").unwrap_or_default(),
        manifest.name(),
    ]
}

fn side_file(path: &Field<'_>) -> Result<Document, Error> {
    let files = Source::read(path)?.files()?;
    let first = files.first().map(documents).transpose()?.into_iter().flatten().next();
    first.map(Document::loosened).ok_or_else(|| path.error("the file is empty"))
}

fn cluster_objects(file: &Field<'_>) -> Result<Vec<Value>, Error> {
    file.allow_only(&[&HEADER[..], &["spec"]].concat())?;
    let spec = file.require("spec")?;
    spec.allow_only(&["crds", "resources"])?;
    Ok([objects(&spec, "crds")?, objects(&spec, "resources")?]
        .concat()
        .into_iter()
        .map(|it| it.value)
        .collect())
}

/// The objects of a Context. Its `images` are for functions that Stile refuses.
fn context_objects(file: &Field<'_>) -> Result<Vec<Value>, Error> {
    file.allow_only(&[&HEADER[..], &["spec"]].concat())?;
    let spec = file.require("spec")?;
    spec.allow_only(&["resources", "images"])?;
    spec.list("resources", |object| Ok(object.value.clone()))
}

fn expected<'d>(
    field: &Field<'d>,
    by_path: &mut HashMap<PathBuf, Rc<Patched<'d>>>,
) -> Result<Expected<'d>, Error> {
    const READ: [&str; 7] =
        ["policy", "rule", "result", "kind", "resources", "resourceSpecs", "patchedResources"];
    const OLD: [&str; 4] = ["status", "resource", "namespace", "patchedResource"];
    const OF_GENERATE: [&str; 2] = ["generatedResource", "cloneSourceResource"];
    field.allow_only(&[&READ[..], &OLD, &KIND_FLAGS.map(|(flag, _)| flag), &OF_GENERATE].concat())?;
    let is_set = |(flag, _): &(&str, &str)| field.get(flag).is_some_and(|it| *it.value == true);
    let name = |field: &Field<'_>, name: &Field<'_>| -> Result<String, Error> {
        let name = name.scalar()?;
        Ok(match field.optional("namespace", Field::scalar)? {
            Some(namespace) if !name.contains('/') => format!("{namespace}/{name}"),
            _ => name,
        })
    };
    let mut resources = field.list("resources", |each| Ok((name(field, each)?, None)))?;
    resources.extend(field.optional("resource", |one| Ok((name(field, one)?, None)))?);
    resources.extend(field.list("resourceSpecs", |spec| {
        spec.allow_only(&["group", "version", "kind", "namespace", "subresource", "name"])?;
        Ok((name(spec, &spec.require("name")?)?, spec.optional("kind", Field::text)?))
    })?);
    let result = field.require("result").or_else(|missing| field.get("status").ok_or(missing))?;
    let patched = field.get("patchedResources").or_else(|| field.get("patchedResource"));
    let shared = |source: Source<'d>| {
        let (path, own) = (source.path.clone(), Rc::new(Patched { source, objects: OnceCell::new() }));
        match path {
            Some(path) => by_path.entry(path).or_insert(own).clone(),
            None => own,
        }
    };
    Ok(Expected {
        field: field.clone(),
        policy: field.require("policy")?.text()?,
        rule: field.optional("rule", Field::text)?,
        policy_kind: KIND_FLAGS.into_iter().find(is_set).map(|(_, kind)| kind),
        result: result.choice(&Report::ALL.map(|report| (report.name(), report)))?,
        kind: field.optional("kind", Field::text)?,
        resources,
        patched: patched.as_ref().map(Source::read).transpose()?.map(shared),
        generated: field.optional("generatedResource", Source::read)?,
    })
}
