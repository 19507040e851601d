//! Why an input cannot be read.

use crate::Mark;

/// An error about a file. It displays as `FILE: CAUSE`, with the line and the column where they are known.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{file}{position}: {cause}")]
pub struct Error {
    /// The name of the file or the folder.
    pub file: String,
    /// The position is empty, `:LINE` or `:LINE:COLUMN`.
    position: String,
    /// What is wrong.
    pub cause: String,
}

impl Error {
    /// About a file or a folder as a whole.
    pub fn of_file(file: impl ToString, cause: impl ToString) -> Self {
        Self { file: file.to_string(), position: String::new(), cause: cause.to_string() }
    }

    pub(crate) fn at_line(file: impl ToString, line: usize, cause: impl ToString) -> Self {
        Self { position: format!(":{line}"), ..Self::of_file(file, cause) }
    }
}

/// Why a document is not YAML or JSON.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    /// The characters at which parsing failed.
    pub mark: Mark,
    /// Why parsing failed.
    pub message: String,
}

impl From<SyntaxError> for Error {
    fn from(SyntaxError { mark, message }: SyntaxError) -> Self {
        Self { file: mark.file, position: format!(":{}", mark.position), cause: message }
    }
}
