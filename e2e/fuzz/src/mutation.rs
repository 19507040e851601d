//! Varies an input by whole tokens, and by whole parts of a JSON document. Most changes of single bytes only break
//! the syntax, and so never reach an evaluator.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;
use serde_json::{Value, json};

/// Each group is a class of tokens that can stand for each other.
const TOKEN: &str = r#"(-?[0-9][0-9.e]*)|([A-Za-z_][A-Za-z_0-9]*)|("(?:[^"\\\n]|\\.)*")|('[^'\n]*')|(`[^`\n]*`)|([-+*/%<>=!&|~?]+)"#;

const EXTREMES: &str = r#"0 -1 1 0.5 255 65536 1000000 2147483648 9223372036854775807 -9223372036854775808
    18446744073709551615 1e308 1e-320 1e400 1e99999 "" "é" "\u0000" "\xff" "*" "~" "/" '' 'é' '*' `null` `-1` `1e308`"#;

/// The pieces of a target's seeds.
#[derive(Default)]
pub(crate) struct Parts {
    /// The tokens of the seeds, by their class.
    tokens: BTreeMap<usize, Vec<String>>,
    texts: Vec<String>,
    /// The values of the seeds, by the key that they stand under.
    values: BTreeMap<String, Vec<Value>>,
}

impl Parts {
    pub(crate) fn of(seeds: &[Vec<u8>]) -> Self {
        let mut parts = Self::default();
        for seed in seeds.iter().filter_map(|seed| str::from_utf8(seed).ok()) {
            match document(seed) {
                Some(document) => parts.add("", &document),
                None => parts.texts.push(seed.to_owned()),
            }
        }
        let found = parts.texts.iter().flat_map(|text| tokens(text));
        for (class, token) in found.map(|(class, token)| (class, token.as_str())).collect::<BTreeSet<_>>() {
            parts.tokens.entry(class).or_default().push(token.to_owned());
        }
        parts
    }

    fn add(&mut self, key: &str, value: &Value) {
        self.values.entry(key.to_owned()).or_default().push(value.clone());
        match value {
            Value::String(text) => self.texts.push(text.clone()),
            Value::Array(items) => items.iter().for_each(|item| self.add(&item_of(key), item)),
            Value::Object(members) => members.iter().for_each(|(key, member)| self.add(key, member)),
            _ => {}
        }
    }

    pub(crate) fn vary(&self, text: &str, random: &mut Rng) -> Option<String> {
        let Some(mut document) = document(text) else { return self.vary_text(text, random) };
        let mut countdown = random.usize(..count(&document));
        let (key, value) = find(String::new(), &mut document, &mut countdown)?;
        self.vary_value(&key, value, random)?;
        Some(document.to_string())
    }

    fn vary_text(&self, text: &str, random: &mut Rng) -> Option<String> {
        let (class, token) = random.choice(tokens(text).collect::<Vec<_>>())?;
        let (before, after) = (text.get(..token.start())?, text.get(token.end()..)?);
        let other = random.choice(&self.texts)?;
        let replacement = match random.u8(..12) {
            0 | 1 => random.choice(EXTREMES.split_whitespace().collect::<Vec<_>>())?,
            2 => random.choice(tokens(text).collect::<Vec<_>>())?.1.as_str(),
            3 => &format!("({})", other.trim_matches(['{', '}'])),
            4 => &token.as_str().repeat(random.usize(..200)),
            5 => return Some([before, other.get(random.usize(..=other.len())..)?].concat()),
            _ => random.choice(self.tokens.get(&class)?)?,
        };
        Some([before, replacement, after].concat())
    }

    fn vary_value(&self, key: &str, value: &mut Value, random: &mut Rng) -> Option<()> {
        let peer = self.values.get(key).and_then(|peers| random.choice(peers));
        match (random.u8(..8), value, peer) {
            (0, value, _) => {
                let odd =
                    json!([null, true, 0, -1, 0.5, 1e308, i64::MIN, u64::MAX, "", "*", [], {}, [null], [[]]]);
                *value = random.choice(odd.as_array()?)?.clone();
            }
            (1, value, _) => {
                let strangers = random.choice(self.values.values())?;
                *value = random.choice(strangers)?.clone();
            }
            (2, Value::Array(items), _) => drop(items.remove(random.choice(0..items.len())?)),
            (2, Value::Object(members), _) => {
                drop(members.shift_remove(&random.choice(members.keys())?.clone()))
            }
            (3, Value::Object(members), _) => {
                let member = members.shift_remove(&random.choice(members.keys())?.clone())?;
                members.insert(random.choice(self.values.keys())?.clone(), member);
            }
            (2..6, Value::String(text), _) => *text = self.vary_text(text, random)?,
            (3..6, Value::Array(items), Some(Value::Array(others))) => {
                items.push(random.choice(others)?.clone())
            }
            (4..7, Value::Object(members), Some(Value::Object(others))) => {
                let (key, member) = random.choice(others)?;
                members.insert(key.clone(), member.clone());
            }
            (_, value, peer) => *value = peer?.clone(),
        }
        Some(())
    }
}

fn document(text: &str) -> Option<Value> {
    text.starts_with("{\"").then(|| serde_json::from_str(text).ok())?
}

fn tokens(text: &str) -> impl Iterator<Item = (usize, regex::Match<'_>)> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(TOKEN).expect("it is a valid pattern"));
    let found = PATTERN.captures_iter(text);
    found.filter_map(|groups| (1..groups.len()).find_map(|class| Some((class, groups.get(class)?))))
}

fn item_of(key: &str) -> String {
    format!("{key}[]")
}

fn count(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count).sum(),
        Value::Object(members) => members.values().map(count).sum(),
        _ => 0,
    }
}

/// The value at which `countdown` runs out, and its key.
fn find<'v>(key: String, value: &'v mut Value, countdown: &mut usize) -> Option<(String, &'v mut Value)> {
    let Some(left) = countdown.checked_sub(1) else { return Some((key, value)) };
    *countdown = left;
    match value {
        Value::Array(items) => items.iter_mut().find_map(|item| find(item_of(&key), item, countdown)),
        Value::Object(members) => {
            members.iter_mut().find_map(|(key, member)| find(key.clone(), member, countdown))
        }
        _ => None,
    }
}
