//! Which lists of the built-in kinds are merged, and by which keys.

use std::collections::HashMap;
use std::sync::LazyLock;

/// What is known of a field and of all that is in it. The items of a list have the members of the list.
#[derive(Default)]
pub(crate) struct Shape {
    /// None if it is no list that merges. Empty for a list of scalars that merges as a set.
    pub(super) keys: Option<Vec<&'static str>>,
    members: HashMap<&'static str, Shape>,
}

static UNKNOWN: LazyLock<Shape> = LazyLock::new(Shape::default);

impl Shape {
    /// In a kind that is not built in, no list merges.
    pub(crate) fn of_kind(group: &str, kind: &str) -> &'static Self {
        static GROUPS: LazyLock<Shape> = LazyLock::new(|| {
            let mut groups = Shape::default();
            for line in include_str!("keys.txt").lines().filter(|line| !line.starts_with('#')) {
                let mut words = line.split(' ');
                let names = [words.next(), words.next()].into_iter().flatten();
                let path = names.chain(words.next().into_iter().flat_map(|path| path.split('.')));
                path.fold(&mut groups, |shape, name| shape.members.entry(name).or_default()).keys =
                    Some(words.collect());
            }
            groups
        });
        GROUPS.member(if group.is_empty() { "core" } else { group }).member(kind)
    }

    pub(super) fn member(&self, key: &str) -> &Self {
        self.members.get(key).unwrap_or(&UNKNOWN)
    }
}
