//! `$(./../other)`: a text that stands for another field of the same rule. It is settled once, at load.

use serde_json::Value;
use stile_dialect::Findings;
use stile_lang::tally;

use crate::pattern::without_anchor;

pub(super) fn resolve(rule: &mut Value, field: &str, findings: &mut Findings) {
    if rule.to_string().contains("$(") {
        Resolver { rule: &rule.clone(), findings }.visit(rule, &mut Vec::new(), field);
    }
}

struct Resolver<'r> {
    rule: &'r Value,
    findings: &'r mut Findings,
}

impl Resolver<'_> {
    fn visit(&mut self, value: &mut Value, path: &mut Vec<String>, field: &str) {
        let is_cel = *path == ["celPreconditions"] || *path == ["validate", "cel"];
        let mut visit = |member: &mut Value, segment: String, field: String| {
            path.push(segment);
            self.visit(member, path, &field);
            path.pop();
        };
        match value {
            // In CEL, `$(` is plain text.
            _ if is_cel => {}
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    visit(item, index.to_string(), format!("{field}[{index}]"));
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    visit(member, without_anchor(key).to_owned(), format!("{field}.{key}"));
                }
            }
            Value::String(text) => {
                *text = self.findings.accept(field, fill(text, path, self.rule)).unwrap_or_default()
            }
            _ => {}
        }
    }
}

fn fill(text: &str, path: &[String], rule: &Value) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("$(") {
        // A path may have anchors in it, so it runs to the last bracket before any space.
        let reference =
            after.split([' ', '\n']).next().and_then(|word| word.rsplit_once(')')).map(|(inside, _)| inside);
        rest = after;
        match (before.strip_suffix('\\'), reference.filter(|inside| !inside.is_empty())) {
            (Some(before), Some(_)) => filled.extend([before, "$("]),
            (_, None) => filled.extend([before, "$("]),
            (None, Some(reference)) => {
                let value = find(reference, path, rule).ok_or_else(|| {
                    format!("`$({reference})` names no text in this rule; for Kubernetes' own `$(VAR)`, write `\\$(VAR)`")
                })?;
                // The rule is copied for controllers, and each copy again while it is compiled.
                tally::add(8 * value.len());
                filled.extend([before, if tally::is_spent() { "" } else { &value }]);
                rest = after.split_at(reference.len() + 1).1;
            }
        }
    }
    Ok(filled + rest)
}

/// The text that a reference leads to, after the operator that it may start with.
fn find(reference: &str, from: &[String], rule: &Value) -> Option<String> {
    let target = reference.trim_start_matches(['<', '>', '=', '!']);
    let mut path: Vec<_> =
        if target.starts_with('/') { Vec::new() } else { from.iter().map(String::as_str).collect() };
    for segment in target.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(path.pop()),
            segment => path.push(without_anchor(segment)),
        }
    }
    let value = path.iter().try_fold(rule, |value, segment| match value {
        Value::Array(items) => items.get(segment.parse::<usize>().ok()?),
        value => value
            .as_object()?
            .iter()
            .find(|(key, _)| without_anchor(key) == *segment)
            .map(|(_, member)| member),
    })?;
    let text = value.as_str().map(str::to_owned).or(value.as_number().map(ToString::to_string))?;
    Some(format!("{}{text}", reference.strip_suffix(target)?))
}
