//! Turns the parser's tree into a [`Program`], and refuses the names that it cannot resolve.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use gotmpl::parse::{self as tree, Expr, SmolStr};
use stile_lang::{Budget, SourceDiagnostic, Span, go_regex, nearest, tally};

use super::literal;
use super::prescan::Prescanned;
use crate::Options;
use crate::functions::{self, Param};
use crate::program::{Arm, Body, Command, Literal, Node, Operand, Pipeline, Program, Term};

type Lowered<T> = Result<T, SourceDiagnostic>;

pub(super) fn lower(
    source: &str,
    prescanned: &Prescanned,
    options: Options<'_>,
    main: &tree::ListNode,
    defines: &[tree::DefineNode],
) -> Lowered<Program> {
    let mut lowering = Lowering {
        source,
        prescanned,
        shorthand: options.index_shorthand.unwrap_or_default(),
        program: Program::default(),
        pattern_budget: Budget::default(),
        scope: Scope::default(),
        loops: 0,
    };
    lowering.program.main = lowering.body(main)?;
    let mut filled = HashMap::new();
    for define in defines {
        let body = lowering.body(&define.body)?;
        // A definition with nothing in it gives way to one with something.
        let blank = body.nodes.iter().all(|node| matches!(node, Node::Text(text) if text.trim().is_empty()));
        if filled.get(&define.name) != Some(&true) {
            filled.insert(&define.name, !blank);
            lowering.program.named.insert(define.name.to_string(), body);
        } else if !blank {
            let message = format!("the template {:?} is defined twice", define.name.as_str());
            return Err(SourceDiagnostic::at(lowering.span(define.pos), message));
        }
    }
    Ok(lowering.program)
}

struct Lowering<'s> {
    source: &'s str,
    prescanned: &'s Prescanned,
    shorthand: &'s str,
    program: Program,
    /// Bounds the work on regular expressions. Those beyond it are compiled when they are used.
    pattern_budget: Budget,
    scope: Scope,
    loops: usize,
}

/// The variables in sight.
#[derive(Default)]
struct Scope {
    by_name: HashMap<SmolStr, usize>,
    /// Each declaration in force, and the slot that it hid.
    declared: Vec<(SmolStr, Option<usize>)>,
    slots: usize,
}

impl Scope {
    fn declare(&mut self, name: &SmolStr) -> usize {
        self.declared.push((name.clone(), self.by_name.insert(name.clone(), self.slots)));
        self.slots += 1;
        self.slots - 1
    }

    fn leave(&mut self, mark: usize) {
        for (name, hidden) in self.declared.drain(mark..).rev() {
            match hidden {
                Some(slot) => self.by_name.insert(name, slot),
                None => self.by_name.remove(&name),
            };
        }
    }

    fn find(&self, name: &str, span: Span) -> Lowered<usize> {
        self.by_name.get(name).copied().ok_or_else(|| {
            // Comparing two names takes time by the square of their length.
            let known =
                self.declared.iter().skip(1).map(|(name, _)| name.as_str()).filter(|name| name.len() < 64);
            let hint = nearest(name, known).map(|near| format!("; try `{near}`")).unwrap_or_default();
            SourceDiagnostic::at(span, format!("the variable `{name}` is not declared here{hint}"))
        })
    }
}

impl<'s> Lowering<'s> {
    fn span(&self, position: tree::Pos) -> Span {
        let start = position.offset;
        Span::new(start, self.prescanned.ends.get(&start).copied().unwrap_or(start + 1))
    }

    fn text(&self, span: Span) -> &'s str {
        self.source.get(span.start..span.end).unwrap_or_default()
    }

    fn body(&mut self, list: &tree::ListNode) -> Lowered<Body> {
        self.scope.declare(&SmolStr::new("$"));
        let nodes = self.nodes(Some(list))?;
        Ok(Body { nodes, slots: mem::take(&mut self.scope).slots })
    }

    fn nodes(&mut self, list: Option<&tree::ListNode>) -> Lowered<Vec<Node>> {
        let mark = self.scope.declared.len();
        let mut nodes = Vec::new();
        for node in list.iter().flat_map(|list| &list.nodes) {
            tally::add(2 * size_of::<Node>());
            nodes.push(self.node(node)?);
        }
        self.scope.leave(mark);
        Ok(nodes)
    }

    fn node(&mut self, node: &tree::Node) -> Lowered<Node> {
        match node {
            tree::Node::Text(tree::TextNode { pos, text }) => {
                Ok(Node::Text(self.text(Span::new(pos.offset, pos.offset + text.len())).into()))
            }
            tree::Node::Action(action) => self.pipeline(&action.pipe).map(Node::Action),
            tree::Node::If(branch) => self.conditions(branch),
            tree::Node::With(branch) => self.branch(branch, false),
            tree::Node::Range(branch) => self.branch(branch, true),
            tree::Node::Template(call) => Ok(Node::Template {
                name: call.name.to_string(),
                argument: call.pipe.as_ref().map(|pipe| self.pipeline(pipe)).transpose()?,
                span: self.span(call.pos),
            }),
            tree::Node::Break(at) | tree::Node::Continue(at) if self.loops == 0 => {
                let span = self.span(*at);
                Err(SourceDiagnostic::at(span, format!("`{}` must be inside a `range`", self.text(span))))
            }
            tree::Node::Break(_) => Ok(Node::Break),
            tree::Node::Continue(_) => Ok(Node::Continue),
            tree::Node::List(tree::ListNode { pos, .. })
            | tree::Node::Define(tree::DefineNode { pos, .. }) => {
                Err(SourceDiagnostic::at(self.span(*pos), "this block cannot be here"))
            }
        }
    }

    fn conditions(&mut self, mut branch: &tree::BranchNode) -> Lowered<Node> {
        let mark = self.scope.declared.len();
        let mut arms = Vec::new();
        loop {
            arms.push(Arm { subject: self.pipeline(&branch.pipe)?, nodes: self.nodes(Some(&branch.body))? });
            match branch.else_body.as_ref().map(|list| list.nodes.as_slice()) {
                Some([tree::Node::If(next)]) => branch = next,
                _ => break,
            }
        }
        let otherwise = self.nodes(branch.else_body.as_ref())?;
        self.scope.leave(mark);
        Ok(Node::If { arms, otherwise })
    }

    fn branch(&mut self, branch: &tree::BranchNode, repeats: bool) -> Lowered<Node> {
        let mark = self.scope.declared.len();
        let subject = self.pipeline(&branch.pipe)?;
        self.loops += usize::from(repeats);
        let arm = Arm { subject, nodes: self.nodes(Some(&branch.body))? };
        self.loops -= usize::from(repeats);
        let otherwise = self.nodes(branch.else_body.as_ref())?;
        self.scope.leave(mark);
        Ok(if repeats { Node::Range { arm, otherwise } } else { Node::With { arm, otherwise } })
    }

    fn pipeline(&mut self, pipe: &tree::PipeNode) -> Lowered<Pipeline> {
        let inner = self.masked_declaration(pipe);
        let mut commands = Vec::new();
        for command in &pipe.commands {
            let first = commands.is_empty();
            let words = command.args.get(usize::from(first && inner.is_some())..).unwrap_or_default();
            commands.push(self.command(words, self.span(command.pos), first)?);
        }
        let start = self.span(pipe.pos);
        let (names, assigns) = inner.unwrap_or((&pipe.decl, pipe.is_assign));
        let targets = names
            .iter()
            .map(|name| if assigns { self.scope.find(name, start) } else { Ok(self.scope.declare(name)) })
            .collect::<Lowered<_>>()?;
        let span = commands.last().map_or(start, |last| start.to(last.span));
        Ok(Pipeline::new(commands, targets, span))
    }

    /// The variable of `($name := ...)` or `($name = ...)`, whose sign the parser was not shown, and
    /// whether it is assigned.
    fn masked_declaration<'t>(&self, pipe: &'t tree::PipeNode) -> Option<(&'t [SmolStr], bool)> {
        let Expr::Variable(at, name, fields) = pipe.commands.first()?.args.first()? else { return None };
        let after = self.source.get(self.span(*at).end..)?.trim_start();
        (fields.is_empty() && after.starts_with([':', '=']))
            .then(|| (std::slice::from_ref(name), after.starts_with('=')))
    }

    fn command(&mut self, words: &[Expr], start: Span, first: bool) -> Lowered<Command> {
        let (head, rest) =
            words.split_first().ok_or_else(|| SourceDiagnostic::at(start, "expected a value"))?;
        let head = self.operand(head)?;
        if !first && head.fields.is_empty() && matches!(head.term, Term::Dot | Term::Literal(_)) {
            return Err(SourceDiagnostic::at(head.span, "only a function can follow `|`"));
        }
        let mut arguments = Vec::new();
        for word in rest {
            arguments.push(self.operand(word)?);
        }
        let span = arguments.last().map_or(head.span, |last| head.span.to(last.span));
        let command = Command { head, arguments, span };
        self.prepare_pattern(&command);
        Ok(command)
    }

    /// A bad pattern is left for the rendering to meet: it is no error in Go until then.
    fn prepare_pattern(&mut self, command: &Command) {
        if let Term::Function(function) = command.head.term
            && function.params.first() == Some(&Param::Pattern)
            && let Some(Literal::Text(pattern)) = command.arguments.first().and_then(Operand::literal)
            && !self.program.patterns.contains_key(pattern)
            && let Ok(text) = str::from_utf8(pattern)
            && let Ok(regex) = go_regex::compile_metered(text, &self.pattern_budget)
        {
            self.program.patterns.insert(pattern.clone(), Arc::new(regex));
        }
    }

    fn operand(&mut self, word: &Expr) -> Lowered<Operand> {
        let span = self.span(word.pos());
        let (term, fields): (_, &[SmolStr]) = match word {
            Expr::Chain(_, term, fields) => (term.as_ref(), fields),
            Expr::Field(_, fields) | Expr::Variable(_, _, fields) => (word, fields),
            _ => (word, &[]),
        };
        // A command may have only this operand, and a list has room for four.
        tally::add(4 * size_of::<Command>() + fields.len() * 2 * size_of::<String>());
        let term = match term {
            Expr::Pipe(_, pipe) => Term::Pipeline(Box::new(self.pipeline(pipe)?)),
            other => self.simple_term(other, span)?,
        };
        Ok(Operand { term, fields: fields.iter().map(SmolStr::to_string).collect(), span })
    }

    fn simple_term(&self, term: &Expr, span: Span) -> Lowered<Term> {
        let text = self.text(span);
        let at = |message: &str| SourceDiagnostic::at(span, message);
        Ok(match term {
            Expr::Variable(_, name, _) if text.starts_with(".#") => {
                let index = literal::read(name.trim_start_matches(['$', '_'])).map_err(at)?;
                self.expand_shorthand(index, span)?
            }
            Expr::Variable(_, name, _) => Term::Variable(self.scope.find(name, span)?),
            Expr::Identifier(_, name) => Term::Function(functions::find(name).map_err(|e| e.or_at(span))?),
            Expr::Dot(_) | Expr::Field(..) => Term::Dot,
            Expr::Nil(_) => Term::Literal(Literal::Nil),
            Expr::Bool(_, flag) => Term::Literal(Literal::Bool(*flag)),
            _ => Term::Literal(literal::read(text).map_err(at)?),
        })
    }

    fn expand_shorthand(&self, index: Literal, span: Span) -> Lowered<Term> {
        let operand = |term, fields| Operand { term, fields, span };
        let head = operand(Term::Function(functions::find("index")?), Vec::new());
        let arguments = vec![
            operand(Term::Dot, vec![self.shorthand.to_owned()]),
            operand(Term::Literal(index), Vec::new()),
        ];
        let commands = vec![Command { head, arguments, span }];
        Ok(Term::Pipeline(Box::new(Pipeline::new(commands, Vec::new(), span))))
    }
}
