//! Whether enough attestors of each set have signed.

use std::ops::ControlFlow::{Break, Continue};

use serde_json::Value;
use stile_api::json::FromJson;
use stile_dialect::images::{Quorum, each_attestor, each_key, note_attestor};
use stile_engine::model::{Attestor, Diagnostic, Input, Search, Signer, Source};
use stile_engine::step::Stop;

use crate::normalized::Data;
use crate::normalized::images::{self, AttestorEntry};
use crate::variables::{Names, Scope, Text, Tree};

/// That an image passes, or why it fails.
pub(super) type Verdict = Result<Result<(), String>, Stop>;
/// Who has signed for an attestor or a set, or why that fails.
type Signers<'f> = Result<Result<Vec<&'f Value>, String>, Stop>;
type HasSigned<'h, 'f> = dyn FnMut(Attestor, Search) -> Signers<'f> + 'h;

/// How many reasons a failure lists.
const MAX_REASONS: usize = 4;

pub(super) struct AttestorSet {
    count: Option<usize>,
    entries: Vec<Entry>,
}

enum Entry {
    One(Written),
    Nested(AttestorSet),
}

/// What counts as one in a set. An entry has one for each of its keys.
enum Member<'s> {
    One(Box<Attestor>),
    Nested(&'s AttestorSet),
}

/// An attestor whose variables have not been filled in.
struct Written {
    field: String,
    tree: Tree,
    /// Whether it names a Secret. No variable may, since the author's right to read one would not have been checked.
    has_secret: bool,
}

/// What has come of the entries of a set so far.
#[derive(Default)]
struct Tally<'f> {
    passed: Quorum<'f>,
    reasons: Vec<String>,
    /// The entries that could not be tried.
    errors: Vec<Stop>,
}

impl AttestorSet {
    pub(super) fn compile(set: &images::AttestorSet, names: &mut Names<'_>) -> Option<Self> {
        let entries = names.each(&set.entries, |entry, names| match entry {
            AttestorEntry::One(data) => Written::compile(data, names).map(Entry::One),
            AttestorEntry::Nested(set) => Self::compile(set, names).map(Entry::Nested),
        });
        Some(Self { count: set.count, entries: entries? })
    }

    /// Whether in each set enough attestors pass `has_signed`.
    pub(super) fn all_hold<'f>(
        sets: &[Self],
        scope: &Scope<'_>,
        has_signed: &mut HasSigned<'_, 'f>,
    ) -> Verdict {
        for set in sets {
            if let Err(reason) = set.signers(Search::AnySigner, scope, has_signed)? {
                return Ok(Err(reason));
            }
        }
        Ok(Ok(()))
    }

    fn signers<'f>(
        &self,
        wanted: Search,
        scope: &Scope<'_>,
        has_signed: &mut HasSigned<'_, 'f>,
    ) -> Signers<'f> {
        let mut tally = self.tally(wanted, scope, has_signed)?;
        if wanted == Search::AnySigner
            && tally.passed.has_overlap()
            && self.count.is_some_and(|it| tally.passed.count() < it)
        {
            tally = self.tally(Search::EverySigner, scope, has_signed)?;
        }
        tally.finish(self.count)
    }

    fn tally<'f>(
        &self,
        wanted: Search,
        scope: &Scope<'_>,
        has_signed: &mut HasSigned<'_, 'f>,
    ) -> Result<Tally<'f>, Stop> {
        let (mut tally, enough) = (Tally::default(), self.count.filter(|_| wanted == Search::AnySigner));
        let members = self.entries.iter().flat_map(|entry| entry.members(scope));
        tally.errors = each_attestor(members, |member| {
            let signers = match member? {
                Member::One(attestor) => has_signed(*attestor, wanted),
                Member::Nested(set) => set.signers(wanted, scope, has_signed),
            };
            match signers? {
                Ok(signers) => tally.passed.add(signers),
                Err(reason) => tally.reasons.push(reason),
            }
            Ok(if enough.is_some_and(|count| tally.passed.count() >= count) {
                Break(())
            } else {
                Continue(())
            })
        })?;
        Ok(tally)
    }
}

impl Entry {
    fn members(&self, scope: &Scope<'_>) -> Vec<Result<Member<'_>, Stop>> {
        match self {
            Self::Nested(set) => vec![Ok(Member::Nested(set))],
            Self::One(written) => match written.fill(scope) {
                Ok(attestor) => each_key(attestor).into_iter().map(|it| Ok(Member::One(it.into()))).collect(),
                Err(stop) => vec![Err(stop)],
            },
        }
    }
}

impl<'f> Tally<'f> {
    /// An outage is the outcome only if it may have kept the set from holding.
    fn finish(mut self, count: Option<usize>) -> Signers<'f> {
        let total = self.passed.attestors() + self.reasons.len() + self.errors.len();
        // Without a count the entries are requirements, and one signer may meet several.
        let (wanted, passed) = count.map_or((total, self.passed.attestors()), |it| (it, self.passed.count()));
        if passed >= wanted {
            return Ok(Ok(self.passed.into_signers()));
        }
        if passed + self.errors.len() >= wanted
            && let Some(error) = self.errors.pop()
        {
            return Err(error);
        }
        if passed < self.passed.attestors() {
            self.reasons.insert(0, "a signer who fits several of them counts once".to_owned());
        }
        self.reasons.dedup();
        self.reasons.truncate(MAX_REASONS);
        let reasons = self.reasons.join("; ");
        Ok(Err(match total {
            _ if total < wanted => format!("it needs {wanted} attestors, and the policy has {total}"),
            1 => reasons,
            _ => format!("it needs {wanted} of {total} attestors, and has {passed}: {reasons}"),
        }))
    }
}

impl Written {
    fn compile(data: &Data, names: &mut Names<'_>) -> Option<Self> {
        let (tree, attestor) = (Tree::compile(data, names)?, read(data.value.clone()).ok());
        attestor.iter().for_each(|attestor| note_attestor(attestor, names.compiler));
        for name in ["subjectRegExp", "issuerRegExp"] {
            if let Some(regex) = data.value.pointer(&format!("/keyless/{name}")).and_then(Value::as_str) {
                refuse_the_objects_text(&Source::new(format!("{}.keyless.{name}", data.field), regex), names);
            }
        }
        let has_secret = attestor.is_some_and(|it| matches!(it.signer, Signer::Secret { .. }));
        Some(Self { field: data.field.clone(), tree, has_secret })
    }

    fn fill(&self, scope: &Scope<'_>) -> Result<Attestor, Stop> {
        let attestor =
            read(self.tree.fill_owned(scope)?).map_err(|cause| Stop::failed(&self.field, cause))?;
        if matches!(attestor.signer, Signer::Secret { .. }) && !self.has_secret {
            return Err(Stop::failed(
                &self.field,
                "a variable must give a key in PEM, and cannot name a Secret",
            ));
        }
        Ok(attestor)
    }
}

fn read(written: Value) -> Result<Attestor, String> {
    let written = FromJson::from_json(&written).map_err(|_| "has a variable that gives no string")?;
    crate::attestor::read(&written)
}

/// With a `|` in its text, an object could add a signer of its own to a regex.
fn refuse_the_objects_text(regex: &Source, names: &mut Names<'_>) {
    let (_, usage) = names.recording(|names| Text::compile(regex, names));
    if [Input::Object, Input::OldObject, Input::Images].into_iter().any(|input| usage.depends_on(input, &[]))
    {
        let message =
            "cannot read the object, whose text would then be a part of the regex; use subject or issuer";
        names.compiler.errors.push(Diagnostic::new(&regex.field, message));
    }
}
