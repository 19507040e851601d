//! The objects of files that a scan is to judge.

use std::collections::BTreeSet;

use stile_api::kinds::{plural_of, split_api_version};
use stile_files::{Manifest, Spool};

use crate::Filter;
use crate::filter::means;

/// Gathers the objects that a filter takes, without keeping them in memory.
#[derive(Default)]
pub struct FileObjects {
    pub(crate) taken: Spool<Manifest>,
    /// The API group and the names of each kind in the files, whether or not it is taken.
    kinds: BTreeSet<(String, [String; 2])>,
}

impl FileObjects {
    /// Adds an object. One of a namespaced kind that names no namespace is in `default_namespace`.
    pub fn add(
        &mut self,
        manifest: Manifest,
        filter: &Filter,
        default_namespace: &str,
    ) -> Result<(), stile_files::Error> {
        let group = split_api_version(manifest.api_version()).0.to_owned();
        let names = [manifest.kind().to_owned(), plural_of(manifest.kind())];
        if filter.takes_kind(&group, &names) && filter.takes_namespace(manifest.namespace(default_namespace))
        {
            self.taken.push(manifest)?;
        }
        self.kinds.insert((group, names));
        Ok(())
    }

    /// Whether the files have a kind, as a user has typed it.
    pub(crate) fn has_kind(&self, typed: &str) -> bool {
        self.kinds.iter().any(|(group, names)| means(typed, group, names))
    }
}
