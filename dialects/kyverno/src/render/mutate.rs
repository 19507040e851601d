//! A rule's `mutate`.

use serde_json::Value;
use stile_api::kyverno::{self, ForEachMutation};
use stile_engine::model::{Class, Source};

use super::context::entries;
use super::foreach::{each_loop, inner_loops, list};
use super::pod_template::Purpose;
use super::{RuleContext, conditions};
use crate::normalized::{Block, Body, Data, ForEach, Patch};

pub(super) fn mutation(
    merge: &Option<Value>,
    json_patch: &Option<String>,
    loops: &[ForEachMutation],
    field: &str,
    context: &mut RuleContext<'_>,
) -> Body<Patch> {
    match (merge, json_patch.as_ref().filter(|text| !text.is_empty()), loops) {
        (Some(merge), None, []) => {
            let field = format!("{field}.patchStrategicMerge");
            if !merge.is_object() && !merge.is_string() {
                context.findings.error(&field, "must be a map");
            }
            Body::Step(Patch::Merge(Data { field, value: context.nested(merge, Purpose::Merge) }))
        }
        (None, Some(text), []) => {
            Body::Step(Patch::JsonPatch(Source::new(format!("{field}.patchesJson6902"), text)))
        }
        (None, None, [_, ..]) => each_loop(loops, field, context, mutation_loop),
        _ => {
            context.findings.error_of(
                Class::Incomplete,
                field,
                "needs exactly one of patchStrategicMerge, patchesJson6902 and foreach",
            );
            Body::Loops(Vec::new())
        }
    }
}

fn mutation_loop(
    each: &ForEachMutation,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<ForEach<Patch>> {
    let inner = inner_loops(&each.foreach, "mutate", field, context)?;
    // A merge puts a new item first, so going backwards adds the items in the order of the list.
    let is_backwards =
        each.order.map_or(each.patch_strategic_merge.is_some(), |order| order == kyverno::Order::Descending);
    let block = Block {
        entries: entries(&each.context, field, context),
        preconditions: conditions::typed(&each.preconditions, &format!("{field}.preconditions"), context),
        body: mutation(&each.patch_strategic_merge, &each.patches_json6902, &inner, field, context),
    };
    // The paths of a JSON patch are those of a Pod.
    if context.controllers.is_some() && each.patches_json6902.is_some() {
        return None;
    }
    Some(ForEach { list: list(&each.list, field, context)?, is_backwards, is_focused: None, block })
}
