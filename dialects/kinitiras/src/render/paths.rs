//! The two notations for a path into a referenced document, and the placeholders in a reference's texts.

use stile_engine::object::patch::unescape;

use super::selectors::keys;
use crate::normalized::{Segment, Text, TextPart};

/// `/spec/containers/0/name` if it has a slash outside double quotes, and otherwise `spec.containers[0].name`.
pub(super) fn path(text: &str) -> Result<Vec<Segment>, String> {
    let mut is_quoted = false;
    let pieces: Vec<_> = text
        .split(|character| {
            is_quoted ^= character == '"';
            character == '/' && !is_quoted
        })
        .collect();
    match pieces.as_slice() {
        _ if is_quoted => Err("a double quote is not closed".to_owned()),
        _ if text.trim_matches('/').trim().is_empty() => Err("is required".to_owned()),
        [dotted] => dotted_path(dotted.trim()),
        _ => {
            let (start, end) = (
                pieces.iter().position(|piece| !piece.is_empty()),
                pieces.iter().rposition(|piece| !piece.is_empty()),
            );
            pieces
                .get(start.unwrap_or(0)..=end.unwrap_or(0))
                .unwrap_or_default()
                .iter()
                .copied()
                .map(slash_segment)
                .collect()
        }
    }
}

fn slash_segment(text: &str) -> Result<Segment, String> {
    match quoted(text) {
        Some((key, "")) => Ok(Segment::Key(key.to_owned())),
        _ if text.is_empty() => Err("has two slashes in a row".to_owned()),
        _ => {
            let (key, by_dots) = (unescape(text), |key: &str| {
                key.split('.').map(|key| Segment::Key(key.to_owned())).collect()
            });
            Ok(Segment::Loose(key.clone(), dotted_path(&key).unwrap_or_else(|_| by_dots(&key))))
        }
    }
}

fn dotted_path(whole: &str) -> Result<Vec<Segment>, String> {
    let unreadable = |rest: &str| {
        format!("cannot be read from `{rest}` on; put a key that is not one word in double quotes")
    };
    let (mut segments, mut rest) = (Vec::new(), whole);
    while !rest.is_empty() {
        let step = match rest.strip_prefix('[') {
            Some(inside) if !segments.is_empty() => bracketed(inside),
            _ if segments.is_empty() => member(rest),
            _ => rest.strip_prefix('.').and_then(member),
        };
        let (segment, after) = step.ok_or_else(|| unreadable(rest))?;
        segments.push(segment);
        rest = after;
    }
    Ok(segments)
}

fn member(text: &str) -> Option<(Segment, &str)> {
    let end = text
        .find(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '$'))
        .unwrap_or(text.len());
    let word =
        Some(text.split_at(end)).filter(|(word, _)| word.starts_with(|first: char| !first.is_ascii_digit()));
    quoted(text).or(word).map(|(key, rest)| (Segment::Key(key.to_owned()), rest))
}

fn bracketed(text: &str) -> Option<(Segment, &str)> {
    if let Some((key, rest)) = quoted(text) {
        return Some((Segment::Key(key.to_owned()), rest.strip_prefix(']')?));
    }
    let (digits, rest) = text.split_once(']')?;
    Some((Segment::Index(digits.trim().parse().ok()?), rest))
}

/// What is between the double quotes that `text` starts with, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('"')?.split_once('"')
}

/// A text in which `{{a.b}}` stands for a string of the object.
pub(super) fn with_placeholders(mut text: &str) -> Result<Text, String> {
    let mut parts = Vec::new();
    let literal = |text: &str| (!text.is_empty()).then(|| TextPart::Literal(text.to_owned()));
    while let Some((before, (path, after))) =
        text.split_once("{{").and_then(|(before, rest)| Some((before, rest.split_once("}}")?)))
    {
        if path.trim().is_empty() {
            return Err("has an empty placeholder".to_owned());
        }
        parts.extend(literal(before).into_iter().chain([TextPart::Field(keys(path.trim()))]));
        text = after;
    }
    parts.extend(literal(text));
    Ok(Text(parts))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_notations_are_read() {
        let read = |text| {
            path(text).map(|segments| format!("{segments:?}").replace('"', "")).unwrap_or_else(|error| error)
        };
        assert_eq!(
            read(r#"/a/0/"b/c"/d~1e.f/g[1]//"#),
            "[Loose(a, [Key(a)]), Loose(0, [Key(0)]), Key(b/c), Loose(d/e.f, [Key(d/e), Key(f)]), Loose(g[1], [Key(g), Index(1)])]"
        );
        assert_eq!(read(r#"a[10]."b-c/d"["e.f"].$g"#), "[Key(a), Index(10), Key(b-c/d), Key(e.f), Key($g)]");
        assert!(read("labels.part-of").starts_with("cannot be read from `-of` on"));
        for unreadable in ["", "/", "a//b", "a..b", ".a", "a.", "a.0", "[0]", "a[-1]", "a[", "a.\"b"] {
            assert!(path(unreadable).is_err(), "{unreadable}");
        }
    }
}
