//! Runs the parser of the `cel` crate.

use cel::common::ast::SourceInfo;
use cel::{Env, IdedExpr, ParseError};
use stile_lang::{SourceDiagnostic, Span, tally};

use super::Result;

/// The API server's limit on the characters of an expression.
const MAX_CHARACTERS: usize = 100_000;

/// Parsing one byte takes at worst as long as filling this many.
const WORK_PER_BYTE: usize = 64;

/// The tree, in which macros are still plain calls, and where each of its nodes is.
pub(super) fn parse(source: &str) -> Result<(IdedExpr, SourceInfo)> {
    if source.trim().is_empty() {
        return Err(SourceDiagnostic::new("the expression is empty"));
    }
    if source.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(SourceDiagnostic::new(format!(
            "the expression has more than {MAX_CHARACTERS} characters"
        )));
    }
    tally::add(source.len() * WORK_PER_BYTE);
    let parser = Env::default().parser().enable_optional_syntax(true).enable_ident_escape_syntax(true);
    parser.parse_with_source_info(source).map_err(|errors| {
        errors
            .errors
            .first()
            .map_or_else(|| SourceDiagnostic::new("syntax error"), |error| worded(error, source))
    })
}

fn worded(error: &ParseError, source: &str) -> SourceDiagnostic {
    // The parser lists every token that could have come, by the names of its grammar.
    let cause =
        error.msg.trim_start_matches("Syntax error: ").split(" expecting {").next().unwrap_or_default();
    let cause = cause.lines().next().unwrap_or_default().replace("'<EOF>'", "at the end");
    let (Ok(line @ 1..), Ok(column)) = (usize::try_from(error.pos.0), usize::try_from(error.pos.1)) else {
        return SourceDiagnostic::new("the expression is nested too deeply");
    };
    let start: usize = source.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let rest = source.get(start..).unwrap_or_default();
    let offset = start + rest.chars().take(column.saturating_sub(1)).map(char::len_utf8).sum::<usize>();
    let cause = stile_lang::text::shortened(&cause, 200);
    SourceDiagnostic::at(Span::new(offset, offset + 1), format!("syntax error: {cause}"))
}
