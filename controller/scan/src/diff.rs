//! The difference between an object and what the policies would make of it.

use std::time::Duration;

use serde_json::Value;
use similar::TextDiff;
use stile_lang::text::shortened;

const MAX_BYTES: usize = 64 << 10;
/// After this the diff is still right, but longer than it need be.
const TIME_TO_COMPARE: Duration = Duration::from_secs(1);

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The hunks, or none if nothing differs that is shown.
pub(crate) fn hunks(before: Value, after: Value) -> Option<String> {
    let [before, after] = [before, after].map(|object| stile_yaml::to_string(&without_bookkeeping(object)));
    let diff = TextDiff::configure().timeout(TIME_TO_COMPARE).diff_lines(&before, &after);
    Some(shortened(&diff.unified_diff().to_string(), MAX_BYTES).into_owned())
        .filter(|hunks| !hunks.is_empty())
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
