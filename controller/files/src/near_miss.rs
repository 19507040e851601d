//! A `kind` or an `apiVersion` that is nearly one of Kubernetes' own. No rule would match the object, which would
//! look like a pass.

use stile_api::kinds::{SUBRESOURCE_PAYLOADS, built_in_kinds, is_built_in, split_api_version};
use stile_lang::{is_slip_for, nearest};

use crate::{Error, Manifest};

impl Manifest {
    /// What was probably meant, at the line of the field. Any kind that a CRD could define is taken as it is.
    pub fn near_miss(&self) -> Option<Error> {
        let (api_version, kind) = (self.api_version(), self.kind());
        let (group, version) = split_api_version(api_version);
        if is_built_in(group, kind) {
            let cause = || format!("`apiVersion: {api_version}` does not end in a version, such as v1");
            return (!is_version(version)).then(|| self.place.find("apiVersion").fault(cause()));
        }
        if !kind.chars().all(|character| character.is_ascii_alphanumeric() || character == '-') {
            let cause = format!("`kind: {kind}` has a character other than A to Z, a to z, digits and `-`");
            return Some(self.place.find("kind").fault(cause));
        }
        // The group of a CRD has a dot, and is not one of Kubernetes' own.
        let may_be_meant = |(own_group, own_kind): &(&str, &str)| {
            !group.contains('.') || group == *own_group || kind == *own_kind && is_slip_for(group, own_group)
        };
        let payloads = SUBRESOURCE_PAYLOADS.iter().map(|payload| (payload.group, payload.kind));
        let known: Vec<_> = built_in_kinds().chain(payloads).filter(may_be_meant).collect();
        let name = nearest(kind, known.iter().map(|(_, name)| *name))?;
        let (right_group, _) = known.iter().filter(|it| it.1 == name).min_by_key(|it| it.0 != group)?;
        let (field, meant) = match (name == kind, *right_group == group) {
            (true, true) => return None,
            (false, true) => ("kind", name.to_owned()),
            _ if right_group.is_empty() => ("apiVersion", format!("{name} of v1")),
            _ => ("apiVersion", format!("{name} of the API group {right_group}")),
        };
        let cause = format!(
            "Kubernetes has no `kind: {kind}` with `apiVersion: {api_version}`; did you mean {meant}?"
        );
        Some(self.place.find(field).fault(cause))
    }
}

fn is_version(text: &str) -> bool {
    let is_number = |text: &str| text.parse::<u8>().is_ok();
    text.strip_prefix('v').is_some_and(|rest| match rest.split_once("alpha").or(rest.split_once("beta")) {
        Some((major, minor)) => is_number(major) && is_number(minor),
        None => is_number(rest),
    })
}
