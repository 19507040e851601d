//! The bindings, conditions and loops around a step that has variables.

use std::ops::ControlFlow;

use stile_api::normalized::{self, Relation, Source};
use stile_jmespath::Value;

use super::relation;
use crate::facts::Stop;
use crate::trace::Mismatch;
use crate::variables::{Binding, Element, Names, Query, Scope, Text, Tree};

pub(super) struct Block<Step> {
    pub(super) bindings: Vec<Binding>,
    pub(super) only_if: Criteria,
    pub(super) body: Body<Step>,
}

pub(super) enum Body<Step> {
    Step(Step),
    Loops(Vec<Loop<Step>>),
}

pub(super) struct Loop<Step> {
    pub(super) list: Query,
    is_backwards: bool,
    pub(super) is_focused: Option<bool>,
    pub(super) block: Block<Step>,
}

impl<Step> Block<Step> {
    pub(super) fn compile<Written>(
        block: &normalized::Block<Written>,
        names: &mut Names<'_, '_>,
        compile_step: &mut impl FnMut(&Written, &mut Names<'_, '_>) -> Option<Step>,
    ) -> Option<Self> {
        let outer = names.bound.clone();
        let bindings = names.each(&block.bindings, Binding::compile);
        let only_if = Criteria::compile(&block.only_if, names);
        let body = match &block.body {
            normalized::Body::Step(step) => compile_step(step, names).map(Body::Step),
            normalized::Body::Loops(loops) => {
                names.each(loops, |each, names| Loop::compile(each, names, compile_step)).map(Body::Loops)
            }
        };
        names.bound = outer;
        Some(Self { bindings: bindings?, only_if: only_if?, body: body? })
    }
}

impl<Step> Loop<Step> {
    fn compile<Written>(
        written: &normalized::Loop<Written>,
        names: &mut Names<'_, '_>,
        compile_step: &mut impl FnMut(&Written, &mut Names<'_, '_>) -> Option<Step>,
    ) -> Option<Self> {
        let list = Query::bare(&written.list, true, names);
        let was_in_loop = std::mem::replace(&mut names.is_in_loop, true);
        let block = Block::compile(&written.block, names, compile_step);
        names.is_in_loop = was_in_loop;
        Some(Self {
            list: list?,
            is_backwards: written.is_backwards,
            is_focused: written.is_focused,
            block: block?,
        })
    }

    /// Runs `work` for each item, in the scope of the block and with whether the item is the last of the list.
    pub(super) fn each_item<Break>(
        &self,
        list: &Value<'_>,
        scope: &Scope<'_>,
        mut work: impl FnMut(&Scope<'_>, bool) -> Result<ControlFlow<Break>, Stop>,
    ) -> Result<ControlFlow<Break>, Stop> {
        let _depth = scope.facts.setting.budget.descend()?;
        let items = list.to_items().unwrap_or_else(|| vec![list.clone()]);
        scope.facts.setting.budget.steps(items.len())?;
        let depth = scope.element.map_or(0, |outer| outer.depth + 1);
        for count in 0..items.len() {
            let index = if self.is_backwards { items.len() - 1 - count } else { count };
            let Some(value) = items.get(index).filter(|item| !item.is_null()) else { continue };
            let element = Some(Element { value, index, depth });
            let flow =
                scope.enter(&self.block.bindings, element, |scope| work(scope, index + 1 == items.len()))?;
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

pub(crate) struct Criteria {
    any: Option<Vec<Criterion>>,
    all: Vec<Criterion>,
}

struct Criterion {
    /// The left side as it was written, for the trace.
    written: Source,
    left: Tree,
    relation: Relation,
    right: Tree,
    message: Option<Text>,
}

impl Criteria {
    pub(super) fn compile(criteria: &normalized::Criteria, names: &mut Names<'_, '_>) -> Option<Self> {
        let any = criteria.any.as_ref().map(|any| names.each(any, Criterion::compile));
        let all = names.each(&criteria.all, Criterion::compile)?;
        Some(Self { any: any.map_or(Some(None), |any| any.map(Some))?, all })
    }

    /// If they hold, the messages of those that made them hold.
    pub(super) fn reasons(&self, scope: &Scope<'_>) -> Result<Option<Vec<&Text>>, Stop> {
        let (mut reasons, mut holds) = (Vec::new(), self.any.is_none());
        for criterion in self.any.iter().flatten() {
            if criterion.holds(scope)? {
                reasons.extend(&criterion.message);
                holds = true;
                break;
            }
        }
        // These are tried even if none of the others held, so their errors count.
        for criterion in &self.all {
            if !criterion.holds(scope)? {
                return Ok(None);
            }
            reasons.extend(&criterion.message);
        }
        Ok(holds.then_some(reasons))
    }

    pub(super) fn hold(&self, scope: &Scope<'_>) -> Result<bool, Stop> {
        let hold = self.reasons(scope)?.is_some();
        if !hold {
            scope.note(|scope| self.culprit(false, scope));
        }
        Ok(hold)
    }

    /// The first criterion that made them hold, or fail.
    pub(super) fn culprit(&self, hold: bool, scope: &Scope<'_>) -> Option<Mismatch> {
        let is_culprit = |each: &&Criterion| each.holds(scope).ok() == Some(hold);
        let any = self.any.iter().filter(|any| hold || any.iter().all(|each| is_culprit(&each))).flatten();
        let Criterion { written, left, relation, right, .. } = any.chain(&self.all).find(is_culprit)?;
        let criterion = format!("{} ({})", written.field, written.text);
        let wanted = format!("{}{}", relation::describe(*relation), right.fill(scope).ok()?);
        Some(Mismatch::new(criterion, left.fill(scope).ok()?, wanted))
    }

    /// Fills in the sides of those that may not have been tried, for the sake of their errors.
    pub(super) fn check_untried(&self, scope: &Scope<'_>) -> Result<(), Stop> {
        let mut sides = self.any.iter().flatten().skip(1).flat_map(|each| [&each.left, &each.right]);
        sides.try_for_each(|side| side.fill(scope).map(drop))
    }
}

impl Criterion {
    fn compile(criterion: &normalized::Criterion, names: &mut Names<'_, '_>) -> Option<Self> {
        let (left, right) = (Tree::compile(&criterion.left, names), Tree::compile(&criterion.right, names));
        let message =
            criterion.message.as_ref().map_or(Some(None), |text| Text::compile(text, names).map(Some));
        let normalized::Data { field, value } = &criterion.left;
        let written = Source::new(field, value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        Some(Self { written, left: left?, relation: criterion.relation, right: right?, message: message? })
    }

    fn holds(&self, scope: &Scope<'_>) -> Result<bool, Stop> {
        let (left, right) = (self.left.fill(scope)?, self.right.fill(scope)?);
        Ok(relation::holds(&left, self.relation, &right, scope.facts.setting.budget)?)
    }
}

/// Something that is built from a value: once if the value is constant, and otherwise each time.
pub(super) enum Prepared<T> {
    Built(T),
    Open(Tree),
}

/// The result of [`Prepared::get`].
pub(super) enum Held<'p, T> {
    Lent(&'p T),
    Made(T),
}

impl<T> Prepared<T> {
    pub(super) fn new(tree: Tree, build: fn(&serde_json::Value) -> T) -> Self {
        tree.constant().map(build).map_or(Self::Open(tree), Self::Built)
    }

    pub(super) fn get(
        &self,
        scope: &Scope<'_>,
        build: fn(&serde_json::Value) -> T,
    ) -> Result<Held<'_, T>, Stop> {
        let tree = match self {
            Self::Built(built) => return Ok(Held::Lent(built)),
            Self::Open(tree) => tree,
        };
        let value = tree.fill_anchored(scope)?;
        charge_building(&value, scope.facts.setting.budget)?;
        Ok(Held::Made(build(&value)))
    }
}

/// A pasted text may be split at every character, and each level is searched for anchors below it.
fn charge_building(
    value: &serde_json::Value,
    budget: &stile_lang::Budget,
) -> Result<(), stile_lang::LimitError> {
    const BYTES_PER_PART: usize = 256;
    let _depth = budget.descend()?;
    budget.allocate(BYTES_PER_PART)?;
    match value {
        serde_json::Value::String(text) => {
            budget.allocate(2 * text.len() + text.matches(['|', '&']).count() * BYTES_PER_PART)
        }
        serde_json::Value::Array(items) => items.iter().try_for_each(|item| charge_building(item, budget)),
        serde_json::Value::Object(map) => map.values().try_for_each(|member| charge_building(member, budget)),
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
