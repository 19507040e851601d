//! Compiles the programs of one policy, and collects all that is wrong with them.

use std::collections::{BTreeMap, BTreeSet};

use stile_api::normalized::{Attachments, Condition, Reference, Source, Trait};
use stile_gotemplate::Template;
use stile_lang::go_regex::Pattern;
use stile_lang::{Diagnostic, go_regex, tally};

use crate::steps::TARGET;
use crate::usage::note_condition;
use crate::{Amount, Input, LookedUp, Problem, Usage};

pub(crate) struct Compiler<'p> {
    attachments: Option<&'p Attachments>,
    /// Those of the rule being compiled.
    pub(crate) references: Option<&'p BTreeMap<&'static str, Reference>>,
    /// The URLs that programs are known to call, each with its field.
    pub(crate) urls: Vec<Source>,
    /// What conditions and variables may look up in the cluster.
    pub(crate) looked_up: BTreeSet<LookedUp>,
    /// What has been read by all that was compiled since the innermost [`Compiler::recording`] began.
    pub(crate) usage: Usage,
    pub(crate) errors: Vec<Problem>,
    pub(crate) warnings: Vec<Problem>,
}

/// A compiled program, with its text for error messages.
pub(crate) struct Compiled<T> {
    pub(crate) program: T,
    pub(crate) source: Source,
}

impl<T> Compiled<T> {
    pub(crate) fn problem(&self, diagnostic: &Diagnostic) -> Problem {
        Problem::in_source(&self.source, diagnostic)
    }
}

/// Which of a policy's attachments a step may read, by their positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs(u8);

impl Needs {
    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn has(self, position: usize) -> bool {
        self.0 & (1 << position) != 0
    }
}

impl FromIterator<Needs> for Needs {
    fn from_iter<I: IntoIterator<Item = Needs>>(all: I) -> Self {
        all.into_iter().fold(Self::default(), Self::and)
    }
}

impl<'p> Compiler<'p> {
    pub(crate) fn new(attachments: Option<&'p Attachments>) -> Self {
        Self {
            attachments,
            references: None,
            urls: Vec::new(),
            looked_up: BTreeSet::new(),
            usage: Usage::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Compiles something, and gives what it reads. That does not count as read by what is around it.
    pub(crate) fn recording<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> (T, Usage) {
        let outer = std::mem::take(&mut self.usage);
        (compile(self), std::mem::replace(&mut self.usage, outer))
    }

    /// Notes what a condition reads by itself. Its parts and its programs note their own when they are compiled.
    pub(crate) fn note_condition(&mut self, condition: &Condition) {
        note_condition(condition, &mut self.usage);
        self.looked_up.extend(match condition {
            Condition::Like(Trait::Role | Trait::ClusterRole, _) => Some(LookedUp::Roles),
            Condition::OfNamespace(_) => Some(LookedUp::Namespace),
            _ => None,
        });
    }

    /// Notes what a program of the select language reads of the object.
    pub(crate) fn note_selected(&mut self, reads: stile_jsonpath::Reads<'_>) {
        reads.paths.into_iter().for_each(|path| self.usage.add(Input::Object, path));
        self.usage.add_keys(reads.keys);
    }

    /// The program, or none with its error recorded. Past the limit of the [`tally`], it is none with no error.
    pub(crate) fn program<T>(
        &mut self,
        source: &Source,
        compile: impl FnOnce(&str) -> Result<T, Diagnostic>,
    ) -> Option<Compiled<T>> {
        // A program keeps its text and its literals, and they are kept beside it once more.
        tally::add(source.field.len() + 3 * source.text.len());
        if tally::is_spent() {
            return None;
        }
        let program =
            compile(&source.text).map_err(|error| self.errors.push(Problem::in_source(source, &error)));
        Some(Compiled { program: program.ok()?, source: source.clone() })
    }

    pub(crate) fn regex(&mut self, source: &Source) -> Option<Pattern> {
        self.program(source, go_regex::compile).map(|compiled| compiled.program)
    }

    pub(crate) fn template(
        &mut self,
        source: &Source,
        index_shorthand: Option<&str>,
    ) -> Option<Compiled<Template>> {
        let options = stile_gotemplate::Options { index_shorthand };
        let template = self.program(source, |text| Template::compile(text, options))?;
        if template.program.may_read(&[TARGET]) {
            self.usage.add_whole(Input::Object);
        }
        Some(template)
    }

    pub(crate) fn reference(&mut self, name: &str, field: &str) -> Option<Reference> {
        let reference = self.references.and_then(|references| references.get(name)).cloned();
        reference.iter().for_each(|reference| crate::steps::note_reference(reference, &mut self.usage));
        self.required(reference, field, format!("the rule has no reference named {name}"))
    }

    pub(crate) fn decimal(&mut self, text: &str, field: &str) -> Option<Amount> {
        self.required(Amount::from_decimal(text), field, format!("`{text}` is not a number"))
    }

    fn required<T>(&mut self, value: Option<T>, field: &str, otherwise: String) -> Option<T> {
        if value.is_none() {
            self.errors.push(Problem::new(field, otherwise));
        }
        value
    }

    /// Records the errors of a program that has parsed, and gives none if there are any.
    pub(crate) fn refuse_any(&mut self, source: &Source, defects: &[Diagnostic]) -> Option<()> {
        self.errors.extend(defects.iter().map(|defect| Problem::in_source(source, defect)));
        defects.is_empty().then_some(())
    }

    pub(crate) fn warn_about(&mut self, source: &Source, doubts: &[Diagnostic]) {
        self.warnings.extend(doubts.iter().map(|doubt| Problem::in_source(source, doubt)));
    }

    /// The attachments for whose key and name `may_read` holds.
    pub(crate) fn needs(&self, may_read: impl Fn(&str, &str) -> bool) -> Needs {
        let Some(Attachments { key, entries }) = self.attachments else { return Needs::default() };
        let read = entries.iter().enumerate().filter(|(_, (name, _))| may_read(key, name));
        read.map(|(position, _)| Needs(1 << position)).collect()
    }

    /// Compiles every item, so that each one's errors are recorded, and gives none if any failed.
    pub(crate) fn each<I, T>(
        &mut self,
        items: &[I],
        mut compile: impl FnMut(&I, &mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        // A list that has grown has room for at least four.
        tally::add(items.len().max(4) * (size_of::<I>() + size_of::<T>()));
        let compiled: Vec<_> = items.iter().map(|item| compile(item, self)).collect();
        compiled.into_iter().collect()
    }
}
