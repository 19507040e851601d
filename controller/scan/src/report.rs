//! The results of one object, as a PolicyReport.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Map, Value, json};
use stile_engine::model::{Mode, PolicyId, member};
use stile_engine::policy::PolicySet;
use stile_lang::text::shortened;

use crate::findings::rating;
use crate::{Finding, Outcome, Pass, Scanned, Subject};

pub(crate) const API_VERSION: &str = "wgpolicyk8s.io/v1alpha2";
/// The label and its value, by which Stile knows its own reports.
pub(crate) const OWN_LABEL: (&str, &str) = ("app.kubernetes.io/managed-by", "stile");
pub(crate) const NAME_PREFIX: &str = "stile-";

const RESULTS: [&str; 5] = ["pass", "fail", "warn", "error", "skip"];
const MAX_MESSAGE_BYTES: usize = 1 << 10;
const MAX_RESULTS_BYTES: usize = 32 << 10;

/// A PolicyReport, or a ClusterPolicyReport for an object with no namespace. Its summary counts every
/// result, even if not all of them fit.
pub fn policy_report(scanned: &Scanned, policies: &PolicySet, time: SystemTime) -> Value {
    let (subject, seconds) =
        (&scanned.subject, time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
    let mut bytes = 0;
    // The findings come first and then the waivers, so that it is passes that are left out.
    let (waived, passed): (Vec<_>, Vec<_>) = scanned.passes.iter().partition(|pass| pass.waiver.is_some());
    let entries = scanned.findings.iter().map(Entry::of_finding);
    let entries: Vec<_> = entries.chain(waived.into_iter().chain(passed).map(Entry::of_pass)).collect();
    let results = entries.iter().map(|entry| entry.to_result(policies, seconds));
    let results = Vec::from_iter(results.take_while(|result| {
        bytes += result.to_string().len();
        bytes <= MAX_RESULTS_BYTES
    }));
    let count = |result: &str| entries.iter().filter(|entry| entry.result == result).count();
    let summary: Map<_, _> =
        RESULTS.into_iter().map(|result| (result.to_owned(), count(result).into())).collect();
    let omitted = entries.len() - results.len();
    let Subject { api_version, kind, name, uid, namespace, .. } = subject;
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
        "summary": summary,
        "results": results,
    })
}

/// A finding or a pass, in a report's terms.
struct Entry<'a> {
    policy: &'a PolicyId,
    rule: &'a str,
    result: &'static str,
    message: String,
    outcome: Option<Outcome>,
    properties: &'a [(&'static str, String)],
}

impl<'a> Entry<'a> {
    fn of_finding(finding: &'a Finding) -> Self {
        let (result, message) = match finding.outcome {
            Outcome::Deny | Outcome::Audit if finding.mode == Some(Mode::Warn) => ("warn", finding.detail()),
            Outcome::Deny | Outcome::Audit => ("fail", finding.detail()),
            Outcome::Error => ("error", finding.detail()),
            Outcome::Change => ("warn", finding.effect()),
        };
        Self {
            policy: &finding.policy,
            rule: &finding.rule,
            result,
            message,
            outcome: Some(finding.outcome),
            properties: &finding.properties,
        }
    }

    fn of_pass(Pass { policy, rule, waiver }: &'a Pass) -> Self {
        let (result, message) =
            waiver.as_ref().map_or(("pass", String::new()), |it| ("skip", format!("waived by {it}")));
        Self { policy, rule, result, message, outcome: None, properties: &[] }
    }

    fn to_result(&self, policies: &PolicySet, seconds: u64) -> Value {
        let rating = rating(policies, self.policy, self.rule);
        let given = |text: &str| (!text.is_empty()).then(|| shortened(text, MAX_MESSAGE_BYTES).into_owned());
        let common = [
            ("outcome", json!(self.outcome)),
            ("policyKind", json!(self.policy.kind)),
            ("mode", json!(rating.and_then(|rating| rating.mode))),
        ];
        let properties =
            common.into_iter().chain(self.properties.iter().map(|(key, text)| (*key, json!(text))));
        without_nulls(json!({
            "source": "stile",
            "policy": self.policy.qualified_name(),
            "rule": given(self.rule),
            "result": self.result,
            "message": given(&self.message),
            "severity": rating.and_then(|rating| rating.severity),
            "category": rating.and_then(|rating| given(rating.category.as_ref()?)),
            "scored": true,
            "timestamp": {"seconds": seconds, "nanos": 0},
            "properties": without_nulls(properties.collect()),
        }))
    }
}

/// Whether a report has any result but passes and waivers.
pub(crate) fn has_findings(report: &Value) -> bool {
    let count = |result| member(member(report, "summary"), result).as_u64();
    ["fail", "warn", "error"].into_iter().any(|result| count(result) > Some(0))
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
