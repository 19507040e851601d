//! Refuses a text that would take handlebars' parser, which is recursive, too deep or too long.

use stile_lang::{SourceDiagnostic, Span};

const MAX_BYTES: usize = 128 << 10;
/// The most expressions that a template may have. Finding the line and the column of each takes a pass over the text
/// before it.
const MAX_TAGS: usize = 2_000;
const MAX_BLOCK_DEPTH: usize = 16;
const MAX_BRACKETS_IN_A_TAG: usize = 32;
/// The most uses of `else` in a template. Each may nest a block, and each takes a sketch of its own.
const MAX_ELSES: usize = 64;
const MAX_SKETCHED_BYTES: usize = 2 << 20;

pub(super) fn check(source: &str) -> Result<(), SourceDiagnostic> {
    if source.len() > MAX_BYTES {
        return Err(SourceDiagnostic::new(format!(
            "the limit of {MAX_BYTES} bytes for a template was exceeded"
        )));
    }
    if let Some(start) = source.find(super::MARKS) {
        return Err(SourceDiagnostic::at(Span::new(start, start), "U+E010 and U+E011 may not be used"));
    }
    let (mut depth, mut elses, mut tags) = (0_usize, 0, 0);
    for (start, _) in source.match_indices("{{") {
        let (before, tag) = source.split_at(start);
        let backslashes = before.len() - before.trim_end_matches('\\').len();
        if backslashes == 1 {
            continue;
        }
        tags += 1;
        let inside =
            tag.trim_start_matches(|character: char| "{~".contains(character) || character.is_whitespace());
        depth = depth
            .saturating_add(inside.starts_with('#').into())
            .saturating_sub(inside.starts_with('/').into());
        elses += usize::from(inside.starts_with("else") || inside.starts_with('^'));
        let (limit, what) = if tags > MAX_TAGS {
            (MAX_TAGS, "expressions")
        } else if depth > MAX_BLOCK_DEPTH {
            (MAX_BLOCK_DEPTH, "blocks inside each other")
        } else if elses > MAX_ELSES {
            (MAX_ELSES, "uses of `else`")
        } else if (elses + 1) * source.len() > MAX_SKETCHED_BYTES {
            (MAX_SKETCHED_BYTES, "for a template's bytes times its branches")
        } else if !inside.starts_with('!') && brackets(inside) > MAX_BRACKETS_IN_A_TAG {
            (MAX_BRACKETS_IN_A_TAG, "brackets in an expression")
        } else {
            continue;
        };
        return Err(SourceDiagnostic::at(
            Span::new(start, start + 2),
            format!("the limit of {limit} {what} was exceeded"),
        ));
    }
    Ok(())
}

/// How many brackets are opened before the tag ends, counted until there are too many.
fn brackets(tag: &str) -> usize {
    let (mut opened, mut braces, mut quote, mut characters) = (0, 0, None, tag.chars());
    while let Some(character) = characters.next().filter(|_| opened <= MAX_BRACKETS_IN_A_TAG) {
        match (quote, character) {
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '[') => opened += 1,
            (None, '{') => (opened, braces) = (opened + 1, braces + 1),
            (None, '}') if braces == 0 => break,
            (None, '}') => braces -= 1,
            (None, _) => {}
        }
    }
    opened
}
