//! Lists.

use std::rc::Rc;

use serde_json::Value as Json;
use stile_lang::Budget;

use super::Value;
use crate::Result;

/// A list of the input, or one that was built.
#[derive(Clone, Debug)]
pub enum List<'a> {
    /// A piece of the input, or a literal of the expression.
    Json(&'a [Json]),
    /// A list that was put together.
    Built(Rc<ListBuilder<'a>>),
}

/// Puts a list together, and pays for each item.
#[derive(Debug, Default)]
pub struct ListBuilder<'a> {
    items: Vec<Value<'a>>,
    height: usize,
}

impl<'a> List<'a> {
    /// The number of items.
    pub fn len(&self) -> usize {
        match self {
            Self::Json(items) => items.len(),
            Self::Built(built) => built.items.len(),
        }
    }

    /// Whether there is no item.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at this position.
    pub fn get(&self, position: usize) -> Option<Value<'a>> {
        match self {
            Self::Json(items) => items.get(position).map(Value::from),
            Self::Built(built) => built.items.get(position).cloned(),
        }
    }

    /// The items. The caller pays for those that it takes.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator {
        (0..self.len()).map(|position| self.get(position).unwrap_or_default())
    }

    /// Whether any item is equal to this value.
    pub fn contains(&self, value: &Value<'a>, budget: &Budget) -> Result<bool> {
        for item in self.iter() {
            if item.equals(value, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn height(&self) -> usize {
        match self {
            Self::Json(_) => 0,
            Self::Built(built) => built.height,
        }
    }
}

impl<'a> ListBuilder<'a> {
    /// Adds an item at the end.
    pub fn push(&mut self, item: Value<'a>, budget: &Budget) -> Result<()> {
        self.height = self.height.max(item.hold(budget)?);
        self.items.push(item);
        Ok(())
    }

    /// The list.
    pub fn finish(self) -> Value<'a> {
        Value::List(if self.items.is_empty() { List::Json(&[]) } else { List::Built(Rc::new(self)) })
    }
}
