//! Fields and indexes, and the optionals that they give.

use stile_lang::text::shortened;

use super::{Evaluator, Locals, mistyped};
use crate::ast::{Key, Kind, Node, Step};
use crate::error::MAX_QUOTED;
use crate::{Error, Result, Value};

/// Where a path has led.
pub(super) struct Reached<'a> {
    /// Only an optional path can lead nowhere.
    pub(super) value: Option<Value<'a>>,
    /// Whether the path has passed a `?` or an optional. All that follows is then optional too.
    is_optional: bool,
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn path(
        &self,
        root: &'a Node,
        steps: &'a [Step],
        locals: Locals<'a, '_>,
    ) -> Result<Value<'a>> {
        self.closed(self.walk(root, steps, locals)?)
    }

    pub(super) fn has(&self, root: &'a Node, steps: &'a [Step], locals: Locals<'a, '_>) -> Result<bool> {
        let Some((last, steps)) = steps.split_last() else { return Ok(true) };
        let parent = Reached { is_optional: true, ..self.walk(root, steps, locals)? };
        Ok(self.step(parent, last, locals)?.value.is_some())
    }

    /// What an optional holds.
    pub(super) fn optional(&self, node: &'a Node, locals: Locals<'a, '_>) -> Result<Option<Value<'a>>> {
        match self.opened(node, locals)? {
            Reached { value: Some(value), is_optional: false } => {
                Err(mistyped("an optional, as from a.?b", &value).at(node.span))
            }
            Reached { value, .. } => Ok(value),
        }
    }

    pub(super) fn or(&self, node: &'a Node, locals: Locals<'a, '_>) -> Result<Value<'a>> {
        self.closed(self.opened(node, locals)?)
    }

    /// As in the API server, a first operand that is no optional is the result.
    pub(super) fn or_value(
        &self,
        [first, second]: &'a [Node; 2],
        locals: Locals<'a, '_>,
    ) -> Result<Value<'a>> {
        self.opened(first, locals)?.value.map_or_else(|| self.value(second, locals), Ok)
    }

    /// A value, or what it holds if it is an optional. A path is followed without making the optional.
    fn opened(&self, node: &'a Node, locals: Locals<'a, '_>) -> Result<Reached<'a>> {
        let _level = self.budget.descend()?;
        let reached = match &node.kind {
            Kind::Path(root, steps) => self.walk(root, steps, locals)?,
            Kind::Or(choices) => {
                let [first, second] = &**choices;
                let first = self.opened(first, locals)?;
                return if first.value.is_some() { Ok(first) } else { self.opened(second, locals) };
            }
            _ => Reached { value: Some(self.value(node, locals)?), is_optional: false },
        };
        Ok(match reached {
            Reached { value: Some(Value::Optional(held)), is_optional: false } => {
                Reached { value: held.map(|held| held.value.clone()), is_optional: true }
            }
            other => other,
        })
    }

    fn closed(&self, reached: Reached<'a>) -> Result<Value<'a>> {
        match reached {
            Reached { value: Some(value), is_optional: false } => Ok(value),
            Reached { value, .. } => Value::optional(value, self.budget),
        }
    }

    pub(super) fn walk(
        &self,
        root: &'a Node,
        steps: &'a [Step],
        locals: Locals<'a, '_>,
    ) -> Result<Reached<'a>> {
        let start = Reached { value: Some(self.value(root, locals)?), is_optional: false };
        steps.iter().try_fold(start, |reached, step| self.step(reached, step, locals))
    }

    fn step(&self, from: Reached<'a>, step: &'a Step, locals: Locals<'a, '_>) -> Result<Reached<'a>> {
        let (parent, is_optional) = match from.value {
            Some(Value::Optional(held)) => (held.map(|held| held.value.clone()), true),
            other => (other, from.is_optional || step.is_optional),
        };
        let Some(parent) = parent else { return Ok(Reached { value: None, is_optional }) };
        let value = match (&step.key, &parent) {
            (Key::Name(name), Value::Map(map)) => self.budget.scan(name.len()).map(|()| map.field(name))?,
            (Key::Name(name), _) => {
                self.child(&parent, &name.as_str().into()).map_err(|error| error.at(step.span))?
            }
            (Key::Index(index), _) => {
                self.child(&parent, &self.value(index, locals)?).map_err(|error| error.at(step.span))?
            }
        };
        match value {
            None if !is_optional => Err(self.missing(&parent, &step.key).at(step.span)),
            value => Ok(Reached { value, is_optional }),
        }
    }

    /// As in the API server, what is neither a list nor a map simply has no member.
    fn child(&self, parent: &Value<'a>, key: &Value<'a>) -> Result<Option<Value<'a>>> {
        self.budget.step()?;
        match (parent, key) {
            (Value::Map(map), _) => map.get(key, self.budget),
            (Value::List(list), _) => match key.whole_number() {
                Some(position) => Ok(position.try_into().ok().and_then(|position| list.get(position))),
                None => Err(Error::failed(format!(
                    "a list is read by position, and not by a {}",
                    key.type_name()
                ))),
            },
            (Value::Opaque(value), Value::String(name)) => Ok(value.field(name)),
            _ => Ok(None),
        }
    }

    /// A key that was computed may come from the object, so it is not quoted.
    #[cold]
    fn missing(&self, parent: &Value<'a>, key: &Key) -> Error {
        Error::failed(match (parent, key) {
            (Value::List(_), _) => "the index is out of the list's range".to_owned(),
            (Value::Map(_), Key::Name(name)) => format!("no such key: {}", shortened(name, MAX_QUOTED)),
            (Value::Map(_), Key::Index(_)) => "no such key".to_owned(),
            (_, Key::Name(name)) => {
                let name = shortened(name, MAX_QUOTED);
                format!("no such key: {name}, in a value of the type {}", parent.type_name())
            }
            (_, Key::Index(_)) => format!("no such key in a value of the type {}", parent.type_name()),
        })
    }
}
