//! What an object's TTL label and its propagation annotation say.

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::api::ObjectMeta;
use stile_lang::go_time::{Time, parse_duration};

pub(super) const TTL_LABEL: &str = "cleanup.kyverno.io/ttl";
const PROPAGATION_ANNOTATION: &str = "cleanup.kyverno.io/propagation-policy";

/// The names of each unit, and its length as a multiple of one of Go's.
const UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "ns", 1),
    (&["us"], "us", 1),
    (&["ms"], "ms", 1),
    (&["s", "sec", "secs", "second", "seconds"], "s", 1),
    (&["m", "min", "mins", "minute", "minutes"], "m", 1),
    (&["h", "hr", "hour", "hours"], "h", 1),
    (&["d", "day", "days"], "h", 24),
    (&["w", "wk", "week", "weeks"], "h", 7 * 24),
];

/// When an object is to be deleted, and how.
#[derive(Debug, PartialEq)]
pub(super) struct Expiry {
    pub(super) at: Timestamp,
    pub(super) propagation: Option<&'static str>,
}

impl Expiry {
    /// None for an object without the label. The error says why an object with it is not deleted.
    pub(super) fn of(metadata: &ObjectMeta) -> Result<Option<Self>, String> {
        let Some(text) = metadata.labels.as_ref().and_then(|labels| labels.get(TTL_LABEL)) else {
            return Ok(None);
        };
        let after_creation = || metadata.creation_timestamp.as_ref()?.0.checked_add(duration(text)?).ok();
        let at = time(text).or_else(after_creation).ok_or_else(|| {
            format!(
                "the label {TTL_LABEL} is not a duration, such as 90m or 2d, nor a time, such as 2026-03-01 or \
                 2026-03-01T120000Z"
            )
        })?;
        // A slip in `Orphan` must not lead to the default, which deletes the dependents.
        let named = |given: &String| {
            let known = ["Foreground", "Background", "Orphan"].into_iter().find(|known| known == given);
            known.ok_or(format!(
                "the annotation {PROPAGATION_ANNOTATION} is not Foreground, Background or Orphan"
            ))
        };
        let given =
            metadata.annotations.as_ref().and_then(|annotations| annotations.get(PROPAGATION_ANNOTATION));
        Ok(Some(Self { at, propagation: given.map(named).transpose()? }))
    }
}

fn time(text: &str) -> Option<Timestamp> {
    let time =
        ["2006-01-02T150405Z", "2006-01-02"].into_iter().find_map(|layout| Time::parse(layout, text).ok())?;
    Timestamp::from_second(time.unix()).ok()
}

/// Every part of the text must be a number with a unit, or `1y2d` would count as two days.
fn duration(text: &str) -> Option<SignedDuration> {
    if text == "0" {
        return Some(SignedDuration::ZERO);
    }
    let (mut rest, mut total) = (text, 0_i64);
    loop {
        let (number, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let (name, after) =
            after.split_at(after.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(after.len()));
        // Whoever writes `6M` means months.
        let is_it = |known: &&str| known.eq_ignore_ascii_case(name) && name != "M";
        let (_, unit, factor) = UNITS.into_iter().find(|(names, ..)| names.iter().any(is_it))?;
        total = total.checked_add(parse_duration(&format!("{number}{unit}")).ok()?.checked_mul(factor)?)?;
        if after.is_empty() {
            return Some(SignedDuration::from_nanos(total));
        }
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn expiry(ttl: &str, propagation: Option<&str>) -> Result<Option<Expiry>, String> {
        let annotations = propagation.map(|value| json!({PROPAGATION_ANNOTATION: value}));
        let metadata = json!({"creationTimestamp": "2026-03-01T00:00:00Z", "labels": {TTL_LABEL: ttl}, "annotations": annotations});
        Expiry::of(&serde_json::from_value(metadata).unwrap())
    }

    #[test]
    fn a_duration_counts_from_creation_and_a_time_is_in_utc() {
        for (ttl, at) in [
            ("0", "2026-03-01T00:00:00Z"),
            ("90m", "2026-03-01T01:30:00Z"),
            ("1h30m10s", "2026-03-01T01:30:10Z"),
            ("1.5d", "2026-03-02T12:00:00Z"),
            ("1w2Days", "2026-03-10T00:00:00Z"),
            ("2027-01-31", "2027-01-31T00:00:00Z"),
            ("2020-01-31T123456Z", "2020-01-31T12:34:56Z"),
        ] {
            assert_eq!(
                expiry(ttl, None),
                Ok(Some(Expiry { at: at.parse().unwrap(), propagation: None })),
                "{ttl}"
            );
        }
        assert_eq!(expiry("1h", Some("Orphan")).unwrap().unwrap().propagation, Some("Orphan"));
        assert_eq!(Expiry::of(&ObjectMeta::default()), Ok(None));
    }

    #[test]
    fn what_is_only_partly_understood_deletes_nothing() {
        for ttl in
            ["", "10", "d", "10ay", "1y2d", "6M", "1month", "2d-x", "1h1", "never", "2026-02-30", "99999999w"]
        {
            assert!(expiry(ttl, None).is_err_and(|error| error.contains("not a duration")), "{ttl}");
        }
        assert!(expiry("1h", Some("orphan")).is_err_and(|error| error.contains("annotation")));
    }
}
