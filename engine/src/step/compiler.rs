//! Compiles the programs of one policy, and collects what they read and all that is wrong with them.

use std::collections::BTreeSet;

use stile_lang::go_regex::{self, Pattern};
use stile_lang::{SourceDiagnostic, tally};

use crate::model::{Diagnostic, LookedUp, Source, Usage};

/// What the steps and the predicates of one policy report to while they are compiled.
#[derive(Default)]
pub struct Compiler {
    /// What has been read by all that was compiled since the innermost [`Compiler::recording`] began.
    pub usage: Usage,
    /// What may be looked up in the cluster. A tenant must have the right to read all of it.
    pub looked_up: BTreeSet<LookedUp>,
    /// The URLs that programs are known to call, each with its field.
    pub urls: Vec<Source>,
    /// Whether what is compiled belongs to a namespace.
    pub is_namespaced: bool,
    /// What keeps the policy from loading.
    pub errors: Vec<Diagnostic>,
    /// What loads, but is unlikely to do what its author meant.
    pub warnings: Vec<Diagnostic>,
}

/// A compiled program, with its text for error messages.
pub struct Compiled<T> {
    /// The program, ready to run.
    pub program: T,
    /// The text that the program was compiled from.
    pub source: Source,
}

impl<T> Compiled<T> {
    /// An error of the program, with its place in the policy.
    pub fn diagnostic(&self, error: &SourceDiagnostic) -> Diagnostic {
        Diagnostic::in_source(&self.source, error)
    }
}

impl Compiler {
    /// Compiles something, and gives what it reads. That does not count as read by what is around it.
    pub fn recording<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> (T, Usage) {
        let outer = std::mem::take(&mut self.usage);
        (compile(self), std::mem::replace(&mut self.usage, outer))
    }

    /// Notes that a field reads a [`GlobalEntry`](crate::model::GlobalEntry), which may hold the data of any namespace.
    pub fn read_global_entry(&mut self, field: &str) {
        if self.is_namespaced {
            self.errors
                .push(Diagnostic::new(field, "only a cluster-wide policy may read a GlobalContextEntry"));
        }
    }

    /// The program, or none with its error recorded. Past the limit of the [`tally`], it is none with no error.
    pub fn program<T>(
        &mut self,
        source: &Source,
        compile: impl FnOnce(&str) -> Result<T, SourceDiagnostic>,
    ) -> Option<Compiled<T>> {
        // A program keeps its text and its literals, and they are kept beside it once more.
        tally::add(source.field.len() + 3 * source.text.len());
        if tally::is_spent() {
            return None;
        }
        let program =
            compile(&source.text).map_err(|error| self.errors.push(Diagnostic::in_source(source, &error)));
        Some(Compiled { program: program.ok()?, source: source.clone() })
    }

    /// A regex in Go's syntax, or none with its error recorded.
    pub fn regex(&mut self, source: &Source) -> Option<Pattern> {
        self.program(source, go_regex::compile).map(|compiled| compiled.program)
    }

    /// Records the errors of a program that has parsed, and gives none if there are any.
    pub fn refuse_any(&mut self, source: &Source, defects: &[SourceDiagnostic]) -> Option<()> {
        self.errors.extend(defects.iter().map(|defect| Diagnostic::in_source(source, defect)));
        defects.is_empty().then_some(())
    }

    /// Records the warnings about a program.
    pub fn warn_about(&mut self, source: &Source, warnings: &[SourceDiagnostic]) {
        self.warnings.extend(warnings.iter().map(|warning| Diagnostic::in_source(source, warning)));
    }

    /// Compiles every item, so that each one's errors are recorded, and gives none if any failed.
    pub fn each<I, T>(
        &mut self,
        items: &[I],
        mut compile: impl FnMut(&I, &mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        // The list of the items has room for at least four, if it has grown.
        tally::add(items.len().max(4) * (size_of::<I>() + size_of::<T>()));
        let mut compiled = Vec::with_capacity(items.len());
        compiled.extend(items.iter().filter_map(|item| compile(item, self)));
        (compiled.len() == items.len()).then_some(compiled)
    }
}
