//! The HTTP request of a reference.

use std::collections::BTreeMap;

use serde::Serialize;
use stile_engine::model::{BearerAuth, Hidden, serialize_url};

use super::Text;

/// A request whose reply is a JSON object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HttpRequest {
    /// The method, such as `GET`.
    pub(crate) method: String,
    /// The URL, whose placeholders all come after the host.
    #[serde(serialize_with = "serialize_url")]
    pub(crate) url: Text,
    /// The parameters that are added to the query.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) params: BTreeMap<String, Hidden<Text>>,
    /// The headers, which take no placeholders.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) headers: BTreeMap<String, Hidden>,
    /// The body, which takes no placeholders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) body: Option<Hidden>,
    /// The bearer token to send.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) auth: Option<BearerAuth>,
}
