//! Edits to well-known parts of an object. Each comes to a few operations of the one JSON patch.

use json_patch::jsonptr::PointerBuf;
use serde_json::{Map, Value, json};
use stile_engine::model::{Amount, Operation, describe, field, same_value, scalar_text};
use stile_engine::object::patch::{Action, CreateParents, Edit, PatchOptions};
use stile_engine::step::{Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop, View};
use stile_lang::{Budget, charge_json};

use super::base::pointers_of;
use super::scaling::product;
use super::{decimal, reference};
use crate::normalized::{Change, Edits, FieldEdit, ListItem, Reference, Scaling};

const OPTIONS: PatchOptions = PatchOptions {
    create_parents: CreateParents::All,
    replace_adds: false,
    replace_root: false,
    remove_ignores_missing: true,
};

struct EditsStep {
    field: String,
    edits: Vec<CompiledEdit>,
}

struct CompiledEdit {
    edit: FieldEdit,
    /// The reference that a [`Change::SetText`] reads.
    reference: Option<Reference>,
    /// The factor of a [`Change::Scale`].
    factor: Option<Amount>,
}

/// Operations, each on the place being edited or, given a key or an index, on a member of it.
type Operations = Vec<(Option<String>, Action)>;

impl NormalizedStep for Edits {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let Self { field, edits, references } = self;
        let edits = compiler.each(edits, |edit, compiler| {
            let (reference, factor) = match &edit.change {
                Change::SetText(name) => (Some(reference::compile(references, name, field, compiler)?), None),
                Change::Scale(scaling) => (None, Some(decimal(&scaling.factor, field, compiler)?)),
                _ => (None, None),
            };
            Some(CompiledEdit { edit: edit.clone(), reference, factor })
        })?;
        Some(Box::new(EditsStep { field: field.clone(), edits }))
    }

    fn to_json(&self) -> Value {
        json!({"edits": self})
    }

    fn is_from_a_template(&self) -> bool {
        true
    }
}

impl Step for EditsStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let view = context.view();
        // All are read first, so that none sees this step half done.
        let texts =
            self.edits.iter().map(|edit| edit.reference.as_ref().map_or(Ok(None), |it| text_of(it, &view)));
        let texts = texts.collect::<Result<Vec<_>, _>>()?;
        let multiplies_in_place = self.edits.iter().any(|each| each.edit.multiplies_in_place());
        let update = if multiplies_in_place { Update::of(context)? } else { None };
        for (edit, text) in self.edits.iter().zip(&texts) {
            edit.apply(context, text.as_deref(), update.as_ref())
                .map_err(|cause| Stop::failed(&self.field, cause))?;
        }
        Ok(Outcome::Done)
    }

    fn field(&self) -> Option<&str> {
        Some(&self.field)
    }

    fn properties(&self) -> Properties {
        Properties { seeks_items: true, ..Properties::default() }
    }
}

fn text_of(reference: &Reference, view: &View<'_>) -> Result<Option<String>, Stop> {
    let Some(value) = reference::resolve(reference, view)?.filter(|value| !value.is_null()) else {
        return Ok(None);
    };
    let text = scalar_text(value).map(|text| Some(text.into_owned()));
    text.ok_or_else(|| {
        Stop::failed(&reference.field, format!("gives {}, which cannot be written as text", describe(value)))
    })
}

/// The object as it is stored, and as the client sent it.
struct Update<'u> {
    old: &'u Value,
    arrived: Value,
}

impl<'u> Update<'u> {
    /// Gives the two objects if the request is an UPDATE.
    fn of(context: &StepContext<'u, '_>) -> Result<Option<Self>, Stop> {
        let call = context.call;
        let old = View::new(call, &Value::Null).old_object()?;
        let Some(old) = old.filter(|_| call.operation == Operation::Update) else { return Ok(None) };
        Ok(context.object_as_sent()?.map(|arrived| Self { old, arrived }))
    }

    /// Whether neither the client nor a rule has changed this amount of a container, which is then a product already.
    fn keeps_amount(&self, pointer: &str, container: &Value, path: &[String]) -> bool {
        let list = pointer.rsplit_once('/').map_or(pointer, |(list, _)| list);
        let amount = |container: &Value| Amount::from_json(field(container, path)?);
        let amount_in = |object: &Value| {
            let containers = object.pointer(list)?.as_array()?;
            amount(containers.iter().find(|each| each.get("name") == container.get("name"))?)
        };
        let stored = amount_in(self.old);
        stored.is_some() && stored == amount(container) && stored == amount_in(&self.arrived)
    }
}

impl CompiledEdit {
    fn apply(
        &self,
        context: &mut StepContext<'_, '_>,
        text: Option<&str>,
        update: Option<&Update<'_>>,
    ) -> Result<(), String> {
        let (is_pod, budget) = (context.call.request.is_core("Pod"), context.call.budget);
        for base in pointers_of(&self.edit.at, context.object(), is_pod)? {
            let base_value = context.object().pointer(&base).unwrap_or(&Value::Null);
            let update = update.filter(|_| self.edit.multiplies_in_place());
            if update.is_some_and(|update| update.keeps_amount(&base, base_value, &self.edit.path)) {
                continue;
            }
            let place = base + PointerBuf::from_tokens(&self.edit.path).as_str();
            let current = field(base_value, &self.edit.path);
            let operations = self
                .operations(base_value, current, text, budget)
                .map_err(|cause| format!("{place} {cause}"))?;
            for (member, action) in operations {
                let path = place.clone() + PointerBuf::from_tokens(member).as_str();
                context.apply(Edit { path, action }, OPTIONS).map_err(|error| error.to_string())?;
            }
        }
        Ok(())
    }

    fn operations(
        &self,
        base_value: &Value,
        current: Option<&Value>,
        text: Option<&str>,
        budget: &Budget,
    ) -> Result<Operations, String> {
        let whole = |value: Value| vec![(None, Action::Add(value))];
        let wrong_type =
            |wanted: &str| format!("is {}, not {wanted}", describe(current.unwrap_or(&Value::Null)));
        let map =
            || current.map(|current| current.as_object().ok_or_else(|| wrong_type("a map"))).transpose();
        // Each given item is compared with the whole list.
        let list = |given: usize| {
            let Some(current) = current else { return Ok(&[][..]) };
            (0..given).try_for_each(|_| charge_comparison(current, budget))?;
            current.as_array().map(Vec::as_slice).ok_or_else(|| wrong_type("a list"))
        };
        let values = |items: &[ListItem]| items.iter().map(|item| item.value.clone()).collect::<Vec<_>>();
        Ok(match &self.edit.change {
            Change::Set(value) => whole(value.clone()),
            Change::SetText(_) => text.map(|text| whole(text.into())).unwrap_or_default(),
            Change::Remove => vec![(None, Action::Remove)],
            Change::RemoveIfEmpty if list(0)?.is_empty() => vec![(None, Action::Remove)],
            Change::EnsureMap if map()?.is_none() => whole(Map::new().into()),
            Change::RemoveIfEmpty | Change::EnsureMap => Vec::new(),
            Change::SetKeys(entries) if map()?.is_none() && !entries.is_empty() => {
                whole(entries.clone().into())
            }
            Change::SetKeys(entries) => {
                entries.iter().map(|(key, value)| (Some(key.clone()), Action::Add(value.clone()))).collect()
            }
            Change::RemoveKeys(_) if map()?.is_none() => Vec::new(),
            Change::RemoveKeys(keys) => keys.iter().map(|key| (Some(key.clone()), Action::Remove)).collect(),
            Change::PrependMissing(given) => match list(given.len())? {
                [] => whole(given.clone().into()),
                items => prepend_missing(items, given),
            },
            Change::Overwrite(given) => match list(given.len())? {
                [] => whole(values(given).into()),
                items => overwrite(items, given),
            },
            Change::Lead(given) => {
                let others =
                    list(given.len())?.iter().filter(|item| !given.iter().any(|given| is_match(given, item)));
                whole(values(given).into_iter().chain(others.cloned()).collect())
            }
            Change::DropItems(given) => {
                let items = list(given.len())?.iter().enumerate().rev();
                let matched = items.filter(|(_, item)| given.iter().any(|given| is_match(given, item)));
                matched.map(|(position, _)| (Some(position.to_string()), Action::Remove)).collect()
            }
            Change::Scale(scaling) => match (field(base_value, &scaling.from), &self.factor) {
                (Some(source), Some(factor)) => {
                    scale(source, factor, current, scaling)?.map(whole).unwrap_or_default()
                }
                _ => Vec::new(),
            },
        })
    }
}

fn charge_comparison(list: &Value, budget: &Budget) -> Result<(), String> {
    charge_json(list, budget).map_err(|limit| format!("is too long: {limit}"))
}

fn prepend_missing(items: &[Value], given: &[Value]) -> Operations {
    let mut added: Vec<&Value> = Vec::new();
    for value in given {
        if !items.iter().chain(added.iter().copied()).any(|item| is_equivalent(item, value)) {
            added.push(value);
        }
    }
    added.into_iter().map(|value| (Some("0".to_owned()), Action::Add(value.clone()))).collect()
}

fn overwrite(items: &[Value], given: &[ListItem]) -> Operations {
    let mut operations = Operations::new();
    for given in given {
        let before = operations.len();
        let matched = items.iter().enumerate().filter(|(_, item)| is_match(given, item));
        operations.extend(
            matched.map(|(position, _)| (Some(position.to_string()), Action::Replace(given.value.clone()))),
        );
        if operations.len() == before {
            operations.push((Some("-".to_owned()), Action::Add(given.value.clone())));
        }
    }
    operations
}

/// A member of a map. To the API server, one that is null or empty text is not there.
fn member<'v>(map: &'v Value, key: &str) -> Option<&'v Value> {
    map.get(key).filter(|value| !value.is_null() && *value != "")
}

fn agree_on(a: &Value, b: &Value, key: &str) -> bool {
    match (member(a, key), member(b, key)) {
        (Some(a), Some(b)) => same_value(a, b),
        (a, b) => a == b,
    }
}

fn is_match(given: &ListItem, item: &Value) -> bool {
    given.match_on.iter().all(|key| agree_on(&given.value, item, key))
}

fn is_equivalent(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(first), Value::Object(second)) => {
            first.keys().chain(second.keys()).all(|key| agree_on(a, b, key))
        }
        _ => same_value(a, b),
    }
}

fn scale(
    source: &Value,
    factor: &Amount,
    current: Option<&Value>,
    scaling: &Scaling,
) -> Result<Option<Value>, String> {
    let name = || scaling.from.join(".");
    let amount = Amount::from_json(source)
        .ok_or_else(|| format!("cannot be worked out: {} is not a quantity", name()))?;
    if scaling.skips_zero && amount.is_zero() {
        return Ok(None);
    }
    let kept_zero =
        current.filter(|_| scaling.keeps_zero).and_then(Amount::from_json).filter(Amount::is_zero);
    let product = product(&kept_zero.unwrap_or(amount), factor, scaling.spelling);
    product.map(Some).ok_or_else(|| format!("cannot be worked out: {} times the factor is too large", name()))
}
