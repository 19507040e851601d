//! A list in which each result of a suite finds its policy or its resource without going through all of it.

use std::collections::HashMap;

pub(super) struct Named<T> {
    pub(super) all: Vec<T>,
    positions: HashMap<String, Vec<usize>>,
}

impl<T> Named<T> {
    pub(super) fn new(all: Vec<T>, name: fn(&T) -> &str) -> Self {
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (position, item) in all.iter().enumerate() {
            positions.entry(name(item).to_owned()).or_default().push(position);
        }
        Self { all, positions }
    }

    /// Gives the items that have this name, in their order.
    pub(super) fn find(&self, name: &str) -> impl Iterator<Item = &T> + use<'_, T> {
        self.positions.get(name).into_iter().flatten().filter_map(|position| self.all.get(*position))
    }
}
