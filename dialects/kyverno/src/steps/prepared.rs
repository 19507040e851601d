//! Patterns and merges, which are built at load unless they have variables.

use serde_json::Value;
use stile_engine::step::{Call, Stop};
use stile_lang::{Budget, LimitError, tally};

use crate::normalized::Data;
use crate::variables::{Deferred, Names, Query, Scope, Tree};

/// The error for what looks like the stand-in of a deferred text, but is the author's own.
pub(super) const NUMBERED_DIRECTIVE: &str = "`$patch` must be merge, replace or delete";

/// Something that is built from a value: once if the value is constant, and otherwise each time.
pub(super) struct Prepared<T> {
    form: Form<T>,
    build: fn(&Value) -> T,
    /// The texts that read `{{ @ }}`.
    deferred: Vec<Tree>,
}

enum Form<T> {
    Built(T),
    Open(Tree),
}

/// The result of [`Prepared::get`].
pub(super) enum Held<'p, T> {
    Lent(&'p T),
    Made(T),
}

impl<T> Prepared<T> {
    pub(super) fn compile(data: &Data, names: &mut Names<'_>, build: fn(&Value) -> T) -> Option<Self> {
        let (tree, deferred) = Tree::compile_anchored(data, names)?;
        tally::add(tree.constant().map_or(0, built_bytes));
        Some(Self { form: tree.constant().map(build).map_or(Form::Open(tree), Form::Built), build, deferred })
    }

    pub(super) fn variables(&self) -> Vec<&Query> {
        if let Form::Open(tree) = &self.form { tree.variables() } else { Vec::new() }
    }

    /// Whether any text in the value reads `{{ @ }}`.
    pub(super) fn reads_current_node(&self) -> bool {
        !self.deferred.is_empty()
    }

    /// Fills in the texts that read `{{ @ }}`, as the walk of the object gets to them.
    pub(super) fn filler(
        &self,
        scope: &Scope<'_>,
    ) -> impl Fn(Deferred, Option<&Value>) -> Result<Value, Stop> {
        move |Deferred(number), current_node| {
            let Call { field, budget, .. } = scope.view.call;
            let text = self.deferred.get(number).ok_or_else(|| Stop::failed(field, NUMBERED_DIRECTIVE))?;
            let value = text.fill_at(current_node, scope)?;
            charge_building(&value, budget)?;
            Ok(value)
        }
    }

    pub(super) fn get(&self, scope: &Scope<'_>) -> Result<Held<'_, T>, Stop> {
        let tree = match &self.form {
            Form::Built(built) => return Ok(Held::Lent(built)),
            Form::Open(tree) => tree,
        };
        let value = tree.fill_anchored(scope)?;
        charge_building(&value, scope.view.call.budget)?;
        Ok(Held::Made((self.build)(&value)))
    }
}

/// About how much memory a constant takes once it is built.
fn built_bytes(value: &Value) -> usize {
    const BYTES_PER_ALTERNATIVE: usize = 1024;
    const BYTES_PER_MEMBER: usize = 640;
    size_of::<Value>()
        + match value {
            Value::String(text) => 2 * text.len() + text.matches(['|', '&']).count() * BYTES_PER_ALTERNATIVE,
            Value::Array(items) => BYTES_PER_MEMBER + items.iter().map(built_bytes).sum::<usize>(),
            Value::Object(map) => map.values().map(|member| BYTES_PER_MEMBER + built_bytes(member)).sum(),
            _ => 0,
        }
}

/// Charges for building a pattern or a merge. A pasted text may be split at every character, and each level is searched
/// for anchors below it.
fn charge_building(value: &Value, budget: &Budget) -> Result<(), LimitError> {
    const BYTES_PER_PART: usize = 256;
    let _depth = budget.descend()?;
    budget.allocate(BYTES_PER_PART)?;
    match value {
        Value::String(text) => {
            budget.allocate(2 * text.len() + text.matches(['|', '&']).count() * BYTES_PER_PART)
        }
        Value::Array(items) => items.iter().try_for_each(|item| charge_building(item, budget)),
        Value::Object(map) => map.values().try_for_each(|member| charge_building(member, budget)),
        _ => Ok(()),
    }
}

impl<T> std::ops::Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Lent(value) => value,
            Self::Made(value) => value,
        }
    }
}
