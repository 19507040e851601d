//! Objects of a cluster, named as kubectl names them.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use kube::Api;
use kube::api::DynamicObject;
use stile_cluster::discovery::{Discovery, Served};
use stile_controller::explain;
use stile_engine::model::Operation;
use stile_files::{Input, Submission, has_manifest_extension};
use stile_scan::visible;

use crate::apply::RequestFlags;
use crate::output;

/// A resource type such as `deploy` or `deployments.v1.apps`, and the name of an object.
pub(super) struct LiveObject<'a> {
    type_: &'a str,
    name: &'a str,
}

impl<'a> LiveObject<'a> {
    /// Reads the arguments as `TYPE/NAME...` or `TYPE NAME...`, unless they are files.
    ///
    /// Unless the command uses a cluster anyway, what looks like a mistyped path stays a path, so that a typo
    /// contacts no cluster.
    pub(super) fn all_of(arguments: &'a [PathBuf], uses_a_cluster: bool) -> Option<Vec<Self>> {
        let words: Vec<_> = arguments.iter().map(|path| path.to_str()).collect::<Option<_>>()?;
        let (objects, paths): (Vec<_>, &[_]) = match words.split_first()? {
            (type_, names) if !type_.contains('/') => {
                (names.iter().map(|name| Self { type_, name }).collect(), std::slice::from_ref(type_))
            }
            _ => {
                let split = |word: &&'a str| word.split_once('/').map(|(type_, name)| Self { type_, name });
                (words.iter().map(split).collect::<Option<_>>()?, &words)
            }
        };
        let is_a_file = paths.iter().any(|path| Path::new(path).symlink_metadata().is_ok());
        let is_live =
            |object: &Self| object.is_well_formed() && (uses_a_cluster || !object.looks_like_a_path());
        (!is_a_file && !objects.is_empty() && objects.iter().all(is_live)).then_some(objects)
    }

    /// Refuses arguments that are no files, and that kubectl would take for objects in a way that Stile does not.
    pub(super) fn refuse_other_forms(arguments: &[PathBuf]) -> anyhow::Result<()> {
        let is_a_file = |path: &&PathBuf| path.symlink_metadata().is_ok() || has_manifest_extension(path);
        let (files, words): (Vec<_>, Vec<_>) = arguments.iter().filter(|it| *it != "-").partition(is_a_file);
        let Some(word) = words.first().and_then(|word| word.to_str()).map(visible) else { return Ok(()) };
        match word.split_once('/') {
            None if word.contains(',') => {
                bail!("{word}: there is no such file; for objects of a cluster, name one resource type")
            }
            None if arguments.len() == 1 => {
                bail!("{word}: there is no such file; for an object of a cluster, write {word}/NAME")
            }
            Some((type_, _)) if !files.is_empty() && !Path::new(type_).exists() => {
                bail!(
                    "{word}: there is no such file, and objects of a cluster cannot be explained together with files"
                )
            }
            _ => Ok(()),
        }
    }

    fn is_well_formed(&self) -> bool {
        self.type_.starts_with(|first: char| first.is_ascii_alphabetic())
            && self.type_.chars().all(|it| it.is_ascii_alphanumeric() || it == '.' || it == '-')
            && !has_manifest_extension(Path::new(self.type_))
            && !matches!(self.name, "" | "." | ".." | "-")
            && !self.name.contains('/')
    }

    fn looks_like_a_path(&self) -> bool {
        Path::new(self.type_).is_dir() || has_manifest_extension(Path::new(self.name))
    }

    /// The resource and its version. Of several groups that have the name, the first counts, as in kubectl.
    fn resolve<'d>(&self, discovery: &'d Discovery) -> anyhow::Result<(&'d Served, &'d str)> {
        let (name, rest) = self.type_.split_once('.').unwrap_or((self.type_, ""));
        let named = || {
            let all = discovery.served.iter();
            all.filter(|served| served.names.iter().any(|own| own.eq_ignore_ascii_case(name)))
        };
        let (version, group) = rest.split_once('.').unwrap_or((rest, ""));
        let in_version = named()
            .filter(|served| served.group == group)
            .find_map(|served| Some((served, served.versions.iter().find(|own| *own == version)?.as_str())));
        let preferred = || {
            let in_group = named().find(|served| rest.is_empty() || served.group == rest);
            // kubectl also takes the start of a group's name, as in `ingress.networking`.
            let served = in_group.or_else(|| named().find(|served| served.group.starts_with(rest)))?;
            Some((served, served.versions.first()?.as_str()))
        };
        in_version.or_else(preferred).with_context(|| {
            let names = discovery.served.iter().flat_map(|served| &served.names).map(String::as_str);
            let near = stile_lang::nearest(name, names).filter(|near| *near != name);
            let hint = match (near, discovery.stale_groups.as_slice()) {
                (Some(near), _) => format!("; did you mean `{near}`?"),
                (None, []) => String::new(),
                (None, groups) => {
                    format!("; the servers of these API groups are down: {}", groups.join(", "))
                }
            };
            visible(&format!(
                "{self}: there is no such file, and the cluster has no resource type `{}`{hint}",
                self.type_
            ))
        })
    }

    async fn request(
        &self,
        client: &kube::Client,
        discovery: &Discovery,
        submission: &Submission<'_>,
    ) -> anyhow::Result<Input> {
        let namespace = submission.default_namespace;
        let (served, version) = self.resolve(discovery)?;
        let namespace = served.is_namespaced.then_some(namespace);
        let place = namespace.map(|name| format!(" in the namespace {name}")).unwrap_or_default();
        let title = format!("{}/{}", served.title(), self.name);
        let (client, resource) = (client.clone(), served.resource(version));
        let api: Api<DynamicObject> = match namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, &resource),
            None => Api::all_with(client, &resource),
        };
        let object = match api.get(self.name).await {
            Ok(object) => serde_json::to_value(object)?,
            Err(kube::Error::Api(status)) if status.is_not_found() => {
                bail!(visible(&format!("{title} was not found{place}")))
            }
            Err(error) => bail!(visible(&format!("cannot get {title}{place}: {}", explain(&error)))),
        };
        Ok(Input::of_stored(&title, &served.plural, object, submission)?)
    }
}

impl std::fmt::Display for LiveObject<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.type_, self.name)
    }
}

/// Gets the objects, and makes a request for each.
///
/// By default that is a CREATE, as in a scan. An UPDATE that changes nothing would skip most checks, since it may
/// keep a fault that the stored object has.
pub(super) async fn requests(
    objects: &[LiveObject<'_>],
    client: &kube::Client,
    namespace: &str,
    flags: &RequestFlags,
) -> anyhow::Result<Vec<Input>> {
    let discovery = Discovery::read(client, &["get"]).await;
    let discovery =
        discovery.map_err(|error| anyhow!("cannot list the resource types: {}", explain(&error)))?;
    let submission = flags.submission(namespace);
    let mut inputs = Vec::new();
    for object in objects {
        inputs.push(object.request(client, &discovery, &submission).await?);
    }
    if submission.operation == Operation::Create {
        output::note(
            "note",
            "a stored object is judged as if it were created again. It already has the changes of past mutations",
        );
    }
    Ok(inputs)
}
