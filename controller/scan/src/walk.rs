//! Goes through the objects of a cluster or of some files.

use std::time::SystemTime;

use kube::api::GetParams;
use serde_json::Value;
use serde_json::value::RawValue;
use stile_api::kinds::split_api_version;
use stile_cluster::discovery::Discovery;
use stile_cluster::list::typed;
use stile_files::Manifest;

use crate::api;
use crate::filter::means;
use crate::judge::{TIME_FOR_LOOK_UPS, judge};
use crate::plan::{self, Listing};
use crate::store::Store;
use crate::{
    Error, FileObjects, Observer, Scan, Scanned, StoreLimits, Subject, Summary, on_every_core, policy_report,
    report,
};

/// A scan in progress.
struct Walk<'a> {
    scan: &'a Scan<'a>,
    observer: &'a mut dyn Observer,
    store: Option<Store<'a>>,
    summary: Summary,
}

/// What has come of one object.
enum Examined {
    /// The filter leaves it out.
    LeftOut,
    /// The API server would not call Stile for it.
    Exempt,
    Judged(Scanned),
    /// It could not be judged, for this cause.
    Missed(Subject, String),
}

impl Scan<'_> {
    /// Judges objects from files, with their defaults. One of a namespaced kind that names no namespace is in `default_namespace`.
    pub fn files(
        &self,
        objects: FileObjects,
        default_namespace: &str,
        observer: &mut dyn Observer,
    ) -> Result<Summary, Error> {
        self.ensure_kinds_exist("the files have", |typed| objects.has_kind(typed))?;
        let (mut done, total) = (0, objects.taken.count() as u64);
        if total == 0 {
            return Err(Error::NothingToScan("the files have no object to scan".to_owned()));
        }
        let summary = Summary { left_out: plan::left_out(self.policies, None), ..Summary::default() };
        let mut walk = Walk { scan: self, observer, store: None, summary };
        let examine = async |manifest: Result<Manifest, stile_files::Error>| {
            let manifest = manifest?;
            let mut subject = Subject::of(&manifest.value, manifest.namespace(default_namespace));
            subject.place = Some(manifest.place.clone());
            Ok::<_, Error>(self.examine(subject, manifest.into_stored(), None).await)
        };
        on_every_core(objects.taken.into_items()?, examine, async |examined| {
            walk.observer.progress("objects", done, Some(total));
            done += 1;
            walk.record(examined?).await
        })?;
        Ok(walk.summary)
    }

    /// Judges the objects of a cluster. It writes only if given limits to store reports under. It then
    /// removes those on objects that the filter leaves out, too.
    pub async fn cluster(
        &self,
        client: &kube::Client,
        store: Option<StoreLimits>,
        observer: &mut dyn Observer,
    ) -> Result<Summary, Error> {
        // What cannot be created, such as a metric, never passes admission.
        let discovery = api::in_time(Discovery::read(client, &["list", "create"]))
            .await
            .map_err(|fault| fault.ends_the_scan("discover the cluster's kinds"))?;
        self.ensure_kinds_exist("the cluster stores", |typed| {
            discovery.served.iter().any(|served| means(typed, &served.group, &served.names))
        })?;
        if let Some(name) = &self.filter.namespace {
            // A tenant may have no right to ask, which is no reason to stop.
            let request = api::collection("v1", "namespaces", None).get(name, &GetParams::default());
            if api::send(client, request).await.is_err_and(|fault| fault.code() == Some(404)) {
                return Err(Error::NothingToScan(format!("the cluster has no namespace {name}")));
            }
        }
        let store = match store {
            Some(limits) => Some(Store::open(client, limits).await?),
            None => None,
        };
        let summary =
            Summary { left_out: plan::left_out(self.policies, Some(&discovery)), ..Summary::default() };
        let mut walk = Walk { scan: self, observer, store, summary };
        for group in discovery.stale_groups.iter().filter(|_| self.filter.kinds.is_empty()) {
            if plan::may_reach(self.policies, group, &discovery) {
                walk.miss(group, None, format!("cannot learn the kinds of {group}: its API server is down"));
            }
        }
        for listing in plan::listings(self.policies, &discovery, &self.filter) {
            for namespace in &listing.namespaces {
                walk.list(client, &listing, *namespace).await?;
            }
        }
        if let Some(store) = walk.store {
            store.sweep(&mut walk.summary).await;
        }
        Ok(walk.summary)
    }

    async fn examine(&self, subject: Subject, object: Value, listing: Option<&Listing<'_>>) -> Examined {
        let lookups = self.resolver.within(TIME_FOR_LOOK_UPS);
        let judged = match self.filter.exempts(&subject, &object, &lookups).await {
            Ok(true) => return Examined::Exempt,
            Ok(false) => {
                judge(self, &subject, object, listing).await.map_err(|it| format!("{subject}: {it}"))
            }
            Err(error) => {
                Err(format!("the namespace {}: {error}", subject.namespace.as_deref().unwrap_or_default()))
            }
        };
        judged.map_or_else(|cause| Examined::Missed(subject, cause), Examined::Judged)
    }

    fn ensure_kinds_exist(&self, source: &str, exists: impl Fn(&str) -> bool) -> Result<(), Error> {
        match self.filter.kinds.iter().find(|typed| !exists(typed)) {
            Some(typed) => Err(Error::NothingToScan(format!("{source} no kind {typed}"))),
            None => Ok(()),
        }
    }
}

impl Walk<'_> {
    async fn list(
        &mut self,
        client: &kube::Client,
        listing: &Listing<'_>,
        namespace: Option<&str>,
    ) -> Result<(), Error> {
        let (served, resource) = (listing.served, listing.served.resource(listing.version));
        let title = served.title() + &namespace.map(|name| format!(" in {name}")).unwrap_or_default();
        let mut pages = api::list(client, &resource, namespace, None);
        let mut done = 0;
        loop {
            let page = match api::next_page(&mut pages).await {
                Ok(Some(page)) => page,
                Ok(None) => return Ok(()),
                Err(fault) => {
                    self.miss(&served.group, Some(&served.kind), format!("cannot list {title}: {fault}"));
                    return Ok(());
                }
            };
            let total =
                page.remaining.map(|remaining| remaining.saturating_add(done + page.items.len() as u64));
            let scan = self.scan;
            let examine = async |item: Box<RawValue>| {
                let object = typed(&item, &resource.api_version, &served.kind)?;
                let own = object.pointer("/metadata/namespace").and_then(Value::as_str);
                let subject = Subject::of(&object, own.filter(|_| served.is_namespaced));
                if !scan.filter.takes_namespace(subject.namespace.as_deref()) {
                    return Some(Examined::LeftOut);
                }
                Some(scan.examine(subject, object, Some(listing)).await)
            };
            on_every_core(page.items, examine, async |examined| {
                self.observer.progress(&title, done, total);
                done += 1;
                let Some(examined) = examined else {
                    let gap = format!("cannot read item {done} of {title}, which may nest too deeply");
                    self.miss(&served.group, Some(&served.kind), gap);
                    return Ok(());
                };
                self.record(examined).await
            })?;
        }
    }

    async fn record(&mut self, examined: Examined) -> Result<(), Error> {
        match examined {
            Examined::LeftOut => {}
            Examined::Exempt => self.summary.exempt += 1,
            Examined::Judged(scanned) => self.report(&scanned).await?,
            Examined::Missed(subject, cause) => {
                self.miss(subject.group(), Some(&subject.kind), format!("cannot judge {cause}"));
            }
        }
        Ok(())
    }

    async fn report(&mut self, scanned: &Scanned) -> Result<(), Error> {
        self.summary.scanned += 1;
        if !scanned.findings.is_empty() {
            self.summary.count(scanned);
            self.observer.found(scanned).map_err(Error::Observer)?;
        } else if !scanned.passes.is_empty() {
            self.observer.passed(scanned).map_err(Error::Observer)?;
        } else {
            return Ok(());
        }
        // Reports on reports would multiply with every scan.
        if let Some(store) = &mut self.store
            && scanned.subject.group() != split_api_version(report::API_VERSION).0
        {
            let report = policy_report(scanned, self.scan.policies, SystemTime::now());
            store.put(report, &mut self.summary).await;
        }
        Ok(())
    }

    /// Records that objects of a kind, or of a whole API group, have not been judged.
    fn miss(&mut self, group: &str, kind: Option<&str>, gap: String) {
        self.summary.add_gap(gap);
        if let Some(store) = &mut self.store {
            store.spare(group, kind);
        }
    }
}
