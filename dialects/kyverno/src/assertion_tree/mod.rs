//! `validate.assert`: a tree in the shape of the request, whose keys and values may be JMESPath in parentheses.

mod key;
mod walk;

use serde_json::Value;
use stile_engine::model::{Class, Diagnostic, Source};
use stile_jmespath::Expression;

use crate::normalized::AssertionTree;
use crate::variables::{Names, Query};
use key::{Key, Selector};

pub(crate) use key::is_word;

/// The members of the value that a tree starts from.
const ROOTS: [&str; 3] = ["object", "oldObject", "operation"];

pub(crate) struct Tree {
    top: Node,
    /// Gives those of [`ROOTS`] that the tree reads, as a map.
    request: Query,
    reads_object: bool,
    /// The context entries that the tree reads, by name.
    entries: Vec<(String, Query)>,
}

enum Node {
    /// Each of these must hold. With none, the value must not be null.
    Map(Vec<Branch>),
    /// The value must have just these items.
    List(Vec<Node>),
    Literal(Value),
    /// The value must match what this expression gives for it.
    Computed(Program),
}

struct Branch {
    /// The key as it is written.
    key: String,
    source: Origin,
    each: Option<String>,
    name: Option<String>,
    subtree: Node,
}

enum Origin {
    Member(String),
    Computed(Program),
}

struct Program {
    field: String,
    expression: Expression,
}

impl Tree {
    pub(crate) fn compile(written: &AssertionTree, names: &mut Names<'_>) -> Option<Self> {
        let AssertionTree { tree, pod_template } = written;
        let mut builder = Builder { names, bound: Vec::new(), entries: Vec::new() };
        let top = builder.node(&tree.value, &tree.field)?;
        let Builder { names, entries, .. } = builder;
        let roots = top.roots();
        if let Some(unknown) = roots.iter().find(|name| !ROOTS.contains(name)) {
            let message = format!(
                "cannot read `{unknown}`, but only object, oldObject and operation; use a context entry"
            );
            names.compiler.errors.push(Diagnostic::new(&tree.field, message).classed(Class::Unsupported));
            return None;
        }
        let read = ROOTS.into_iter().filter(|name| roots.contains(name));
        let members = Vec::from_iter(read.map(|name| format!("{name}: {}", path_of(name, *pod_template))));
        let text = if members.is_empty() { "`{}`".to_owned() } else { format!("{{{}}}", members.join(", ")) };
        let request = Query::bare(&Source::new(&tree.field, text), true, names)?;
        Some(Self { reads_object: roots.contains(&"object"), top, request, entries })
    }

    /// Whether the tree is about the object, of which a DELETE has none.
    pub(crate) fn reads_object(&self) -> bool {
        self.reads_object
    }
}

/// The expression for one of [`ROOTS`]. For a controller, an object is its pod template with its own namespace.
fn path_of(root: &str, pod_template: Option<&[&str]>) -> String {
    let whole = format!("request.{root}");
    let Some(keys) = pod_template.filter(|_| root != "operation") else { return whole };
    let template = format!("{whole}.{}", keys.join("."));
    let metadata = format!("merge({template}.metadata || `{{}}`, {{namespace: {whole}.metadata.namespace}})");
    format!("({template} && merge({template}, {{metadata: {metadata}}}))")
}

impl Node {
    /// The members that it reads of the value that it is for.
    fn roots(&self) -> Vec<&str> {
        let Self::Map(branches) = self else { return ROOTS.to_vec() };
        let mut roots = Vec::new();
        for branch in branches {
            match &branch.source {
                Origin::Member(name) => roots.push(name.as_str()),
                Origin::Computed(program) => {
                    for chain in program.expression.reads() {
                        match chain.first() {
                            Some(name) => roots.push(name),
                            None => roots.extend(ROOTS),
                        }
                    }
                }
            }
        }
        roots
    }
}

struct Builder<'b, 'c> {
    names: &'b mut Names<'c>,
    /// The names that the keys above have given.
    bound: Vec<String>,
    entries: Vec<(String, Query)>,
}

impl Builder<'_, '_> {
    fn node(&mut self, value: &Value, field: &str) -> Option<Node> {
        Some(match value {
            Value::Object(members) => {
                let branches = members.iter().map(|(key, member)| self.branch(key, member, field));
                Node::Map(branches.collect::<Option<_>>()?)
            }
            Value::Array(items) => {
                let items = items.iter().enumerate();
                let nodes = items.map(|(position, item)| self.node(item, &format!("{field}[{position}]")));
                Node::List(nodes.collect::<Option<_>>()?)
            }
            Value::String(text) => match Selector::parse(text) {
                Selector::Member(text) => Node::Literal(text.into()),
                Selector::Expression(text) => Node::Computed(self.program(text, field)?),
            },
            scalar => Node::Literal(scalar.clone()),
        })
    }

    fn branch(&mut self, key: &str, subtree: &Value, parent: &str) -> Option<Branch> {
        let (Key { each, selector, name }, field) = (Key::parse(key), format!("{parent}.{key}"));
        let source = match selector {
            Selector::Member(name) => {
                self.names.compiler.usage.add_keys([name]);
                Origin::Member(name.to_owned())
            }
            Selector::Expression(text) => Origin::Computed(self.program(text, &field)?),
        };
        let (each, name, outside) = (each.map(str::to_owned), name.map(str::to_owned), self.bound.len());
        self.bound.extend(each.iter().chain(&name).cloned());
        let subtree = self.node(subtree, &field)?;
        self.bound.truncate(outside);
        Some(Branch { key: key.to_owned(), source, each, name, subtree })
    }

    fn program(&mut self, text: &str, field: &str) -> Option<Program> {
        let source = Source::new(field, text);
        let expression = self.names.compiler.program(&source, Expression::compile_with_variables)?.program;
        self.names.compiler.usage.add_keys(expression.keys());
        for name in expression.variables() {
            self.resolve(name, field)?;
        }
        Some(Program { field: field.to_owned(), expression })
    }

    /// Finds a variable among the names that keys have given, or else among the context entries.
    fn resolve(&mut self, name: &str, field: &str) -> Option<()> {
        if self.bound.iter().chain(self.entries.iter().map(|(known, _)| known)).any(|known| known == name) {
            return Some(());
        }
        if !self.names.in_scope.iter().flatten().any(|entry| entry == name) {
            let message = format!("`${name}` is no context entry, and no key above gives that name");
            self.names.compiler.errors.push(Diagnostic::new(field, message));
            return None;
        }
        let query = Query::bare(&Source::new(field, format!("\"{name}\"")), true, self.names)?;
        self.entries.push((name.to_owned(), query));
        Some(())
    }
}
