//! The macros that visit a list or a map.

use super::{Evaluator, Local, Locals, decide, mistyped};
use crate::ast::{Loop, Purpose};
use crate::value::sort;
use crate::{Error, ListBuilder, MapBuilder, Result, Value};

/// A position or a key, with its value.
#[derive(Clone)]
pub(super) struct Turn<'a> {
    pub(super) key: Value<'a>,
    pub(super) value: Value<'a>,
    is_of_a_map: bool,
}

impl<'a> Turn<'a> {
    /// What a macro with one variable sees.
    pub(super) fn subject(self) -> Value<'a> {
        if self.is_of_a_map { self.key } else { self.value }
    }

    /// Runs `body` with the macro's variables set.
    pub(super) fn run<T>(
        self,
        each: &Loop,
        outer: Locals<'a, '_>,
        body: impl FnOnce(Locals<'a, '_>) -> T,
    ) -> T {
        if each.names.len() == 1 {
            return body(Some(&Local { value: Ok(self.subject()), outer }));
        }
        body(Some(&Local { value: Ok(self.value), outer: Some(&Local { value: Ok(self.key), outer }) }))
    }
}

pub(super) fn turns<'a>(range: &Value<'a>) -> Result<impl Iterator<Item = Turn<'a>>> {
    let (list, map) = match range {
        Value::List(list) => (Some(list), None),
        Value::Map(map) => (None, Some(map)),
        other => return Err(mistyped("a list or a map", other)),
    };
    let items = list.into_iter().flat_map(|list| list.iter().enumerate());
    let members = map.into_iter().flat_map(|map| map.iter());
    let items = items.map(|(position, value)| Turn { key: position.into(), value, is_of_a_map: false });
    Ok(items.chain(members.map(|(key, value)| Turn { key, value, is_of_a_map: true })))
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn each(&self, each: &'a Loop, outer: Locals<'a, '_>) -> Result<Value<'a>> {
        let range = self.value(&each.range, outer)?;
        let turns = turns(&range).map_err(|error| error.at(each.range.span))?;
        let holds = |turn: Turn<'a>| turn.run(each, outer, |locals| self.truth(&each.body, locals));
        let transformed = |turn: Turn<'a>| {
            turn.run(each, outer, |locals| match &each.filter {
                Some(filter) if !self.truth(filter, locals)? => Ok(None),
                _ => self.value(&each.body, locals).map(Some),
            })
        };
        match each.purpose {
            Purpose::Find(deciding) => decide(deciding, turns.map(holds)),
            Purpose::ExistsOne => {
                let count: Result<usize> = turns.map(|turn| holds(turn).map(usize::from)).sum();
                Ok((count? == 1).into())
            }
            Purpose::Filter => {
                let kept = |turn: Turn<'a>| Ok(holds(turn.clone())?.then(|| turn.subject()));
                Value::list(turns.map(kept).filter_map(Result::transpose), self.budget)
            }
            Purpose::ToList => Value::list(turns.map(transformed).filter_map(Result::transpose), self.budget),
            Purpose::ToMap | Purpose::ToEntries | Purpose::SortBy => {
                let pair = |turn: Turn<'a>| Ok(transformed(turn.clone())?.map(|result| (turn, result)));
                let mut pairs = turns.map(pair).filter_map(Result::transpose);
                match each.purpose {
                    Purpose::SortBy if matches!(range, Value::Map(_)) => Err(mistyped("a list", &range)),
                    Purpose::SortBy => self.sorted(&mut pairs),
                    purpose => self.gathered(purpose, &mut pairs),
                }
            }
        }
    }

    fn gathered(&self, purpose: Purpose, pairs: Pairs<'a, '_>) -> Result<Value<'a>> {
        let mut map = MapBuilder::default();
        for pair in pairs {
            match pair? {
                (turn, result) if purpose == Purpose::ToMap => {
                    map.insert(turn.key, result, self.budget)?;
                }
                (_, Value::Map(entries)) => {
                    for (key, value) in entries.iter() {
                        if !map.insert(key, value, self.budget)? {
                            return Err(Error::failed("transformMapEntry has made one key twice"));
                        }
                    }
                }
                (_, other) => return Err(mistyped("a map of entries", &other)),
            }
        }
        Ok(map.finish(None))
    }

    fn sorted(&self, pairs: Pairs<'a, '_>) -> Result<Value<'a>> {
        let mut keyed = Vec::new();
        for pair in pairs {
            self.budget.allocate(4 * size_of::<Value<'_>>())?;
            keyed.push(pair.map(|(turn, key)| (key, turn.value))?);
        }
        sort(&mut keyed, |(key, _)| key, self.budget)?;
        let mut list = ListBuilder::default();
        keyed.into_iter().try_for_each(|(_, item)| list.push(item, self.budget))?;
        Ok(list.finish())
    }
}

type Pairs<'a, 'p> = &'p mut dyn Iterator<Item = Result<(Turn<'a>, Value<'a>)>>;
