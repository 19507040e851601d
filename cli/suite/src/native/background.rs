//! What a case expects background rules to write.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use stile_engine::model::Address;
use stile_engine::run::redaction::public_change;
use stile_files::Wanted;

use crate::field::Field;
use crate::source::Source;
use crate::{Error, Fault};

/// Each list is checked only if the case gives it.
pub(super) struct Writes<'d> {
    generated: Option<Vec<Source<'d>>>,
    targets: Option<Vec<Source<'d>>>,
    deleted: Option<Vec<&'d str>>,
}

impl<'d> Writes<'d> {
    pub(super) fn read(expect: &Field<'d>) -> Result<Self, Error> {
        let objects = |name: &str| expect.optional(name, |list| list.each(Source::read));
        Ok(Self {
            generated: objects("generated")?,
            targets: objects("targets")?,
            deleted: expect.optional("deleted", |list| list.each(Field::nonempty_text))?,
        })
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Source<'d>> {
        self.generated.iter().chain(&self.targets).flatten()
    }

    pub(super) fn faults(&self, wanted: &Wanted) -> Result<Vec<Fault>, Error> {
        let mut faults = Vec::new();
        for (verb, sources, found) in
            [("generated", &self.generated, &wanted.generated), ("changed", &self.targets, &wanted.targets)]
        {
            let Some(sources) = sources else { continue };
            let expected =
                sources.iter().map(Source::checked_objects).collect::<Result<Vec<_>, _>>()?.concat();
            let (expected, found) = (by_address(expected.iter().map(|it| &it.value)), by_address(found));
            faults.extend(unmatched(verb, &expected.keys().collect(), &found.keys().collect()));
            for (address, expected) in &expected {
                let differs = found.get(address).and_then(|found| difference(address, verb, expected, found));
                faults.extend(differs);
            }
        }
        if let Some(expected) = &self.deleted {
            let found = wanted.deleted.iter().map(String::as_str).collect();
            faults.extend(unmatched("deleted", &expected.iter().copied().collect(), &found));
        }
        Ok(faults)
    }
}

/// Of two objects with one address, the later counts, as it would be written last.
fn by_address<'v>(objects: impl IntoIterator<Item = &'v Value>) -> BTreeMap<String, &'v Value> {
    objects.into_iter().map(|object| (Address::of(object).to_string(), object)).collect()
}

fn unmatched<T: Ord + std::fmt::Display>(
    verb: &str,
    expected: &BTreeSet<T>,
    found: &BTreeSet<T>,
) -> Vec<Fault> {
    let missing = expected.difference(found).map(|it| format!("{it} is not {verb}"));
    let unexpected =
        found.difference(expected).map(|it| format!("{it} is {verb}, which the case does not expect"));
    missing.chain(unexpected).map(Fault::new).collect()
}

/// The difference between two objects, without what a Secret holds.
fn difference(address: &str, verb: &'static str, expected: &Value, found: &Value) -> Option<Fault> {
    let (message, pair) = (format!("{address} differs"), [expected, found]);
    let (shown_expected, shown_found) = public_change(pair, pair);
    let fault = Fault::between(&message, ("expected", &shown_expected), (verb, &shown_found));
    (expected != found).then(|| fault.unwrap_or_else(|| Fault::new(message)))
}
