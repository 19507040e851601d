//! Where a strategic merge gives another result than in Kyverno, and a loop of merges that reverses init containers.

use serde_json::{Map, Value};
use stile_api::schema::Kind;
use stile_dialect::lints::VARIABLE;
use stile_engine::model::{Code, Diagnostic, ResourceRule};
use stile_engine::policy::Rule;
use stile_jmespath::Expression;

use super::writes::{Leaf, is_condition, leaves};
use crate::normalized::{Conditions, Data, ForEach, Mutation, Patch};
use crate::pattern::without_anchor;
use crate::variables::replace_variables;

const INIT_CONTAINERS: &str = "initContainers";
/// The lists of built-in kinds whose items never have a `name`.
const NAMELESS_LISTS: [&str; 12] = [
    "addresses",
    "egress",
    "envFrom",
    "hostAliases",
    "ingress",
    "matchExpressions",
    "nodeSelectorTerms",
    "subsets",
    "taints",
    "tls",
    "tolerations",
    "topologySpreadConstraints",
];
/// The API server stores the same whether these are empty or left out.
const EMPTY_AS_ABSENT: [&str; 7] =
    ["annotations", "emptyDir", "labels", "metadata", "resources", "securityContext", "spec"];

/// A member of a merge that is no condition.
struct Member<'m> {
    /// The member's key as it is written, and then those of the maps around it.
    keys: &'m [&'m str],
    value: &'m Value,
    /// The entry of a list that the member is in, however deep.
    entry: Option<&'m Map<String, Value>>,
    leaf: &'m Leaf<'m>,
}

type Warning = (Code, &'static str);

pub(super) fn check(rule: &Rule) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for test in [reordering, nameless_items, empty_map, empty_default, port_without_protocol, place_in_list] {
        found.extend(find(rule, &test));
    }
    found.extend(list_losses(rule));
    found
}

/// The lists of a custom resource that Kyverno replaced, and that keep their items here.
pub(crate) fn list_losses(rule: &Rule) -> Vec<Diagnostic> {
    let is_built_in = |it: &ResourceRule| {
        it.is_exact() && Kind::all().iter().any(|kind| it.may_name(kind.group, kind.name))
    };
    if rule.resources.iter().flatten().all(is_built_in) { Vec::new() } else { find(rule, &list_loss) }
}

/// Whether `test` holds for the expression of some variable in the texts or keys of a value, however deeply nested.
pub(crate) fn any_variable(value: &Value, test: &dyn Fn(&str) -> bool) -> bool {
    fn in_text(text: &str, test: &dyn Fn(&str) -> bool) -> bool {
        let mut holds = false;
        replace_variables(text, |expression| {
            holds |= test(expression) || in_text(expression, test);
            String::new()
        });
        holds
    }
    match value {
        Value::String(text) => in_text(text, test),
        Value::Array(items) => items.iter().any(|item| any_variable(item, test)),
        Value::Object(members) => {
            members.iter().any(|(key, it)| in_text(key, test) || any_variable(it, test))
        }
        _ => false,
    }
}

/// The expression that a loop goes over, with a plain word for each variable in it.
pub(super) fn list_of(each: &ForEach<Patch>) -> Option<Expression> {
    Expression::compile(&replace_variables(&each.list.text, |_| VARIABLE.to_owned())).ok()
}

fn find(rule: &Rule, test: &dyn Fn(&Member<'_>) -> Option<Warning>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for mutation in rule.steps_of::<Mutation>() {
        for leaf in &leaves(&mutation.block) {
            if let Patch::Merge(Data { field, value }) = leaf.patch {
                visit(&Member { keys: &[], value, entry: None, leaf }, field, test, &mut found);
            }
        }
    }
    found
}

/// Tests each member of a map, at any depth. What is inside a member that draws the warning draws none.
fn visit(
    map: &Member<'_>,
    field: &str,
    test: &dyn Fn(&Member<'_>) -> Option<Warning>,
    found: &mut Vec<Diagnostic>,
) {
    for (key, value) in map.value.as_object().into_iter().flatten().filter(|(key, _)| !is_condition(key)) {
        let (keys, field) = ([&[key.as_str()], map.keys].concat(), format!("{field}.{key}"));
        let member = Member { keys: &keys, value, ..*map };
        if let Some((code, warning)) = test(&member) {
            found.push(Diagnostic::new(field, warning).coded(code));
            continue;
        }
        visit(&member, &field, test, found);
        for (position, value) in member.items().iter().enumerate() {
            let entry = Member { value, entry: value.as_object(), ..member };
            visit(&entry, &format!("{field}[{position}]"), test, found);
        }
    }
}

impl<'m> Member<'m> {
    fn is(&self, key: &str) -> bool {
        self.keys.first() == Some(&key)
    }

    fn items(&self) -> &'m [Value] {
        self.value.as_array().map_or(&[], Vec::as_slice)
    }

    /// The entries of the member's list that are merged into what the object has.
    fn entries(&self) -> impl Iterator<Item = &'m Map<String, Value>> {
        let writes = |entry: &&Map<String, Value>| {
            entry.keys().any(|key| !is_condition(key))
                && !entry.keys().any(|key| key == "$patch" || key.starts_with("<("))
        };
        let is_merged = self.is_merged();
        self.items().iter().filter(move |_| is_merged).filter_map(Value::as_object).filter(writes)
    }

    fn is_merged(&self) -> bool {
        !self.keys.iter().any(|key| key.starts_with("+("))
            && !self.items().iter().any(|item| item.get("$patch").is_some_and(|word| word == "replace"))
    }
}

fn has_anchor(entry: &Map<String, Value>) -> bool {
    let is_inside = |value: &Value| match value {
        Value::Array(items) => items.iter().filter_map(Value::as_object).any(has_anchor),
        value => value.as_object().is_some_and(has_anchor),
    };
    entry.iter().any(|(key, value)| without_anchor(key) != key || is_inside(value))
}

/// Whether an entry adds a container, which it cannot do without an image.
fn adds_container(entry: &Map<String, Value>) -> bool {
    entry.contains_key("image") && !has_anchor(entry)
}

fn difference(holds: bool, warning: &'static str) -> Option<Warning> {
    holds.then_some((Code::Difference, warning))
}

/// Kyverno moved the items that a merge changes to the front, which kept their order only if it changed them all.
fn reordering(list: &Member<'_>) -> Option<Warning> {
    const MOVED: &str =
        "leaves the init containers in their order in Stile, but Kyverno moved those that it changed";
    const REVERSED: &str =
        "adds init containers in reverse order, since each goes first; set `order: Descending`";
    let over_them = list
        .leaf
        .loops
        .iter()
        .find(|each| list_of(each).is_some_and(|list| list.keys().contains(&INIT_CONTAINERS)));
    list.entries().filter(|_| list.is(INIT_CONTAINERS)).find_map(|entry| {
        let name = entry.get("name").or(entry.get("(name)"));
        let is_per_item = name.is_some_and(|name| any_variable(name, &|_| true));
        let picks_some = entry.iter().any(|(key, pattern)| {
            is_condition(key)
                && pattern != "*"
                && pattern != "?*"
                && !(key == "(name)" && over_them.is_some())
        });
        match over_them.filter(|_| is_per_item) {
            _ if picks_some => difference(true, MOVED),
            Some(each) => {
                let is_filtered = list_of(each).is_some_and(|list| list.filters())
                    || each.block.preconditions != Conditions::default();
                difference(is_filtered || !each.is_backwards, MOVED)
            }
            None if adds_container(entry) => {
                let is_forwards = list.leaf.loops.first().is_some_and(|each| !each.is_backwards);
                (is_per_item && is_forwards).then_some((Code::InitOrder, REVERSED))
            }
            None => difference(entry.get("name").is_some_and(|name| name != "*"), MOVED),
        }
    })
}

fn nameless_items(list: &Member<'_>) -> Option<Warning> {
    difference(
        NAMELESS_LISTS.iter().any(|key| list.is(key)) && list.entries().any(has_anchor),
        "changes the items that match in Stile, but Kyverno changed no item without a `name`",
    )
}

fn empty_map(member: &Member<'_>) -> Option<Warning> {
    let is_empty = |value: &Value| value.as_object().is_some_and(Map::is_empty);
    let has_meaning = !EMPTY_AS_ABSENT.contains(&without_anchor(member.keys.first()?));
    difference(
        has_meaning && is_empty(member.value) || member.items().iter().any(is_empty),
        "writes `{}` in Stile, but Kyverno left it out",
    )
}

fn empty_default(member: &Member<'_>) -> Option<Warning> {
    // The API server leaves out a container's `securityContext`, but not a Pod's.
    difference(
        member.is("+(resources)") || member.is("+(securityContext)") && member.entry.is_none(),
        "is written over the `{}` that the API server sends in Stile, but Kyverno took that for a value",
    )
}

fn port_without_protocol(list: &Member<'_>) -> Option<Warning> {
    let lacks_it = |port: &Map<String, Value>| {
        (port.contains_key("port") || port.contains_key("containerPort"))
            && !port.contains_key("protocol")
            && !has_anchor(port)
    };
    let is_keyed = matches!(list.keys, ["ports", "spec"] | ["ports", "containers" | INIT_CONTAINERS, ..]);
    let changes = |port: &&Map<String, Value>| port.len() > 1;
    difference(
        is_keyed
            && list.is_merged()
            && !list.entry.is_some_and(adds_container)
            && list.items().iter().filter_map(Value::as_object).filter(changes).any(lacks_it),
        "has a port with no protocol, which means TCP in Stile, but in Kyverno changed no port of a cluster's object",
    )
}

fn place_in_list(list: &Member<'_>) -> Option<Warning> {
    let reads_place =
        |entry: &Value| entry.is_object() && any_variable(entry, &|expression| expression == "@");
    difference(
        list.items().iter().any(reads_place),
        "reads `{{ @ }}` from each item itself in Stile, but Kyverno read the item at the position of the patch's item",
    )
}

fn list_loss(list: &Member<'_>) -> Option<Warning> {
    let is_built_in = matches!(
        list.keys,
        ["finalizers" | "ownerReferences", "metadata", ..]
            | ["containers" | INIT_CONTAINERS | "imagePullSecrets" | "volumes", "spec", _, ..]
    );
    let is_nameless = NAMELESS_LISTS.iter().any(|key| list.is(key));
    difference(
        is_built_in && list.is_merged() && !list.items().is_empty()
            || !is_nameless && list.entries().any(has_anchor),
        "keeps the other items and fields of a custom resource's list in Stile, but Kyverno replaced the list",
    )
}
