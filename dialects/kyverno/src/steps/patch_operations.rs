//! The operations of a JSON patch that is written as YAML with variables in it.

use serde_json::{Map, Value};
use stile_engine::object::patch::Edit;
use stile_engine::step::Stop;

use crate::variables::{PathRole, Pointer, Scope, Text, Tree};

/// An edit, with the segments of its `path` and `from` that are indexes of items as the loop found them.
pub(super) struct LoopEdit {
    pub(super) edit: Edit,
    pub(super) given_in_path: Vec<usize>,
    pub(super) given_in_from: Vec<usize>,
}

/// Fills in the variables of a patch. An error is blamed on `field`.
pub(super) fn fill(patch: &Tree, field: &str, scope: &Scope<'_>) -> Result<Vec<LoopEdit>, Stop> {
    let filled: Vec<_> = match patch {
        Tree::List(operations) => {
            operations.iter().map(|operation| fill_one(operation, scope)).collect::<Result<_, _>>()?
        }
        whole => match whole.fill_owned(scope)? {
            Value::Array(operations) => operations.into_iter().map(Filled::plain).collect(),
            _ => return Err(Stop::failed(field, NO_LIST)),
        },
    };
    let mut operations = Vec::with_capacity(filled.len());
    let mut new_items: Vec<String> = Vec::new();
    for (position, Filled { value, mut given_in_path, given_in_from, inserts }) in
        filled.into_iter().enumerate()
    {
        let edit = Edit::read(value)
            .map_err(|cause| Stop::failed(field, format!("operation {position}: {cause}")))?;
        // The patch may go on to work on an item that it has put into another list than the loop's.
        scope.view.call.budget.steps(new_items.len() / 4)?;
        for item in &new_items {
            if edit.path.strip_prefix(item).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
                given_in_path.retain(|depth| *depth < last_depth(item));
            }
        }
        if inserts && !given_in_path.contains(&last_depth(&edit.path)) {
            new_items.push(edit.path.clone());
        }
        operations.push(LoopEdit { edit, given_in_path, given_in_from });
    }
    Ok(operations)
}

const NO_LIST: &str = "must be a list of operations";

fn last_depth(path: &str) -> usize {
    path.matches('/').count().saturating_sub(1)
}

/// An operation as JSON, with what its variables meant.
struct Filled {
    value: Value,
    given_in_path: Vec<usize>,
    given_in_from: Vec<usize>,
    /// Whether the operation inserts into a list, at an index that may come from a variable.
    inserts: bool,
}

impl Filled {
    fn plain(value: Value) -> Self {
        Self { value, given_in_path: Vec::new(), given_in_from: Vec::new(), inserts: false }
    }
}

fn fill_one(operation: &Tree, scope: &Scope<'_>) -> Result<Filled, Stop> {
    let Tree::Map(members) = operation else { return operation.fill_owned(scope).map(Filled::plain) };
    // Go reads the names of an operation's members in any case.
    let is_named = |key: &Text, name: &str| key.constant().is_some_and(|key| key.eq_ignore_ascii_case(name));
    let member = |name| members.iter().find(|(key, _)| is_named(key, name)).map(|(_, member)| member);
    let pointer = |name, role| {
        let text = member(name).and_then(Tree::as_text);
        text.map(|text| Pointer::fill(&text, role, scope)).transpose()
    };
    let verb = member("op").map(|verb| verb.fill(scope)).transpose()?;
    let role = match verb.as_deref().and_then(Value::as_str) {
        Some("add" | "copy" | "move") => PathRole::Insert,
        Some("replace") => PathRole::Replace,
        _ => PathRole::Existing,
    };
    let (path, from) = (pointer("path", role)?, pointer("from", PathRole::Existing)?);
    let mut filled = Map::new();
    for (key, member) in members {
        let value = match (&path, &from) {
            (Some(path), _) if is_named(key, "path") => path.text().into(),
            (_, Some(from)) if is_named(key, "from") => from.text().into(),
            (Some(path), _) if is_named(key, "value") => {
                member.fill_field(path.parent, path.last(), scope)?
            }
            _ => member.fill_owned(scope)?,
        };
        filled.insert(key.string(scope)?, value);
    }
    let inserts =
        role == PathRole::Insert && path.as_ref().is_some_and(|path| path.last().parse::<usize>().is_ok());
    let [given_in_path, given_in_from] =
        [path, from].map(|it| it.as_ref().map(Pointer::given).unwrap_or_default());
    Ok(Filled { value: filled.into(), given_in_path, given_in_from, inserts })
}

/// What can be told to be wrong with a patch before its variables are filled in.
pub(super) fn errors_in(patch: &Tree, is_in_loop: bool) -> Vec<String> {
    let open = Value::from("\0");
    let operations = match patch.outline(&open) {
        Value::Array(operations) => operations,
        other if other == open && is_in_loop => return Vec::new(),
        _ => return vec![NO_LIST.to_owned()],
    };
    let error = |operation: Value| {
        let has_open = |key: &str| operation.get(key) == Some(&open);
        let path = operation.get("path").and_then(Value::as_str).unwrap_or("/");
        let needs_value =
            matches!(operation.get("op").and_then(Value::as_str), Some("add" | "replace" | "test"));
        if has_open("path") && !is_in_loop {
            Some("`path` may have a variable only inside a foreach".to_owned())
        } else if !has_open("path") && !path.starts_with('/') {
            Some("`path` must start with `/`".to_owned())
        } else if needs_value && operation.get("value").is_none() {
            Some("`value` is missing".to_owned())
        } else if has_open("op") || operation == open {
            None
        } else {
            Edit::read(operation).err()
        }
    };
    let numbered = operations.into_iter().map(error).enumerate();
    numbered.filter_map(|(position, error)| Some(format!("operation {position}: {}", error?))).collect()
}
