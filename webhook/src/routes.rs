//! Which route a path leads to, and under which prefixes the routes are served.

use std::ops::RangeInclusive;

use futures::future::BoxFuture;
use stile_api::kinds::PolicyKind;
use stile_engine::model::{ModeFilter, Request, Stage};

/// In a cluster, the routes are served only under a path that the API server alone is told.
pub trait SecretPaths: Send + Sync {
    /// The path without the prefix that goes before every route.
    fn route_of<'a>(&self, path: &'a str) -> &'a str;
    /// Whether the routes are served under this path's prefix. None if that cannot be told just now.
    fn serves<'a>(&'a self, path: &'a str) -> BoxFuture<'a, Option<bool>>;
    /// Notes that a call under such a prefix was answered.
    fn call_answered(&self);
    /// Notes that a call under such a prefix was not answered, so that the API server may have quoted its path.
    fn call_failed(&self);
}

/// What the path of a call asks for.
#[derive(Clone)]
pub(crate) enum Route {
    Review(Call),
    Binding,
    Generation,
    Background { is_for_tenants: bool },
}

impl Route {
    /// The route's name in metrics and in the log.
    pub(crate) fn stage(&self) -> &'static str {
        match self {
            Self::Review(call) => call.stage.name(),
            Self::Binding => "binding",
            Self::Generation => "generation",
            Self::Background { .. } => "background",
        }
    }

    /// The route of a path. One for reviews may go on with `/from-N/to-N`, for those tiers alone. It may then go on
    /// with `/converted`, for writes that were converted to another API version, and with earlier versions.
    pub(crate) fn parse(path: &str) -> Option<Self> {
        let segments: Vec<_> = path.strip_prefix('/')?.split('/').collect();
        let (stage, modes, rest) = match segments.as_slice() {
            ["binding"] => return Some(Self::Binding),
            ["generation"] => return Some(Self::Generation),
            ["background"] => return Some(Self::Background { is_for_tenants: false }),
            ["background", "tenants"] => return Some(Self::Background { is_for_tenants: true }),
            ["mutate", rest @ ..] => (Stage::Mutate, ModeFilter::All, rest),
            ["validate", "enforced", rest @ ..] => (Stage::Validate, ModeFilter::Enforced, rest),
            ["validate", "tried", rest @ ..] => (Stage::Validate, ModeFilter::Unenforced, rest),
            ["validate", rest @ ..] => (Stage::Validate, ModeFilter::All, rest),
            _ => return None,
        };
        let (tiers, rest) = match rest {
            [first, last, rest @ ..] if let Some(first) = first.strip_prefix("from-") => {
                (Some(first.parse().ok()?..=last.strip_prefix("to-")?.parse().ok()?), rest)
            }
            _ => (None, rest),
        };
        let converted_after = match rest {
            [] => None,
            ["converted", earlier @ ..] => {
                Some(earlier.iter().map(|version| (*version).to_owned()).collect())
            }
            _ => return None,
        };
        Some(Self::Review(Call { stage, modes, tiers, converted_after }))
    }
}

/// What the route of a call says.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) stage: Stage,
    pub(crate) modes: ModeFilter,
    /// The tiers whose mutations the call is for, if it is not for all tiers.
    pub(crate) tiers: Option<RangeInclusive<i16>>,
    /// If the API server has converted the write for this call, the API versions of earlier calls. The call is then
    /// only for the rules that name the converted version.
    pub(crate) converted_after: Option<Vec<String>>,
}

impl Call {
    /// Tells the request which tiers and API version this call is for.
    pub(crate) fn narrow(&self, request: &mut Request<'_>) {
        request.tiers = self.tiers.clone();
        if let Some(earlier) = &self.converted_after {
            request.mark_converted(earlier.clone());
        }
    }

    /// The kind of the policy that is being written, if this call is to judge that.
    pub(crate) fn judged_kind(&self, request: &Request<'_>) -> Option<PolicyKind> {
        let is_due =
            self.stage == Stage::Validate && self.modes == ModeFilter::All && request.sub_resource.is_empty();
        PolicyKind::find(&request.kind.group, &request.kind.kind).filter(|_| is_due)
    }
}
