//! Goes through the objects of a cluster or of some files.

use std::time::SystemTime;

use kube::api::GetParams;
use serde_json::Value;
use stile_api::kinds::{plural_of, split_api_version};
use stile_cluster::discovery::Discovery;
use stile_cluster::list::typed;
use stile_files::Manifest;

use crate::api;
use crate::filter::means;
use crate::judge::{TIME_FOR_LOOK_UPS, judge};
use crate::plan::{self, Listing};
use crate::store::Store;
use crate::{Error, Observer, Scan, StoreLimits, Subject, Summary, policy_report, report};

/// A scan in progress.
struct Walk<'a> {
    scan: &'a Scan<'a>,
    observer: &'a mut dyn Observer,
    store: Option<Store<'a>>,
    summary: Summary,
}

impl Scan<'_> {
    /// Judges objects from files, with their defaults. One of a namespaced kind that names no namespace is in `default_namespace`.
    pub async fn files(
        &self,
        mut manifests: Vec<Manifest>,
        default_namespace: &str,
        observer: &mut dyn Observer,
    ) -> Result<Summary, Error> {
        let names = |manifest: &Manifest| [manifest.kind().to_owned(), plural_of(manifest.kind())];
        let group = |manifest: &Manifest| split_api_version(manifest.api_version()).0.to_owned();
        self.ensure_kinds_exist("the files have", |typed| {
            manifests.iter().any(|manifest| means(typed, &group(manifest), &names(manifest)))
        })?;
        manifests.retain(|manifest| {
            self.filter.takes_kind(&group(manifest), &names(manifest))
                && self.filter.takes_namespace(manifest.namespace(default_namespace))
        });
        if manifests.is_empty() {
            return Err(Error::NothingToScan("the files have no object to scan".to_owned()));
        }
        let summary = Summary { left_out: plan::left_out(self.policies, None), ..Summary::default() };
        let mut walk = Walk { scan: self, observer, store: None, summary };
        let total = manifests.len() as u64;
        for (manifest, done) in manifests.into_iter().zip(0..) {
            walk.observer.progress("objects", done, Some(total));
            let mut subject = Subject::of(&manifest.value, manifest.namespace(default_namespace));
            subject.place = Some(manifest.place.clone());
            walk.visit(subject, manifest.into_stored(), None).await?;
        }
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
            for item in page.items {
                self.observer.progress(&title, done, total);
                done += 1;
                let Some(object) = typed(&item, &resource.api_version, &served.kind) else {
                    let gap = format!("cannot read item {done} of {title}, which may nest too deeply");
                    self.miss(&served.group, Some(&served.kind), gap);
                    continue;
                };
                let own = object.pointer("/metadata/namespace").and_then(Value::as_str);
                let subject = Subject::of(&object, own.filter(|_| served.is_namespaced));
                if self.scan.filter.takes_namespace(subject.namespace.as_deref()) {
                    self.visit(subject, object, Some(listing)).await?;
                }
            }
        }
    }

    async fn visit(
        &mut self,
        subject: Subject,
        object: Value,
        listing: Option<&Listing<'_>>,
    ) -> Result<(), Error> {
        let lookups = self.scan.resolver.within(TIME_FOR_LOOK_UPS);
        let judged = match self.scan.filter.exempts(&subject, &object, &lookups).await {
            Ok(true) => {
                self.summary.exempt += 1;
                return Ok(());
            }
            Ok(false) => {
                judge(self.scan, &subject, object, listing).await.map_err(|it| format!("{subject}: {it}"))
            }
            Err(error) => {
                Err(format!("the namespace {}: {error}", subject.namespace.as_deref().unwrap_or_default()))
            }
        };
        self.summary.scanned += u64::from(judged.is_ok());
        match judged {
            Ok(scanned) if scanned.findings.is_empty() && scanned.passes.is_empty() => {}
            Ok(scanned) => {
                if scanned.findings.is_empty() {
                    self.observer.passed(&scanned).map_err(Error::Observer)?;
                } else {
                    self.summary.count(&scanned);
                    self.observer.found(&scanned).map_err(Error::Observer)?;
                }
                // Reports on reports would multiply with every scan.
                if let Some(store) = &mut self.store
                    && subject.group() != split_api_version(report::API_VERSION).0
                {
                    let report = policy_report(&scanned, self.scan.policies, SystemTime::now());
                    store.put(report, &mut self.summary).await;
                }
            }
            Err(cause) => self.miss(subject.group(), Some(&subject.kind), format!("cannot judge {cause}")),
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
