//! Lists. None of these changes the list that it is given.

use super::Param::{Any, Int, List as AnyList};
use super::call::{Call, Function, fault, fixed, variadic};
use super::compare::deep_equal;
use super::math::to_int;
use crate::Outcome;
use crate::heap::Heap;
use crate::value::{ItemType, List, Value};

const NIL: Value<'static> = Value::List(List::Nil(ItemType::Any));

pub(super) const FUNCTIONS: &[Function] = &[
    variadic("list tuple", &[Any], |c| c.list(ItemType::Any, c.rest(0))),
    fixed("append push mustAppend mustPush", &[AnyList, Any], |c| spliced(c, c.list_at(0).len())),
    fixed("prepend mustPrepend", &[AnyList, Any], |c| spliced(c, 0)),
    fixed("first mustFirst", &[AnyList], |c| Ok(c.list_at(0).get(0).unwrap_or(Value::Nil))),
    fixed("last mustLast", &[AnyList], |c| Ok(c.list_at(0).iter().next_back().unwrap_or(Value::Nil))),
    fixed("rest mustRest", &[AnyList], |c| {
        Ok(c.list_at(0).slice(1, c.list_at(0).len()).map_or(NIL, untyped))
    }),
    fixed("initial mustInitial", &[AnyList], |c| {
        Ok(c.list_at(0).len().checked_sub(1).and_then(|end| c.list_at(0).slice(0, end)).map_or(NIL, untyped))
    }),
    fixed("reverse mustReverse", &[AnyList], |c| c.list(ItemType::Any, c.list_at(0).iter().rev())),
    fixed("compact mustCompact", &[AnyList], |c| filter(c, |item, _| Ok(item.is_true(c)))),
    fixed("uniq mustUniq", &[AnyList], |c| {
        filter(c, |item, kept| Ok(!holds(c, kept.iter().copied(), item)?))
    }),
    variadic("without mustWithout", &[AnyList, Any], |c| {
        filter(c, |item, _| Ok(!holds(c, c.rest(1), item)?))
    }),
    fixed("has mustHas", &[Any, Any], |c| match c.any(1) {
        Value::Nil => Ok(Value::Bool(false)),
        Value::List(list) => holds(c, list.iter(), c.any(0)).map(Value::Bool),
        other => fault(format!("the last argument must be a list, not {}", other.describe())),
    }),
    variadic("slice mustSlice", &[AnyList, Any], slice),
    variadic("concat", &[AnyList], |c| {
        let items = (0..c.arguments.len()).flat_map(|position| c.list_at(position).iter());
        c.list(ItemType::Any, items).map(|all| if all.is_true(c) { all } else { NIL })
    }),
    fixed("chunk mustChunk", &[Int, AnyList], chunk),
];

fn untyped(list: List<'_>) -> Value<'_> {
    Value::List(if let List::Made(_, items) = list { List::Made(ItemType::Any, items) } else { list })
}

/// The list, with the second argument put in at `at`.
fn spliced<'a>(c: &Call<'a, '_>, at: usize) -> Outcome<Value<'a>> {
    let list = c.list_at(0);
    let item =
        |index: usize| list.get(index - usize::from(index > at)).filter(|_| index != at).unwrap_or(c.any(1));
    Ok(Value::List(List::Made(ItemType::Any, c.keep_all((0..list.len() + 1).map(item))?)))
}

/// The items that `keep` accepts, given those accepted so far.
fn filter<'a>(
    c: &Call<'a, '_>,
    keep: impl Fn(Value<'a>, &[Value<'a>]) -> Outcome<bool>,
) -> Outcome<Value<'a>> {
    c.budget.steps(c.list_at(0).len())?;
    let mut kept = Vec::new();
    for item in c.list_at(0).iter() {
        if keep(item, &kept)? {
            kept.push(item);
        }
    }
    c.list(ItemType::Any, kept)
}

fn holds<'a>(heap: &Heap<'a>, items: impl Iterator<Item = Value<'a>>, wanted: Value<'a>) -> Outcome<bool> {
    items.map(|item| deep_equal(heap, item, wanted)).find(|found| *found != Ok(false)).unwrap_or(Ok(false))
}

fn slice<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let list = c.list_at(0);
    if list.len() == 0 {
        return Ok(Value::Nil);
    }
    let bound = |position: usize, otherwise| {
        c.arguments.get(position).map_or(Some(otherwise), |bound| usize::try_from(to_int(*bound)).ok())
    };
    let part = bound(1, 0).zip(bound(2, list.len())).and_then(|(start, end)| list.slice(start, end));
    part.map_or_else(|| fault("the range is outside the list"), |part| Ok(Value::List(part)))
}

fn chunk<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let (Ok(size @ 1..), list) = (c.count_at(0), c.list_at(1)) else {
        return fault("the size must be at least 1");
    };
    let part = |start: usize| list.slice(start, start.saturating_add(size).min(list.len())).map(untyped);
    c.list(ItemType::List, (0..list.len()).step_by(size).filter_map(part))
}
