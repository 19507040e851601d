//! Templates, through the public API.

#![cfg(test)]

mod api;
mod cases;
mod limits;
mod properties;

use std::time::{Duration, UNIX_EPOCH};

use stile_gotemplate::{Context, Environment, Options, Template};
use stile_lang::{Budget, SourceDiagnostic};

fn render(source: &str, context: Context<'_>, budget: &Budget) -> Result<String, SourceDiagnostic> {
    let options = Options { index_shorthand: matches!(context, Context::Record(_)).then_some("Keys") };
    let environment = Environment { now: UNIX_EPOCH + Duration::from_secs(1_700_000_000) };
    Template::compile(source, options)?.render(context, &environment, budget)
}
