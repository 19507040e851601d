//! Finds what `set` or `defaults` writes, and a `require` would refuse.

use serde_json::Value;
use stile_api::schema::Type;
use stile_cue::{Constraint, Known, KnownList, KnownStruct, Presence};
use stile_engine::model::{Amount, scalar_text};

use super::clash::{Clash, Deed, Output};
use super::pair::{Pair, Place, may_have};
use super::written::{chosen, creates, is_atomic, is_one_value, key_of, keys, scalar, whole};

impl Pair<'_> {
    /// The clashes at or under a place that is written to.
    pub(super) fn refusals(
        &self,
        (written, output): (&Known, Output),
        wanted: &Known,
        place: Place<'_>,
    ) -> Vec<Clash> {
        if self.budget.step().is_err() {
            return Vec::new();
        }
        let written = chosen(written);
        let is_refused = match (written, wanted) {
            (_, Known::Bottom) => creates(written, place.schema, self.budget),
            (_, Known::Either(options, _)) => {
                options.iter().all(|option| !self.refusals((written, output), option, place).is_empty())
            }
            (Known::Leaf(leaf), Known::Leaf(wanted)) => {
                leaf.scalar().is_some_and(|value| !value.is_null() && self.refuses(wanted, value, place))
            }
            (Known::Struct(of), Known::Struct(wanted)) => {
                return self.refused_fields((of, output), wanted, place);
            }
            (Known::List(list), Known::List(wanted))
                if !self.refuses_whole(written, list, &wanted.constraint, place) =>
            {
                let is_of_another_length = list.items.len() < wanted.items.len()
                    || wanted.rest.is_none() && list.items.len() > wanted.items.len();
                if !(is_one_value(list, place.schema)
                    && is_of_another_length
                    && creates(written, place.schema, self.budget))
                {
                    return self.refused_items((list, output), wanted, place);
                }
                true
            }
            (Known::List(_), Known::List(_)) => true,
            (Known::List(list), Known::Leaf(wanted)) => self.refuses_whole(written, list, wanted, place),
            _ => false,
        };
        if is_refused { place.clash(Deed::writing(written), Deed::requiring(wanted)) } else { Vec::new() }
    }

    /// Whether a scalar is refused once the API server has read it, which spells a quantity in its own way.
    fn refuses(&self, wanted: &Constraint, value: &Value, place: Place<'_>) -> bool {
        if place.schema.type_() != Type::Quantity {
            return wanted.refuses(value, self.budget);
        }
        match wanted.scalar() {
            Some(other) => Amount::from_json(other) != Amount::from_json(value),
            None => scalar_text(value).is_some_and(|text| wanted.refuses(&Value::from(text), self.budget)),
        }
    }

    fn refuses_whole(
        &self,
        written: &Known,
        list: &KnownList,
        wanted: &Constraint,
        place: Place<'_>,
    ) -> bool {
        wanted.has_tests()
            && is_one_value(list, place.schema)
            && creates(written, place.schema, self.budget)
            && whole(written, self.budget).is_some_and(|value| wanted.refuses(&value, self.budget))
    }

    fn refused_fields(
        &self,
        (of, output): (&KnownStruct, Output),
        wanted: &KnownStruct,
        place: Place<'_>,
    ) -> Vec<Clash> {
        let mut clashes = Vec::new();
        for (name, [writes, mut demands]) in self.shared([of, wanted]) {
            demands.extend(self.is_stranger(wanted, name).then_some((Presence::Optional, &Known::Bottom)));
            let (member, writes) = (place.member(name), writes.iter().filter(|_| may_have(place, name)));
            for (&(own, written), &(other, wanted)) in
                writes.flat_map(|x| demands.iter().map(move |y| (x, y)))
            {
                if scalar(written) == Some(&Value::Null) {
                    if output == Output::Set && self.must_be_there(other, wanted) {
                        clashes.extend(member.clash(Deed::writing(written), Deed::requiring(wanted)));
                    }
                } else if own != Presence::Optional || changes_what_is_there(written, output, wanted, member)
                {
                    clashes.extend(self.refusals((written, output), wanted, member));
                }
            }
        }
        for [written, wanted] in self.shared_patterns([of, wanted]) {
            if changes_what_is_there(written, output, wanted, place.element("*")) {
                clashes.extend(self.refusals((written, output), wanted, place.element("*")));
            }
        }
        clashes
    }

    fn refused_items(
        &self,
        (list, output): (&KnownList, Output),
        wanted: &KnownList,
        place: Place<'_>,
    ) -> Vec<Clash> {
        let (is_one_value, mut clashes) = (is_one_value(list, place.schema), Vec::new());
        for (index, item) in list.items.iter().enumerate() {
            // Where an item comes to stand is known only if the list is written as a whole.
            let by_position = wanted.items.get(index).filter(|_| is_one_value);
            let rest = wanted.rest.as_deref().filter(|_| is_one_value || wanted.items.is_empty());
            let key = key_of(item, keys(list, place.schema)).or(is_one_value.then(|| index.to_string()));
            let place = place.element(key.as_deref().unwrap_or("*"));
            clashes.extend(
                by_position.or(rest).into_iter().flat_map(|it| self.refusals((item, output), it, place)),
            );
        }
        if let Some((written, wanted)) = list.rest.as_deref().zip(wanted.rest.as_deref())
            && changes_what_is_there(written, output, wanted, place.element("*"))
        {
            clashes.extend(self.refusals((written, output), wanted, place.element("*")));
        }
        clashes
    }
}

/// Whether a write that only applies to a value that is there can be the cause of its refusal.
fn changes_what_is_there(written: &Known, output: Output, wanted: &Known, place: Place<'_>) -> bool {
    !matches!(wanted, Known::Bottom) && (output == Output::Set || !is_atomic(written, place.schema))
}
