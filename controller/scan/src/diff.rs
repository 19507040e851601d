//! The difference between an object and what the policies would make of it.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde_json::Value;
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::group_diff_ops;
use stile_lang::text::shortened;

const MAX_BYTES: usize = 64 << 10;
const CONTEXT_LINES: usize = 3;
/// After this the diff is still right, but longer than it need be.
const TIME_TO_COMPARE: Duration = Duration::from_secs(1);

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The hunks, or none if nothing differs that is shown.
pub(crate) fn hunks(before: Value, after: Value) -> Option<String> {
    let diff = unified_diff(&without_bookkeeping(before), &without_bookkeeping(after));
    Some(shortened(&diff, MAX_BYTES).into_owned()).filter(|hunks| !hunks.is_empty())
}

/// A unified diff of the YAML of two objects, without the two lines that name the files. Null stands for no object.
pub fn unified_diff(before: &Value, after: &Value) -> String {
    let texts =
        [before, after].map(|it| if it.is_null() { String::new() } else { stile_yaml::to_string(it) });
    let [old, new] = texts.each_ref().map(|text| Vec::from_iter(text.lines()));
    let mut edits = Compact::new(Replace::new(Capture::new()), &old, &new);
    let deadline = Some(Instant::now() + TIME_TO_COMPARE);
    let Ok(()) = myers::diff_deadline(&mut edits, &old, 0..old.len(), &new, 0..new.len(), deadline);
    let mut diff = String::new();
    for hunk in group_diff_ops(edits.into_inner().into_inner().into_ops(), CONTEXT_LINES) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old_lines = line_range(first.old_range().start..last.old_range().end);
        let new_lines = line_range(first.new_range().start..last.new_range().end);
        diff += &format!("@@ -{old_lines} +{new_lines} @@\n");
        for change in hunk.iter().flat_map(|edit| edit.iter_changes(&old, &new)) {
            diff += &format!("{}{}\n", change.tag(), change.value());
        }
    }
    diff
}

/// Lines as the head of a hunk names them. An empty range names the line before it.
fn line_range(lines: Range<usize>) -> String {
    let first = lines.start + usize::from(!lines.is_empty());
    if lines.len() == 1 { first.to_string() } else { format!("{first},{}", lines.len()) }
}

/// kubectl's copy of the object would repeat every change on one long line.
fn without_bookkeeping(mut object: Value) -> Value {
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        metadata.shift_remove("managedFields");
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
            && annotations.shift_remove(LAST_APPLIED).is_some()
            && annotations.is_empty()
        {
            metadata.shift_remove("annotations");
        }
    }
    object
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn changes_that_are_far_apart_each_get_a_hunk() {
        let before = json!([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
        assert_eq!(
            unified_diff(&before, &json!([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 99])),
            "@@ -1,3 +1,4 @@\n+- 0\n - 1\n - 2\n - 3\n@@ -7,5 +8,4 @@\n - 7\n - 8\n - 9\n-- 10\n-- 11\n+- 99\n"
        );
        assert_eq!(unified_diff(&json!({}), &json!({"a": 1})), "@@ -1 +1 @@\n-{}\n+a: 1\n");
        assert_eq!(unified_diff(&Value::Null, &json!({"a": 1})), "@@ -0,0 +1 @@\n+a: 1\n");
        assert_eq!(unified_diff(&before, &before), "");
    }
}
