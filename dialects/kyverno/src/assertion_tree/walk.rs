//! Holds a request to an assertion tree.

use std::borrow::Cow;

use serde_json::Value;
use stile_engine::model::{member, same_value};
use stile_engine::step::{Call, Stop};
use stile_jmespath::{Environment, Error, Variables};

use super::{Branch, Node, Origin, Program, Tree};
use crate::pattern::LedgerPlace;
use crate::variables::Scope;

/// The keys and indices that lead to a failure, the last one first. None if the tree holds.
type Failure = Option<Vec<String>>;

impl Tree {
    /// The path of the first failure that the ledger of `place` does not excuse.
    pub(crate) fn judge(&self, scope: &Scope<'_>, place: LedgerPlace<'_>) -> Result<Failure, Stop> {
        let mut walk = Walk { call: &scope.view.call, variables: Variables::default() };
        for (name, query) in &self.entries {
            walk.variables.bind(name, &*query.json(scope, None)?, walk.call.budget)?;
        }
        let failure = walk.node(&self.top, &*self.request.json(scope, None)?, place)?;
        Ok(failure.map(|path| path.into_iter().rev().collect()))
    }
}

struct Walk<'w> {
    call: &'w Call<'w>,
    variables: Variables<'w>,
}

impl<'w> Walk<'w> {
    fn node(&mut self, node: &'w Node, value: &Value, place: LedgerPlace<'_>) -> Result<Failure, Stop> {
        let _depth = self.call.budget.descend()?;
        let holds = match (node, value) {
            (Node::Map(branches), _) if branches.is_empty() => !value.is_null(),
            (Node::Map(branches), _) => {
                for branch in branches {
                    if let Some(path) = self.branch(branch, value, place.under(&branch.key))? {
                        return Ok(under(&branch.key, path));
                    }
                }
                true
            }
            (Node::List(nodes), Value::Array(items)) if nodes.len() == items.len() => {
                for (position, (node, item)) in nodes.iter().zip(items).enumerate() {
                    if let Some(path) = self.node(node, item, place.under(position))? {
                        return Ok(under(position, path));
                    }
                }
                true
            }
            (Node::List(_), _) => false,
            (Node::Literal(wanted), _) => same_value(wanted, value),
            (Node::Computed(program), _) => has_all_of(&self.evaluate(program, value)?, value),
        };
        if holds { Ok(None) } else { self.fail(value, place) }
    }

    fn branch(&mut self, branch: &'w Branch, above: &Value, place: LedgerPlace<'_>) -> Result<Failure, Stop> {
        let (selected, place) = match &branch.source {
            Origin::Member(name) => match above.get(name) {
                Some(member) => (Cow::Borrowed(member), place),
                None => return self.fail(&Value::Null, place),
            },
            Origin::Computed(program) => {
                let selected = Cow::Owned(self.evaluate(program, above)?);
                // Each item of a list answers for itself, but a result such as `false` tells no two faults apart.
                let is_one = branch.each.is_none() && place.has_ledger();
                (selected, if is_one { self.with_inputs(program, above, place)? } else { place })
            }
        };
        self.with(branch.name.as_deref(), &selected, |walk| match &branch.each {
            Some(index_name) => walk.each(index_name, &branch.subtree, &selected, place),
            None => walk.node(&branch.subtree, &selected, place),
        })
    }

    /// A place in the ledger, with all that an expression reads of a value and of the variables.
    fn with_inputs<'l>(
        &self,
        Program { field, expression }: &Program,
        value: &Value,
        mut place: LedgerPlace<'l>,
    ) -> Result<LedgerPlace<'l>, Stop> {
        let budget = self.call.budget;
        for chain in expression.reads() {
            place = place.with(chain.iter().fold(value, |value, key| member(value, key)), budget)?;
        }
        for variable in expression.variables().into_iter().filter_map(|name| self.variables.get(name)) {
            place =
                place.with(&variable.to_json(budget).map_err(|error| Stop::failed(field, error))?, budget)?;
        }
        Ok(place)
    }

    /// Holds each item of a list, or each value of a map, to a subtree.
    fn each(
        &mut self,
        index_name: &'w str,
        subtree: &'w Node,
        all: &Value,
        place: LedgerPlace<'_>,
    ) -> Result<Failure, Stop> {
        let items: Vec<(Value, _)> = match all {
            Value::Array(items) => items.iter().enumerate().map(|(index, it)| (index.into(), it)).collect(),
            Value::Object(members) => members.iter().map(|(key, it)| (key.as_str().into(), it)).collect(),
            _ => return self.fail(all, place),
        };
        let index_name = Some(index_name).filter(|name| !name.is_empty());
        for (position, (index, item)) in items.into_iter().enumerate() {
            let place =
                if all.is_array() { place.item(item, self.call.budget)? } else { place.under(&index) };
            // The key of a map is the object's text, so the path has only its position.
            if let Some(path) = self.with(index_name, &index, |walk| walk.node(subtree, item, place))? {
                return Ok(under(position, path));
            }
        }
        Ok(None)
    }

    /// Does `work` while a name, if there is one, stands for a value.
    fn with(
        &mut self,
        name: Option<&'w str>,
        value: &Value,
        work: impl FnOnce(&mut Self) -> Result<Failure, Stop>,
    ) -> Result<Failure, Stop> {
        let Some(name) = name else { return work(self) };
        self.variables.bind(name, value, self.call.budget)?;
        let outcome = work(self);
        self.variables.unbind_last();
        outcome
    }

    fn evaluate(&self, Program { field, expression }: &Program, value: &Value) -> Result<Value, Stop> {
        let (budget, environment) =
            (self.call.budget, Environment { now: self.call.now, seed: self.call.next_seed() });
        let result = expression.evaluate_with(value.into(), &self.variables, &environment, budget);
        result.and_then(|result| result.to_json(budget)).map_err(|error| match error {
            Error::Limit(limit) => limit.into(),
            error => Stop::failed(field, error),
        })
    }

    fn fail(&self, value: &Value, place: LedgerPlace<'_>) -> Result<Failure, Stop> {
        Ok((!place.with(value, self.call.budget)?.is_excused()).then(Vec::new))
    }
}

fn under(segment: impl ToString, mut path: Vec<String>) -> Failure {
    path.push(segment.to_string());
    Some(path)
}

/// Whether `value` equals `wanted`, but for the members that its maps have besides.
fn has_all_of(wanted: &Value, value: &Value) -> bool {
    match (wanted, value) {
        (Value::Object(wanted), Value::Object(members)) => {
            wanted.iter().all(|(key, it)| members.get(key).is_some_and(|member| has_all_of(it, member)))
        }
        (Value::Array(wanted), Value::Array(items)) => {
            wanted.len() == items.len() && wanted.iter().zip(items).all(|(it, item)| has_all_of(it, item))
        }
        _ => same_value(wanted, value),
    }
}
