//! What a program may read and call, by its text.

use crate::Program;
use crate::ast::{Key, Kind, Node, Step, indexes};

/// What a program may read and call. What its variables read is not included.
#[derive(Debug, Default)]
pub struct Reads<'p> {
    /// Each global with the keys that are selected of it. The result depends only on what lies along and under them.
    pub paths: Vec<(&'p str, Vec<&'p str>)>,
    /// Every key that is selected by name, at any depth.
    pub keys: Vec<&'p str>,
    /// The positions of the variables that are read.
    pub variables: Vec<usize>,
    /// Every call of a function.
    pub calls: Vec<HostCall<'p>>,
}

/// A call of a function, for the host to find its own.
#[derive(Debug)]
pub struct HostCall<'p> {
    /// The name of the function.
    pub name: &'static str,
    /// The text of each argument that is a string literal. The receiver of a method comes first.
    pub arguments: Vec<Option<&'p str>>,
}

impl Program {
    /// What the program may read and call.
    pub fn reads(&self) -> Reads<'_> {
        let mut reads = Reads::default();
        reads.add(&self.tree);
        reads
    }
}

impl<'p> Reads<'p> {
    fn add(&mut self, node: &'p Node) {
        match &node.kind {
            Kind::Global(name) => self.paths.push((name, Vec::new())),
            Kind::Variable(position) => self.variables.push(*position),
            Kind::Path(root, steps) | Kind::Has(root, steps) => {
                self.keys.extend(steps.iter().filter_map(name));
                if let Kind::Global(global) = &root.kind {
                    self.paths.push((global, steps.iter().map_while(name).collect()));
                    return indexes(steps).for_each(|index| self.add(index));
                }
            }
            Kind::Call(call) => {
                self.calls.push(HostCall {
                    name: call.name,
                    arguments: call.arguments.iter().map(Node::as_str).collect(),
                });
            }
            _ => {}
        }
        node.children().into_iter().for_each(|child| self.add(child));
    }
}

fn name(step: &Step) -> Option<&str> {
    match &step.key {
        Key::Name(name) => Some(name),
        Key::Index(_) => None,
    }
}
