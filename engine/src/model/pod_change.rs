//! The requests that change the spec of a Pod through a subresource.

use super::Request;

/// A request that changes the spec of a Pod through a subresource.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PodChange {
    /// A write to `pods/ephemeralcontainers`, as `kubectl debug` makes.
    Debug,
    /// A write to `pods/resize`.
    Resize,
}

impl PodChange {
    /// The change that a request makes to a Pod through a subresource, if it makes one.
    pub(crate) fn of(request: &Request<'_>) -> Option<Self> {
        let change = match request.sub_resource.as_str() {
            "ephemeralcontainers" => Self::Debug,
            "resize" => Self::Resize,
            _ => return None,
        };
        (request.is_core("Pod") && request.operation.can_be_patched()).then_some(change)
    }
}
