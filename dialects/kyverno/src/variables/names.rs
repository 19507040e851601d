//! What is known of the variables in scope while a rule is compiled.

use std::collections::HashMap;

use stile_engine::model::Usage;
use stile_engine::step::Compiler;

use super::interests::Interests;
use super::{element_name, request};

/// Compiles variables, and knows which names they can read.
pub(crate) struct Names<'c> {
    pub(crate) compiler: &'c mut Compiler,
    /// The names of the context entries in scope. None if they cannot be told, and then any name passes.
    pub(crate) in_scope: Option<Vec<String>>,
    pub(crate) is_in_loop: bool,
    /// Whether the items of the innermost loop lie under `limits`.
    pub(crate) loops_over_limits: bool,
    pub(crate) optional_path: Option<&'c str>,
    /// What each context entry that has been compiled reads, by its name.
    pub(crate) entry_usage: HashMap<String, Usage>,
    pub(crate) interests: Interests,
}

impl<'c> Names<'c> {
    pub(crate) fn new(compiler: &'c mut Compiler) -> Self {
        Self {
            compiler,
            in_scope: Some(Vec::new()),
            is_in_loop: false,
            loops_over_limits: false,
            optional_path: None,
            entry_usage: HashMap::new(),
            interests: Interests::default(),
        }
    }

    /// Compiles every item, so that each one's errors are recorded, and gives none if any failed.
    pub(crate) fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut compile: impl FnMut(I, &mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let compiled: Vec<_> = items.into_iter().map(|item| compile(item, self)).collect();
        stile_lang::tally::add(compiled.capacity() * size_of::<T>());
        compiled.into_iter().collect()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        request::ROOTS.contains(&name)
            || self.is_in_loop && element_name(name).is_some()
            || self.in_scope.as_ref().is_none_or(|in_scope| in_scope.iter().any(|known| known == name))
    }
}
