//! Reads a file as text, whichever editor or shell wrote it.

use std::io::Read;
use std::path::Path;

use crate::Error;

/// How a path is named in messages.
pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The text of a file, or of standard input for `-`. It is UTF-8, unless a byte order mark says that it is UTF-16.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = if path == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    let bytes = bytes.map_err(|cause| Error::of_file(display_name(path), cause))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
        let cause = "this is not UTF-8 or UTF-16 text; save the file as UTF-8";
        return Err(Error::at_line(display_name(path), line, cause));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into_owned() })
}
