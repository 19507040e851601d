//! The HTTP request of a reference.

use std::collections::BTreeMap;
use stile_engine::model::serialize_url;

use serde::Serialize;
use stile_engine::model::{BearerAuth, Hidden};

use super::Text;

/// A request whose reply is a JSON object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HttpRequest {
    /// Such as `GET`.
    pub(crate) method: String,
    /// Its placeholders all come after the host.
    #[serde(serialize_with = "serialize_url")]
    pub(crate) url: Text,
    /// Added to the query.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) params: BTreeMap<String, Hidden<Text>>,
    /// Sent as they are.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) headers: BTreeMap<String, Hidden>,
    /// Sent as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) body: Option<Hidden>,
    /// The bearer token to send.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) auth: Option<BearerAuth>,
}
