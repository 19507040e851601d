//! A pattern that mirrors an object. An anchor around a key makes it a condition, or changes what it demands.

mod scalar;

use serde_json::{Map, Value};
use stile_lang::wildcard::has_wildcard;
use stile_lang::{Budget, LimitError};

use crate::search::{all, any, is_like};
use crate::trace::{Mismatch, Notes};
pub(crate) use scalar::{Scalar, has_rank, range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    None,
    /// `(key)`: the rest applies only if this matches.
    If,
    /// `<(key)`: the same, but an absent key matches.
    Global,
    /// `=(key)`: it must match if it is there.
    IfPresent,
    /// `X(key)`: it must not be there.
    Absent,
    /// `^(key)`: each of its patterns must match some item of the list.
    Somewhere,
    /// `+(key)`: a merge writes it only if it is not there.
    Default,
}

impl Anchor {
    /// The anchor of a key, and the key without it.
    pub(crate) fn split(key: &str) -> (Self, &str) {
        let parts = key.trim().strip_suffix(')').and_then(|rest| rest.split_once('('));
        match parts.filter(|(_, name)| !name.is_empty()) {
            Some(("", name)) => (Self::If, name),
            Some(("<", name)) => (Self::Global, name),
            Some(("=", name)) => (Self::IfPresent, name),
            Some(("X", name)) => (Self::Absent, name),
            Some(("^", name)) => (Self::Somewhere, name),
            Some(("+", name)) => (Self::Default, name),
            _ => (Self::None, key),
        }
    }

    /// Whether any key in a value has an anchor that passes the test.
    pub(crate) fn occurs_in(value: &Value, test: fn(Self) -> bool) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| Self::occurs_in(item, test)),
            Value::Object(members) => {
                members.iter().any(|(key, member)| test(Self::split(key).0) || Self::occurs_in(member, test))
            }
            _ => false,
        }
    }
}

/// The key of the object that a key of a pattern or a merge is about.
pub fn without_anchor(key: &str) -> &str {
    Anchor::split(key).1
}

pub(crate) enum Pattern {
    Scalar(Scalar),
    List(Vec<Pattern>),
    /// The gates are tried before the other members, and can skip the whole map.
    Map {
        gates: Vec<Member>,
        others: Vec<Member>,
    },
}

pub(crate) struct Member {
    anchor: Anchor,
    key: String,
    /// Only for the keys of labels and annotations.
    is_wildcard: bool,
    pattern: Pattern,
}

/// What came of matching an object.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Pass,
    /// A condition did not hold.
    Skip,
    /// At this path.
    Fail(String),
    /// Likewise, but a key that an anchor names was nowhere, so the pattern may not be for this object at all.
    Unclear(String),
}

/// Why a part did not pass.
enum Miss {
    /// A near one is that of a condition itself. A far one has come up through a map or list that it skipped.
    Skip {
        is_near: bool,
    },
    /// The path is kept from its end.
    Fail {
        path: Vec<String>,
        is_forbidden: bool,
    },
    Limit(LimitError),
}

const FAIL: Miss = Miss::Fail { path: Vec::new(), is_forbidden: false };

impl From<LimitError> for Miss {
    fn from(limit: LimitError) -> Self {
        Self::Limit(limit)
    }
}

impl Miss {
    fn under(mut self, segment: impl ToString) -> Self {
        if let Self::Fail { path, .. } = &mut self {
            path.push(segment.to_string());
        }
        self
    }
}

impl Pattern {
    pub(crate) fn new(value: &Value) -> Self {
        Self::under(value, ["", ""])
    }

    /// What is wrong with the anchors of a pattern as it is written.
    pub(crate) fn fault(value: &Value) -> Option<String> {
        let is_list_of_maps = |value: &Value| {
            value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(Value::is_object))
        };
        match value {
            Value::Array(items) => items.iter().find_map(Self::fault),
            value => value.as_object()?.iter().find_map(|(key, member)| match Anchor::split(key).0 {
                Anchor::Default => Some(format!("`{key}` is only for patchStrategicMerge")),
                Anchor::Somewhere if !is_list_of_maps(member) => {
                    Some(format!("`{key}` takes a list of maps"))
                }
                _ => Self::fault(member),
            }),
        }
    }

    fn under(value: &Value, [grandparent, parent]: [&str; 2]) -> Self {
        let members = match value {
            Value::Object(members) => members,
            Value::Array(items) => return Self::List(items.iter().map(Self::new).collect()),
            scalar => return Self::Scalar(Scalar::new(scalar)),
        };
        let takes_wildcards = grandparent == "metadata" && matches!(parent, "labels" | "annotations");
        let mut sorted: Vec<_> = members.iter().collect();
        sorted.sort_by_key(|(key, _)| *key);
        let (mut gates, mut others) = (Vec::new(), Vec::new());
        for (written, value) in sorted {
            let (anchor, key) = match Anchor::split(written) {
                (Anchor::Default, _) => (Anchor::None, written.as_str()),
                split => split,
            };
            let pattern = Self::under(value, [parent, key]);
            let member = Member {
                anchor,
                key: key.to_owned(),
                is_wildcard: takes_wildcards && has_wildcard(key),
                pattern,
            };
            match anchor {
                Anchor::None if !Anchor::occurs_in(value, |inner| inner != Anchor::None) => {
                    others.push(member)
                }
                // What may skip the pattern comes before what can only fail it.
                Anchor::None | Anchor::Global => others.insert(0, member),
                _ => gates.push(member),
            }
        }
        Self::Map { gates, others }
    }

    /// For the trace: the anchor of `key` has this pattern, or none, and it does not match what was found.
    pub(crate) fn mismatch(key: &str, pattern: Option<&Self>, found: Option<&Value>) -> Mismatch {
        let wanted = pattern.map_or_else(|| "any value".to_owned(), |pattern| pattern.outline().to_string());
        Mismatch::of_value(format_args!("the anchor ({key})"), found, wanted)
    }

    /// As it was written, but for its anchors.
    fn outline(&self) -> Value {
        match self {
            Self::Scalar(scalar) => scalar.whole.clone(),
            Self::List(patterns) => patterns.iter().map(Self::outline).collect(),
            Self::Map { gates, others } => {
                gates.iter().chain(others).map(|member| (&member.key, member.pattern.outline())).collect()
            }
        }
    }

    pub(crate) fn outcome(
        &self,
        object: &Value,
        budget: &Budget,
        notes: Option<&Notes>,
    ) -> Result<Outcome, LimitError> {
        let mut walk = Walk { budget, notes, sought: Vec::new() };
        Ok(match walk.value(self, object) {
            Ok(()) => Outcome::Pass,
            Err(Miss::Skip { .. }) => Outcome::Skip,
            Err(Miss::Limit(limit)) => return Err(limit),
            Err(Miss::Fail { path, is_forbidden }) => {
                let path = path.iter().rev().fold("/".to_owned(), |text, segment| text + segment + "/");
                let is_clear = is_forbidden || walk.sought.iter().all(|(_, was_found)| *was_found);
                if is_clear { Outcome::Fail(path) } else { Outcome::Unclear(path) }
            }
        })
    }
}

struct Walk<'w> {
    budget: &'w Budget,
    notes: Option<&'w Notes>,
    /// The keys of `()` and `^()` anchors that have been looked for, and whether each was found anywhere.
    sought: Vec<((Anchor, &'w str), bool)>,
}

impl<'w> Walk<'w> {
    fn value(&mut self, pattern: &'w Pattern, value: &Value) -> Result<(), Miss> {
        self.budget.step()?;
        let _depth = self.budget.descend()?;
        let verdict = |passes: bool| if passes { Ok(()) } else { Err(FAIL) };
        match (pattern, value) {
            (Pattern::Map { gates, others }, Value::Object(map)) => self.map(gates, others, map),
            (Pattern::Scalar(scalar), Value::Array(items)) => {
                verdict(all(items, |item| scalar.accepts(item, self.budget))?)
            }
            (Pattern::Scalar(scalar), value) => verdict(scalar.accepts(value, self.budget)?),
            (Pattern::List(patterns), Value::Array(items)) => match patterns.first() {
                Some(first @ Pattern::Scalar(_)) => self.value(first, value),
                Some(first @ Pattern::Map { .. }) => self.items(std::iter::repeat(first).zip(items)),
                Some(Pattern::List(_)) if items.len() >= patterns.len() => {
                    self.items(patterns.iter().zip(items))
                }
                _ => Err(FAIL),
            },
            _ => Err(FAIL),
        }
    }

    /// A list is skipped only if every item is.
    fn items<'v>(&mut self, pairs: impl Iterator<Item = (&'w Pattern, &'v Value)>) -> Result<(), Miss> {
        let (mut has_passed, mut has_skipped) = (false, false);
        for (position, (pattern, item)) in pairs.enumerate() {
            match self.value(pattern, item) {
                Ok(()) => has_passed = true,
                Err(Miss::Skip { .. }) => has_skipped = true,
                Err(miss) => return Err(miss.under(position)),
            }
        }
        if has_skipped && !has_passed { Err(Miss::Skip { is_near: false }) } else { Ok(()) }
    }

    fn map(
        &mut self,
        gates: &'w [Member],
        others: &'w [Member],
        map: &Map<String, Value>,
    ) -> Result<(), Miss> {
        let (mut has_passed, mut has_skipped, mut is_closed) = (false, false, false);
        for gate in gates.iter().filter(|gate| matches!(gate.anchor, Anchor::If | Anchor::Somewhere)) {
            self.budget.steps(self.sought.len() / 4)?;
            let (anchored, is_here) = ((gate.anchor, gate.key.as_str()), map.contains_key(&gate.key));
            match self.sought.iter_mut().find(|(known, _)| *known == anchored) {
                Some((_, was_found)) => *was_found |= is_here,
                None => self.sought.push((anchored, is_here)),
            }
        }
        for gate in gates {
            match self.member(gate, map) {
                Ok(()) => has_passed = true,
                Err(Miss::Skip { is_near }) => (has_skipped, is_closed) = (true, is_closed || is_near),
                Err(Miss::Fail { .. }) if is_closed => {}
                Err(miss) => return Err(miss),
            }
        }
        if is_closed || has_skipped && !has_passed {
            return Err(Miss::Skip { is_near: false });
        }
        others.iter().try_for_each(|member| self.member(member, map))
    }

    /// A wildcard stands for every key that it matches.
    fn member(&mut self, member: &'w Member, map: &Map<String, Value>) -> Result<(), Miss> {
        let mut is_matched = false;
        for (key, value) in map.iter().take(if member.is_wildcard { map.len() } else { 0 }) {
            if is_like(&member.key, key, self.budget)? {
                is_matched = true;
                self.entry(member, key, Some(value))?;
            }
        }
        if is_matched { Ok(()) } else { self.entry(member, &member.key, map.get(&member.key)) }
    }

    fn entry(&mut self, member: &'w Member, key: &str, value: Option<&Value>) -> Result<(), Miss> {
        self.budget.step()?;
        let result = match (member.anchor, &member.pattern, value) {
            // Its path is that of the map that lacks it.
            (Anchor::None, Pattern::Scalar(scalar), value) if scalar.is_star() => {
                return if value.is_some_and(|value| !value.is_null()) { Ok(()) } else { Err(FAIL) };
            }
            (Anchor::None | Anchor::Default, pattern, value) => {
                self.value(pattern, value.unwrap_or(&Value::Null))
            }
            (Anchor::If, _, None) => Err(Miss::Skip { is_near: true }),
            (_, _, None) => Ok(()),
            (Anchor::If | Anchor::Global, pattern, Some(value)) => match self.passes(pattern, value)? {
                true => Ok(()),
                false => Err(Miss::Skip { is_near: true }),
            },
            (Anchor::IfPresent, pattern, Some(value)) => self.value(pattern, value),
            (Anchor::Absent, ..) => Err(Miss::Fail { path: Vec::new(), is_forbidden: true }),
            (Anchor::Somewhere, Pattern::List(patterns), Some(Value::Array(items))) => {
                match all(patterns, |pattern| any(items, |item| self.passes(pattern, item)))? {
                    true => Ok(()),
                    false => Err(FAIL),
                }
            }
            (Anchor::Somewhere, ..) => Err(FAIL),
        };
        if let (Some(notes), Err(Miss::Skip { is_near: true })) = (self.notes, &result) {
            notes.miss(Pattern::mismatch(key, Some(&member.pattern), value));
        }
        result.map_err(|miss| miss.under(key))
    }

    fn passes(&mut self, pattern: &'w Pattern, value: &Value) -> Result<bool, LimitError> {
        match self.value(pattern, value) {
            Err(Miss::Limit(limit)) => Err(limit),
            result => Ok(result.is_ok()),
        }
    }
}
