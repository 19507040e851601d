//! Lazy evaluation.
//!
//! A [`Node`](node::Node) is one field or element: a list of *conjuncts*, each an expression with its
//! scope, or a finished value. Evaluating it merges them into a [`Body`](node::Body), which hands
//! conjuncts on to child nodes without evaluating those. Unifying with a reference copies the target's
//! conjuncts, which is what rebinds the references inside a struct. A node with a single conjunct
//! shares its value instead, so the input is never taken apart unless the program constrains it.
//!
//! Nodes refer to each other in cycles, so they live in an [`Arena`] that is freed whole.

mod access;
mod arrival;
mod chain;
mod checks;
mod closedness;
mod comprehension;
pub(crate) mod constants;
mod defaults;
mod disjunction;
mod equality;
pub(crate) mod error;
mod export;
mod expression;
mod fields;
mod insert;
mod message;
pub(crate) mod node;
mod operators;
mod order;
mod precedence;
mod reference;
mod schedule;
pub(crate) mod schema;
mod solve;
mod validate;
pub(crate) mod value;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use bumpalo::Bump;
use stile_lang::go_regex::{Pattern, Search};
use stile_lang::{Budget, Depth, go_regex};

pub(crate) use export::FieldOrder;
pub(crate) use message::MessageWriter;
pub(crate) use validate::Requirement;

use crate::number::{Decimal, TOO_LARGE};
use crate::syntax::ast::Label;
use error::{Outcome, Severity};
use node::{Node, SETTLED};
use value::Value;

/// The size of the arena's first chunk. That is enough for a typical rule, which then allocates once.
const FIRST_CHUNK: usize = 16 << 10;

/// The memory of one evaluation. `Bump` runs no destructors, so what owns heap memory is kept apart.
pub struct Arena {
    bump: Bump,
    decimals: OnceCell<typed_arena::Arena<Decimal>>,
    patterns: OnceCell<typed_arena::Arena<Pattern>>,
}

impl Default for Arena {
    fn default() -> Self {
        Self { bump: Bump::with_capacity(FIRST_CHUNK), decimals: OnceCell::new(), patterns: OnceCell::new() }
    }
}

/// The state of one evaluation. `'a` covers the program, the input and the arena.
pub(crate) struct Evaluator<'a> {
    arena: &'a Arena,
    pub budget: &'a Budget,
    /// The bytes of the arena that the budget has been charged for.
    charged: Cell<usize>,
    constant_regexes: &'a HashMap<Box<str>, Pattern>,
    computed_regexes: RefCell<HashMap<&'a str, &'a Pattern>>,
    /// The fields of wide structs, by the address of their body.
    field_index: RefCell<HashMap<(usize, Label<'a>), &'a Node<'a>>>,
    /// How many nodes are being evaluated.
    level: Cell<u32>,
    /// The level of the outermost unfinished node that the current work has looked into.
    reliance: Cell<u32>,
    /// Finished nodes that looked into an unfinished one, and so may have to be evaluated again.
    provisional: RefCell<Vec<&'a Node<'a>>>,
    /// A number that tells the running validation from those that it is nested in.
    pass: Cell<u32>,
    /// Whether the program's structs may yet be unified with a document, so that what they hold is not known.
    awaits_document: bool,
    /// Whether a member of the input that is null counts as absent, as it does for Kubernetes.
    hides_nulls: bool,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(arena: &'a Arena, regexes: &'a HashMap<Box<str>, Pattern>, budget: &'a Budget) -> Self {
        Self {
            arena,
            budget,
            charged: Cell::new(FIRST_CHUNK * 2),
            constant_regexes: regexes,
            computed_regexes: RefCell::default(),
            field_index: RefCell::default(),
            level: Cell::new(0),
            reliance: Cell::new(SETTLED),
            provisional: RefCell::default(),
            pass: Cell::new(1),
            awaits_document: false,
            hides_nulls: false,
        }
    }

    /// Puts a value of fixed size in the arena. The next [`Self::step`] charges for it.
    pub(crate) fn alloc<T>(&self, value: T) -> &'a T {
        const { assert!(!std::mem::needs_drop::<T>(), "the arena would leak it") };
        self.arena.bump.alloc(value)
    }

    /// Charges for one step, and for what the arena has grown by.
    pub(crate) fn step(&self) -> Outcome<'a, ()> {
        let used = self.arena.bump.allocated_bytes();
        if used > self.charged.get() {
            self.budget.allocate(used - self.charged.replace(used))?;
        }
        Ok(self.budget.step()?)
    }

    pub(crate) fn descend(&self) -> Outcome<'a, Depth<'a>> {
        self.step()?;
        Ok(self.budget.descend()?)
    }

    /// Charges ahead for memory that will end up in the arena.
    pub(crate) fn reserve(&self, bytes: usize) -> Outcome<'a, ()> {
        self.budget.allocate(bytes)?;
        self.charged.set(self.charged.get().saturating_add(bytes));
        Ok(self.budget.scan(bytes)?)
    }

    pub(crate) fn slice<T: Copy>(&self, items: &[T]) -> Outcome<'a, &'a [T]> {
        self.reserve(size_of_val(items))?;
        Ok(self.arena.bump.alloc_slice_copy(items))
    }

    pub(crate) fn text(&self, text: &str) -> Outcome<'a, &'a str> {
        self.reserve(text.len())?;
        Ok(self.arena.bump.alloc_str(text))
    }

    pub(crate) fn string(&self, text: &str) -> Outcome<'a> {
        self.text(text).map(Value::String)
    }

    /// Makes a closed list. Each item is charged for before the next is made.
    pub(crate) fn list(&self, items: impl IntoIterator<Item = Outcome<'a>>) -> Outcome<'a> {
        let mut values = Vec::new();
        for item in items {
            self.budget.step()?;
            self.budget.allocate(size_of::<Value<'_>>())?;
            values.push(item?);
        }
        self.slice(&values).map(Value::List)
    }

    pub(crate) fn number(&self, number: Decimal) -> Outcome<'a> {
        if let Some(small) = number.small() {
            return Ok(Value::Int(small));
        }
        if !number.is_within_limits() {
            return Err(self.fault(Severity::Limit, TOO_LARGE, &[]));
        }
        self.budget.allocate(2 * size_of::<Decimal>() + number.coefficient.bits() as usize / 8)?;
        Ok(Value::Decimal(self.arena.decimals.get_or_init(typed_arena::Arena::new).alloc(number)))
    }

    /// A search of `subject` for `pattern`, which is paid for.
    pub(crate) fn regex<'t>(&self, pattern: &'a str, subject: &'t str) -> Outcome<'a, Search<'t>> {
        self.budget.scan(pattern.len())?;
        let known = self
            .constant_regexes
            .get(pattern)
            .or_else(|| self.computed_regexes.borrow().get(pattern).copied());
        let regex = match known {
            Some(regex) => regex,
            None => {
                let regex = go_regex::compile_metered(pattern, self.budget)
                    .or_else(|error| self.refuse("{text}", &[self.string(&error.message)?]))?;
                let regex: &Pattern = self.arena.patterns.get_or_init(typed_arena::Arena::new).alloc(regex);
                self.computed_regexes.borrow_mut().insert(pattern, regex);
                regex
            }
        };
        Ok(regex.search(subject, self.budget)?)
    }
}
