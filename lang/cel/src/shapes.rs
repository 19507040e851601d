//! Follows an expression's paths through what is known of its globals.

use stile_lang::{Shape, SourceDiagnostic, Span};

use crate::Program;
use crate::ast::{Key, Kind, Loop, Node, Operator, Purpose, Step};

/// A field that a struct literal sets, such as `name` in `Object.spec.containers{name: 'a'}`.
#[derive(Debug)]
pub struct StructField<'p> {
    /// The name of the struct's type.
    pub type_name: &'p str,
    /// The name of the field.
    pub name: &'p str,
    /// Where that name is written.
    pub span: Span,
}

impl Program {
    /// The shape of the result, if each global is a member of `globals`. Each misspelt key is added to `slips`.
    pub fn follow<S: Shape>(&self, globals: &S, variables: &[S], slips: &mut Vec<SourceDiagnostic>) -> S {
        Walk { globals, variables, locals: Vec::new(), slips }.node(&self.tree)
    }

    /// The fields that the program's struct literals set.
    pub fn struct_fields(&self) -> Vec<StructField<'_>> {
        let mut fields = Vec::new();
        visit(&self.tree, &mut |node| {
            if let Kind::Map(Some(type_name), members) = &node.kind {
                let names = members.iter().filter_map(|(key, _)| Some((key.as_str()?, key.span)));
                fields.extend(names.map(|(name, span)| StructField { type_name, name, span }));
            }
        });
        fields
    }

    /// Whether the program somewhere allows for a global being null, as `a == null`, `a.?b` and `has(a.b)` do.
    pub fn allows_for_null(&self, global: &str) -> bool {
        let is_it = |node: &Node| matches!(&node.kind, Kind::Global(name) if name == global);
        let mut allows = false;
        visit(&self.tree, &mut |node| {
            allows |= match &node.kind {
                Kind::Has(root, steps) if steps.len() == 1 => is_it(root),
                Kind::Path(root, steps) | Kind::Has(root, steps) => {
                    is_it(root) && steps.first().is_some_and(|step| step.is_optional)
                }
                _ => node.children().into_iter().any(is_it),
            };
        });
        allows
    }
}

fn visit<'p>(node: &'p Node, visitor: &mut impl FnMut(&'p Node)) {
    visitor(node);
    node.children().into_iter().for_each(|child| visit(child, visitor));
}

struct Walk<'w, S> {
    globals: &'w S,
    variables: &'w [S],
    /// The variables of the macros around the node, the innermost last.
    locals: Vec<S>,
    slips: &'w mut Vec<SourceDiagnostic>,
}

impl<S: Shape> Walk<'_, S> {
    fn node(&mut self, node: &Node) -> S {
        match &node.kind {
            Kind::Global(name) => self.globals.member(name).unwrap_or_default(),
            Kind::Local(depth) => self.locals.iter().rev().nth(*depth).cloned().unwrap_or_default(),
            Kind::Variable(position) => self.variables.get(*position).cloned().unwrap_or_default(),
            Kind::Path(root, steps) => self.path(root, steps),
            Kind::Has(root, steps) => {
                self.path(root, steps);
                S::default()
            }
            Kind::Binary(Operator::Add, pair) | Kind::Or(pair) | Kind::OrValue(pair) => self.any_of(&**pair),
            Kind::Conditional(parts) => {
                let [test, choices @ ..] = &**parts;
                self.node(test);
                self.any_of(choices)
            }
            Kind::Bind(_, pair) => {
                let [value, body] = &**pair;
                let value = self.node(value);
                self.with(&[value], body)
            }
            Kind::Loop(each) => self.each(each),
            _ => {
                node.children().into_iter().for_each(|child| drop(self.node(child)));
                S::default()
            }
        }
    }

    fn path(&mut self, root: &Node, steps: &[Step]) -> S {
        let root = self.node(root);
        steps.iter().fold(root, |shape, step| match &step.key {
            // These are the words of the API server's own type checker.
            Key::Name(name) if let Some(advice) = shape.lacks(name) => {
                self.slips
                    .push(SourceDiagnostic::at(step.span, format!("undefined field '{name}'; {advice}")));
                S::default()
            }
            Key::Name(name) => shape.member(name).unwrap_or_default(),
            Key::Index(index) => {
                self.node(index);
                shape.item()
            }
        })
    }

    /// The shape of any of these. A literal among them only stands in for a value that is missing.
    fn any_of(&mut self, nodes: &[Node]) -> S {
        let computed = nodes.iter().filter(|node| !matches!(node.kind, Kind::Json(_)));
        computed.map(|node| self.node(node)).reduce(|a, b| a.either(&b)).unwrap_or_default()
    }

    fn each(&mut self, each: &Loop) -> S {
        let range = self.node(&each.range);
        // The one variable of a loop over a map is a key.
        let value = if range.is_list() || each.names.len() == 2 { range.item() } else { S::default() };
        let locals: Vec<_> = (each.names.len() == 2).then(S::default).into_iter().chain([value]).collect();
        if let Some(filter) = &each.filter {
            self.with(&locals, filter);
        }
        let body = self.with(&locals, &each.body);
        match each.purpose {
            Purpose::Filter | Purpose::SortBy if range.is_list() => range,
            Purpose::ToList => body.list(),
            _ => S::default(),
        }
    }

    fn with(&mut self, locals: &[S], body: &Node) -> S {
        let outer = self.locals.len();
        self.locals.extend_from_slice(locals);
        let shape = self.node(body);
        self.locals.truncate(outer);
        shape
    }
}
