//! The difference between two objects, as people read it.

use serde_json::Value;
use similar::TextDiff;

use crate::output::{CYAN, GREEN, Paint, RED};

/// The lines of a unified diff of their YAML, without the two that name the files.
pub(crate) fn lines(before: &Value, after: &Value, paint: Paint) -> Vec<String> {
    let (before, after) = (stile_yaml::to_string(before), stile_yaml::to_string(after));
    let line = |line: &str| match line.chars().next() {
        Some('-') => paint.with(RED, line),
        Some('+') => paint.with(GREEN, line),
        Some('@') => paint.with(CYAN, line),
        _ => line.to_owned(),
    };
    TextDiff::from_lines(&before, &after).unified_diff().to_string().lines().map(line).collect()
}
