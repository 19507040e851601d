//! Tells a value that is simply not there from one that cannot be worked out.

use stile_engine::model::all;
use stile_engine::step::Stop;
use stile_jmespath::{Error, Expression, Value};

use super::{Query, Scope};

impl Query {
    /// Lends the query's value to `work`, which spares a copy of a list that it has gathered. The value is null for a
    /// missing key, and for a failure where nothing that the expression reads is there, as in `keys(labels)` of an
    /// object with none.
    pub(crate) fn with_optional<T>(
        &self,
        scope: &Scope<'_>,
        work: impl FnOnce(Value<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let expression = self.expression(scope)?;
        let stop = match self.evaluate(&expression, scope, None) {
            Ok(Ok(value)) => return work(value),
            Ok(Err(Error::MissingKey { .. })) => return work(Value::Null),
            Ok(Err(error)) => self.stop(error),
            Err(stop) => stop,
        };
        match stop {
            Stop::Failed(_) | Stop::Excused(_) if self.reads_nothing(&expression, scope)? => {
                work(Value::Null)
            }
            stop => Err(stop),
        }
    }

    fn reads_nothing(&self, expression: &Expression, scope: &Scope<'_>) -> Result<bool, Stop> {
        let is_absent = |chain: &Vec<String>| match scope.root(std::slice::from_ref(chain), self) {
            Ok(root) => {
                Ok(chain.iter().try_fold(root, |value, key| value.member(key)).is_none_or(|v| v.is_null()))
            }
            Err(Stop::Failed(_) | Stop::Excused(_)) => {
                chain.first().map_or(Ok(false), |name| scope.lacks(name))
            }
            Err(stop) => Err(stop),
        };
        Ok(!expression.reads().is_empty() && all(expression.reads(), is_absent)?)
    }
}

impl Scope<'_> {
    /// Whether `name` is a context entry that fails only because what it selects is not there.
    fn lacks(&self, name: &str) -> Result<bool, Stop> {
        let _depth = self.view.call.budget.descend()?;
        let Some((entry, _, earlier)) = self.own_entry(name) else {
            return self.parent.map_or(Ok(false), |parent| parent.lacks(name));
        };
        match entry.selection().map(|query| query.with_optional(&earlier, |value| Ok(value.is_null()))) {
            None | Some(Err(Stop::Failed(_) | Stop::Excused(_))) => Ok(false),
            Some(result) => result,
        }
    }
}
