//! A compiled template: functions, variables and named templates are resolved, and literals are read.

use std::collections::HashMap;
use std::sync::Arc;

use stile_lang::go_regex::Pattern;
use stile_lang::Span;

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

impl Operand {
    pub(crate) fn literal(&self) -> Option<&Literal> {
        match &self.term {
            Term::Literal(literal) => Some(literal),
            _ => None,
        }
    }
}
