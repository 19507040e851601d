//! What goes wrong in files that people type and paste, in words that name the cause, and the corners of YAML in
//! which kubectl's parser would make another object of a file than this one.

use std::ops::Range;

use crate::read::Error;

const TAB: &str = "a tab cannot indent YAML; use spaces";

/// YAML 1.1, and so kubectl, ends a line at three more characters. An editor shows none of them as that.
pub(crate) fn ensure_plain_line_ends(text: &str) -> Result<(), Error> {
    let mut found = text.match_indices(['\u{85}', '\u{2028}', '\u{2029}']);
    match (!text.is_ascii()).then(|| found.next()).flatten() {
        Some((offset, character)) => {
            let code = character.chars().next().map_or(0, u32::from);
            let message = format!(
                "kubectl takes the character U+{code:04X} for the end of a line; remove it, or write \\u{code:04X} in double quotes"
            );
            Err(Error::in_text(text, offset, message))
        }
        None => Ok(()),
    }
}

/// The parser's error, or else the mistake on its line that led to it.
pub(crate) fn explain(text: &str, error: Error) -> Error {
    let start = line_start(text, error.offset);
    let (before, rest) = text.split_at(start);
    let line = rest.lines().next().unwrap_or_default();
    let content = line.trim_start_matches(' ');
    let cause = if line.contains('\0') {
        "this is not UTF-8 text; save the file as UTF-8"
    } else if content.starts_with('\t') {
        TAB
    } else if content.starts_with("```") {
        "this is the fence of a Markdown code block; remove the line"
    } else if ["<<<<<<< ", "=======", ">>>>>>> "].iter().any(|mark| line.starts_with(mark)) {
        "this is the mark of a merge conflict; resolve it"
    } else if content.starts_with("{{") {
        "this looks like a template; render it first, as `helm template` does"
    } else {
        // A key with no space after it is only noticed on the next line.
        let starts = [line_start(text, before.trim_end().len()), start];
        return starts.into_iter().find_map(|start| odd_space(text, start)).unwrap_or(error);
    };
    Error::in_text(text, start + line.len() - content.len(), cause)
}

/// Refuses the unquoted scalar at these bytes, if it is not what it looks like.
pub(crate) fn check_plain(text: &str, bytes: Range<usize>, is_in_flow: bool) -> Result<(), Error> {
    let (written, after) =
        (text.get(bytes.clone()).unwrap_or_default(), text.get(bytes.end..).unwrap_or_default());
    let refuse = |message: &str| Err(Error::in_text(text, bytes.start, message));
    if is_in_flow && written.starts_with('?') {
        return refuse("between brackets or braces, kubectl does not take `?` for text; quote the value");
    }
    if is_in_flow && [":,", ":]", ":}"].iter().any(|end| after.starts_with(end)) {
        return refuse(
            "kubectl takes this colon for part of the text; put a space after it, or quote the text",
        );
    }
    let is_suspect = !is_in_flow && !written.is_ascii();
    is_suspect.then(|| odd_space(text, line_start(text, bytes.start))).flatten().map_or(Ok(()), Err)
}

/// Refuses a tab before the block map or list that starts here. YAML 1.2 allows one after the spaces.
pub(crate) fn check_indentation(text: &str, offset: usize) -> Result<(), Error> {
    match text.get(..offset).unwrap_or_default().trim_end_matches(' ').strip_suffix('\t') {
        Some(before) => Err(Error::in_text(text, before.len(), TAB)),
        None => Ok(()),
    }
}

/// A no-break space or the like, as a web page leaves it, in the indentation of a line or after its key.
fn odd_space(text: &str, line_start: usize) -> Option<Error> {
    let line = text.get(line_start..)?.lines().next()?;
    let (offset, space) = line.char_indices().find(|(_, it)| it.is_whitespace() && !it.is_ascii())?;
    let before = line.get(..offset)?.trim_start_matches([' ', '-']);
    let is_key = before.ends_with(':') && !before.contains([' ', '"', '\'', '#']);
    let name = if space == '\u{a0}' { "a no-break space" } else { "a special space" };
    let message =
        format!("this is {name} (U+{:04X}), which YAML takes for text; type a plain space", u32::from(space));
    (before.is_empty() || is_key).then(|| Error::in_text(text, line_start + offset, message))
}

fn line_start(text: &str, offset: usize) -> usize {
    text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1)
}
