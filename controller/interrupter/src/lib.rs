//! Loads policies. This crate knows the dialects only through the list in `dialects.rs`, and must do no I/O.
//!
//! A stored object comes from a watch to the `store`. `allowance` holds its namespace to a share of memory, and
//! `loader` checks it against its schema. `render` hands it to the interrupter of its dialect, which validates,
//! defaults and renders it to normalized rules, and compiles those. The result is a [`Loaded`], or an [`Invalid`] that
//! a `placeholder` stands in for. Stile's own kinds are read by `template` and `waiver`.
//!
//! Internal to Stile: this API changes without notice.

mod absent_policies;
mod allowance;
mod bindings;
mod conflicts;
mod dialects;
mod exemptions;
mod hidden_errors;
mod loaded;
mod loader;
mod placeholder;
mod render;
mod rendered_rules;
mod selection;
pub mod store;
mod template;
mod waiver;

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::{Settings, policy_id};
use stile_engine::model::PolicyId;
use stile_engine::policy::PolicySet;

use allowance::{Allowance, creation_time};
use loaded::PlaceholderSource;

pub use allowance::{Cost, allowance_of, tenant_of};
pub use bindings::bound_policy;
pub use conflicts::{conflicts, may_conflict};
pub use dialects::{Dialects, meaningful_parts, prepare};
pub use loaded::{Invalid, Loaded};
pub use loader::Loader;
pub use template::{PolicyTemplate, Templates, has_been_valid, template_name};

/// Validates, renders and compiles one object. One of a namespaced kind must have its namespace, and is loaded as if
/// it were alone there.
pub fn load(
    kind: PolicyKind,
    object: &Value,
    settings: &Settings,
    templates: &Templates,
) -> Result<Loaded, Invalid> {
    Loader::new(settings, templates).load(kind, object)
}

/// Loads objects, with the templates and the bound policies that are among them. Those that were never stored count as
/// made in this order.
pub fn load_all(objects: &[(PolicyKind, &Value)], settings: &Settings) -> Vec<Result<Loaded, Invalid>> {
    let mut templates = Templates::default();
    let load_template = |&(kind, object): &(PolicyKind, &Value)| {
        (kind == PolicyKind::POLICY_TEMPLATE).then(|| templates.load(object, settings))
    };
    let first = objects.iter().map(load_template).zip(objects);
    let mut by_age: Vec<_> = first
        .map(|(loaded, &(kind, object))| (loaded, kind, object, policy_id(kind, object)))
        .enumerate()
        .collect();
    by_age.sort_by_cached_key(|(_, (_, _, object, id))| creation_time(object).map(|time| (time, id.clone())));
    let mut allowances: HashMap<_, Allowance> = HashMap::new();
    let load = |(position, (loaded, kind, object, id)): (usize, (Option<_>, _, _, PolicyId))| {
        let allowance = allowances.entry(id.namespace).or_default();
        (position, loaded.unwrap_or_else(|| allowance.load(kind, object, Loader::new(settings, &templates))))
    };
    let mut results: Vec<_> =
        by_age.into_iter().map(load).collect::<BTreeMap<_, _>>().into_values().collect();
    bindings::join(objects, &mut results, settings);
    results
}

/// The set of the policies of these objects, under their waivers and with their GlobalContextEntries.
pub fn policy_set<'l>(loaded: impl IntoIterator<Item = &'l Loaded>) -> PolicySet {
    let loaded = Vec::from_iter(loaded);
    PolicySet::new(loaded.iter().flat_map(|each| &each.policies).cloned())
        .with_waivers(loaded.iter().filter_map(|each| each.waiver.clone()))
        .with_global_entries(loaded.iter().filter_map(|each| each.global_entry.clone()))
}
