//! The literal text and the calls of a template, for lints.

use stile_lang::Span;

use crate::Template;
use crate::program::{Arm, Node, Operand, Pipeline, Term};

/// What a template is made of, in every branch.
#[derive(Default)]
pub struct Outline<'t> {
    /// The pieces of text between the actions.
    pub texts: Vec<&'t str>,
    /// The calls of functions.
    pub calls: Vec<Call<'t>>,
}

/// One call of a function.
pub struct Call<'t> {
    /// The name of the function.
    pub function: &'t str,
    /// For each argument, the fields that follow its `.` or `$`. Any other argument has none.
    pub arguments: Vec<&'t [String]>,
    /// Where the call stands.
    pub span: Span,
}

impl Template {
    /// The text and the calls of the template, and of those that it defines.
    pub fn outline(&self) -> Outline<'_> {
        let mut outline = Outline::default();
        let mut named: Vec<_> = self.program.named.iter().collect();
        named.sort_by_key(|(name, _)| *name);
        outline.nodes(&self.program.main.nodes);
        for (_, body) in named {
            outline.nodes(&body.nodes);
        }
        outline
    }
}

impl<'t> Outline<'t> {
    fn nodes(&mut self, nodes: &'t [Node]) {
        for node in nodes {
            match node {
                Node::Text(text) => self.texts.push(text),
                Node::Action(pipeline) | Node::Template { argument: Some(pipeline), .. } => {
                    self.pipeline(pipeline)
                }
                Node::If { arms, otherwise } => self.arms(arms, otherwise),
                Node::With { arm, otherwise } | Node::Range { arm, otherwise } => {
                    self.arms(std::slice::from_ref(arm), otherwise);
                }
                Node::Break | Node::Continue | Node::Template { argument: None, .. } => {}
            }
        }
    }

    fn arms(&mut self, arms: &'t [Arm], otherwise: &'t [Node]) {
        for arm in arms {
            self.pipeline(&arm.subject);
            self.nodes(&arm.nodes);
        }
        self.nodes(otherwise);
    }

    fn pipeline(&mut self, pipeline: &'t Pipeline) {
        let fields = |operand: &'t Operand| match operand.term {
            Term::Dot | Term::Variable(0) => operand.fields.as_slice(),
            _ => &[],
        };
        for command in &pipeline.commands {
            if let Some(function) = command.function() {
                let arguments = command.arguments.iter().map(fields).collect();
                self.calls.push(Call { function, arguments, span: command.span });
            }
            for operand in [&command.head].into_iter().chain(&command.arguments) {
                if let Term::Pipeline(inner) = &operand.term {
                    self.pipeline(inner);
                }
            }
        }
    }
}
