//! Builds the regular expressions that a program spells out, so that no request has to.

use std::collections::{HashMap, HashSet};

use stile_lang::go_regex::Pattern;
use stile_lang::{Budget, go_regex};

use super::ast::{Expr, Kind, Step};

#[derive(Default)]
pub(super) struct Regexes {
    built: HashMap<Box<str>, Pattern>,
    /// Bounds the time and memory that all the regular expressions take to build.
    budget: Budget,
    /// The names that are used as patterns.
    names: HashSet<Box<str>>,
    /// The string literals that fields and `let`s are given, with their names.
    named: Vec<(Box<str>, Box<str>)>,
}

impl Regexes {
    /// Takes an expression that is used as a pattern, before its names are resolved.
    pub(super) fn note_use(&mut self, pattern: &Expr) -> Result<(), String> {
        match &pattern.kind {
            Kind::String(text) => self.build(text)?,
            Kind::Name(name) => self.names.extend([name.clone()]),
            Kind::Path(_, steps) => {
                self.names.extend(steps.last().and_then(Step::label).map(|label| label.text.into()))
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn note_value(&mut self, name: &str, value: &Expr) {
        if let Kind::String(text) = &value.kind {
            self.named.push((name.into(), text.clone()));
        }
    }

    pub(super) fn finish(mut self) -> HashMap<Box<str>, Pattern> {
        for (name, text) in std::mem::take(&mut self.named) {
            if self.names.contains(&name) {
                // The name is only a guess at what is a pattern, so a fault waits until it is used.
                let _ = self.build(&text);
            }
        }
        self.built
    }

    fn build(&mut self, pattern: &str) -> Result<(), String> {
        if !self.built.contains_key(pattern) {
            let regex = go_regex::compile_metered(pattern, &self.budget).map_err(|error| error.message)?;
            self.built.insert(pattern.into(), regex);
        }
        Ok(())
    }
}
