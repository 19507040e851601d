//! The findings of one object, as a PolicyReport.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use stile_engine::policy::PolicySet;
use stile_lang::text::shortened;

use crate::{Counts, Finding, Outcome, Scanned, Subject};

pub(crate) const API_VERSION: &str = "wgpolicyk8s.io/v1alpha2";
/// The label and its value, by which Stile knows its own reports.
pub(crate) const OWN_LABEL: (&str, &str) = ("app.kubernetes.io/managed-by", "stile");
pub(crate) const NAME_PREFIX: &str = "stile-";

const MAX_MESSAGE_BYTES: usize = 1 << 10;
const MAX_RESULTS_BYTES: usize = 32 << 10;

/// A PolicyReport, or a ClusterPolicyReport for an object with no namespace. Its summary counts every
/// finding, even if not all of them fit.
pub fn policy_report(scanned: &Scanned, policies: &PolicySet, time: SystemTime) -> Value {
    let (subject, seconds) =
        (&scanned.subject, time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
    let mut bytes = 0;
    let results = scanned.findings.iter().map(|finding| result(finding, policies, seconds));
    let results = Vec::from_iter(results.take_while(|result| {
        bytes += result.to_string().len();
        bytes <= MAX_RESULTS_BYTES
    }));
    let mut counts = Counts::default();
    for finding in &scanned.findings {
        counts.add(finding.outcome);
    }
    let omitted = scanned.findings.len() - results.len();
    let Subject { api_version, kind, name, uid, namespace } = subject;
    let owner =
        uid.as_ref().map(|uid| [json!({"apiVersion": api_version, "kind": kind, "name": name, "uid": uid})]);
    json!({
        "apiVersion": API_VERSION,
        "kind": if namespace.is_some() { "PolicyReport" } else { "ClusterPolicyReport" },
        "metadata": without_nulls(json!({
            "name": name_for(subject),
            "namespace": namespace,
            "labels": {OWN_LABEL.0: OWN_LABEL.1},
            "annotations": (omitted > 0).then(|| json!({"stile.dev/omitted-results": omitted.to_string()})),
            "ownerReferences": owner,
        })),
        "scope": subject,
        "summary": {
            "pass": 0,
            "fail": counts.of(Outcome::Deny) + counts.of(Outcome::Audit),
            "warn": counts.of(Outcome::Change),
            "error": counts.of(Outcome::Error),
            "skip": 0,
        },
        "results": results,
    })
}

fn result(finding: &Finding, policies: &PolicySet, seconds: u64) -> Value {
    let (result, message) = match finding.outcome {
        Outcome::Deny | Outcome::Audit => ("fail", finding.detail()),
        Outcome::Error => ("error", finding.detail()),
        Outcome::Change => ("warn", format!("would change {}", finding.detail())),
    };
    let mut normalized = policies.policies().iter().map(|policy| policy.normalized());
    let rating = normalized.find(|policy| policy.id == finding.policy).map(|policy| &policy.rating);
    let given = |text: String| Some(text).filter(|text| !text.is_empty());
    without_nulls(json!({
        "source": "stile",
        "policy": finding.policy.qualified_name(),
        "rule": given(shortened(&finding.rule, MAX_MESSAGE_BYTES).into_owned()),
        "result": result,
        "message": given(shortened(&message, MAX_MESSAGE_BYTES).into_owned()),
        "severity": rating.and_then(|rating| rating.severity),
        "category": rating.and_then(|rating| Some(shortened(rating.category.as_ref()?, MAX_MESSAGE_BYTES).into_owned())),
        "scored": true,
        "timestamp": {"seconds": seconds, "nanos": 0},
        "properties": {"outcome": finding.outcome, "policyKind": finding.policy.kind},
    }))
}

/// An object's own name may be too long, or have characters that a report's cannot.
fn name_for(subject: &Subject) -> String {
    let digest = openssl::sha::sha256(json!(subject).to_string().as_bytes());
    digest.iter().take(16).fold(NAME_PREFIX.to_owned(), |name, byte| format!("{name}{byte:02x}"))
}

fn without_nulls(mut map: Value) -> Value {
    if let Some(members) = map.as_object_mut() {
        members.retain(|_, member| !member.is_null());
    }
    map
}

/// Two reports have the same digest if they differ only in their time, and in what the API server adds.
pub(crate) fn digest(report: &Value) -> [u8; 32] {
    let mut results = report.get("results").and_then(Value::as_array).cloned().unwrap_or_default();
    for result in results.iter_mut().filter_map(Value::as_object_mut) {
        result.shift_remove("timestamp");
    }
    let owners = report.pointer("/metadata/ownerReferences");
    let mut content = json!([owners, report.get("scope"), report.get("summary"), results]);
    content.sort_all_objects();
    openssl::sha::sha256(content.to_string().as_bytes())
}
