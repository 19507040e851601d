//! Finds where two instances write different things, so that their order would decide.

use std::collections::BTreeMap;

use serde_json::Value;
use stile_api::schema::{Schema, Type};
use stile_cue::{Known, KnownList, KnownStruct, Presence};
use stile_engine::model::{Amount, items};
use stile_engine::object::guards::is_same_item;
use stile_lang::Budget;

use super::clash::{Clash, Deed, Output, describe};
use super::pair::{Pair, Place, may_have};
use super::written::{chosen, creates, is_atomic, is_one_value, key_of, keys, scalar, whole};
use crate::kubernetes;
use crate::overlay::is_same;

/// What `set` or `defaults` says of one place.
type Write<'k, T = Known> = (&'k T, Output);

impl Pair<'_> {
    /// The clashes at or under a place that both write to.
    pub(super) fn rivalries(&self, [(a, own), (b, other)]: [Write<'_>; 2], place: Place<'_>) -> Vec<Clash> {
        if self.budget.step().is_err() {
            return Vec::new();
        }
        let (a, b) = (chosen(a), chosen(b));
        let removes = |known, output| output == Output::Set && scalar(known) == Some(&Value::Null);
        let differs = match (a, b) {
            _ if removes(a, own) => creates(b, place.schema, self.budget),
            _ if removes(b, other) => creates(a, place.schema, self.budget),
            (Known::Struct(a), Known::Struct(b)) => return self.rival_fields([(a, own), (b, other)], place),
            (Known::List(x), Known::List(y)) => {
                let (lists @ [x, y], schema) = ([(x, own), (y, other)], place.schema);
                match lists.map(|(list, _)| is_one_value(list, schema)) {
                    [true, true] => {
                        let values = whole(a, self.budget).zip(whole(b, self.budget));
                        own == other && values.is_some_and(|(a, b)| !self.are_alike(&a, &b, schema))
                    }
                    [true, false] => self.disturbs(y, x, schema),
                    [false, true] => self.disturbs(x, y, schema),
                    _ if self.disturbs(x, y, schema) || self.disturbs(y, x, schema) => true,
                    _ => return self.rival_items(lists, place),
                }
            }
            // A `set` has the last word over a default, in any order.
            _ => {
                let values = scalar(a).zip(scalar(b)).filter(|(a, b)| !a.is_null() && !b.is_null());
                own == other && values.is_some_and(|(a, b)| !is_same(a, b, place.schema))
            }
        };
        if differs { place.clash(Deed::writing(a), Deed::writing(b)) } else { Vec::new() }
    }

    /// The same, for two writes of which either may apply only to what is there.
    fn rivalries_if_there(&self, writes: [(Write<'_>, Presence); 2], place: Place<'_>) -> Vec<Clash> {
        let is_idle = |((known, output), presence): (Write<'_>, _)| {
            presence == Presence::Optional && output == Output::Defaults && is_atomic(known, place.schema)
        };
        let [(a, own), (b, other)] = writes;
        // What one removes stays removed, if the other only changes what is there.
        let is_gone =
            |(known, _): Write<'_>, other| other == Presence::Optional && scalar(known) == Some(&Value::Null);
        if writes.into_iter().any(is_idle) || is_gone(a, other) || is_gone(b, own) {
            return Vec::new();
        }
        self.rivalries([a, b], place)
    }

    fn rival_fields(
        &self,
        [(a, own), (b, other)]: [Write<'_, KnownStruct>; 2],
        place: Place<'_>,
    ) -> Vec<Clash> {
        let mut clashes = Vec::new();
        for (name, [of_a, of_b]) in self.shared([a, b]).into_iter().filter(|(name, _)| may_have(place, name))
        {
            for (x, y) in of_a.iter().flat_map(|x| of_b.iter().map(move |y| (x, y))) {
                clashes.extend(
                    self.rivalries_if_there([((x.1, own), x.0), ((y.1, other), y.0)], place.member(name)),
                );
            }
        }
        for [x, y] in self.shared_patterns([a, b]) {
            let writes = [(x, own), (y, other)].map(|write| (write, Presence::Optional));
            clashes.extend(self.rivalries_if_there(writes, place.element("*")));
        }
        if place.schema.type_() == Type::Struct {
            clashes.extend(self.misfits((a, own), (b, other), place));
            clashes.extend(self.misfits((b, other), (a, own), place).into_iter().map(Clash::turned));
        }
        clashes
    }

    /// The fields of `a` that give way to other fields of `b`, if `b` is written first.
    fn misfits(
        &self,
        (a, own): Write<'_, KnownStruct>,
        (b, other): Write<'_, KnownStruct>,
        place: Place<'_>,
    ) -> Vec<Clash> {
        let (schema, mut clashes) = (place.schema, Vec::new());
        let pairs = created(a, schema, self.budget)
            .flat_map(|x| created(b, schema, self.budget).map(move |y| (x, y)));
        for ((name, x), (rival, y)) in pairs.take_while(|_| self.budget.step().is_ok()) {
            let mut clash = |name: &str, x, rival: &str, y| {
                let [a, b] = [(name, x), (rival, y)]
                    .map(|(name, it)| Deed::WritesBeside(name.to_owned(), describe(chosen(it))));
                clashes.extend(place.clash(a, b));
            };
            let of_type = || Value::from_iter([("type", scalar(y).cloned().unwrap_or_default())]);
            if own == other && kubernetes::are_exclusive(schema, name, rival)
                || own == Output::Defaults
                    && rival == "type"
                    && !kubernetes::takes_default(schema, &of_type(), name, &Value::Null)
            {
                clash(name, x, rival, y);
            }
            if let (("requests", "limits") | ("limits", "requests"), Known::Struct(x), Known::Struct(y)) =
                ((name, rival), chosen(x), chosen(y))
                && own == Output::Defaults
                && schema.struct_name() == Some("core.v1.ResourceRequirements")
            {
                for (resource, x) in
                    created(x, Schema::unknown(), self.budget).take_while(|_| self.budget.step().is_ok())
                {
                    let Some((_, y)) = y.field(resource) else { continue };
                    let amounts = [x, y].map(|it| scalar(it).and_then(Amount::from_json));
                    if matches!(amounts, [Some(x), Some(y)] if x != y && (x > y) == (name == "requests")) {
                        clash(&format!("{name}.{resource}"), x, &format!("{rival}.{resource}"), y);
                    }
                }
            }
        }
        clashes
    }

    fn rival_items(&self, [(a, own), (b, other)]: [Write<'_, KnownList>; 2], place: Place<'_>) -> Vec<Clash> {
        let [of_a, of_b] = [a, b].map(|list| {
            let items = list.items.iter().take_while(|_| self.budget.step().is_ok());
            items
                .filter_map(|item| Some((key_of(item, keys(list, place.schema))?, item)))
                .collect::<BTreeMap<_, _>>()
        });
        let mut clashes = Vec::new();
        let named = of_a.keys().chain(of_b.keys().filter(|key| !of_a.contains_key(*key)));
        for key in named.map(Some).chain([None]) {
            let [x, y] =
                [(a, &of_a), (b, &of_b)].map(|(list, items)| match key.and_then(|key| items.get(key)) {
                    Some(item) => Some((*item, Presence::Regular)),
                    None => Some((list.rest.as_deref()?, Presence::Optional)),
                });
            let (Some(x), Some(y)) = (x, y) else { continue };
            let place = place.element(key.map_or("*", String::as_str));
            clashes.extend(self.rivalries_if_there([((x.0, own), x.1), ((y.0, other), y.1)], place));
        }
        clashes
    }

    /// Whether what is said of an open list keeps another list that has no keys from having the last word.
    fn disturbs(
        &self,
        (open, own): Write<'_, KnownList>,
        (list, other): Write<'_, KnownList>,
        schema: &Schema,
    ) -> bool {
        let is_one_value = is_one_value(list, schema);
        let all =
            |list: &KnownList| list.items.iter().map(|it| whole(it, self.budget)).collect::<Option<Vec<_>>>();
        let has_all = |of, among| {
            let lists = all(of).zip(all(among));
            lists.is_none_or(|(of, among)| of.iter().all(|item| self.has_item(&among, item, schema)))
        };
        if is_one_value && other == Output::Defaults {
            // Whichever comes first makes the list, and then the default is left out.
            return !open.items.is_empty() && !has_all(list, open);
        }
        // An item that has been changed is no longer the one that was written, and so is written again.
        let is_altered =
            |item| open.rest.as_deref().is_some_and(|rest| self.alters((rest, own), item, schema.items()));
        is_one_value && !has_all(open, list)
            || keys(list, schema).is_empty() && list.items.iter().any(is_altered)
    }

    /// Whether a write changes a value that another has written.
    fn alters(&self, (write, output): Write<'_>, value: &Known, schema: &Schema) -> bool {
        match (chosen(write), chosen(value)) {
            (Known::Struct(write), Known::Struct(value)) => {
                let mut fields = write.fields.iter().take_while(|_| self.budget.step().is_ok());
                fields.any(|(name, presence, write)| match value.field(name) {
                    Some((_, there)) => self.alters((write, output), there, schema.member(name)),
                    None => {
                        value.is_whole
                            && *presence != Presence::Optional
                            && creates(write, schema.member(name), self.budget)
                    }
                })
            }
            _ => {
                output == Output::Set
                    && scalar(write).zip(scalar(value)).is_some_and(|(a, b)| !is_same(a, b, schema))
            }
        }
    }

    fn has_item(&self, items: &[Value], item: &Value, list: &Schema) -> bool {
        items.iter().any(|there| self.is_same_item(item, there, list))
    }

    fn are_alike(&self, a: &Value, b: &Value, list: &Schema) -> bool {
        let [a, b] = [a, b].map(items);
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.is_same_item(a, b, list))
    }

    /// Once the budget is spent all items count as the same, which raises no alarm.
    fn is_same_item(&self, a: &Value, b: &Value, list: &Schema) -> bool {
        let is_stored_as = |a, b| self.budget.step().and_then(|()| is_same_item(a, b, list, self.budget));
        is_stored_as(a, b).unwrap_or(true) || is_stored_as(b, a).unwrap_or(true)
    }
}

/// The fields that are written to a struct that lacks them.
fn created<'k>(
    of: &'k KnownStruct,
    schema: &Schema,
    budget: &Budget,
) -> impl Iterator<Item = (&'k str, &'k Known)> {
    let fields = of.fields.iter().filter(|(name, presence, known)| {
        budget.step().is_ok()
            && *presence != Presence::Optional
            && creates(known, schema.member(name), budget)
    });
    fields.map(|(name, _, known)| (name.as_str(), known))
}
