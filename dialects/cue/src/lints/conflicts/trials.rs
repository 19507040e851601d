//! Finds the conflicts of programs that read the object or have `deny`, by running them on samples.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::{ptr, slice};

use stile_lang::text::shortened;

use super::Side;
use super::changes::Change;
use super::clash::{Deed, Output};
use super::pair::Pair;
use super::samples::{Refusal, Sample, Written};
use crate::DENY;
use crate::inputs::PARAMETERS;
use crate::wording::denial;

/// What two samples are made from. A conflict that only one of them shows comes from what is made up.
const WORDS: [&str; 2] = ["example", "my-app-2"];
/// How much of a refusal is shown.
const SHOWN_BYTES: usize = 200;

/// A conflict that a sample shows.
struct Sighting {
    path: String,
    /// Who does what, which has nothing of the sample in it unless the conflict depends on that.
    words: String,
    /// The refusal, if there is one, with the sign that leads to it.
    reason: String,
}

/// What decides with which others an instance is tried.
#[derive(Clone, Copy, Debug)]
pub(super) struct Role {
    writes: bool,
    /// Whether it may do more than its constant parts show.
    is_opaque: bool,
}

impl Role {
    pub(super) fn needs_a_trial_with(self, other: Self) -> bool {
        (self.writes || other.writes) && (self.is_opaque || other.is_opaque)
    }

    /// The roles that it needs a trial with.
    pub(super) fn partners(self) -> impl Iterator<Item = Self> {
        let all = [true, false].map(|writes| [true, false].map(|is_opaque| Self { writes, is_opaque }));
        all.into_iter().flatten().filter(move |other| self.needs_a_trial_with(*other))
    }
}

impl Side<'_> {
    pub(super) fn role(&self) -> Role {
        let template = &self.instance.template;
        let is_opaque = template.has(DENY) || template.inputs.iter().any(|input| *input != PARAMETERS);
        Role { writes: template.mutates(), is_opaque }
    }
}

impl Pair<'_> {
    /// Tries the pair on objects of a group, version and kind, in a namespace that both reach.
    pub(super) fn try_on(&mut self, kind: [&str; 3], namespace: &str) {
        let tests = self.sides.map(|side| side.policy.scope.match_.object_labels.as_slice()).concat();
        let sight = |word| self.sightings(&Sample::new(kind, namespace, &tests, word));
        let [first, second] = WORDS;
        let mut seen = sight(first);
        if !seen.is_empty() {
            let again: HashSet<_> = sight(second).into_iter().map(|it| it.words).collect();
            seen.retain(|it| again.contains(&it.words));
        }
        for Sighting { path, words, reason } in seen {
            if self.budget.steps(self.paths.len()).is_ok() && !self.paths.iter().any(|it| covers(it, &path)) {
                self.tell(&path, words + &reason);
            }
        }
    }

    fn sightings(&self, sample: &Sample) -> Vec<Sighting> {
        let [a, b] = self.sides;
        if ptr::eq(a, b) {
            return self.refused_writes(a, a, sample).unwrap_or_default();
        }
        let all =
            [self.rival_writes(sample), self.refused_writes(a, b, sample), self.refused_writes(b, a, sample)];
        all.into_iter().flatten().flatten().collect()
    }

    /// What a side writes to a sample, if anything. It is worked out once, however many others the side is tried with.
    fn written(&self, side: &Side<'_>, sample: &Sample) -> Option<Rc<Written>> {
        if !side.instance.template.mutates() {
            return None;
        }
        if let Some(known) = side.written.borrow().get(&sample.object) {
            return known.clone();
        }
        let written = sample.write(side.instance, &sample.object, self.budget);
        self.budget.step().ok()?;
        let written = written.filter(|it| !it.changes.is_empty()).map(Rc::new);
        side.written.borrow_mut().insert(sample.object.clone(), written.clone());
        written
    }

    /// The places that both write to with one output, and that come out differently in the two orders.
    fn rival_writes(&self, sample: &Sample) -> Option<Vec<Sighting>> {
        let ([a, b], budget) = (self.sides, self.budget);
        let (of_a, of_b) = (self.written(a, sample)?, self.written(b, sample)?);
        budget.steps(of_a.changes.len() + of_b.changes.len()).ok()?;
        let by_path: HashMap<_, _> = of_b.changes.iter().map(|it| (&it.path, it)).collect();
        let mut rivals: Vec<_> =
            of_a.changes.iter().filter_map(|x| Some((x, *by_path.get(&x.path)?))).collect();
        // A later tier is the way to have the last word over a default.
        let is_one_tier = a.policy.order.tier == b.policy.order.tier;
        rivals.retain(|(x, y)| {
            x.output == y.output && (is_one_tier || x.output == Output::Set) && !x.gives(&y.value, budget)
        });
        if rivals.is_empty() {
            return None;
        }
        let then_b = sample.write(b.instance, &of_a.object, budget)?.changes;
        let then_a = sample.write(a.instance, &of_b.object, budget)?.changes;
        budget.steps(rivals.len() * (then_a.len() + then_b.len())).ok()?;
        rivals.retain(|(x, y)| {
            let [x, y] = [(*x, &then_b), (*y, &then_a)]
                .map(|(first, then)| then.iter().find(|it| it.path == first.path).unwrap_or(first));
            !x.gives(&y.value, budget)
        });
        let sighting = |(x, y): (&Change, &Change)| Sighting {
            path: x.path.clone(),
            words: format!("{} {}, but {} {}", a.policy.id, deed(x, &x.path), b.policy.id, deed(y, "it")),
            reason: String::new(),
        };
        Some(rivals.into_iter().map(sighting).collect())
    }

    /// The writes of one side for which the other refuses a sample.
    fn refused_writes(&self, writer: &Side<'_>, judge: &Side<'_>, sample: &Sample) -> Option<Vec<Sighting>> {
        if !judge.instance.template.checks() {
            return None;
        }
        let (written, budget, is_itself) =
            (self.written(writer, sample)?, self.budget, ptr::eq(writer, judge));
        // What the judge writes may mend what it would refuse.
        let refusals = |object: &_| match judge.instance.template.mutates() && !is_itself {
            true => {
                sample.check(judge.instance, &sample.write(judge.instance, object, budget)?.object, budget)
            }
            false => sample.check(judge.instance, object, budget),
        };
        let faults = |all: &[Refusal]| all.iter().map(|it| it.finding.faults.clone()).collect::<HashSet<_>>();
        let mut added = refusals(&written.object).filter(|all| !all.is_empty())?;
        let former = refusals(&sample.object)?;
        let old = faults(&former);
        added.retain(|it| !old.contains(&it.finding.faults));

        let mut sightings = Vec::new();
        for change in &written.changes {
            budget.steps(added.len() * (1 + former.len())).ok()?;
            // A message that stays when one value is taken back may be for want of a field, which others can give.
            let has_messages = added.iter().any(|it| it.pointer.is_none());
            let undone = has_messages.then(|| change.undone(&written.object, sample, budget)).flatten();
            let staying = undone.and_then(|object| refusals(&object)).map(|all| faults(&all));
            let is_caused = |it: &mut Refusal| match &it.pointer {
                None => staying.as_ref().is_some_and(|staying| !staying.contains(&it.finding.faults)),
                Some(place) => match written.object.pointer(place.as_str()) {
                    None => false,
                    // A list or a struct that the sample is refused for lacking may only be short of further members.
                    Some(found) if found.is_array() || found.is_object() => {
                        (place.starts_with(&change.pointer) || change.pointer.starts_with(place))
                            && !former.iter().flat_map(|it| &it.pointer).any(|it| place.starts_with(it))
                    }
                    Some(_) => place.starts_with(&change.pointer),
                },
            };
            let caused: Vec<_> = added.extract_if(.., is_caused).collect();
            let Some(first) = caused.first() else { continue };
            let second = if is_itself { "also".to_owned() } else { judge.policy.id.to_string() };
            sightings.push(Sighting {
                path: change.path.clone(),
                words: format!(
                    "{} {}, but {second} refuses that",
                    writer.policy.id,
                    deed(change, &change.path)
                ),
                reason: format!(": {}", shortened(&denial(slice::from_ref(&first.finding)), SHOWN_BYTES)),
            });
        }
        Some(sightings)
    }
}

fn deed(change: &Change, field: &str) -> String {
    Deed::writing_value(&change.value).words(change.output, field)
}

/// Whether a path that has been reported stands for another: one lies within the other, or is its like in a pod template.
fn covers(reported: &str, path: &str) -> bool {
    let [a, b] = [reported, path].map(|it| it.rsplit("spec.template.").next().unwrap_or(it));
    let is_within =
        |a: &str, b| a.strip_prefix(b).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
    is_within(a, b) || is_within(b, a)
}
