//! Where dialects differ in how their policies run.

use serde::Serialize;

use crate::model::{Failure, PolicyId, Request};

/// What holds for every policy of one dialect.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Semantics {
    /// When the conditions of a policy are tested.
    pub select_at: SelectAt,
    /// Whether an error undoes all the rules of a policy, and not just the one.
    pub fails_whole: bool,
    /// Whether a number or a boolean for a label or an annotation becomes text, rather than being an error.
    pub writes_labels_as_text: bool,
    /// Whether rules see the object without `metadata.managedFields`, even where they read them.
    pub hides_managed_fields: bool,
    /// Whether rules see the object's Namespace and Node under `syntheticRefs`.
    pub has_synthetic_refs: bool,
    /// Whether patches are also made on the copy of the object that `kubectl apply` keeps in an annotation.
    pub patches_last_applied: bool,
    /// Whether the mutations of a tier run again on each other's results, so that their order does not matter. Each
    /// must then change nothing in its own result.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeats_until_settled: bool,
    /// Whether a policy that may run twice runs once more at the end of its tier, if a later one has changed the object.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reinvokes: bool,
    /// Whether the API server runs the policies itself, so that Stile only foretells its answer. None of the requests
    /// that Stile spares its own rules are then spared, and no check follows a Pod to its subresources.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_the_api_servers: bool,
    /// How denials are worded.
    #[serde(skip)]
    pub denial: DenialStyle,
}

impl Semantics {
    /// The semantics of a dialect that has no ways of its own.
    pub const PLAIN: Self = Self {
        select_at: SelectAt::Phase,
        fails_whole: false,
        writes_labels_as_text: false,
        hides_managed_fields: false,
        has_synthetic_refs: false,
        patches_last_applied: false,
        repeats_until_settled: false,
        reinvokes: false,
        is_the_api_servers: false,
        denial: DenialStyle::Line { heading: "", word: denied_by },
    };
}

fn denied_by(policy: &PolicyId, message: Option<&str>) -> String {
    match message {
        Some(message) => format!("denied by {policy}: {message}"),
        None => format!("denied by {policy}"),
    }
}

/// Which state of the object a policy's conditions see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum SelectAt {
    /// As it was before any policy of this tier ran.
    Tier,
    /// As it was before any policy of this tier and phase ran.
    Phase,
}

/// How a denial is worded.
#[derive(Debug)]
pub enum DenialStyle {
    /// Each denial is a part of one line.
    Line {
        /// What comes before a denial. Denials in a row share it.
        heading: &'static str,
        /// Words the denial of a policy, with its message if it has one.
        word: fn(&PolicyId, Option<&str>) -> String,
    },
    /// The denials are worded together, once all are known.
    Listing(Listing),
}

/// Words all the failed checks of a request.
pub type Listing = fn(&Request<'_>, &[Failure<'_>]) -> String;
