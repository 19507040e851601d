//! A compiled template: functions, variables and named templates are resolved, and literals are read.

use std::collections::HashMap;
use std::sync::Arc;

use stile_lang::Span;
use stile_lang::go_regex::Pattern;

use crate::functions::Function;

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(crate) main: Body,
    /// What `define` and `block` made.
    pub(crate) named: HashMap<String, Body>,
    /// The regular expressions that are written out in the template, by their text.
    pub(crate) patterns: HashMap<Vec<u8>, Arc<Pattern>>,
}

/// One template. Each declaration has a slot of its own, and slot 0 is `$`.
#[derive(Debug, Default)]
pub(crate) struct Body {
    pub(crate) nodes: Vec<Node>,
    pub(crate) slots: usize,
}

#[derive(Debug)]
pub(crate) enum Node {
    Text(Box<str>),
    Action(Pipeline),
    /// `if` and each `else if`, side by side, so that a long chain is not a deep one.
    If {
        arms: Vec<Arm>,
        otherwise: Vec<Node>,
    },
    With {
        arm: Arm,
        otherwise: Vec<Node>,
    },
    Range {
        arm: Arm,
        otherwise: Vec<Node>,
    },
    Template {
        name: String,
        argument: Option<Pipeline>,
        span: Span,
    },
    Break,
    Continue,
}

#[derive(Debug)]
pub(crate) struct Arm {
    pub(crate) subject: Pipeline,
    pub(crate) nodes: Vec<Node>,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(crate) commands: Vec<Command>,
    /// The slots that receive the result.
    pub(crate) targets: Vec<usize>,
    /// Whether the pipeline reads neither `.` nor a variable.
    pub(crate) is_constant: bool,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub(crate) head: Operand,
    pub(crate) arguments: Vec<Operand>,
    pub(crate) span: Span,
}

/// A term, and the fields or methods that follow it.
#[derive(Debug)]
pub(crate) struct Operand {
    pub(crate) term: Term,
    pub(crate) fields: Vec<String>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum Term {
    Dot,
    Variable(usize),
    Function(&'static Function),
    Pipeline(Box<Pipeline>),
    Literal(Literal),
}

#[derive(Debug)]
pub(crate) enum Literal {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Vec<u8>),
}

impl Pipeline {
    pub(crate) fn new(commands: Vec<Command>, targets: Vec<usize>, span: Span) -> Self {
        let is_constant = |operand: &Operand| match &operand.term {
            Term::Dot | Term::Variable(_) => false,
            Term::Pipeline(inner) => inner.is_constant,
            Term::Function(_) | Term::Literal(_) => true,
        };
        let is_constant =
            commands.iter().all(|it| is_constant(&it.head) && it.arguments.iter().all(is_constant));
        Self { commands, targets, is_constant, span }
    }

    /// Whether the pipeline's empty output stands for no values at all, rather than for an empty string.
    pub(crate) fn lists_values(&self) -> bool {
        let last = self.commands.last().map(|command| &command.head.term);
        matches!(last, Some(Term::Function(function)) if matches!(function.name(), "join" | "quote" | "squote"))
    }
}

impl Command {
    /// The name of the function that the command calls, if it calls one.
    pub(crate) fn function(&self) -> Option<&'static str> {
        match self.head.term {
            Term::Function(function) if self.head.fields.is_empty() => Some(function.name()),
            _ => None,
        }
    }
}

impl Operand {
    pub(crate) fn literal(&self) -> Option<&Literal> {
        match &self.term {
            Term::Literal(literal) => Some(literal),
            _ => None,
        }
    }
}
