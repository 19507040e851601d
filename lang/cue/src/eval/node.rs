//! Nodes, their conjuncts, and what evaluating them gathers.

use std::cell::Cell;
use std::ptr;

use stile_lang::Span;

use super::Evaluator;
use super::arrival::Arrivals;
use super::chain::Chain;
use super::closedness::Closer;
use super::disjunction::{Choice, Decision};
use super::error::EvalError;
use super::fields::{Literal, PatternConstraint};
use super::reference::{Copied, Trail};
use super::schedule::Task;
use super::value::{Check, Value};
use crate::kinds::Kinds;
use crate::syntax::ast::{Expr, Label, Presence};

/// The reliance of a result that looked into no unfinished node.
pub(crate) const SETTLED: u32 = u32::MAX;

/// How many of a node's conjuncts are searched for a place in the source.
const SPAN_SOURCES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    Field(Label<'a>),
    Index(usize),
    /// The root, a `let`, or a value inside an expression.
    Anonymous,
}

pub(crate) struct Node<'a> {
    pub parent: Option<&'a Node<'a>>,
    pub name: Name<'a>,
    pub presence: Cell<Presence>,
    pub conjuncts: Chain<'a, Conjunct<'a>>,
    pub state: Cell<State<'a>>,
    /// The level of the outermost unfinished node that this node's state relies on.
    pub reliance: Cell<u32>,
    /// The struct or list that this node is a member of.
    pub owner: Option<&'a Body<'a>>,
    /// How many of the owner's patterns this node has been tested against.
    pub filtered: Cell<usize>,
    /// Whether something has read the node's conjuncts, and so would miss a further one.
    pub observed: Cell<bool>,
    /// If this node is one way to decide the disjunctions of another node: that node, and the alternatives taken.
    pub trial: Option<(&'a Node<'a>, &'a [usize])>,
    /// Whether the node is a value inside an expression.
    pub inline: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum State<'a> {
    Fresh,
    /// The node's only conjunct is being computed, at this level.
    Computing(u32),
    /// The node is the same as this value.
    Shared(Value<'a>),
    Merged(&'a Body<'a>),
    /// The node's disjunctions are being tried, at this level, and this is the current attempt.
    Trying(u32, &'a Node<'a>),
    Undecided(&'a Choice<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Conjunct<'a> {
    pub source: Source<'a>,
    pub context: Context<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Expr(&'a Expr, &'a Scope<'a>),
    Value(Value<'a>),
    /// A struct that a comprehension may yield. It keeps the places of its fields, and makes `_` a struct.
    Places(&'a Expr),
    /// The argument of `close()`.
    Closed(&'a Value<'a>),
    /// The alternatives that were passed to `or()`.
    AnyOf(&'a [Value<'a>]),
    /// The node's regular fields and defaults, without its constraints.
    Data(&'a Node<'a>),
    /// A document that is held to a schema, or a part of one. Its null members count as absent.
    Document(&'a serde_json::Value),
}

/// How a conjunct came to its node.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context<'a> {
    pub closer: Option<&'a Closer<'a>>,
    pub trail: Option<&'a Trail<'a>>,
    /// The disjunction of the node that this conjunct is an alternative of.
    pub within: Option<&'a Decision<'a>>,
    /// Whether the conjunct came through a reference that was already on the trail.
    pub cyclic: bool,
    /// Whether the conjunct is part of a test for bottom, or of a clause that follows a `for` or a `let`.
    pub strict: bool,
}

/// What names mean in one region of the program.
pub(crate) struct Scope<'a> {
    pub parent: Option<&'a Scope<'a>>,
    pub names: Names<'a>,
}

pub(crate) enum Names<'a> {
    /// A struct literal: the body that it was merged into, and its `let`s.
    Struct(&'a Body<'a>, &'a [&'a Node<'a>]),
    Variables {
        key: Value<'a>,
        value: Value<'a>,
    },
}

/// Where an expression is being evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub scope: &'a Scope<'a>,
    pub node: &'a Node<'a>,
    pub context: Context<'a>,
}

/// The merged conjuncts of a node.
pub(crate) struct Body<'a> {
    pub node: &'a Node<'a>,
    /// The body's level of nesting while it is unfinished, and then [`SETTLED`].
    pub level: Cell<u32>,
    /// How many provisional results there were when the body was begun.
    pub mark: usize,
    pub kinds: Cell<Kinds>,
    /// The scalar, or else whatever last narrowed `kinds`.
    pub witness: Cell<Value<'a>>,
    pub witness_span: Cell<Option<Span>>,
    pub fault: Cell<Option<&'a EvalError<'a>>>,
    pub fields: Chain<'a, &'a Node<'a>>,
    pub items: Cell<&'a [&'a Node<'a>]>,
    /// Whether the list cannot grow.
    pub fixed_length: Cell<bool>,
    /// The constraints written after `...` in lists.
    pub rests: Chain<'a, Conjunct<'a>>,
    pub checks: Chain<'a, (&'a Check<'a>, Option<Span>)>,
    pub filters: Chain<'a, PatternConstraint<'a>>,
    pub literals: Chain<'a, Literal<'a>>,
    pub tasks: Chain<'a, Task<'a>>,
    pub arrivals: Arrivals<'a>,
    pub copied: Chain<'a, Copied<'a>>,
    pub decisions: Chain<'a, Decision<'a>>,
    /// The labels that were looked up in vain while the body was unfinished.
    pub missed: Chain<'a, Label<'a>>,
    /// How many of the body's tasks have succeeded.
    pub progress: Cell<u32>,
    /// How many of the body's tasks are running.
    pub running: Cell<u32>,
    /// The validation that is under way in the body, or 0 if there is none.
    pub pass: Cell<u32>,
    flags: Cell<u16>,
}

#[derive(Clone, Copy)]
pub(crate) enum Flag {
    /// The body is a struct unless something says otherwise, as `{if false {1}}` is.
    StructByDefault,
    /// A struct literal embeds something in the body, and so makes a struct of a constraint on structs.
    Embeds,
    /// A conjunct that is not cyclic gave the body something.
    Grounded,
    /// The body's value was read before it was finished.
    Peeked,
    /// The body's set of fields was read before it was finished.
    Listed,
    /// The running task changed something that had been read.
    Changed,
    /// Some task changed something that had been read, so the other tasks have to be confirmed.
    Unconfirmed,
    /// The running task needs a field that an interrupted one defines.
    Blocked,

    /// One of the body's equations is part of a cycle, and could not be worked out.
    Unchecked,
    /// A disjunction is open.
    Undecided,
    /// An input that is yet to come may add to any field.
    AwaitsInput,
    /// No conflict lies below the body.
    Validated,
}

impl<'a> Body<'a> {
    pub(crate) fn new(node: &'a Node<'a>, level: u32, mark: usize) -> Self {
        Self {
            node,
            level: Cell::new(level),
            mark,
            kinds: Cell::new(Kinds::ANY),
            witness: Cell::new(Value::TOP),
            witness_span: Cell::new(None),
            fault: Cell::new(None),
            fields: Chain::default(),
            items: Cell::new(&[]),
            fixed_length: Cell::new(false),
            rests: Chain::default(),
            checks: Chain::default(),
            filters: Chain::default(),
            literals: Chain::default(),
            tasks: Chain::default(),
            arrivals: Arrivals::default(),
            copied: Chain::default(),
            decisions: Chain::default(),
            missed: Chain::default(),
            progress: Cell::new(0),
            running: Cell::new(0),
            pass: Cell::new(0),
            flags: Cell::new(0),
        }
    }

    pub(crate) fn is(&self, flag: Flag) -> bool {
        self.flags.get() & (1 << flag as u16) != 0
    }

    pub(crate) fn set(&self, flag: Flag) {
        self.flags.set(self.flags.get() | (1 << flag as u16));
    }

    /// Clears the flag, and tells whether it was set.
    pub(crate) fn take(&self, flag: Flag) -> bool {
        self.flags.replace(self.flags.get() & !(1 << flag as u16)) & (1 << flag as u16) != 0
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.level.get() == SETTLED
    }

    pub(crate) fn scalar(&self) -> Option<Value<'a>> {
        Some(self.witness.get()).filter(|witness| witness.is_scalar())
    }

    pub(crate) fn is_composite(&self) -> bool {
        matches!(self.witness.get(), Value::Record(_) | Value::List(_))
    }

    /// Whether the struct is written as `{}`, rather than being empty because no condition in it holds.
    pub(crate) fn is_written_empty(&self) -> bool {
        let mut written = self.literals.iter().filter_map(|literal| literal.syntax);
        self.fields.is_empty() && written.all(|(it, _)| it.declarations.is_empty())
    }

    pub(crate) fn fail(&self, fault: &'a EvalError<'a>) {
        self.fault.set(Some(fault.at(self.node.span(), self.node).worse(self.fault.get())));
    }

    /// The fields that are there or must be, hidden ones included, and then the elements.
    pub(crate) fn members(&self) -> impl Iterator<Item = &'a Node<'a>> {
        let fields = self.fields.iter().filter(|field| field.presence.get() <= Presence::Required);
        fields.chain(self.items.get()).copied()
    }
}

impl<'a> Node<'a> {
    pub(crate) fn new(parent: Option<&'a Node<'a>>, name: Name<'a>) -> Self {
        Self {
            parent,
            name,
            presence: Cell::new(Presence::Regular),
            conjuncts: Chain::default(),
            state: Cell::new(State::Fresh),
            reliance: Cell::new(SETTLED),
            owner: None,
            filtered: Cell::new(0),
            observed: Cell::new(false),
            trial: None,
            inline: false,
        }
    }

    pub(crate) fn body(&self) -> Option<&'a Body<'a>> {
        if let State::Merged(body) = self.state.get() { Some(body) } else { None }
    }

    pub(crate) fn label(&self) -> Option<Label<'a>> {
        if let Name::Field(label) = self.name { Some(label) } else { None }
    }

    /// The node that references lead to: itself, or the one that it is a trial of.
    pub(crate) fn original(&'a self) -> &'a Self {
        self.trial.map_or(self, |(original, _)| original)
    }

    pub(crate) fn is(&'a self, other: &'a Self) -> bool {
        ptr::eq(self.original(), other.original())
    }

    pub(crate) fn ancestors(&self) -> impl Iterator<Item = &'a Self> + use<'a> {
        std::iter::successors(self.parent, |node| node.parent)
    }

    /// Where the program first says something about the node.
    pub(crate) fn span(&'a self) -> Option<Span> {
        self.original().conjuncts.iter().take(SPAN_SOURCES).find_map(|conjunct| conjunct.source.span())
    }
}

impl Source<'_> {
    pub(crate) fn span(self) -> Option<Span> {
        if let Self::Expr(expr, _) = self { Some(expr.span).filter(|span| span.end > 0) } else { None }
    }
}

impl<'a> Context<'a> {
    pub(crate) fn with(self, source: Source<'a>) -> Conjunct<'a> {
        Conjunct { source, context: self }
    }

    /// The context for a member of the node.
    pub(crate) fn inherited(self) -> Self {
        Self { within: None, ..self }
    }

    /// The context for a value inside an expression, which nothing outside it closes.
    pub(crate) fn detached(self) -> Self {
        Self { closer: None, within: None, ..self }
    }
}

impl Site<'_> {
    pub(crate) fn made_strict(self) -> Self {
        Self { context: Context { strict: true, ..self.context }, ..self }
    }

    /// Whether a conflict anywhere in `a & b` fails `(a & b).c` here. Elsewhere CUE looks only at `c`.
    pub(crate) fn is_strict(&self) -> bool {
        let holder = match self.scope.names {
            Names::Struct(body, _) if ptr::eq(body.node, self.node) => Some(body),
            _ if matches!(self.node.name, Name::Index(_)) => self.node.owner,
            Names::Struct(body, _) => Some(body),
            Names::Variables { .. } => None,
        };
        self.context.strict || holder.is_some_and(|body| body.node.original().inline)
    }
}

impl<'a> Evaluator<'a> {
    /// A node that is the unification of `sources`, inside an expression at `site`.
    pub(crate) fn anonymous(
        &self,
        site: &Site<'a>,
        sources: impl IntoIterator<Item = Source<'a>>,
    ) -> &'a Node<'a> {
        let node = self.alloc(Node { inline: true, ..Node::new(Some(site.node), Name::Anonymous) });
        for source in sources {
            node.conjuncts.push(self, site.context.detached().with(source));
        }
        node
    }

    pub(crate) fn root(&self, program: &'a Expr, input: Option<Value<'a>>) -> &'a Node<'a> {
        let root = self.alloc(Node::new(None, Name::Anonymous));
        let scope = self.variables(None, Value::Null, Value::Null);
        // The input goes first, so that `for` keeps its order whatever the program says of it.
        for source in [input.map(Source::Value), Some(Source::Expr(program, scope))].into_iter().flatten() {
            root.conjuncts.push(self, Context::default().with(source));
        }
        root
    }

    pub(crate) fn variables(
        &self,
        parent: Option<&'a Scope<'a>>,
        key: Value<'a>,
        value: Value<'a>,
    ) -> &'a Scope<'a> {
        self.alloc(Scope { parent, names: Names::Variables { key, value } })
    }
}
