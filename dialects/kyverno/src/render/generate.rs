//! A rule's `generate`.

use stile_api::kyverno::{self, CloneList, ForEachGeneration, GeneratePattern};
use stile_engine::model::Class;
use stile_engine::policy::{self, Place, Task};
use stile_lang::names::is_dns_word;

use super::context::entries;
use super::foreach::{each_loop, list};
use super::locations::{selector, text};
use super::{RuleContext, conditions};
use crate::normalized::{Block, Body, Content, Data, ForEach, Location, Product, Sources};
use crate::pattern::Anchor;
use crate::variables::replace_variables;

const ONLY_ONE: &str = "takes only one of data, clone, cloneList and foreach";

/// The rule's `generate`, unless that is empty, as Go writes one that is not given.
pub(super) fn given(rule: &kyverno::Rule) -> Option<&kyverno::Generation> {
    rule.generate.as_ref().filter(|generate| {
        let mut rest = (*generate).clone();
        rest.pattern.clone.take_if(|it| *it == Default::default());
        rest.pattern.clone_list.take_if(|it| *it == Default::default());
        rest != kyverno::Generation::default()
    })
}

pub(super) fn body(
    generate: &kyverno::Generation,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Body<Product> {
    if generate.foreach.is_empty() {
        return Body::Step(product(&generate.pattern, field, context));
    }
    if ways(&generate.pattern) > 0 {
        context.findings.error(field, ONLY_ONE);
    }
    each_loop(&generate.foreach, field, context, generation_loop)
}

pub(super) fn task(
    rule: &kyverno::Rule,
    generate: &kyverno::Generation,
    body: &Body<Product>,
    spec: &kyverno::Spec,
) -> Task {
    let (mut kinds, mut sources) = (Vec::new(), Vec::new());
    for Product { at, content, .. } in products(body) {
        match content {
            Content::Data(_) => kinds.extend(at.object_kind("")),
            Content::Clone(source) => sources.extend(source.object_kind("")),
            Content::CloneList(lists) => sources.extend(lists.iter().filter_map(|it| it.at.object_kind(""))),
        }
    }
    kinds.extend(sources.iter().cloned());
    for list in [&mut kinds, &mut sources] {
        list.sort();
        list.dedup();
    }
    let places: Vec<_> = products(body).into_iter().map(place).collect();
    Task::Generate(policy::Generation {
        synchronizes: generate.synchronize == Some(true),
        covers_existing: generate.generate_existing.or(spec.generate_existing) == Some(true),
        keeps_orphans: generate.orphan_downstream_on_policy_delete == Some(true),
        applies_server_side: spec.use_server_side_apply == Some(true),
        skips_own_writes: rule.skip_background_requests != Some(false),
        kinds,
        sources,
        namespaces: places.iter().map(|it| it.namespace.clone()).filter(|it| is_dns_word(it)).collect(),
        places,
    })
}

fn place(Product { at, content, .. }: &Product) -> Place {
    let outline =
        |text: &Data| replace_variables(text.value.as_str().unwrap_or_default(), |_| "*".to_owned());
    let name = if matches!(content, Content::CloneList(_)) { "*".to_owned() } else { outline(&at.name) };
    Place { namespace: outline(&at.namespace), name }
}

fn products(body: &Body<Product>) -> Vec<&Product> {
    match body {
        Body::Step(product) => vec![product],
        Body::Loops(loops) => loops.iter().flat_map(|each| products(&each.block.body)).collect(),
    }
}

fn generation_loop(
    each: &ForEachGeneration,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<ForEach<Product>> {
    let block = Block {
        entries: entries(&each.context, field, context),
        preconditions: conditions::typed(&each.preconditions, &format!("{field}.preconditions"), context),
        body: Body::Step(product(&each.pattern, field, context)),
    };
    Some(ForEach { list: list(&each.list, field, context)?, is_backwards: false, is_focused: None, block })
}

fn clone_of(pattern: &GeneratePattern) -> Option<&kyverno::CloneFrom> {
    pattern.clone.as_ref().filter(|it| **it != Default::default())
}

fn clone_list_of(pattern: &GeneratePattern) -> Option<&CloneList> {
    pattern.clone_list.as_ref().filter(|it| **it != Default::default())
}

/// How many of `data`, `clone` and `cloneList` are given.
fn ways(pattern: &GeneratePattern) -> usize {
    let given = [pattern.data.is_some(), clone_of(pattern).is_some(), clone_list_of(pattern).is_some()];
    given.into_iter().filter(|is_given| *is_given).count()
}

fn product(pattern: &GeneratePattern, field: &str, context: &mut RuleContext<'_>) -> Product {
    if ways(pattern) > 1 {
        context.findings.error(field, ONLY_ONE);
    }
    let at = Location::of(&pattern.resource, field);
    if let Some(list) = clone_list_of(pattern) {
        let content = Content::CloneList(sources(list, &at, &format!("{field}.cloneList"), context));
        return Product { field: field.to_owned(), at, content };
    }
    at.check_kind(context);
    check_object(&at, context);
    let content = match clone_of(pattern) {
        Some(source) => {
            let namespace = text(format!("{field}.clone.namespace"), &source.namespace);
            let source =
                Location { namespace, name: text(format!("{field}.clone.name"), &source.name), ..at.clone() };
            check_object(&source, context);
            Content::Clone(source.into())
        }
        None => Content::Data(data(pattern, format!("{field}.data"), context)),
    };
    Product { field: field.to_owned(), at, content }
}

fn check_object(at: &Location, context: &mut RuleContext<'_>) {
    at.check_namespace(context);
    if at.written().name.is_empty() {
        context.findings.error_of(Class::Incomplete, &at.name.field, "is required");
    }
}

fn data(pattern: &GeneratePattern, field: String, context: &mut RuleContext<'_>) -> Data {
    let value = pattern.data.clone().unwrap_or_default();
    if !value.is_object() && !value.is_string() && !value.is_null() {
        context.findings.error(&field, "must be a map");
    }
    if Anchor::occurs_in(&value, |anchor| anchor != Anchor::None) {
        context.findings.error(&field, "is a whole object, so its keys take no anchors");
    }
    Data { field, value }
}

fn sources(list: &CloneList, copies: &Location, field: &str, context: &mut RuleContext<'_>) -> Vec<Sources> {
    if list.kinds.is_empty() {
        context.findings.error_of(Class::Incomplete, format!("{field}.kinds"), "is required");
    }
    let selector = selector(&list.selector, field, context);
    let of_kind = |(position, name): (usize, &String)| {
        let (api_version, kind) = name.rsplit_once('/').unwrap_or(("", name));
        let of_the_kind = format!("{field}.kinds[{position}]");
        let at = Location {
            api_version: text(of_the_kind.clone(), api_version),
            kind: text(of_the_kind.clone(), kind),
            namespace: text(format!("{field}.namespace"), &list.namespace),
            name: text(field.to_owned(), ""),
        };
        let at = at.with_version();
        if at.written().api_version.is_empty() {
            context
                .findings
                .error(of_the_kind, "must start with its API version, as `example.com/v1/Widget` does");
        } else {
            at.check_kind(context);
        }
        at.check_namespace(context);
        if at.written().is_namespaced() != Some(false) {
            Location { namespace: copies.namespace.clone(), ..at.clone() }.check_namespace(context);
        }
        Sources { field: field.to_owned(), at, selector: selector.clone() }
    };
    list.kinds.iter().enumerate().map(of_kind).collect()
}
