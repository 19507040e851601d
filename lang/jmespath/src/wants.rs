//! Which parts of its input an expression reads, at any depth.

use stile_lang::Wanted;

use crate::Expression;
use crate::ast::{Call, Elements, Kind, Node, Projection, SeriesOperator};

impl Expression {
    /// What must be kept of the root, for this much of the `result` to come out the same. A key that holds the word
    /// `unknown` stands for any path.
    pub fn wants(&self, result: &Wanted, unknown: &str) -> Wanted {
        Analysis { unknown }.wants(&self.tree, result)
    }
}

struct Analysis<'u> {
    unknown: &'u str,
}

impl Analysis<'_> {
    /// What must be kept of the value that `node` is evaluated on, for `result` to come out the same.
    fn wants(&self, node: &Node, result: &Wanted) -> Wanted {
        match &node.kind {
            Kind::Current => result.clone(),
            Kind::Field(key) if key.contains(self.unknown) => Wanted::WHOLE,
            Kind::Field(key) => result.clone().of_member(key),
            Kind::Index(_) => result.clone().of_each_item(),
            Kind::Slice(_) => result.item().clone().of_each_item(),
            // A function applies a reference to items, never to the value that it was called on.
            Kind::Variable(_) | Kind::String(_) | Kind::Literal(_) | Kind::Reference(_) => Wanted::default(),
            Kind::Series(SeriesOperator::Path | SeriesOperator::Pipe, steps) => {
                steps.iter().rfold(result.clone(), |result, step| self.wants(step, &result))
            }
            Kind::Series(SeriesOperator::Or | SeriesOperator::And, operands) => {
                self.all(operands, &result.and(&Wanted::keys()))
            }
            Kind::Not(operand) => self.wants(operand, &Wanted::keys()),
            Kind::Compare(_, sides) => self.all(sides.as_slice(), &Wanted::WHOLE),
            Kind::List(items) => self.all(items, result.item()),
            Kind::Object(members) => members.iter().fold(Wanted::default(), |wanted, (key, member)| {
                let of_member = if key.contains(self.unknown) {
                    Wanted::WHOLE
                } else {
                    result.member(key).cloned().unwrap_or_default()
                };
                wanted.and(&self.wants(member, &of_member))
            }),
            Kind::Projection(projection) => self.projection(projection, result),
            Kind::Call(call) => self.call(call, result),
        }
    }

    fn all(&self, nodes: &[Node], result: &Wanted) -> Wanted {
        nodes.iter().fold(Wanted::default(), |wanted, node| wanted.and(&self.wants(node, result)))
    }

    fn projection(&self, Projection { source, elements, each }: &Projection, result: &Wanted) -> Wanted {
        let element = self.wants(each, result.item());
        let of_source = match elements {
            Elements::Items => element.of_each_item(),
            Elements::Flattened => element.and(&element.clone().of_each_item()).of_each_item(),
            Elements::Filtered(condition) => {
                element.and(&self.wants(condition, &Wanted::keys())).of_each_item()
            }
            Elements::Values => element.of_each_member(),
        };
        self.wants(source, &of_source)
    }

    fn call(&self, call: &Call, result: &Wanted) -> Wanted {
        let by_reference = |result: &Wanted| match call.arguments.iter().find_map(reference) {
            Some(body) => self.wants(body, result),
            None => Wanted::WHOLE,
        };
        let of_arguments = match call.function.name {
            "length" | "keys" => Wanted::keys(),
            "type" => Wanted::default(),
            "not_null" | "reverse" => result.clone(),
            "to_array" => result.and(result.item()),
            "values" => result.item().clone().of_each_member(),
            "map" => by_reference(result.item()).of_each_item(),
            "sort_by" => by_reference(&Wanted::WHOLE).and(result.item()).of_each_item(),
            "min_by" | "max_by" => by_reference(&Wanted::WHOLE).and(result).of_each_item(),
            _ => Wanted::WHOLE,
        };
        self.all(&call.arguments, &of_arguments)
    }
}

fn reference(node: &Node) -> Option<&Node> {
    if let Kind::Reference(body) = &node.kind { Some(body) } else { None }
}
