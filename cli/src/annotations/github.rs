//! The workflow commands with which GitHub Actions annotates a line of a pull request.

use stile_scan::visible;

use super::{Annotation, Level, path_of};

/// One line, whatever the texts hold, so that none of them can start a command of its own.
pub(crate) fn command(annotation: &Annotation) -> String {
    let level = match annotation.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let place = annotation.marks_in_files().next().map(|mark| {
        let file = property(&path_of(mark).to_string_lossy());
        format!("file={file},line={},col={},", mark.position.line, mark.position.column)
    });
    let (place, title) = (place.unwrap_or_default(), property(&annotation.rule));
    format!("::{level} {place}title={title}::{}\n", data(&annotation.text()))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").split('\n').map(visible).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
