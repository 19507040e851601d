//! Runs the clauses of comprehensions.

use super::Evaluator;
use super::error::Outcome;
use super::node::{Context, Node, Scope, Site, Source};
use super::value::Value;
use crate::kinds::Kinds;
use crate::syntax::ast::{Clause, Element, Expr, List};

impl<'a> Evaluator<'a> {
    pub(super) fn elements(
        &self,
        list: &'a List,
        node: &'a Node<'a>,
        scope: &'a Scope<'a>,
        context: Context<'a>,
    ) -> Outcome<'a, Vec<Source<'a>>> {
        let mut elements = Vec::new();
        for element in &list.elements {
            match element {
                Element::Value(value) => elements.push(Source::Expr(value, scope)),
                Element::Comprehension(inner) => {
                    self.comprehend(
                        &inner.clauses,
                        &inner.body,
                        &Site { scope, node, context },
                        &mut elements,
                    )?;
                }
            }
        }
        Ok(elements)
    }

    /// Appends `body` to `results` once for each way through the clauses.
    pub(super) fn comprehend(
        &self,
        clauses: &'a [Clause],
        body: &'a Expr,
        site: &Site<'a>,
        results: &mut Vec<Source<'a>>,
    ) -> Outcome<'a, ()> {
        let Some((clause, rest)) = clauses.split_first() else {
            self.budget.allocate(size_of::<Source<'a>>())?;
            results.push(Source::Expr(body, site.scope));
            return self.step();
        };
        let _depth = self.descend()?;
        let mut proceed = |key, value| {
            let scope = self.variables(Some(site.scope), key, value);
            self.comprehend(rest, body, &Site { scope, ..site.made_strict() }, results)
        };
        match clause {
            Clause::Let(_, value) => {
                proceed(Value::Null, Value::Node(self.anonymous(site, [Source::Expr(value, site.scope)])))
            }
            Clause::If(condition) => match self.operand(condition, site)? {
                Value::Bool(true) => self.comprehend(rest, body, site, results),
                Value::Bool(false) => Ok(()),
                other => {
                    Err(self.fatal("`if` needs a bool, not {}", &[other]).at(Some(condition.span), site.node))
                }
            },
            Clause::For { source, .. } => {
                let placed = |fault: &'a super::error::EvalError<'a>| fault.at(Some(source.span), site.node);
                let value = self.operand(source, site)?;
                if value.kinds() == Kinds::STRUCT {
                    let members = self.members(value).map_err(placed)?;
                    return members.into_iter().try_for_each(|(key, member)| proceed(key.into(), member));
                }
                let unfit = || placed(self.fatal("`for` needs a list or a struct, not {}", &[value]));
                let items = self.items(value).map_err(placed)?.ok_or_else(unfit)?;
                items.iter(self).enumerate().try_for_each(|(index, item)| proceed(index.into(), item))
            }
        }
    }
}
