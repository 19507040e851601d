//! The AdmissionReview on the wire.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::json;
use stile_engine::model::{JsonText, Request};
use stile_engine::run::{Decision, Effect};
use stile_lang::text::shortened;

const KIND: &str = "AdmissionReview";
const API_VERSIONS: [&str; 2] = ["admission.k8s.io/v1", "admission.k8s.io/v1beta1"];

/// The code of a denial that says nothing against the object.
pub(crate) const TRY_AGAIN: u16 = 429;

/// The most bytes for all of a review but its two objects: names, options and who is asking.
const MAX_ENVELOPE_BYTES: usize = 1 << 20;
const MAX_DENIAL_BYTES: usize = 64 << 10;
/// Past 4096 characters in all, the API server cuts each warning to this, and drops the later ones.
const MAX_WARNING_CHARS: usize = 256;
const MAX_WARNINGS: usize = 16;
const MAX_AUDITED_POLICIES: usize = 50;

/// A call from the API server.
pub struct Review<'a> {
    api_version: &'static str,
    /// The request that the API server asks about.
    pub request: Request<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    api_version: &'static str,
    kind: &'static str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status<'a>>,
    #[serde(flatten)]
    patch: Option<Patch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    /// The keys are fixed, because a policy's name need not be a valid key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct Status<'a> {
    code: u16,
    message: Cow<'a, str>,
    #[serde(flatten)]
    retry: Option<serde_json::Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Patch {
    patch_type: &'static str,
    patch: String,
}

impl<'a> Review<'a> {
    /// Parses the review in a request's body. The review borrows from `rest` too, which must be empty.
    pub fn parse(body: &'a [u8], rest: &'a mut String) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Envelope<'a> {
            api_version: String,
            kind: String,
            #[serde(borrow)]
            request: Request<'a>,
        }
        let body = str::from_utf8(body).map_err(|error| error.to_string())?;
        let [object, old_object] = JsonText::take_apart(body, "request", ["object", "oldObject"], rest);
        let text = if rest.is_empty() { body } else { rest };
        let mut envelope: Envelope<'a> = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if text.len() > MAX_ENVELOPE_BYTES {
            return Err(format!("beside its objects, a review may have {MAX_ENVELOPE_BYTES} bytes"));
        }
        let request = &mut envelope.request;
        (request.object, request.old_object) = (object.or(request.object), old_object.or(request.old_object));
        let api_version =
            API_VERSIONS.into_iter().find(|known| *known == envelope.api_version && envelope.kind == KIND);
        Ok(Self {
            api_version: api_version.ok_or_else(|| format!("expected an {KIND} of admission.k8s.io/v1"))?,
            request: envelope.request.checked().map_err(|error| error.to_string())?,
        })
    }

    /// The body of the reply. A denial carries `denial_code`. A patch that is too large is an error.
    pub fn reply(&self, decision: &Decision<'_>, denial_code: u16) -> serde_json::Result<Vec<u8>> {
        let patch = (!decision.patch.is_empty()).then(|| decision.patch_text()).transpose()?;
        let response = Response {
            uid: &self.request.uid,
            allowed: decision.denial.is_none(),
            status: decision.denial.as_deref().map(|text| Status {
                code: denial_code,
                message: denial(text),
                // The API server turns this into `Retry-After`, on which Kubernetes' clients try again.
                retry: (denial_code == TRY_AGAIN)
                    .then(|| json!({"reason": "TooManyRequests", "details": {"retryAfterSeconds": 1}})),
            }),
            patch: patch.map(|patch| Patch { patch_type: "JSONPatch", patch: STANDARD.encode(patch) }),
            warnings: warnings(&decision.warnings),
            audit_annotations: audit_annotations(decision),
        };
        serde_json::to_vec(&Reply { api_version: self.api_version, kind: KIND, response })
    }
}

fn denial(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_DENIAL_BYTES {
        return text.into();
    }
    format!("{} (a denial is cut at {MAX_DENIAL_BYTES} bytes)", shortened(text, MAX_DENIAL_BYTES)).into()
}

/// Warnings become HTTP headers, and one with a control character in it is dropped whole.
fn warnings(all: &[String]) -> Vec<String> {
    let shown = if all.len() > MAX_WARNINGS { MAX_WARNINGS - 1 } else { all.len() };
    let one_line = |warning: &String| {
        let kept = if warning.chars().count() > MAX_WARNING_CHARS {
            MAX_WARNING_CHARS - 3
        } else {
            MAX_WARNING_CHARS
        };
        let line =
            warning.chars().take(kept).map(|character| if character.is_control() { ' ' } else { character });
        line.chain(std::iter::repeat_n('.', MAX_WARNING_CHARS - kept)).collect()
    };
    let rest = (all.len() > shown).then(|| format!("and {} more warnings", all.len() - shown));
    all.iter().take(shown).map(one_line).chain(rest).collect()
}

fn audit_annotations(decision: &Decision<'_>) -> BTreeMap<&'static str, String> {
    let changed =
        decision.applied.iter().filter(|applied| !applied.paths.is_empty() && decision.denial.is_none());
    let withheld = |is_denial: bool| {
        let own =
            decision.withheld.iter().filter(|each| matches!(each.effect, Effect::Denial(_)) == is_denial);
        own.map(|each| each.policy).collect()
    };
    let lists = [
        ("would-change", withheld(false)),
        ("would-deny", withheld(true)),
        ("waivers", decision.waived.iter().map(|(_, waiver)| *waiver).collect()),
        ("applied", changed.map(|applied| applied.policy).collect()),
        ("audited", decision.audited.iter().map(|failure| failure.policy).collect()),
        ("denied", decision.denied_by.clone()),
        ("failed", decision.errors.iter().map(|error| error.policy).collect::<Vec<_>>()),
    ];
    let named = lists.into_iter().filter(|(_, policies)| !policies.is_empty()).map(|(key, mut policies)| {
        policies.dedup();
        let names = policies.iter().take(MAX_AUDITED_POLICIES).map(ToString::to_string);
        let rest = (policies.len() > MAX_AUDITED_POLICIES).then(|| "...".to_owned());
        (key, names.chain(rest).collect::<Vec<_>>().join(", "))
    });
    named.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_are_short_single_lines_and_few() {
        assert_eq!(
            warnings(&["a\nb\t".into(), "ż".repeat(300)]),
            ["a b ".to_owned(), "ż".repeat(253) + "..."]
        );
        let many = warnings(&vec!["w".to_owned(); 40]);
        assert_eq!((many.len(), many[15].as_str()), (16, "and 25 more warnings"));
    }
}
