//! Reads the data of a GlobalContextEntry while a rule runs.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;
use stile_engine::model::{
    ClusterCall, Collection, Diagnostic, GlobalEntry, Interest, Lookup, Reuse, is_dns_subdomain, member,
};
use stile_engine::step::{Stop, View};
use stile_jmespath::{Environment, Error, Expression};
use stile_lang::charge_json;

use super::{KIND, render};
use crate::{Findings, Header, LoadContext, Settings, schema};

/// How long an entry that was not loaded with the policies, or the lack of one, is remembered.
const DEFINITION_REUSE: Reuse =
    Reuse::Refreshed { interval: Duration::from_secs(5), attempts: 1, revision: 0 };

/// The data of an entry or, unless `projection` is empty, what that makes of it. None if there is no such entry.
/// `interest` says how much of the result the rule reads, and errors are blamed on `field`.
pub fn read<'f>(
    view: &View<'f>,
    (name, projection): (&str, &str),
    interest: &Interest,
    field: &str,
) -> Result<Option<Cow<'f, Value>>, Stop> {
    let (call, budget) = (view.call, view.call.budget);
    let unanswered = |cause: &str| {
        Stop::Unanswered(Diagnostic::new(field, format!("the GlobalContextEntry {name} {cause}")))
    };
    let entry = match call.global_entry(name) {
        Some(entry) => Cow::Borrowed(entry),
        None => {
            let Some(object) = stored(view, name, field)? else { return Ok(None) };
            charge_json(object, budget)?;
            Cow::Owned(load(object).ok_or_else(|| unanswered("is invalid"))?)
        }
    };
    let (mut interest, mut expression) = (interest.clone(), None);
    if !projection.is_empty() {
        budget.steps(entry.projections.len())?;
        let found = entry.projections.iter().find(|(name, _)| name == projection);
        let (_, text) = found.ok_or_else(|| unanswered(&format!("has no projection {projection}")))?;
        budget.steps(text.len())?;
        let compiled = Expression::compile(text).map_err(|_| unanswered("is invalid"))?;
        // The text has no variables, so no key holds this word.
        interest.wanted = compiled.wants(&interest.wanted, "\0");
        interest.has_managed_fields |= compiled.keys().contains(&"managedFields");
        expression = Some(compiled);
    }

    let (mut lookup, mut is_list) = (entry.lookup.clone(), false);
    if let Lookup::Cluster(call) = &mut lookup {
        is_list = call.reuse == Reuse::Watched;
        if is_list {
            interest.wanted = interest.wanted.of_member("items");
        }
        call.interest = interest.into();
    }
    let reply =
        view.answer(lookup, field)?.ok_or_else(|| unanswered("names something that does not exist"))?;
    let data = if is_list { member(reply, "items") } else { reply };
    let data = match &expression {
        None => Cow::Borrowed(data),
        Some(expression) => {
            let environment = Environment { now: call.now, seed: call.next_seed() };
            let result = expression.evaluate(stile_jmespath::Value::Json(data), &environment, budget);
            let failed =
                |cause: &str| unanswered(&format!("has an error in its projection {projection}: {cause}"));
            Cow::Owned(result.and_then(|it| it.to_json(budget)).map_err(|error| match error {
                Error::Limit(limit) => limit.into(),
                Error::MissingKey { key, .. } => failed(&format!("the key `{key}` is missing")),
                Error::Failed(diagnostic) => failed(&diagnostic.message),
            })?)
        }
    };
    // A block list that a service has left out must not look empty.
    if data.is_null() && !is_list { Err(unanswered("gives null")) } else { Ok(Some(data)) }
}

/// An entry of the cluster, or of the files that stand in for one. It was not loaded with the policies if those are
/// from other files, if it is invalid or very new, or if its dialect is off.
fn stored<'f>(view: &View<'f>, name: &str, field: &str) -> Result<Option<&'f Value>, Stop> {
    let kind = KIND.kind.0;
    for version in kind.versions.iter().filter(|_| is_dns_subdomain(name)) {
        let api_version = &format!("{}/{version}", kind.group);
        let get = Collection { api_version, plural: kind.plural, namespace: "" }.get(name);
        let get = ClusterCall { reuse: DEFINITION_REUSE, ..get.map_err(|error| Stop::failed(field, error))? };
        if let Some(object) = view.answer(Lookup::Cluster(get), field)? {
            return Ok(Some(object));
        }
    }
    Ok(None)
}

fn load(object: &Value) -> Option<GlobalEntry> {
    // The administrator's choices bear only on warnings.
    static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::default);
    let findings = &mut Findings::default();
    let header = &Header::read(&KIND, object, findings);
    let spec = schema::conform(&KIND, object, findings)?;
    let entry = render(spec, &mut LoadContext { header, object, settings: &SETTINGS, findings });
    entry.filter(|_| findings.errors.is_empty())
}
