//! Where the text in the value of an expression can come from. What only selects or filters that text is no source.

use stile_lang::Span;

use crate::Expression;
use crate::ast::{Elements, Kind, Node, SeriesOperator};

/// The functions that bring out text which their argument does not hold as a string.
const DECODERS: [&str; 7] =
    ["base64_decode", "items", "keys", "parse_json", "parse_yaml", "to_string", "x509_decode"];

/// The parts of the root, and of the expression itself, that its value may hold text of.
#[derive(Debug, Default)]
pub struct Sources<'e> {
    /// The members of the root.
    pub members: Vec<Member<'e>>,
    /// The literals, by their places in the expression.
    pub literals: Vec<Span>,
    /// The names of the functions that the text passes through.
    pub functions: Vec<&'static str>,
    /// The filters that the text passes. Each has the key that an item must have, if the filter fails without it.
    pub filters: Vec<Option<&'e str>>,
    /// Whether the text is gathered from the items of a list or a map.
    pub has_projection: bool,
}

/// A member of the root that is a source.
#[derive(Debug, PartialEq, Eq)]
pub struct Member<'e> {
    /// The member's name. `None` stands for the whole root.
    pub name: Option<&'e str>,
    /// Whether the member is decoded on the way, so that the value may have characters that its strings lack.
    pub is_decoded: bool,
}

impl Expression {
    /// What the text in the expression's value is made from. The answer may name too much, but never too little.
    pub fn sources(&self) -> Sources<'_> {
        let mut sources = Sources::default();
        sources.gather(&self.tree, true);
        sources
    }
}

impl<'e> Sources<'e> {
    fn gather(&mut self, node: &'e Node, is_on_root: bool) {
        let mut member = |name| self.members.extend(is_on_root.then_some(Member { name, is_decoded: false }));
        match &node.kind {
            Kind::Current | Kind::Index(_) | Kind::Slice(_) => member(None),
            Kind::Field(key) => member(Some(key)),
            Kind::String(_) | Kind::Literal(_) => self.literals.push(node.span),
            Kind::Variable(_) | Kind::Not(_) | Kind::Compare(..) => {}
            Kind::Reference(body) => self.gather(body, false),
            Kind::Series(SeriesOperator::Path | SeriesOperator::Pipe, steps) => {
                let steps = steps.iter().enumerate().skip_while(|(position, step)| {
                    matches!(step.kind, Kind::Current) && position + 1 < steps.len()
                });
                self.chain(steps.map(|(_, step)| step), is_on_root);
            }
            // An operand before the last is the value only if it is false, and so empty.
            Kind::Series(SeriesOperator::And, operands) => {
                if let Some(last) = operands.last() {
                    self.gather(last, is_on_root);
                }
            }
            Kind::Series(SeriesOperator::Or, nodes) | Kind::List(nodes) => {
                for node in nodes {
                    self.gather(node, is_on_root);
                }
            }
            Kind::Object(members) => {
                for (_, node) in members {
                    self.gather(node, is_on_root);
                }
            }
            Kind::Projection(projection) => {
                if let Elements::Filtered(condition) = &projection.elements {
                    self.filters.push(needed_key(condition));
                }
                self.has_projection = true;
                self.chain([&projection.source, &projection.each], is_on_root);
            }
            Kind::Call(call) => {
                let (name, start) = (call.function.name, self.mark());
                self.functions.push(name);
                let count = if name == "lookup" { 1 } else { call.arguments.len() };
                for argument in call.arguments.iter().take(count) {
                    self.gather(argument, is_on_root);
                }
                if DECODERS.contains(&name) {
                    for member in self.members.iter_mut().skip(start.0) {
                        member.is_decoded = true;
                    }
                }
            }
        }
    }

    /// Gathers the sources of steps that are each evaluated on the value of the one before.
    fn chain(&mut self, steps: impl IntoIterator<Item = &'e Node>, is_on_root: bool) {
        let (mut steps, start) = (steps.into_iter(), self.mark());
        if let Some(first) = steps.next() {
            self.gather(first, is_on_root);
        }
        let rest = self.mark();
        for step in steps {
            self.gather(step, false);
        }
        if self.functions.iter().skip(rest.1).any(|name| DECODERS.contains(name)) {
            for member in self.members.iter_mut().skip(start.0) {
                member.is_decoded = true;
            }
        }
    }

    /// How many members and functions have been gathered so far.
    fn mark(&self) -> (usize, usize) {
        (self.members.len(), self.functions.len())
    }
}

/// The first key of a path that a condition hands to a function with no default and no test before it.
fn needed_key(condition: &Node) -> Option<&str> {
    match &condition.kind {
        Kind::Not(operand) => needed_key(operand),
        Kind::Series(SeriesOperator::And | SeriesOperator::Or, operands) => needed_key(operands.first()?),
        Kind::Call(call) => first_key(call.arguments.first()?),
        Kind::Series(SeriesOperator::Path, steps) if matches!(steps.last()?.kind, Kind::Call(_)) => {
            first_key(condition)
        }
        _ => None,
    }
}

fn first_key(path: &Node) -> Option<&str> {
    match &path.kind {
        Kind::Field(key) => Some(key),
        Kind::Series(SeriesOperator::Path, steps) => first_key(steps.first()?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_value_is_made_of_is_a_source() {
        for (source, want) in [
            ("a.b[0].c", "a"),
            ("a || b || 'x'", "a b 'x'"),
            ("a == 'x' && b || c", "b c"),
            ("a[?k == 'x'].v | [0] || 'y'", "a 'y'"),
            ("lookup(a, b)", "a"),
            ("join('-', [a, @.b])", "a b '-'"),
            ("[parse_json(a), b, c | base64_decode(@)]", "a! b c!"),
            ("to_upper(@)", "@"),
        ] {
            let expression = Expression::compile(source).unwrap();
            let Sources { members, literals, .. } = expression.sources();
            let members = members.iter().map(|member| {
                format!("{}{}", member.name.unwrap_or("@"), if member.is_decoded { "!" } else { "" })
            });
            let literals = literals.iter().map(|span| source.get(span.start..span.end).unwrap().to_owned());
            assert_eq!(members.chain(literals).collect::<Vec<_>>().join(" "), want, "{source}");
        }
    }
}
