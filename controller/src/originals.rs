//! Finds the original engines that run in the cluster, and decides which dialects Stile only shadows, so that no rule
//! runs twice.
//!
//! Stile shadows a dialect while that engine's webhook configuration exists, unless Stile enforces the dialect already.
//! Its own entries are the record of that: every release registers to validate the policies of just the dialects that it
//! enforces. So all replicas come to the same answer, across restarts and upgrades, and a configuration that appears
//! later switches nothing off.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::{StreamExt, stream};
use kube::api::{DynamicObject, ListParams};
use kube::core::PartialObjectMeta;
use kube::{Api, ResourceExt};
use serde_json::Value;
use stile_api::kinds::{Dialect, PolicyKind};
use stile_cluster::watch::{Event, Scope};
use stile_engine::model::Stage;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use crate::registration::{Configuration, NAME, entry_name, list_at};
use crate::watches::RETRY;
use crate::{Metrics, explain};

/// How long a change must last, so that a configuration that is only being replaced does not count as gone.
const GRACE_PERIOD: Duration = Duration::from_secs(5);
const RESYNC: Duration = Duration::from_secs(60);
const TIME_FOR_A_SURVEY: Duration = Duration::from_secs(10);

/// The dialects that Stile only shadows.
pub type Shadowed = BTreeSet<Dialect>;

/// What the webhook configurations of a cluster say.
pub struct Survey {
    /// The dialects that Stile is registered to enforce. None if it has no entry that tells.
    enforced: Option<BTreeSet<Dialect>>,
    /// The name of a configuration of each engine that has one. None if Stile may not list them.
    running: Option<BTreeMap<Dialect, String>>,
}

impl Survey {
    /// Reads the configurations once.
    pub async fn take(client: &kube::Client) -> kube::Result<Self> {
        let api = |stage| Api::<DynamicObject>::all_with(client.clone(), &Configuration::resource(stage));
        let own = unless_forbidden(api(Stage::Validate).get_opt(NAME).await)?.flatten();
        let enforced = own.as_ref().and_then(enforced_dialects);
        let mut running = BTreeMap::new();
        for stage in Stage::ALL {
            let Some(list) = unless_forbidden(api(stage).list(&ListParams::default()).await)? else {
                return Ok(Self { enforced, running: None });
            };
            running.extend(
                list.iter().flat_map(|each| dialects_of(each).map(|dialect| (dialect, each.name_any()))),
            );
        }
        Ok(Self { enforced, running: Some(running) })
    }

    /// Whether a Stile that started now would only shadow a dialect.
    pub fn shadows(&self, dialect: Dialect) -> bool {
        match (&self.enforced, &self.running) {
            (Some(enforced), _) if enforced.contains(&dialect) => false,
            (_, Some(running)) => running.contains_key(&dialect),
            // With no way to tell, it carries on as it was. A new one enforces, since no policy may go unenforced.
            (enforced, None) => enforced.is_some(),
        }
    }
}

fn unless_forbidden<T>(result: kube::Result<T>) -> kube::Result<Option<T>> {
    match result {
        Err(kube::Error::Api(status)) if status.code == 403 => Ok(None),
        result => result.map(Some),
    }
}

/// The dialects of the engine that a configuration has the API server call. Helm charts put the name of their release
/// into that of a configuration, so the entries count too. Kyverno's has none while it has no policy.
fn dialects_of(configuration: &DynamicObject) -> impl Iterator<Item = Dialect> {
    const OF_KYVERNO: &[Dialect] = &[Dialect::KYVERNO, Dialect::CEL];
    const MARKS: [(&[Dialect], &str, &str); 4] = [
        (&[Dialect::KUBEMOD], "kubemod-mutating-webhook-configuration", "dragnet.kubemod.io"),
        (&[Dialect::KINITIRAS], "kinitiras-webhook", "webhook.kinitiras."),
        (OF_KYVERNO, "kyverno-resource-mutating-webhook-cfg", "mutate.kyverno.svc"),
        (OF_KYVERNO, "kyverno-resource-validating-webhook-cfg", "validate.kyverno.svc"),
    ];
    let mut marks = MARKS.into_iter();
    let found = marks.find(|(_, name, entry)| {
        configuration.name_any().contains(name)
            || list_at(&configuration.data, "/webhooks").iter().any(|each| entry_name(each).contains(entry))
    });
    found.into_iter().flat_map(|(dialects, ..)| dialects).copied()
}

fn enforced_dialects(own: &DynamicObject) -> Option<BTreeSet<Dialect>> {
    let entries =
        list_at(&own.data, "/webhooks").iter().filter(|entry| entry_name(entry).contains("policies"));
    let rules = entries.flat_map(|entry| list_at(entry, "/rules"));
    let groups: Vec<_> =
        rules.flat_map(|rule| list_at(rule, "/apiGroups")).filter_map(Value::as_str).collect();
    let kinds = PolicyKind::ALL.into_iter().filter(|kind| groups.contains(&kind.group()));
    (!groups.is_empty()).then(|| kinds.filter_map(PolicyKind::dialect).collect())
}

/// How Stile stands to the engine of one dialect.
struct DialectState {
    is_shadowed: bool,
    /// The name of the engine's webhook configuration, if it has one.
    configuration: Option<String>,
    /// The time since which the cluster has called for the opposite of `is_shadowed`.
    pending_since: Option<Instant>,
}

impl DialectState {
    fn after(before: Option<&Self>, survey: &Survey, dialect: Dialect) -> Self {
        let configuration = survey.running.as_ref().and_then(|running| running.get(&dialect)).cloned();
        let wanted = survey.shadows(dialect);
        // Once the leader has registered a dialect, calls for it are on their way.
        let is_registered = survey.enforced.as_ref().is_some_and(|enforced| enforced.contains(&dialect));
        let pending_since = before
            .filter(|before| before.is_shadowed != wanted && !is_registered)
            .map(|before| before.pending_since.unwrap_or_else(Instant::now))
            .filter(|since| since.elapsed() < GRACE_PERIOD);
        Self { is_shadowed: wanted != pending_since.is_some(), configuration, pending_since }
    }

    fn report(&self, before: Option<&Self>, dialect: Dialect, metrics: &Metrics) {
        metrics.stands_beside(dialect, self.configuration.is_some(), self.is_shadowed);
        let was_shadowed = before.is_some_and(|before| before.is_shadowed);
        let had_configuration = before.is_some_and(|before| before.configuration.is_some());
        let (dialect, configuration) = (dialect.name(), self.configuration.as_deref());
        match (was_shadowed, self.is_shadowed) {
            (false, true) => tracing::warn!(
                dialect,
                configuration,
                "only shadowing this dialect while its own engine has a webhook configuration; --take-over enforces it"
            ),
            (true, false) => tracing::info!(dialect, "no longer shadowing this dialect, but enforcing it"),
            (false, false) if configuration.is_some() && !had_configuration => tracing::warn!(
                dialect,
                configuration,
                "still enforcing this dialect, though its own engine has a webhook configuration, so rules may run twice"
            ),
            _ => {}
        }
    }
}

/// Keeps `shadowed` up to date for these dialects, until the future is dropped.
pub(crate) async fn follow(
    client: kube::Client,
    dialects: BTreeSet<Dialect>,
    shadowed: &watch::Sender<Option<Shadowed>>,
    metrics: &Metrics,
) {
    let watches = Stage::ALL.map(|stage| {
        let events =
            stile_cluster::watch::follow(client.clone(), &Configuration::resource(stage), Scope::Changes);
        events.filter(|event: &Event<PartialObjectMeta<DynamicObject>>| {
            std::future::ready(matches!(event, Event::Stored(_) | Event::Deleted(_) | Event::ListEnded))
        })
    });
    // An event only says when to look again, and the survey reports what goes wrong.
    let mut events = stream::select_all(watches).ready_chunks(1024);
    let mut states = BTreeMap::<Dialect, DialectState>::new();
    let (mut enforced, mut may_list) = (None, true);
    loop {
        let survey = timeout(TIME_FOR_A_SURVEY, Survey::take(&client)).await;
        let survey = survey.map_err(|_| "no answer".to_owned());
        let mut survey = match survey.and_then(|survey| survey.map_err(|error| explain(&error))) {
            Ok(survey) => survey,
            Err(cause) => {
                tracing::warn!(cause, "cannot read the webhook configurations");
                sleep(RETRY).await;
                continue;
            }
        };
        // The emergency switch takes the record away, and must not make a running Stile new.
        enforced = survey.enforced.take().or(enforced);
        survey.enforced.clone_from(&enforced);
        if std::mem::replace(&mut may_list, survey.running.is_some()) && !may_list {
            tracing::warn!(
                "Stile may not list webhook configurations, so it cannot tell if another engine runs"
            );
        }
        for dialect in dialects.iter().copied() {
            let state = DialectState::after(states.get(&dialect), &survey, dialect);
            state.report(states.get(&dialect), dialect, metrics);
            states.insert(dialect, state);
        }
        let now = Some(states.iter().filter(|(_, it)| it.is_shadowed).map(|(dialect, _)| *dialect).collect());
        shadowed.send_if_modified(|was| std::mem::replace(was, now) != *was);

        let pending = states.values().filter_map(|state| state.pending_since);
        let wait = pending.map(|since| GRACE_PERIOD.saturating_sub(since.elapsed())).min();
        let _ = timeout(wait.unwrap_or(RESYNC), events.next()).await;
    }
}
