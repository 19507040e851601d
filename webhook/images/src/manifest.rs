//! Manifests and indexes, in OCI's form and in Docker's.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::Digest;

/// The manifest of an image, or an index of such manifests.
#[derive(Debug, Default, Deserialize)]
pub struct Manifest {
    /// The config of an image.
    pub config: Option<Descriptor>,
    /// The layers of an image, or of an artifact such as a list of signatures.
    pub layers: Option<Vec<Descriptor>>,
    /// The entries of an index.
    pub manifests: Option<Vec<Descriptor>>,
    pub(crate) annotations: Option<BTreeMap<String, String>>,
}

/// What one document says of another.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    /// The digest of the other document.
    pub digest: Digest,
    /// How many bytes it is said to have.
    #[serde(default)]
    pub size: usize,
    pub(crate) media_type: Option<String>,
    pub(crate) artifact_type: Option<String>,
    annotations: Option<BTreeMap<String, String>>,
    platform: Option<Platform>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Platform {
    os: String,
    architecture: String,
}

impl Descriptor {
    pub(crate) fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.as_ref()?.get(key).map(String::as_str).filter(|text| !text.is_empty())
    }
}

impl Manifest {
    /// Reads a manifest or an index. The error quotes none of it.
    pub fn read(document: &Value) -> Result<Self, String> {
        Self::deserialize(document).map_err(|_| "the manifest is malformed".to_owned())
    }

    /// The entry that stands for a whole index: that for linux/amd64, or else the first for a real platform.
    pub fn main_entry(&self) -> Option<&Descriptor> {
        let find = |fits: fn(&Platform) -> bool| {
            self.manifests.iter().flatten().find(|entry| entry.platform.as_ref().is_none_or(fits))
        };
        // BuildKit lists its attestations under the platform `unknown`.
        find(|it| it.os == "linux" && it.architecture == "amd64").or_else(|| find(|it| it.os != "unknown"))
    }
}

/// The query of the next page of a list, from the header `Link`. The rest of its URL is that of the list.
pub fn next_page(link: &str) -> Option<&str> {
    let (url, parameters) = link.trim().strip_prefix('<')?.split_once('>')?;
    url.split_once('?')
        .map(|(_, query)| query)
        .filter(|query| !query.is_empty() && parameters.contains("next"))
}
