//! Where the maps come from that a value is or holds, by the program's text.

use serde_json::Value as Json;

use crate::ast::{Key, Kind, Node, Operator, Purpose};
use crate::{HostCall, Program};

/// What a value may be, or what an item may be if it is a list.
#[derive(Debug)]
pub enum Origin<'p> {
    /// A map that the program spells out, with those of its members that are string literals.
    Map(Vec<(&'p str, &'p str)>),
    /// The result of a function, or one of its `items`.
    Call(HostCall<'p>),
    /// The variable at this position, or one of its `items`.
    Variable(usize),
    /// The text does not tell.
    Unknown,
}

impl Program {
    /// The origins of the program's result.
    pub fn origins(&self) -> Vec<Origin<'_>> {
        origins(&self.tree)
    }

    /// The origins of the last argument, in every call of a function that passes the test.
    pub fn origins_passed_to(&self, is_meant: impl Fn(&str) -> bool) -> Vec<Origin<'_>> {
        let (mut pending, mut found) = (vec![&self.tree], Vec::new());
        while let Some(node) = pending.pop() {
            if let Kind::Call(call) = &node.kind
                && is_meant(call.name)
            {
                found.extend(call.arguments.last().into_iter().flat_map(origins));
            }
            pending.extend(node.children());
        }
        found
    }
}

fn origins(node: &Node) -> Vec<Origin<'_>> {
    let node = without_dyn(node);
    match &node.kind {
        Kind::Json(literal) => of_literal(literal),
        Kind::Map(None, members) => {
            let texts =
                members.iter().filter_map(|(key, it)| key.as_str().zip(without_dyn(&it.value).as_str()));
            vec![Origin::Map(texts.collect())]
        }
        Kind::List(items) => items.iter().flat_map(|item| origins(&item.value)).collect(),
        Kind::Variable(position) => vec![Origin::Variable(*position)],
        Kind::Call(call) => {
            vec![Origin::Call(HostCall {
                name: call.name,
                arguments: call.arguments.iter().map(Node::as_str).collect(),
            })]
        }
        Kind::Binary(Operator::Add, parts) => parts.iter().flat_map(origins).collect(),
        Kind::Conditional(parts) => parts.iter().skip(1).flat_map(origins).collect(),
        Kind::Loop(each) if matches!(each.purpose, Purpose::Filter | Purpose::SortBy) => origins(&each.range),
        Kind::Loop(each) if each.purpose == Purpose::ToList => origins(&each.body),
        Kind::Path(root, steps)
            if steps.iter().all(|it| matches!(&it.key, Key::Name(name) if name == "items")) =>
        {
            let of_root = origins(root).into_iter();
            of_root.map(|it| if matches!(it, Origin::Map(_)) { Origin::Unknown } else { it }).collect()
        }
        _ => vec![Origin::Unknown],
    }
}

fn of_literal(literal: &Json) -> Vec<Origin<'_>> {
    match literal {
        Json::Array(items) => items.iter().flat_map(of_literal).collect(),
        Json::Object(members) => {
            vec![Origin::Map(
                members.iter().filter_map(|(key, it)| Some((key.as_str(), it.as_str()?))).collect(),
            )]
        }
        _ => vec![Origin::Unknown],
    }
}

fn without_dyn(node: &Node) -> &Node {
    match &node.kind {
        Kind::Call(call) if call.name == "dyn" => call.arguments.first().map_or(node, without_dyn),
        _ => node,
    }
}
