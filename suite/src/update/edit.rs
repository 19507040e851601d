//! Changes one value of a YAML text, and as little of the text as it can. No comment is lost: those inside a
//! part that is written anew move to the lines before it.

use std::ops::Range;

use serde_json::{Map, Value, json};
use stile_yaml::{Entry, Node, Outline, Shape};

/// The text with `value` at `pointer` in one document, or none if the result would not read back as just that.
pub(super) fn set(
    text: &str,
    document: usize,
    pointer: &str,
    value: &Value,
    is_json: bool,
) -> Option<String> {
    let mut documents = stile_yaml::documents(text).ok()?;
    if documents.is_empty() {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let object = if is_json { format!("{value:#}\n") } else { stile_yaml::to_string(value) };
        return reads_as(format!("{text}{gap}{object}"), [value]);
    }
    let (outline, target) = (Outline::of(text)?, documents.get_mut(document)?);
    let (root, old) = (outline.documents.iter().find(|node| node.line == target.line)?, target.value.clone());
    *target.value.pointer_mut(pointer)? = value.clone();

    let mut editor = Editor { text, comments: &outline.comments, is_json, edits: Vec::new() };
    editor.item(root, &old, &target.value)?;
    editor.edits.sort_by_key(|(range, _)| range.start);
    let (mut edited, mut done) = (String::new(), 0);
    for (range, replacement) in &editor.edits {
        edited.extend([text.get(done..range.start)?, replacement]);
        done = range.end;
    }
    edited.push_str(text.get(done..)?);
    reads_as(edited, documents.iter().map(|document| &document.value))
}

fn reads_as<'v>(text: String, wanted: impl IntoIterator<Item = &'v Value>) -> Option<String> {
    stile_yaml::documents(&text).ok()?.iter().map(|document| &document.value).eq(wanted).then_some(text)
}

struct Editor<'t> {
    text: &'t str,
    comments: &'t [(usize, String)],
    is_json: bool,
    edits: Vec<(Range<usize>, String)>,
}

impl Editor<'_> {
    /// Edits a document, or an item of a block list.
    fn item(&mut self, node: &Node, old: &Value, new: &Value) -> Option<()> {
        match self.attempt(node, old, new, false) {
            true => {}
            false if !node.is_whole_in_range() => return None,
            false if self.is_json => self.write_flow(node, new),
            false => self.write_block(node, node.range.end, new),
        }
        Some(())
    }

    /// Edits a node from within, or says that its parent must write it anew.
    fn attempt(&mut self, node: &Node, old: &Value, new: &Value, is_in_flow: bool) -> bool {
        let before = self.edits.len();
        let is_done = self.within(node, old, new, is_in_flow).is_some();
        if !is_done {
            self.edits.truncate(before);
        }
        is_done
    }

    fn within(&mut self, node: &Node, old: &Value, new: &Value, is_in_flow: bool) -> Option<()> {
        match (&node.shape, old, new) {
            _ if old == new => {}
            (Shape::Scalar { .. } | Shape::Alias(_), ..)
                if node.is_whole_in_range() && !new.is_object() && !new.is_array() =>
            {
                let word = if is_in_flow { self.flow(new) } else { word(new) };
                self.edits.push((node.range.clone(), word));
            }
            (Shape::List { items, is_flow }, Value::Array(old), Value::Array(new))
                if old.len() == new.len() =>
            {
                for (item, (old, new)) in items.iter().zip(old.iter().zip(new)) {
                    if *is_flow { self.in_flow(item, old, new) } else { self.item(item, old, new)? }
                }
            }
            (Shape::Map { entries, is_flow: true }, Value::Object(old), Value::Object(new)) => {
                (old.len() == new.len() && old.keys().all(|key| new.contains_key(key))).then_some(())?;
                for (key, old) in old.iter().filter(|(key, old)| new.get(*key) != Some(old)) {
                    self.in_flow(
                        &entries.iter().rfind(|entry| entry.name() == key)?.value,
                        old,
                        new.get(key)?,
                    );
                }
            }
            (Shape::Map { entries, .. }, Value::Object(old), Value::Object(new)) if !new.is_empty() => {
                self.block_map(entries, old, new)?;
            }
            _ => return None,
        }
        Some(())
    }

    fn in_flow(&mut self, node: &Node, old: &Value, new: &Value) {
        if !self.attempt(node, old, new, true) {
            self.write_flow(node, new);
        }
    }

    fn block_map(
        &mut self,
        entries: &[Entry],
        old: &Map<String, Value>,
        new: &Map<String, Value>,
    ) -> Option<()> {
        let mut added = Map::new();
        for (name, old) in old {
            match (entries.iter().rfind(|entry| entry.name() == name), new.get(name)) {
                (_, Some(new)) if new == old => {}
                (Some(entry), Some(new)) => self.entry(entry, old, new),
                (Some(entry), None) => self.remove(entry)?,
                // It comes from a merge, which a later key overrides.
                (None, new) => _ = added.insert(name.clone(), new?.clone()),
            }
        }
        added.extend(
            new.iter().filter(|(name, _)| !old.contains_key(*name)).map(|(k, v)| (k.clone(), v.clone())),
        );
        if !added.is_empty() {
            let last = entries.last()?;
            let end = self.line_end(last.value.range.end);
            let lines = format!("\n{}", stile_yaml::to_string(&added.into()));
            self.edits.push((end..end, indented(&lines, last.key.column)));
        }
        Some(())
    }

    fn entry(&mut self, entry: &Entry, old: &Value, new: &Value) {
        let is_short_flow =
            matches!(entry.value.shape, Shape::Map { is_flow: true, .. } | Shape::List { is_flow: true, .. })
                && entry.value.column + self.flow(new).len() <= 100
                && self.comments_in(&entry.value.range).is_empty();
        match self.attempt(&entry.value, old, new, false) {
            true => {}
            false if is_short_flow => self.write_flow(&entry.value, new),
            false => self.write_block(&entry.key, entry.value.range.end, &json!({entry.name(): new})),
        }
    }

    /// None for an entry that shares its line with the dash of a list.
    fn remove(&mut self, entry: &Entry) -> Option<()> {
        let before = self.text.get(..entry.key.range.start)?.trim_end_matches(' ').strip_suffix('\n')?;
        let range = before.len()..self.line_end(entry.value.range.end);
        let comments = indented(&format!("\n{}", self.comments_in(&range)), entry.key.column);
        self.edits.push((range, comments));
        Some(())
    }

    fn write_block(&mut self, first: &Node, end: usize, value: &Value) {
        let range = first.range.start..self.line_end(end);
        let lines = self.comments_in(&range) + &stile_yaml::to_string(value);
        self.edits.push((range, indented(&lines, first.column)));
    }

    fn write_flow(&mut self, node: &Node, value: &Value) {
        let mut lines = self.comments_in(&node.range);
        let mut column = node.column;
        if self.is_json {
            let line = self.text.get(..node.range.start).and_then(|before| before.rsplit('\n').next());
            column = line.unwrap_or_default().chars().take_while(|c| *c == ' ').count();
            lines += &format!("{value:#}");
        } else {
            lines += &self.flow(value);
        }
        self.edits.push((node.range.clone(), indented(&lines, column)));
    }

    fn flow(&self, value: &Value) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match value {
            _ if self.is_json => value.to_string(),
            Value::Array(items) => {
                format!("[{}]", joined(items.iter().map(|item| self.flow(item)).collect()))
            }
            Value::Object(members) => {
                let member =
                    |(key, value): (&String, _)| format!("{}: {}", self.flow(&json!(key)), self.flow(value));
                format!("{{{}}}", joined(members.iter().map(member).collect()))
            }
            Value::String(text) if text.contains([',', '[', ']', '{', '}', '?']) => value.to_string(),
            _ => word(value),
        }
    }

    /// Each on a line of its own.
    fn comments_in(&self, range: &Range<usize>) -> String {
        let inside = self.comments.iter().filter(|(offset, _)| range.contains(offset));
        inside.flat_map(|(_, comment)| [comment, "\n"]).collect()
    }

    fn line_end(&self, offset: usize) -> usize {
        offset + self.text.get(offset..).and_then(|rest| rest.lines().next()).map_or(0, str::len)
    }
}

/// A scalar on one line.
fn word(value: &Value) -> String {
    stile_yaml::to_string(value).trim_end().to_owned()
}

/// The lines without the last line end, and all but the first moved to `column`.
fn indented(lines: &str, column: usize) -> String {
    let line = |(position, line): (usize, &str)| match position {
        0 => line.to_owned(),
        _ if line.is_empty() => "\n".to_owned(),
        _ => format!("\n{:column$}{line}", ""),
    };
    lines.lines().enumerate().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, value: Value, want: &str) {
        assert_eq!(set(text, 0, "/o", &value, false).as_deref(), Some(want));
    }

    #[test]
    fn comments_stay_where_they_are() {
        check(
            "# é\no:\n  # lead\n  a: 1 # one\n  b: 'x'\n  l:\n    - k: 1 # item\n# tail\nz: 1\n",
            json!({"a": "yes", "b": "x", "l": [{"k": 1, "m": [2]}], "c": {"d": 1}}),
            "# é\no:\n  # lead\n  a: \"yes\" # one\n  b: 'x'\n  l:\n    - k: 1 # item\n      m:\n      - 2\n  c:\n    d: 1\n# tail\nz: 1\n",
        );
    }

    #[test]
    fn comments_outlive_what_they_stood_beside() {
        check(
            "o:\n  a: 1\n  b: # gone\n    c: 2 # too\n",
            json!({"a": 1}),
            "o:\n  a: 1\n  # gone\n  # too\n",
        );
        check("o:\n- 1 # one\n- 2\nz: 1\n", json!([3]), "# one\no:\n- 3\nz: 1\n");
        check("o: [1, # one\n  2]\n", json!([3]), "# one\no:\n- 3\n");
        check("o:\n- a: 1 # one\n  b: 2\n", json!([{"b": 2}]), "o:\n- # one\n  b: 2\n");
    }

    #[test]
    fn flow_style_is_kept() {
        check(
            "o: {a: 1, b: [x]} # c\n",
            json!({"a": "p,q", "b": ["x", "z"]}),
            "o: {a: \"p,q\", b: [x, z]} # c\n",
        );
        check("{o: {}, z: 1}", json!({"a": {"b": 1}}), "{o: {a: {b: 1}}, z: 1}");
        assert_eq!(set("{\"a\": 1}\n", 0, "", &json!({"b": "x"}), true).unwrap(), "{\n  \"b\": \"x\"\n}\n");
    }

    #[test]
    fn block_scalars_and_absent_values_are_replaced_whole() {
        check(
            "o:\n  a: |\n    # text\n    more\n\n  b:\n  c: 1\n",
            json!({"a": "x", "b": 2, "c": 1}),
            "o:\n  a: x\n\n  b: 2\n  c: 1\n",
        );
        check("o:\n  a:\nz: 1\n", json!({"a": null, "b": 1}), "o:\n  a:\n  b: 1\nz: 1\n");
    }

    #[test]
    fn what_an_alias_shares_is_never_changed() {
        check("r: &r {a: 1}\no: *r\n", json!({"a": 2}), "r: &r {a: 1}\no:\n  a: 2\n");
        check("r: &r {a: 1}\no:\n  <<: *r\n", json!({"a": 2}), "r: &r {a: 1}\no:\n  <<: *r\n  a: 2\n");
        assert_eq!(set("o: &r {a: 1}\nz: *r\n", 0, "/o", &json!({"a": 2}), false), None);
    }
}
