//! What a JSON value costs to parse, copy or print.

use serde_json::Value;

use crate::{Budget, LimitError};

/// Charges the steps and bytes that copying or printing `value` costs. Call it first, then do the work.
///
/// It charges no depth: a document may be nested as deeply as a whole evaluation.
pub fn charge_json(value: &Value, budget: &Budget) -> Result<(), LimitError> {
    budget.step()?;
    budget.allocate(size_of::<Value>())?;
    match value {
        Value::String(text) => charge_text(text, budget),
        Value::Array(items) => items.iter().try_for_each(|item| charge_json(item, budget)),
        Value::Object(members) => members.iter().try_for_each(|(key, member)| {
            budget.allocate(size_of::<String>())?;
            charge_text(key, budget)?;
            charge_json(member, budget)
        }),
        Value::Null | Value::Bool(_) | Value::Number(_) => Ok(()),
    }
}

/// Charges the memory that parsing `text` as JSON may take, since the parser is not metered.
pub fn charge_parsing(text: &str, budget: &Budget) -> Result<(), LimitError> {
    // Every value but one follows one of these.
    let values = text.bytes().filter(|byte| b"[,:".contains(byte)).count();
    budget.allocate(text.len() + values * size_of::<Value>())
}

fn charge_text(text: &str, budget: &Budget) -> Result<(), LimitError> {
    budget.scan(text.len())?;
    budget.allocate(text.len())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Limits;

    #[test]
    fn keys_strings_and_nodes_all_count() {
        let charge =
            |value: Value| charge_json(&value, &Budget::new(Limits { steps: 50, bytes: 1000, depth: 0 }));
        assert_eq!(charge(json!({"a": [1, "b"]})), Ok(()));
        assert_eq!(charge(json!(["x".repeat(1000)])), Err(LimitError::Bytes));
        assert_eq!(charge(json!({"x".repeat(1000): 1})), Err(LimitError::Bytes));
        assert_eq!(charge(json!(vec![0; 40])), Err(LimitError::Bytes));
        assert_eq!(charge(json!("x".repeat(6400))), Err(LimitError::Steps));
    }
}
