//! The policies and the cluster of a case. Those that it takes from its suite are loaded once for all cases.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::Settings;
use stile_files::classify::policies_among;
use stile_files::{Faults, Loaded, PolicyFiles, WrittenObjects};
use stile_lookup::{CannedImage, CannedReply, Fixtures, Gate};

use crate::Error;
use crate::source::Source;

#[derive(Clone)]
pub(super) struct Setup<'d> {
    pub(super) policies: Rc<Lazy<'d, Result<Loaded, Faults>>>,
    pub(super) cluster: Rc<Lazy<'d, Cluster>>,
    pub(super) replies: Vec<CannedReply>,
    pub(super) images: Vec<CannedImage>,
    pub(super) namespace: &'d str,
    pub(super) settings: Settings,
    pub(super) gate: Gate,
}

/// Some sources, and what they come to once a case needs them.
pub(super) struct Lazy<'d, T> {
    pub(super) sources: Vec<Source<'d>>,
    loaded: OnceCell<Result<T, Error>>,
}

pub(super) struct Cluster {
    pub(super) fixtures: Fixtures,
    pub(super) policies: Vec<(PolicyKind, Value)>,
    pub(super) written: WrittenObjects,
}

impl<'d, T> Lazy<'d, T> {
    pub(super) fn new(sources: Vec<Source<'d>>) -> Rc<Self> {
        Rc::new(Self { sources, loaded: OnceCell::new() })
    }

    /// Gives the sources, or none if they are those of `other`.
    pub(super) fn sources_unless(&self, other: &Self) -> &[Source<'d>] {
        if std::ptr::eq(self, other) { &[] } else { &self.sources }
    }

    fn get(&self, load: impl FnOnce(&[Source<'d>]) -> Result<T, Error>) -> Result<&T, Error> {
        self.loaded.get_or_init(|| load(&self.sources)).as_ref().map_err(Error::clone)
    }
}

impl Setup<'_> {
    /// The outer error is for a file that cannot be read, which must not pass for an invalid policy.
    pub(super) fn load(&self) -> Result<&Result<Loaded, Faults>, Error> {
        self.policies.get(|sources| {
            let files = sources.iter().map(Source::files).collect::<Result<_, _>>()?;
            let paths = sources.iter().map(Source::label).collect();
            let policies = PolicyFiles {
                paths,
                default_namespace: self.namespace.to_owned(),
                is_preview: true,
                is_strict: false,
            };
            Ok(policies.compile(files, &self.settings))
        })
    }

    pub(super) fn load_cluster(&self) -> Result<&Cluster, Error> {
        self.cluster.get(|sources| {
            let manifests = sources.iter().map(Source::checked_objects).collect::<Result<Vec<_>, _>>()?;
            let mut written = WrittenObjects::default();
            let objects = written.store(manifests.concat(), self.namespace);
            let policies = policies_among(&objects).collect();
            Ok(Cluster { policies, written, fixtures: Fixtures::new(objects, self.namespace) })
        })
    }
}
