//! Which parts of a JSON value somebody reads.

use std::collections::BTreeMap;

/// A [`Wanted`] with more parts than this wants the whole value. Each stage of an expression could otherwise double its
/// size.
const MAX_PARTS: usize = 256;

/// Which parts of a value bear on a result. It can say too much, and never too little.
///
/// The type of the value always counts, and so do a scalar itself and the length of a list. The default wants no more.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wanted {
    is_whole: bool,
    members: BTreeMap<String, Wanted>,
    /// What is wanted of each member that is not named, if those members count.
    others: Option<Box<Wanted>>,
    items: Option<Box<Wanted>>,
}

static WHOLE: Wanted = Wanted::WHOLE;
static TYPE: Wanted = Wanted { is_whole: false, members: BTreeMap::new(), others: None, items: None };

impl Wanted {
    /// Wants the whole value.
    pub const WHOLE: Self = Self { is_whole: true, members: BTreeMap::new(), others: None, items: None };

    /// Wants the keys of a map, as for its length or its truth.
    pub fn keys() -> Self {
        Self::default().of_each_member()
    }

    /// Wants of one member of a map what `self` wants of a value.
    pub fn of_member(self, key: &str) -> Self {
        Self { members: [(key.to_owned(), self)].into(), ..Self::default() }.bounded()
    }

    /// Wants of every member of a map what `self` wants of a value.
    pub fn of_each_member(self) -> Self {
        Self { others: Some(self.into()), ..Self::default() }.bounded()
    }

    /// Wants of every item of a list what `self` wants of a value.
    pub fn of_each_item(self) -> Self {
        Self { items: Some(self.into()), ..Self::default() }.bounded()
    }

    /// The union of what `self` and `other` want.
    pub fn and(&self, other: &Self) -> Self {
        self.joined(other).bounded()
    }

    /// Whether nothing may be left out.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// What is wanted of a member. None if a map can do without it.
    pub fn member(&self, key: &str) -> Option<&Self> {
        if self.is_whole { Some(&WHOLE) } else { self.members.get(key).or(self.others.as_deref()) }
    }

    /// What is wanted of each item of a list.
    pub fn item(&self) -> &Self {
        if self.is_whole { &WHOLE } else { self.items.as_deref().unwrap_or(&TYPE) }
    }

    /// Whether a map can do without every member but `keys`.
    pub fn has_only(&self, keys: &[&str]) -> bool {
        !self.is_whole && self.others.is_none() && self.members.keys().all(|key| keys.contains(&key.as_str()))
    }

    /// About how much memory this description takes. A map has room for eleven members.
    pub fn bytes(&self) -> usize {
        self.parts() * 11 * (size_of::<String>() + size_of::<Self>())
    }

    fn joined(&self, other: &Self) -> Self {
        if self.is_whole || other.is_whole {
            return Self::WHOLE;
        }
        let either = |own: Option<&Self>, theirs: Option<&Self>| {
            own.or(theirs).map(|_| own.unwrap_or(&TYPE).joined(theirs.unwrap_or(&TYPE)))
        };
        let keys =
            self.members.keys().chain(other.members.keys().filter(|key| !self.members.contains_key(*key)));
        Self {
            is_whole: false,
            members: keys
                .filter_map(|key| Some((key.clone(), either(self.member(key), other.member(key))?)))
                .collect(),
            others: either(self.others.as_deref(), other.others.as_deref()).map(Box::new),
            items: either(self.items.as_deref(), other.items.as_deref()).map(Box::new),
        }
    }

    fn bounded(self) -> Self {
        if self.parts() > MAX_PARTS { Self::WHOLE } else { self }
    }

    /// The number of parts. A long key counts for more, since it is copied with the rest.
    fn parts(&self) -> usize {
        let members = self.members.iter().map(|(key, member)| key.len() / 64 + member.parts());
        1 + members.chain(self.others.iter().chain(&self.items).map(|part| part.parts())).sum::<usize>()
    }
}
