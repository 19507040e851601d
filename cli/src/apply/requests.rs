//! The flags that say which requests to decide.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, bail};
use serde_json::Value;
use stile_engine::model::Operation;
use stile_files::{Input, Manifest, Spool, Submission, display_name};

use crate::objects;

#[derive(clap::Args)]
pub(crate) struct RequestFlags {
    /// Objects or AdmissionReviews: files, folders, or - for standard input
    #[arg(value_name = "RESOURCE", required = true)]
    pub(crate) resources: Vec<PathBuf>,

    /// CREATE, UPDATE, DELETE or CONNECT [default: UPDATE with --old, otherwise CREATE]
    #[arg(long, value_name = "OP", value_parser = operation)]
    operation: Option<Operation>,

    /// The stored objects that an UPDATE replaces [default: the resources themselves]
    #[arg(long, value_name = "FILE")]
    pub(crate) old: Option<PathBuf>,

    /// The user who makes the request
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,

    /// A group of that user (repeatable)
    #[arg(long = "as-group", value_name = "GROUP")]
    groups: Vec<String>,

    /// The subresource that the request is for, such as status
    #[arg(long, value_name = "NAME")]
    subresource: Option<String>,
}

fn operation(text: &str) -> Result<Operation, &'static str> {
    let known = Operation::ALL.into_iter().find(|operation| operation.name().eq_ignore_ascii_case(text));
    known.ok_or("must be CREATE, UPDATE, DELETE or CONNECT")
}

impl RequestFlags {
    /// The files that they name.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.resources.iter().chain(&self.old)
    }

    /// The request that they describe, without the object that an UPDATE replaces.
    pub(crate) fn submission<'a>(&'a self, default_namespace: &'a str) -> Submission<'a> {
        let implied = if self.old.is_some() { Operation::Update } else { Operation::Create };
        Submission {
            operation: self.operation.unwrap_or(implied),
            old: None,
            user: self.user.as_deref(),
            groups: &self.groups,
            subresource: self.subresource.as_deref().unwrap_or_default(),
            default_namespace,
        }
    }

    /// Gives a request for each object, and the Namespaces among the objects. There is at least one request.
    pub(crate) fn read(&self, default_namespace: &str) -> anyhow::Result<(Spool<Input>, Vec<Value>)> {
        let stored = objects::read(self.old.as_slice())?;
        // Of two with one name, the first counts.
        let by_identity = stored.iter().rev().map(|it| (identity(it, default_namespace), it)).collect();
        let submission = self.submission(default_namespace);
        let request_for = |resource: Manifest, is_the_only_one: bool| {
            let old = match stored.as_slice() {
                _ if self.old.is_none()
                    || submission.operation != Operation::Update
                    || resource.is_review() =>
                {
                    None
                }
                [only] if is_the_only_one => Some(only),
                _ => Some(stored_version(&resource, &by_identity, default_namespace)?),
            };
            anyhow::Ok(Input::new(resource, &Submission { old, ..submission })?)
        };
        // Each object waits for the next, since only the end shows whether it is the only one.
        let (mut inputs, mut namespaces, mut waiting) = (Spool::default(), Vec::new(), None);
        objects::read_each(&self.resources, |resource| {
            namespaces.extend(objects::as_namespace(&resource));
            if let Some(before) = waiting.replace(resource) {
                inputs.push(request_for(before, false)?)?;
            }
            Ok(())
        })?;
        let Some(last) = waiting else {
            let names: Vec<_> = self.resources.iter().map(|path| display_name(path)).collect();
            bail!("{}: there are no objects to apply the policies to", names.join(", "));
        };
        inputs.push(request_for(last, inputs.count() == 0)?)?;
        Ok((inputs, namespaces))
    }
}

type Identity = (String, String, Option<String>);

fn identity(manifest: &Manifest, default_namespace: &str) -> Identity {
    let namespace = manifest.namespace(default_namespace).map(str::to_owned);
    (manifest.kind().to_owned(), manifest.name().to_owned(), namespace)
}

fn stored_version<'s>(
    resource: &Manifest,
    stored: &HashMap<Identity, &'s Manifest>,
    default_namespace: &str,
) -> anyhow::Result<&'s Manifest> {
    stored.get(&identity(resource, default_namespace)).copied().with_context(|| {
        format!("{}: --old has no {} named {}", resource.place, resource.kind(), resource.name())
    })
}
