//! Changes some values of a YAML text, and as little of the text as it can. No comment is lost: those inside a
//! part that is written anew move to the lines before it.

mod anchors;
mod whole;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde_json::{Map, Value, json};
use stile_yaml::{Document, Entry, Node, Outline, Shape};

use crate::as_written::origins;
use anchors::Aliases;

/// A value, and where it belongs.
pub struct Change<'c> {
    /// The position of the document among those that are not empty.
    pub document: usize,
    /// The JSON pointer of the value in that document.
    pub pointer: &'c str,
    /// The new value.
    pub value: &'c Value,
}

/// Makes each change that alters nothing but its own value, and says which those were. The text is read a few times
/// for all of them, and not once for each.
pub fn set_each(text: &mut String, changes: &[Change<'_>], is_json: bool) -> Vec<bool> {
    let mut are_made = vec![false; changes.len()];
    let mut pending: Vec<_> = changes.iter().zip(&mut are_made).collect();
    if !make(text, &mut pending, is_json) {
        if let Some((documents, outline)) = read(text) {
            let mut aliases = Aliases::default();
            for root in &outline.documents {
                aliases.collect(root);
            }
            pending.retain(|(Change { document, pointer, value }, _)| {
                let found = documents
                    .get(*document)
                    .and_then(|it| root_of(&outline, it).zip(it.value.pointer(pointer)));
                found.is_some_and(|(root, old)| !aliases.would_show(root, pointer, old, value))
            });
        }
        make_by_halves(text, &mut pending, is_json);
    }
    are_made
}

/// A change, and where to note that it was made.
type Pending<'p> = (&'p Change<'p>, &'p mut bool);

/// Makes all of the changes, or none.
fn make(text: &mut String, pending: &mut [Pending<'_>], is_json: bool) -> bool {
    let changes: Vec<_> = pending.iter().map(|(change, _)| *change).collect();
    let Some(edited) = set(text, &changes, is_json) else { return false };
    *text = edited;
    for (_, is_made) in pending {
        **is_made = true;
    }
    true
}

fn make_by_halves(text: &mut String, pending: &mut [Pending<'_>], is_json: bool) {
    if !make(text, pending, is_json) && pending.len() > 1 {
        let (first, second) = pending.split_at_mut(pending.len() / 2);
        make_by_halves(text, first, is_json);
        make_by_halves(text, second, is_json);
    }
}

fn read(text: &str) -> Option<(Vec<Document>, Outline)> {
    stile_yaml::documents(text).ok().and_then(|documents| Some((documents, Outline::of(text)?)))
}

fn root_of<'o>(outline: &'o Outline, document: &Document) -> Option<&'o Node> {
    outline.documents.get(outline.documents.partition_point(|node| node.line < document.line))
}

/// The text with these changes, or none if the result would not read back as just that.
fn set(text: &str, changes: &[&Change<'_>], is_json: bool) -> Option<String> {
    let (mut documents, outline) = read(text)?;
    if let ([], [Change { value, .. }]) = (documents.as_slice(), changes) {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let object = if is_json { format!("{value:#}\n") } else { stile_yaml::to_string(value) };
        return reads_as(format!("{text}{gap}{object}"), [*value]);
    }
    let mut originals = BTreeMap::new();
    for change in changes {
        let target = &mut documents.get_mut(change.document)?.value;
        originals.entry(change.document).or_insert_with(|| target.clone());
        *target.pointer_mut(change.pointer)? = change.value.clone();
    }

    let lines = text.lines().collect();
    let mut editor = Editor { text, lines, comments: &outline.comments, is_json, edits: Vec::new() };
    for (position, old) in &originals {
        let document = documents.get(*position)?;
        editor.item(root_of(&outline, document)?, old, &document.value)?;
    }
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
    lines: Vec<&'t str>,
    comments: &'t [(usize, String)],
    is_json: bool,
    edits: Vec<(Range<usize>, String)>,
}

impl Editor<'_> {
    /// Edits a document, or an item of a block list.
    fn item(&mut self, node: &Node, old: &Value, new: &Value) -> Option<()> {
        if self.attempt(node, old, new, false) {
            return Some(());
        }
        if !node.is_whole_in_range() {
            return None;
        }
        if self.is_json {
            self.write_flow(node, new);
        } else {
            self.write_block(node, node.range.end, new);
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
            (Shape::List { items, is_flow: false }, Value::Array(old), Value::Array(new)) => {
                self.grow(items, old, new)?;
            }
            (Shape::Map { entries, is_flow: true }, Value::Object(old), Value::Object(new)) => {
                (old.len() == new.len() && old.keys().all(|key| new.contains_key(key))).then_some(())?;
                let entries = by_name(entries);
                for (key, old) in old.iter().filter(|(key, old)| new.get(*key) != Some(old)) {
                    self.in_flow(&entries.get(key.as_str())?.value, old, new.get(key)?);
                }
            }
            (Shape::Map { entries, .. }, Value::Object(old), Value::Object(new)) if !new.is_empty() => {
                self.block_map(entries, old, new)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Adds items to a block list, if it keeps all that it has in their order.
    fn grow(&mut self, items: &[Node], old: &[Value], new: &[Value]) -> Option<()> {
        let (text, mut kept) = (self.text, items.iter().zip(old).enumerate().peekable());
        let before_dash = text.get(..items.first()?.range.start)?.trim_end().strip_suffix('-')?;
        let column = before_dash.rsplit('\n').next()?.len();
        let mut end = None;
        for (value, origin) in new.iter().zip(origins(old, new)) {
            if let Some(origin) = origin {
                let (_, (item, old)) = kept.next_if(|(place, _)| *place == origin)?;
                self.item(item, old, value)?;
                end = Some(self.line_end(item.range.end));
                continue;
            }
            let lines = indented(&stile_yaml::to_string(&json!([value])), column);
            self.edits.push(match end {
                Some(end) => (end..end, format!("\n{:column$}{lines}", "")),
                None => (before_dash.len()..before_dash.len(), format!("{lines}\n{:column$}", "")),
            });
        }
        kept.next().is_none().then_some(())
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
        let (mut added, written) = (Map::new(), by_name(entries));
        let has_merge = entries.iter().any(Entry::is_merge);
        for (name, old) in old {
            match (written.get(name.as_str()), new.get(name)) {
                (_, Some(new)) if new == old => {}
                (Some(entry), Some(new)) => self.entry(entry, old, new),
                (Some(entry), None) => self.remove(entry)?,
                // It comes from a merge, which a later key overrides.
                (None, new) if has_merge => _ = added.insert(name.clone(), new?.clone()),
                // It is spelt another way, as `on` is for `true`.
                (None, _) => return None,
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
        if self.attempt(&entry.value, old, new, false) {
            return;
        }
        let is_short_flow =
            matches!(entry.value.shape, Shape::Map { is_flow: true, .. } | Shape::List { is_flow: true, .. })
                && entry.value.column + self.flow(new).len() <= 100
                && self.comments_in(&entry.value.range).is_empty();
        if is_short_flow {
            self.write_flow(&entry.value, new);
        } else {
            self.write_block(&entry.key, entry.value.range.end, &json!({entry.name(): new}));
        }
    }

    /// Removes an entry, unless it shares its line with the dash of a list.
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
            let line = self.lines.get(node.line - 1).copied();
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

    /// Gives the comments in a range, each on a line of its own.
    fn comments_in(&self, range: &Range<usize>) -> String {
        let before = self.comments.partition_point(|(offset, _)| *offset < range.start);
        let inside = self.comments.iter().skip(before).take_while(|(offset, _)| *offset < range.end);
        inside.flat_map(|(_, comment)| [comment, "\n"]).collect()
    }

    fn line_end(&self, offset: usize) -> usize {
        offset + self.text.get(offset..).and_then(|rest| rest.lines().next()).map_or(0, str::len)
    }
}

/// Indexes entries by name. Of two with one name, the later counts.
fn by_name(entries: &[Entry]) -> HashMap<&str, &Entry> {
    entries.iter().map(|entry| (entry.name(), entry)).collect()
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

    fn set(text: &str, pointer: &str, value: &Value, is_json: bool) -> Option<String> {
        super::set(text, &[&Change { document: 0, pointer, value }], is_json)
    }

    #[track_caller]
    fn check(text: &str, value: Value, want: &str) {
        assert_eq!(set(text, "/o", &value, false).as_deref(), Some(want));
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
        assert_eq!(set("{\"a\": 1}\n", "", &json!({"b": "x"}), true).unwrap(), "{\n  \"b\": \"x\"\n}\n");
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
        assert_eq!(set("o: &r {a: 1}\nz: *r\n", "/o", &json!({"a": 2}), false), None);
    }

    #[test]
    fn a_change_that_cannot_be_made_holds_up_no_other() {
        let mut text = "a: {k: 1}\nb: &b {k: 1}\nc: &c {k: 1}\nd: {k: 1}\ny: *b\nz: {<<: *c}\n".to_owned();
        let (value, wanted) =
            (&json!({"k": 2}), text.replace("a: {k: 1", "a: {k: 2").replace("d: {k: 1", "d: {k: 2"));
        let changes = ["/a", "/b", "/c", "/d"].map(|pointer| Change { document: 0, pointer, value });
        assert_eq!(set_each(&mut text, &changes, false), [true, false, false, true]);
        assert_eq!(text, wanted);
    }
}
