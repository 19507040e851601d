//! Builds the URL that a host's function is given, so that text from a request cannot reshape it.

use percent_encoding::utf8_percent_encode;
use stile_lang::go_url::RESERVED;

use super::{Evaluator, Locals, mistyped};
use crate::ast::{Call, Kind, Node, Operator};
use crate::{Error, Result, Value};

/// The one global that whoever writes an object has no say in.
const PARAMS: &str = "params";

impl<'a> Evaluator<'a, '_> {
    /// The value of a URL. Each part that depends on the request is escaped, unless the URL starts with it.
    pub(super) fn url(&self, node: &'a Node, locals: Locals<'a, '_>) -> Result<Value<'a>> {
        let mut url = String::new();
        self.push_url(node, locals, &mut url)?;
        Value::string(&url, self.budget)
    }

    fn push_url(&self, node: &'a Node, locals: Locals<'a, '_>, url: &mut String) -> Result<()> {
        let _level = self.budget.descend()?;
        let part = match &node.kind {
            Kind::Binary(Operator::Add, parts) => {
                return parts.iter().try_for_each(|part| self.push_url(part, locals, url));
            }
            Kind::Conditional(parts) => return self.push_url(self.branch(parts, locals)?, locals, url),
            Kind::Variable(position)
                if let Some(variable) = self.variables.get(*position).filter(|it| is_assembled(&it.tree)) =>
            {
                let pushed = self.push_url(&variable.tree, None, url);
                return pushed.map_err(|error| error.in_variable(*position));
            }
            Kind::Call(call) if is_assembled(node) => self.assemble(call, locals, url.is_empty())?,
            _ if url.is_empty() => self.value(node, locals)?,
            _ => self.url_part(node, locals)?,
        };
        let text = part.as_str().ok_or_else(|| mistyped("a string", &part).at(node.span))?;
        self.budget.allocate(text.len())?;
        url.push_str(text);
        Ok(())
    }

    /// Runs `format` or `join` on escaped items.
    fn assemble(&self, call: &'a Call, locals: Locals<'a, '_>, is_first: bool) -> Result<Value<'a>> {
        let leads =
            is_first && call.arguments.first().and_then(Node::as_str).is_none_or(|it| it.starts_with('%'));
        let argument = |node: &'a Node| {
            let Kind::List(items) = &node.kind else { return self.value(node, locals) };
            let items = items.iter().enumerate().map(|(position, item)| match position {
                0 if leads => self.url(&item.value, locals),
                _ => self.url_part(&item.value, locals),
            });
            Value::list(items, self.budget)
        };
        let arguments: Vec<_> = call.arguments.iter().map(argument).collect::<Result<_>>()?;
        self.run(call, &arguments).map_err(|error| error.at(call.name_span))
    }

    fn url_part(&self, node: &'a Node, locals: Locals<'a, '_>) -> Result<Value<'a>> {
        let value = self.value(node, locals)?;
        match value.as_str() {
            Some(text) if self.depends_on_the_request(node)? => {
                // No escape keeps these from being read as a way up the path.
                if matches!(text, "." | "..") {
                    return Err(Error::failed("a part of a URL cannot be only dots").at(node.span));
                }
                self.budget.scan(text.len())?;
                Value::string(&utf8_percent_encode(text, RESERVED).to_string(), self.budget)
            }
            _ => Ok(value),
        }
    }

    fn depends_on_the_request(&self, node: &Node) -> Result<bool> {
        let _level = self.budget.descend()?;
        let parts = match &node.kind {
            Kind::Global(name) => return Ok(name != PARAMS),
            Kind::Local(_) => return Ok(true),
            Kind::Variable(position) => Vec::from_iter(self.variables.get(*position).map(|it| &it.tree)),
            _ => node.children(),
        };
        parts.into_iter().try_fold(false, |depends, part| Ok(depends || self.depends_on_the_request(part)?))
    }
}

/// Whether a node puts a text together from parts that can be told apart.
fn is_assembled(node: &Node) -> bool {
    let is_a_list =
        |it: &Node| matches!(&it.kind, Kind::List(items) if items.iter().all(|item| !item.is_optional));
    match &node.kind {
        Kind::Binary(Operator::Add, _) | Kind::Conditional(_) | Kind::Variable(_) => true,
        Kind::Call(call) => matches!(call.name, "format" | "join") && call.arguments.iter().any(is_a_list),
        _ => false,
    }
}
