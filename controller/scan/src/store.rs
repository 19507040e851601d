//! Keeps one report in the cluster for each object that rules are for. Those with findings have the first claim to the room.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::Duration;

use kube::api::{ApiResource, DeleteParams, GroupVersionKind, PostParams, Preconditions};
use kube::core::Request;
use serde_json::Value;
use stile_api::kinds::split_api_version;
use tokio::time::{Interval, MissedTickBehavior};

use crate::api::{self, Fault};
use crate::report::{self, API_VERSION, NAME_PREFIX, OWN_LABEL};
use crate::{Error, Stored, Summary};

const NAMESPACED: &str = "policyreports";
const CLUSTER_SCOPED: &str = "clusterpolicyreports";
/// After so many failures in a row, the next would fail too.
const MAX_FAILURES: u32 = 20;

/// What keeps reports from crowding the API server and etcd.
#[derive(Clone, Copy, Debug)]
pub struct StoreLimits {
    /// No report is created while the cluster has this many of Stile's.
    pub max_reports: usize,
    /// Creations, updates and deletions together.
    pub writes_per_second: NonZeroU32,
}

/// A report's namespace and name.
type Key = (Option<String>, String);

/// What is remembered of a stored report.
struct Existing {
    digest: [u8; 32],
    resource_version: String,
    subject_group: String,
    subject_kind: String,
    has_findings: bool,
    /// Whether its object may still have results, for all that this scan knows.
    is_spared: bool,
}

pub(crate) struct Store<'c> {
    client: &'c kube::Client,
    max_reports: usize,
    pace: Interval,
    /// The reports that no object has claimed yet.
    unclaimed: HashMap<Key, Existing>,
    /// The claimed reports that have no findings, each with its resourceVersion.
    clean: Vec<(Key, String)>,
    reports: usize,
    failures: u32,
    stored: Stored,
}

impl<'c> Store<'c> {
    pub(crate) async fn open(client: &'c kube::Client, limits: StoreLimits) -> Result<Self, Error> {
        let mut unclaimed = HashMap::new();
        let (group, version) = split_api_version(API_VERSION);
        for (plural, kind) in [(NAMESPACED, "PolicyReport"), (CLUSTER_SCOPED, "ClusterPolicyReport")] {
            let explain = |fault: Fault| match fault.code() {
                Some(404) => Fault::Other(format!("the cluster has no CRD for them in {API_VERSION}")),
                _ => fault,
            };
            let own = format!("{}={}", OWN_LABEL.0, OWN_LABEL.1);
            let resource =
                ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, version, kind), plural);
            let mut pages = api::list(client, &resource, None, Some(own));
            let refusal = |fault| explain(fault).ends_the_scan(format!("list {plural}"));
            while let Some(page) = api::next_page(&mut pages).await.map_err(refusal)? {
                let reports = page.items.iter().filter_map(|raw| serde_json::from_str(raw.get()).ok());
                let reports = reports.map(|report: Value| (key_of(&report), Existing::of(&report)));
                unclaimed.extend(reports.filter(|((_, name), _)| name.starts_with(NAME_PREFIX)));
            }
        }
        let period = Duration::from_secs(1) / limits.writes_per_second.get();
        let mut pace = tokio::time::interval(period.max(Duration::from_nanos(1)));
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (reports, max_reports) = (unclaimed.len(), limits.max_reports);
        Ok(Self {
            client,
            max_reports,
            pace,
            unclaimed,
            clean: Vec::new(),
            reports,
            failures: 0,
            stored: Stored::default(),
        })
    }

    /// Writes a report, unless the cluster has one with the same results.
    pub(crate) async fn put(&mut self, mut report: Value, summary: &mut Summary) {
        let (key, params) = (key_of(&report), PostParams::default());
        let collection = collection_of(&key);
        let (existing, has_findings) = (self.unclaimed.remove(&key), report::has_findings(&report));
        if existing.is_none() && has_findings && self.reports >= self.max_reports {
            self.make_room(summary).await;
        }
        let version = match existing {
            Some(existing) if existing.digest == report::digest(&report) => {
                self.stored.unchanged += 1;
                Some(existing.resource_version)
            }
            Some(existing) => {
                if let Some(Value::Object(metadata)) = report.get_mut("metadata") {
                    metadata.insert("resourceVersion".to_owned(), existing.resource_version.into());
                }
                let request = collection.replace(&key.1, &params, report.to_string().into_bytes());
                self.write(request, "update", &key, summary).await.inspect(|_| self.stored.updated += 1)
            }
            None if self.reports < self.max_reports => {
                let request = collection.create(&params, report.to_string().into_bytes());
                let version = self.write(request, "create", &key, summary).await;
                self.stored.created += u64::from(version.is_some());
                self.reports += usize::from(version.is_some());
                version
            }
            None if has_findings => {
                summary.add_gap(format!(
                    "some reports were not stored: the limit is {} reports",
                    self.max_reports
                ));
                None
            }
            None => {
                self.stored.without_room += 1;
                None
            }
        };
        self.clean.extend(version.filter(|_| !has_findings).map(|version| (key, version)));
    }

    /// Removes a report that has no findings, if there is one.
    async fn make_room(&mut self, summary: &mut Summary) {
        let clean = self.clean.pop().inspect(|_| self.stored.without_room += 1).or_else(|| {
            let (key, existing) = self.unclaimed.extract_if(|_, it| !it.has_findings).next()?;
            Some((key, existing.resource_version))
        });
        if let Some((key, version)) = clean {
            self.remove(&key, version, summary).await;
        }
    }

    async fn remove(&mut self, key: &Key, version: String, summary: &mut Summary) {
        // It may have become somebody else's since it was read.
        let as_read = Preconditions { resource_version: Some(version), uid: None };
        let request = collection_of(key).delete(&key.1, &DeleteParams::default().preconditions(as_read));
        if self.write(request, "delete", key, summary).await.is_some() {
            self.stored.removed += 1;
            self.reports = self.reports.saturating_sub(1);
        }
    }

    /// Keeps the reports on objects that could not be judged: those of one kind, or of a whole API group.
    pub(crate) fn spare(&mut self, group: &str, kind: Option<&str>) {
        for existing in self.unclaimed.values_mut() {
            existing.is_spared |=
                existing.subject_group == group && kind.is_none_or(|kind| existing.subject_kind == kind);
        }
    }

    /// Removes the reports on objects that have no results any more.
    pub(crate) async fn sweep(mut self, summary: &mut Summary) {
        for (key, existing) in std::mem::take(&mut self.unclaimed).into_iter().filter(|(_, it)| !it.is_spared)
        {
            self.remove(&key, existing.resource_version, summary).await;
        }
        summary.reports = Some(self.stored);
    }

    /// Gives the resourceVersion of the reply, if it was done.
    async fn write(
        &mut self,
        request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
        verb: &str,
        (namespace, name): &Key,
        summary: &mut Summary,
    ) -> Option<String> {
        if self.failures >= MAX_FAILURES {
            summary.add_gap(format!("no more reports were written after {MAX_FAILURES} failures in a row"));
            return None;
        }
        self.pace.tick().await;
        match api::send(self.client, request).await {
            Ok(reply) => {
                self.failures = 0;
                let reply = serde_json::from_str(&reply).unwrap_or_default();
                return Some(text_at(&reply, "/metadata/resourceVersion").unwrap_or_default());
            }
            Err(fault) if has_gone(&fault) => {}
            Err(fault) => {
                self.failures += 1;
                let place = namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
                summary.add_gap(format!("cannot {verb} the report {place}{name}: {fault}"));
            }
        }
        None
    }
}

/// Whether the report or its namespace has been deleted during the scan, which leaves nothing to do.
fn has_gone(fault: &Fault) -> bool {
    let Fault::Refused(status) = fault else { return false };
    let mut causes = status.details.iter().flat_map(|details| &details.causes);
    status.reason == "NotFound" || causes.any(|cause| cause.reason == "NamespaceTerminating")
}

impl Existing {
    fn of(report: &Value) -> Self {
        let field = |path| text_at(report, path).unwrap_or_default();
        Self {
            digest: report::digest(report),
            resource_version: field("/metadata/resourceVersion"),
            subject_group: split_api_version(&field("/scope/apiVersion")).0.to_owned(),
            subject_kind: field("/scope/kind"),
            has_findings: report::has_findings(report),
            is_spared: false,
        }
    }
}

fn key_of(report: &Value) -> Key {
    (text_at(report, "/metadata/namespace"), text_at(report, "/metadata/name").unwrap_or_default())
}

fn collection_of((namespace, _): &Key) -> Request {
    let plural = if namespace.is_some() { NAMESPACED } else { CLUSTER_SCOPED };
    api::collection(API_VERSION, plural, namespace.as_deref())
}

fn text_at(report: &Value, path: &str) -> Option<String> {
    report.pointer(path).and_then(Value::as_str).map(str::to_owned)
}
