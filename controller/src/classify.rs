//! Tells policies, and what was meant as one, from the other objects that lie beside them in files.

use stile_api::kinds::{KYVERNO_SUITE_GROUP, PolicyKind, SUITE_KIND, is_built_in, split_api_version};
use stile_engine::Problem;
use stile_lang::nearest;
use stile_manifest::Manifest;

/// They have other kinds that a user may expect Stile to run. Passing over them would look like success.
const UNSUPPORTED_GROUPS: [&str; 2] = ["kyverno.io", "policies.kyverno.io"];
/// Many projects have kinds of these names.
const COMMON_NAMES: [PolicyKind; 4] =
    [PolicyKind::ClusterPolicy, PolicyKind::Policy, PolicyKind::PolicyException, PolicyKind::PolicyTemplate];

/// What an object among policies is.
#[derive(Debug)]
pub enum Class {
    /// One that Stile runs.
    Policy(PolicyKind),
    /// One whose `kind` or `apiVersion` is probably mistyped.
    NearMiss(Problem),
    /// One of another engine's that Stile cannot run.
    Unsupported(Problem),
    /// Nothing of the sort.
    Other,
}

/// Goes by its `apiVersion` and `kind` alone.
pub fn classify(manifest: &Manifest) -> Class {
    let (api_version, name) = (manifest.api_version(), manifest.kind());
    let group = split_api_version(api_version).0;
    if let Some(kind) = PolicyKind::find(group, name) {
        return Class::Policy(kind);
    }
    if name == SUITE_KIND || group == KYVERNO_SUITE_GROUP || is_built_in(group, name) {
        return Class::Other;
    }
    let meant = meant_by_name(group, name);
    if meant.is_none() && UNSUPPORTED_GROUPS.contains(&group) {
        return match name {
            "" => Class::NearMiss(Problem::new("kind", format!("the object of {api_version} has no `kind`"))),
            _ => Class::Unsupported(Problem::new(
                "kind",
                format!("Stile cannot run a {name} of {api_version}"),
            )),
        };
    }
    let by_group = || PolicyKind::ALL.into_iter().find(|kind| group == kind.resource().group);
    let Some(meant) = meant.or_else(by_group) else { return Class::Other };
    let (right_name, right_version) = (meant.name(), meant.resource().api_version);
    let message = format!(
        "`kind: {name}` with `apiVersion: {api_version}` is not a policy; did you mean {right_name} of {right_version}?"
    );
    Class::NearMiss(Problem::new(if name == right_name { "apiVersion" } else { "kind" }, message))
}

/// The kind that a name is nearest to, unless the group makes it likelier that it is another project's.
fn meant_by_name(group: &str, name: &str) -> Option<PolicyKind> {
    // Kyverno has a kind of this name, which is only a few letters from ClusterPolicy.
    let near = nearest(name, PolicyKind::ALL.map(PolicyKind::name).into_iter().chain(["CleanupPolicy"]))?;
    PolicyKind::ALL.into_iter().find(|kind| kind.name() == near).filter(|kind| {
        let is_unmistakable = name.eq_ignore_ascii_case(near) && !COMMON_NAMES.contains(kind);
        is_unmistakable || !group.contains('.') || nearest(group, [kind.resource().group.as_str()]).is_some()
    })
}
