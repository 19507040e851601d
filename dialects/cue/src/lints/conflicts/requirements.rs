//! Finds where two `require`s cannot both hold.

use stile_cue::{Known, KnownList, KnownStruct, Presence};

use super::clash::{Clash, Deed};
use super::pair::{Pair, Place, may_have};
use super::written::whole;
use crate::lints::server;

impl Pair<'_> {
    /// The clashes at or under a place, for an object that has it.
    pub(super) fn exclusions(&self, a: &Known, b: &Known, place: Place<'_>) -> Vec<Clash> {
        if self.budget.step().is_err() {
            return Vec::new();
        }
        let is_excluded = match (a, b) {
            (Known::Nothing, _) | (_, Known::Nothing) | (Known::Bottom, Known::Bottom) => false,
            (Known::Bottom, other) | (other, Known::Bottom) => self.must_be_there(Presence::Regular, other),
            (Known::Either(options, _), _) => {
                options.iter().all(|it| !self.exclusions(it, b, place).is_empty())
            }
            (_, Known::Either(options, _)) => {
                options.iter().all(|it| !self.exclusions(a, it, place).is_empty())
            }
            (Known::Leaf(a), Known::Leaf(b)) => a.excludes(b, self.budget),
            (Known::Struct(a), Known::Struct(b)) => return self.in_structs(a, b, place),
            (Known::List(x), Known::List(y)) if !self.exclude_as_wholes((a, x), (b, y)) => {
                return self.in_lists(x, y, place);
            }
            (Known::List(_), Known::List(_)) => true,
            (list @ Known::List(of), Known::Leaf(leaf)) | (Known::Leaf(leaf), list @ Known::List(of)) => {
                leaf.excludes(&of.constraint, self.budget)
                    || of.rest.is_none()
                        && whole(list, self.budget).is_some_and(|it| leaf.refuses(&it, self.budget))
            }
            _ => false,
        };
        if is_excluded { place.clash(Deed::requiring(a), Deed::requiring(b)) } else { Vec::new() }
    }

    fn in_structs(&self, a: &KnownStruct, b: &KnownStruct, place: Place<'_>) -> Vec<Clash> {
        let mut clashes = Vec::new();
        for (name, mut said) in self.shared([a, b]).into_iter().filter(|(name, _)| may_have(place, name)) {
            for (said, of) in said.iter_mut().zip([a, b]) {
                said.extend(self.is_stranger(of, name).then_some((Presence::Optional, &Known::Bottom)));
            }
            let ([of_a, of_b], member) = (&said, place.member(name));
            for (&(own, x), &(other, y)) in of_a.iter().flat_map(|x| of_b.iter().map(move |y| (x, y))) {
                match (x, y) {
                    (Known::Bottom, _) if self.must_be_there(other, y) => {}
                    (_, Known::Bottom) if self.must_be_there(own, x) => {}
                    (Known::Bottom, _) | (_, Known::Bottom) => continue,
                    // An object without the field passes both.
                    _ if own.min(other) == Presence::Optional && !server::always_has(place.schema, name) => {
                        continue;
                    }
                    _ => {
                        clashes.extend(self.exclusions(x, y, member));
                        continue;
                    }
                }
                clashes.extend(member.clash(Deed::requiring(x), Deed::requiring(y)));
            }
        }
        clashes
    }

    /// Whether two lists differ in their lengths, or in their validators.
    fn exclude_as_wholes(&self, a: (&Known, &KnownList), b: (&Known, &KnownList)) -> bool {
        a.1.constraint.excludes(&b.1.constraint, self.budget)
            || [(a, b.1), (b, a.1)].into_iter().any(|((known, own), other)| {
                let is_refused = |value| other.constraint.refuses(&value, self.budget);
                own.rest.is_none()
                    && (own.items.len() < other.items.len()
                        || whole(known, self.budget).is_some_and(is_refused))
            })
    }

    /// Unification goes by position, whatever keys the list has.
    fn in_lists(&self, a: &KnownList, b: &KnownList, place: Place<'_>) -> Vec<Clash> {
        let count = a.items.len().max(b.items.len());
        let at = |index| {
            let [x, y] = [a, b].map(|list| list.items.get(index).or(list.rest.as_deref()));
            let key = if index < count { format!("{index}") } else { "*".to_owned() };
            Some(self.exclusions(x?, y?, place.element(&key)))
        };
        (0..=count).filter_map(at).flatten().collect()
    }

    /// Whether an object is refused for lacking a field. One that `require` gives a value may be absent.
    pub(super) fn must_be_there(&self, presence: Presence, known: &Known) -> bool {
        match (presence, known) {
            _ if self.budget.step().is_err() => false,
            (Presence::Required, _) => true,
            (Presence::Regular, Known::Leaf(leaf)) => leaf.scalar().is_none() && leaf.is_whole(),
            (Presence::Regular, Known::Struct(of)) => {
                of.fields.iter().any(|(_, it, known)| self.must_be_there(*it, known))
            }
            (Presence::Regular, Known::Either(options, None)) => options.iter().all(|option| {
                matches!(option, Known::Leaf(leaf) if leaf.is_whole()) || self.must_be_there(presence, option)
            }),
            _ => false,
        }
    }
}
