//! From text to a [`Program`], in three passes: [`prescan`] checks the words and the nesting, the `gotmpl`
//! crate builds the tree, and [`lower`] resolves its names.

mod literal;
mod lower;
mod prescan;

use gotmpl::TemplateError;
use gotmpl::parse::Parser;
use stile_lang::{SourceDiagnostic, Span};

use crate::Options;
use crate::program::Program;

pub(crate) fn compile(source: &str, options: Options<'_>) -> Result<Program, SourceDiagnostic> {
    let prescanned = prescan::prescan(source, options.index_shorthand.is_some())?;
    let (main, defines) = Parser::new(&prescanned.masked, "{{", "}}")
        .and_then(Parser::parse)
        .map_err(|error| syntax_error(&error, &prescanned.masked))?;
    lower::lower(source, &prescanned, options, &main, &defines)
}

fn syntax_error(error: &TemplateError, masked: &str) -> SourceDiagnostic {
    let (TemplateError::Parse { col, message, .. } | TemplateError::Lex { col, message, .. }) = error else {
        return SourceDiagnostic::new(error.to_string());
    };
    // The masked text is one line.
    let at = masked.char_indices().nth(col.saturating_sub(1)).map_or(masked.len(), |(at, _)| at);
    let message = match message.as_str() {
        "empty command" => "expected a value here",
        _ if message.starts_with("expected closing delimiter") => "expected `}}` here",
        _ if message.starts_with("expected RightParen") => "expected `)` here",
        other => other,
    };
    SourceDiagnostic::at(Span::new(at, at + 1), message)
}
