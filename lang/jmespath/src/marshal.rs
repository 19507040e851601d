//! JSON as Go writes it.

use serde_json::Value as Json;
use stile_lang::go_format::json_float;
use stile_lang::go_json::{Escapes, Piece, write_string};
use stile_lang::{Budget, LimitError};

use crate::value::charge_sort;

/// Compact JSON as Go's `json.Marshal` writes it: keys in order, `<`, `>` and `&` escaped, and an
/// exponent only below 1e-6 and from 1e21. Integers keep every digit.
pub fn marshal(json: &Json, budget: &Budget) -> Result<String, LimitError> {
    let mut writer = Writer { out: String::new(), budget };
    writer.value(json)?;
    Ok(writer.out)
}

struct Writer<'b> {
    out: String,
    budget: &'b Budget,
}

impl Writer<'_> {
    fn value(&mut self, json: &Json) -> Result<(), LimitError> {
        let _depth = self.budget.descend()?;
        match json {
            Json::Null => self.push("null"),
            Json::Bool(flag) => self.push(if *flag { "true" } else { "false" }),
            Json::Number(number) => self.push(
                &number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), json_float),
            ),
            Json::String(text) => self.string(text),
            Json::Array(items) => {
                self.push("[")?;
                for (index, item) in items.iter().enumerate() {
                    self.push(if index > 0 { "," } else { "" })?;
                    self.value(item)?;
                }
                self.push("]")
            }
            Json::Object(members) => {
                charge_sort(members.keys().map(String::len), self.budget)?;
                let mut members: Vec<_> = members.iter().collect();
                members.sort_unstable_by_key(|(key, _)| *key);
                self.push("{")?;
                for (index, (key, member)) in members.into_iter().enumerate() {
                    self.push(if index > 0 { "," } else { "" })?;
                    self.string(key)?;
                    self.push(":")?;
                    self.value(member)?;
                }
                self.push("}")
            }
        }
    }

    fn string(&mut self, text: &str) -> Result<(), LimitError> {
        self.budget.scan(text.len())?;
        write_string(text.as_bytes(), Escapes { html: true, short_controls: true }, |piece| {
            if let Piece::Escape(_) = piece {
                self.budget.step()?;
            }
            self.push(piece.text())
        })
    }

    fn push(&mut self, text: &str) -> Result<(), LimitError> {
        self.budget.allocate(text.len())?;
        self.out.push_str(text);
        Ok(())
    }
}
