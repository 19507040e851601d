//! Runs the parser of the `cel` crate.

use cel::common::ast::SourceInfo;
use cel::{Env, IdedExpr, ParseError};
use stile_lang::text::shortened;
use stile_lang::{SourceDiagnostic, tally};

use super::Result;
use super::tokens::{self, Scanned, syntax_error};
use crate::error::MAX_QUOTED;

/// The API server's limit on the characters of an expression.
const MAX_CHARACTERS: usize = 100_000;
/// How deeply brackets and operators may nest. Each link of a chain such as `a + b + c` or `a.b.c` is a level.
const MAX_LEVELS: u16 = 100;

/// The parser takes as long for a token as up to 256 steps do, and work at load counts as memory.
const WORK_PER_TOKEN: usize = 1024;

/// What the parser gives.
pub(super) struct Parsed {
    /// The tree, in which macros are still plain calls.
    pub(super) tree: IdedExpr,
    /// Where each node's token is.
    pub(super) offsets: SourceInfo,
    /// The expression with spaces for its comments.
    pub(super) text: String,
}

pub(super) fn parse(source: &str) -> Result<Parsed> {
    if source.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(SourceDiagnostic::new(format!(
            "the expression has more than {MAX_CHARACTERS} characters"
        )));
    }
    let Scanned { text, count } = tokens::scan(source)?;
    if count == 0 {
        return Err(SourceDiagnostic::new("the expression is empty"));
    }
    tally::add(count * WORK_PER_TOKEN + 2 * source.len());
    if tally::is_spent() {
        return Err(SourceDiagnostic::new("no memory is left for this expression"));
    }
    let parser = Env::default().parser().max_recursion_depth(MAX_LEVELS).error_recovery_limit(0);
    match parser.enable_optional_syntax(true).enable_ident_escape_syntax(true).parse_with_source_info(&text) {
        Ok((tree, offsets)) => Ok(Parsed { tree, offsets, text }),
        // An error of the grammar has no node, and is the cause of any others.
        Err(errors) => Err(match errors.errors.iter().min_by_key(|error| error.expr_id != 0) {
            Some(error) => worded(error, &text),
            None => syntax_error(0, "the expression cannot be read"),
        }),
    }
}

fn worded(error: &ParseError, text: &str) -> SourceDiagnostic {
    let [line, column] = [error.pos.0, error.pos.1].map(|count| usize::try_from(count - 1).unwrap_or(0));
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let before = text.get(start..).unwrap_or_default().chars().take(column);
    let offset = start + before.map(char::len_utf8).sum::<usize>();
    // The parser's errors have no kinds, so only its words tell this one from the others.
    if error.msg.contains("Recursion limit of") {
        return SourceDiagnostic::new(format!("the expression nests more than {MAX_LEVELS} levels deep"));
    }
    match tokens::first(text.get(offset..).unwrap_or_default()) {
        // What follows a colon is a dump of the parser's own types.
        _ if error.expr_id != 0 => syntax_error(offset, error.msg.split(':').next().unwrap_or_default()),
        Ok(".") => syntax_error(offset, "the name of a field must follow this `.`"),
        Ok(token) => {
            let first_line = token.lines().next().unwrap_or_default();
            syntax_error(offset, &format!("unexpected `{}`", shortened(first_line, MAX_QUOTED)))
        }
        Err(_) if offset < text.len() => syntax_error(offset, "this cannot come here"),
        Err(_) => syntax_error(text.trim_end().len(), "the expression ends too soon"),
    }
}
