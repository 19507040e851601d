//! A list in the arena that may grow while it is being read.

use std::cell::Cell;

use super::Evaluator;

pub(crate) struct Chain<'a, T> {
    first: Cell<Option<&'a Link<'a, T>>>,
    last: Cell<Option<&'a Link<'a, T>>>,
}

struct Link<'a, T> {
    item: T,
    index: usize,
    next: Cell<Option<&'a Link<'a, T>>>,
}

impl<T> Default for Chain<'_, T> {
    fn default() -> Self {
        Self { first: Cell::new(None), last: Cell::new(None) }
    }
}

impl<'a, T> Chain<'a, T> {
    pub(crate) fn push(&self, evaluator: &Evaluator<'a>, item: T) -> &'a T {
        let link = evaluator.alloc(Link { item, index: self.len(), next: Cell::new(None) });
        self.last.replace(Some(link)).map_or(&self.first, |last| &last.next).set(Some(link));
        &link.item
    }

    pub(crate) fn len(&self) -> usize {
        self.last.get().map_or(0, |last| last.index + 1)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.last.get().is_none()
    }

    /// Iterates over the items, including those that are pushed during the iteration.
    pub(crate) fn iter(&self) -> Iter<'_, 'a, T> {
        Iter { next: &self.first }
    }
}

pub(crate) struct Iter<'c, 'a, T> {
    next: &'c Cell<Option<&'a Link<'a, T>>>,
}

impl<'a, T> Iterator for Iter<'_, 'a, T> {
    type Item = &'a T;

    fn next(&mut self) -> Option<&'a T> {
        let link = self.next.get()?;
        self.next = &link.next;
        Some(&link.item)
    }
}
