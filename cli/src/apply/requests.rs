//! Makes the request that an API server would send for each input.

use anyhow::{Context, bail};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use stile_api::kinds::split_api_version;
use stile_api::normalized::Operation;
use stile_engine::Request;
use stile_manifest::{Manifest, Place, read_objects};

use super::Args;

pub(super) struct Input {
    pub(super) place: Place,
    request: Box<RawValue>,
}

impl Input {
    pub(super) fn request(&self) -> anyhow::Result<Request<'_>> {
        let context = || format!("{}: malformed AdmissionReview", self.place);
        serde_json::from_str::<Request<'_>>(self.request.get())
            .with_context(context)?
            .checked()
            .with_context(context)
    }
}

pub(super) fn read(args: &Args) -> anyhow::Result<Vec<Input>> {
    let resources = read_objects(&args.resources)?;
    let stored = read_objects(args.old.as_slice())?;
    let operation =
        args.operation.unwrap_or(if args.old.is_some() { Operation::Update } else { Operation::Create });
    let input = |resource: &Manifest| {
        let request = if (split_api_version(resource.api_version()).0, resource.kind())
            == ("admission.k8s.io", "AdmissionReview")
        {
            resource
                .value
                .get("request")
                .with_context(|| format!("{}: the review has no request", resource.place))?
                .clone()
        } else {
            let old = match (operation, stored.as_slice()) {
                (Operation::Update, [only]) if resources.len() == 1 => Some(only),
                (Operation::Update, _) if args.old.is_some() => {
                    Some(stored_version(resource, &stored, args)?)
                }
                (Operation::Update | Operation::Delete, _) => Some(resource),
                (Operation::Create | Operation::Connect, _) => None,
            };
            request_for(resource, old, operation, args)
        };
        let input =
            Input { place: resource.place.clone(), request: serde_json::value::to_raw_value(&request)? };
        input.request()?;
        Ok(input)
    };
    resources.iter().map(input).collect()
}

fn stored_version<'s>(
    resource: &Manifest,
    stored: &'s [Manifest],
    args: &Args,
) -> anyhow::Result<&'s Manifest> {
    let default = &args.options.namespace;
    let is_it = |other: &&Manifest| {
        (other.kind(), other.name(), other.namespace(default))
            == (resource.kind(), resource.name(), resource.namespace(default))
    };
    match stored.iter().find(is_it) {
        Some(found) => Ok(found),
        None => bail!("{}: --old has no {} named {}", resource.place, resource.kind(), resource.name()),
    }
}

fn request_for(resource: &Manifest, old: Option<&Manifest>, operation: Operation, args: &Args) -> Value {
    let (group, version) = split_api_version(resource.api_version());
    json!({
        "uid": "",
        "kind": {"group": group, "version": version, "kind": resource.kind()},
        "name": resource.name(),
        "namespace": resource.namespace(&args.options.namespace),
        "operation": operation,
        "userInfo": {"username": args.user, "groups": args.groups},
        "object": (operation != Operation::Delete).then_some(&resource.value),
        // A stored object always has its namespace.
        "oldObject": old.map(|old| match operation {
            Operation::Delete => old.value.clone(),
            _ => old.in_namespace(resource.namespace(&args.options.namespace).unwrap_or_default()),
        }),
    })
}
