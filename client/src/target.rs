//! Which calls write a whole object, and where.

use http::Method;
use http::header::CONTENT_TYPE;
use http::request::Parts;
use percent_encoding::percent_decode_str;
use stile_engine::model::Operation;

const APPLY: &str = "application/apply-patch+yaml";

/// Where an object is being written.
pub(crate) struct Target {
    pub(crate) operation: Operation,
    pub(crate) group: String,
    pub(crate) version: String,
    pub(crate) namespace: String,
    pub(crate) plural: String,
    /// The name in the URL, which is empty for a `create`.
    pub(crate) name: String,
    pub(crate) is_dry_run: bool,
}

impl Target {
    /// The target of a call, unless the layer leaves that call alone.
    pub(crate) fn of(call: &Parts, includes_apply: bool) -> Option<Self> {
        let segments: Vec<_> = call.uri.path().trim_matches('/').split('/').collect();
        let (group, version, rest) = match segments.as_slice() {
            ["api", version, rest @ ..] => ("", *version, rest),
            ["apis", group, version, rest @ ..] => (*group, *version, rest),
            _ => return None,
        };
        // A subresource of a Namespace looks like a collection in it, but no collection takes a PUT or a PATCH.
        let (namespace, rest) = match rest {
            ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
            rest => ("", rest),
        };
        let is_apply =
            call.headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(APPLY.as_bytes()));
        let (operation, plural, name) = match (&call.method, rest) {
            (&Method::POST, [plural]) => (Operation::Create, plural, ""),
            (&Method::PUT, [plural, name]) => (Operation::Update, plural, *name),
            (&Method::PATCH, [plural, name]) if is_apply && includes_apply => {
                (Operation::Create, plural, *name)
            }
            _ => return None,
        };
        let text = |segment: &str| percent_decode_str(segment).decode_utf8_lossy().into_owned();
        Some(Self {
            operation,
            group: text(group),
            version: text(version),
            namespace: text(namespace),
            plural: text(plural),
            name: text(name),
            is_dry_run: call
                .uri
                .query()
                .unwrap_or_default()
                .split('&')
                .any(|pair| pair.starts_with("dryRun=")),
        })
    }
}
