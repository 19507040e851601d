//! The requests that change the spec of a Pod through a subresource.

use super::Request;

/// A request that changes the spec of a Pod through a subresource.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PodChange {
    Debug,
    Resize,
}

impl PodChange {
    /// None for any other request.
    pub(crate) fn of(request: &Request<'_>) -> Option<Self> {
        let change = match request.sub_resource.as_str() {
            "ephemeralcontainers" => Self::Debug,
            "resize" => Self::Resize,
            _ => return None,
        };
        (request.is_core("Pod") && request.operation.can_be_patched()).then_some(change)
    }
}
