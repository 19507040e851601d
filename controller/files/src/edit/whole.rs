//! Writes all the documents of a file back into its text.

use serde_json::{Value, json};
use stile_yaml::Document;

use super::{Change, set};
use crate::File;

impl File {
    /// Gives the file's text with `values` in place of its `documents`. Only what differs is written anew.
    pub fn rewritten(&self, documents: &[Document], values: &[Value]) -> String {
        let start = |document: &Document| {
            let before = self.text().get(..document.offset).unwrap_or_default().trim_end_matches(' ');
            before.strip_suffix("---").unwrap_or(before).len()
        };
        let bounds: Vec<_> = documents.iter().map(start).chain([self.text().len()]).collect();
        let starts = [0].into_iter().chain(bounds.iter().copied());
        let mut pieces =
            starts.zip(&bounds).map(|(start, end)| self.text().get(start..*end).unwrap_or_default());
        let mut text = pieces.next().unwrap_or_default().to_owned();
        // Each is edited alone, so that one that is hard to edit does not have the whole file read again.
        for (piece, (document, value)) in pieces.zip(documents.iter().zip(values)) {
            if document.value == *value {
                text.push_str(piece);
            } else {
                text.push_str(&edited(piece, value));
            }
        }
        text
    }
}

fn edited(piece: &str, value: &Value) -> String {
    let is_json = piece.trim_start().starts_with(['{', '[']);
    let put = |text: &str, value| set(text, &[&Change { document: 0, pointer: "", value }], is_json);
    let empty = json!({});
    put(piece, value)
        // Where an alias would repeat a change, emptying the document first takes its anchors away.
        .or_else(|| put(&put(piece, &empty)?, value))
        .unwrap_or_else(|| format!("---\n{}---\n", stile_yaml::to_string(value)))
}
