//! What a rule reads of a request, worked out from its syntax trees when it is compiled.

use std::collections::BTreeSet;

use stile_lang::tally;

use super::SyntheticRefs;

/// A part of a request that rules can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// The object under review.
    Object,
    /// The stored object.
    OldObject,
    /// The images of the object's containers, taken apart.
    Images,
    /// Who makes the request, and what they are bound to.
    Requester,
    /// Whether the request is a CREATE, an UPDATE, a DELETE or a CONNECT.
    Operation,
    /// The subresource that the request is for.
    Subresource,
}

impl Input {
    /// Every input.
    pub const ALL: [Self; 6] =
        [Self::Object, Self::OldObject, Self::Images, Self::Requester, Self::Operation, Self::Subresource];
}

/// What a rule, or a part of one, may read. It can say too much, and never too little.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// What the outcome depends on.
    paths: BTreeSet<(Input, Vec<String>)>,
    /// Every key that is selected by name on the way to the outcome, also below those paths.
    keys: BTreeSet<String>,
    /// What is read besides, such as for a message.
    incidental_paths: BTreeSet<(Input, Vec<String>)>,
    /// The related objects that are read, for the outcome or for a message.
    pub synthetic_refs: SyntheticRefs,
}

impl Usage {
    /// Whether the outcome may depend on what lies at or under `keys`. What only words a message does not count.
    pub fn depends_on(&self, input: Input, keys: &[&str]) -> bool {
        overlaps(&self.paths, input, keys)
    }

    /// Whether anything, a message included, may read what lies at or under `keys`.
    pub fn reads(&self, input: Input, keys: &[&str]) -> bool {
        self.depends_on(input, keys) || overlaps(&self.incidental_paths, input, keys)
    }

    /// Whether the outcome depends on that field in particular, and not merely on a parent of it.
    pub fn names(&self, input: Input, keys: &[&str]) -> bool {
        self.depends_on(input, keys) && keys.last().is_none_or(|last| self.has_key(last))
    }

    /// Whether the outcome depends on a path that starts with all of `keys`. A read of a parent does not count.
    pub fn spells_out(&self, input: Input, keys: &[&str]) -> bool {
        self.paths
            .iter()
            .any(|(own, path)| *own == input && path.get(..keys.len()).is_some_and(|start| start == keys))
    }

    /// Whether a key of this name is selected on the way to the outcome, at any depth.
    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.keys.contains(key)
    }

    /// Notes a read of all that lies at and under `path`.
    pub fn add(&mut self, input: Input, path: impl IntoIterator<Item = impl AsRef<str>>) {
        let path: Vec<_> = path.into_iter().map(|key| key.as_ref().to_owned()).collect();
        self.add_keys(&path);
        add_paths(&mut self.paths, [&(input, path)]);
    }

    /// Notes a read of all of an input.
    pub fn add_whole(&mut self, input: Input) {
        self.paths.insert((input, Vec::new()));
    }

    /// Notes keys that are selected by name, at any depth.
    pub fn add_keys(&mut self, keys: impl IntoIterator<Item = impl AsRef<str>>) {
        for key in keys.into_iter().take_while(|_| !tally::is_spent()) {
            if self.keys.insert(key.as_ref().to_owned()) {
                tally::add(2 * size_of::<String>() + key.as_ref().len());
            }
        }
    }

    /// Adds all that `other` reads.
    pub fn include(&mut self, other: &Self) {
        add_paths(&mut self.paths, &other.paths);
        self.add_keys(&other.keys);
        self.synthetic_refs.include(other.synthetic_refs);
        add_paths(&mut self.incidental_paths, &other.incidental_paths);
    }

    /// Adds all that `other` reads, as having no bearing on the outcome.
    pub fn include_incidental(&mut self, other: &Self) {
        add_paths(&mut self.incidental_paths, other.paths.iter().chain(&other.incidental_paths));
        self.synthetic_refs.include(other.synthetic_refs);
    }
}

/// Adds paths, and counts their memory. They can take far more than the policy's text, since each path spells out all
/// the keys above it, and each variable repeats the paths of the variables that it reads.
fn add_paths<'p>(
    paths: &mut BTreeSet<(Input, Vec<String>)>,
    more: impl IntoIterator<Item = &'p (Input, Vec<String>)>,
) {
    for path in more.into_iter().take_while(|_| !tally::is_spent()) {
        if paths.insert(path.clone()) {
            tally::add(
                2 * size_of_val(path)
                    + path.1.iter().map(|key| 2 * size_of::<String>() + key.len()).sum::<usize>(),
            );
        }
    }
}

fn overlaps(paths: &BTreeSet<(Input, Vec<String>)>, input: Input, keys: &[&str]) -> bool {
    paths.iter().any(|(own, path)| *own == input && path.iter().zip(keys).all(|(own, key)| own == key))
}
