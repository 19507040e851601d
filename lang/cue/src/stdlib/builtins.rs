//! The functions that need no import, and the package `struct`.

use super::{Call, Package, function, test};
use crate::eval::Requirement;
use crate::eval::error::{AUTHORED, Outcome, Severity, recover};
use crate::eval::node::Source;
use crate::eval::value::Value;
use crate::kinds::Kinds;
use crate::syntax::ast::{Binary, Division};

pub(crate) static BUILTINS: Package = Package {
    path: "",
    constants: &[],
    functions: &[
        function("len", "v", len),
        function("close", "t", |c| Ok(unified(c, [Source::Closed(c.alloc(c.value(0)))]))),
        function("and", "l", |c| c.unification(c.site, c.elements(0)?.into_iter().map(Source::Value))),
        function("or", "l", or),
        function("div", "ii", |c| divide(c, Division::Div)),
        function("mod", "ii", |c| divide(c, Division::Mod)),
        function("quo", "ii", |c| divide(c, Division::Quo)),
        function("rem", "ii", |c| divide(c, Division::Rem)),
        function("error", "x", error),
        test("matchN", "vxl", match_n),
        test("matchIf", "vxxx", match_if),
    ],
};

pub(super) static STRUCT: Package = Package {
    path: "struct",
    constants: &[],
    functions: &[
        test("MinFields", "ti", |c| at_least(c, c.field_count(c.value(0))?, true)),
        test("MaxFields", "ti", |c| Ok((c.field_count(c.value(0))? as i64 <= c.int(1)?).into())),
    ],
};

/// Whether `count` reaches the second argument. Falling short is only incomplete for a validator of
/// something that may grow.
pub(super) fn at_least<'a>(c: &Call<'_, 'a>, count: usize, may_grow: bool) -> Outcome<'a> {
    let enough = count as i64 >= c.int(1)?;
    if !enough && may_grow && c.is_validator() {
        return Err(c.complaint(Severity::Incomplete, &format!("{count} is fewer than {}", c.int(1)?)));
    }
    Ok(enough.into())
}

fn unified<'a>(c: &Call<'_, 'a>, sources: impl IntoIterator<Item = Source<'a>>) -> Value<'a> {
    Value::Node(c.anonymous(c.site, sources))
}

fn len<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let value = c.value(0);
    match value.as_bytes() {
        Some(bytes) => Ok(bytes.len().into()),
        None if value.kinds() == Kinds::STRUCT => Ok(c.field_count(value)?.into()),
        None => c
            .items(value)?
            .map(|items| items.len().into())
            .ok_or_else(|| c.unfit(value, "a string, a list or a struct")),
    }
}

fn or<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let alternatives = c.slice(&c.elements(0)?)?;
    if alternatives.is_empty() {
        return Err(c.complaint(Severity::Incomplete, "the list is empty"));
    }
    Ok(unified(c, [Source::AnyOf(alternatives)]))
}

fn divide<'a>(c: &Call<'_, 'a>, division: Division) -> Outcome<'a> {
    c.binary(Binary::Integer(division), c.value(0), c.value(1))
}

fn error<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    match recover(c.force(c.value(0)))? {
        Some(message @ Value::String(_)) => c.refuse(AUTHORED, &[message]),
        _ => c.refuse("{source}", &[]),
    }
}

/// Whether `value` fits `schema`; if not, whether more data might change that.
fn fit<'a>(c: &Call<'_, 'a>, value: Value<'a>, schema: Value<'a>) -> Outcome<'a, Result<(), bool>> {
    match c.require(c.against(value, schema), Requirement::Final) {
        Ok(()) => Ok(Ok(())),
        Err(fault) if fault.is_recoverable() => Ok(Err(!fault.is_fatal())),
        Err(fault) => Err(fault),
    }
}

/// Whether the second argument, such as `>0`, allows `count`.
pub(super) fn allows_count<'a>(c: &Call<'_, 'a>, count: usize) -> Outcome<'a, bool> {
    Ok(fit(c, count.into(), c.value(1))?.is_ok())
}

fn only_as_validator<'a>(c: &Call<'_, 'a>) -> Outcome<'a, ()> {
    if c.is_validator() { Ok(()) } else { Err(c.error("it is a validator; unify it with the value")) }
}

fn match_n<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    only_as_validator(c)?;
    let (mut matched, mut undecided) = (0, 0);
    for schema in c.elements(2)? {
        match fit(c, c.value(0), schema)? {
            Ok(()) => matched += 1,
            Err(may_change) => undecided += usize::from(may_change),
        }
    }
    for count in matched..=matched + undecided {
        if !allows_count(c, count)? {
            continue;
        }
        if count == matched {
            return Ok(true.into());
        }
        return Err(c.complaint(Severity::Incomplete, &format!("{matched} of the schemas match")));
    }
    Err(c.error(&format!("{matched} of the schemas match")))
}

fn match_if<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    only_as_validator(c)?;
    let branch = if fit(c, c.value(0), c.value(1))?.is_ok() { 2 } else { 3 };
    c.require(c.against(c.value(0), c.value(branch)), Requirement::Final).map(|()| true.into())
}
