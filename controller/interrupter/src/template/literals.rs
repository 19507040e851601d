//! Writes a value into the middle of a program, so that it is one literal there and nothing else.

use std::fmt::Write;

use serde_json::Value;
use stile_dialect::Place;
use stile_templates::Escape;

use super::yaml_context as yaml;

const IN_QUOTES: &str = "writes a whole literal, so it may not be in quotes or in a comment";

/// Writes the literals of one text, from first to last.
pub(super) struct Writer {
    place: Place,
    /// The text so far, or a shorter one that leaves the same quotes and braces open.
    before: String,
}

impl Writer {
    pub(super) fn new(place: Place) -> Self {
        Self { place, before: String::new() }
    }

    /// Takes note of the author's own text.
    pub(super) fn pass(&mut self, text: &str) {
        self.before.push_str(text);
    }

    /// How much the next literal has to read.
    pub(super) fn effort(&self) -> usize {
        self.before.len()
    }

    /// The text to put before `after`, or why there can be none. With no value, only the place is judged.
    pub(super) fn write(
        &mut self,
        escape: Escape,
        after: &str,
        value: Option<&Value>,
    ) -> Result<String, &'static str> {
        let literal = self.literal(escape, after, value.unwrap_or(&"x".into()))?;
        // A literal stands in no quotes, so what came before it need not be read again.
        match (escape, self.place) {
            (Escape::Pointer, _) | (_, Place::GoYaml) => {}
            (Escape::Go | Escape::Jmespath, _) => {
                self.before = "{{ ".repeat(open_actions(&self.before).len())
            }
            _ => self.before.clear(),
        }
        self.before.push('x');
        Ok(literal)
    }

    fn literal(&self, escape: Escape, after: &str, value: &Value) -> Result<String, &'static str> {
        let (place, before) = (self.place, self.before.as_str());
        let action = || open_actions(before).pop().and_then(|start| before.split_at_checked(start));
        let as_string = || json(&value.to_string().into());
        match (escape, place) {
            (Escape::Regex, _) if is_in_class(before) => {
                Err("may not be in a character class, or after a backslash")
            }
            (Escape::Regex, _) => Ok(value.as_str().unwrap_or_default().to_owned()),
            (Escape::Pointer, _) => segment(value.as_str().unwrap_or_default(), place, before),
            (Escape::Cue | Escape::Cel, _) if is_quoted(before, Some("//")) => Err(IN_QUOTES),
            // It would become a raw string, or its quote one of three.
            (Escape::Cel, _) if before.ends_with(|last: char| last.is_alphanumeric() || last == '"') => {
                Err("writes a whole literal, so it may not touch the name or the literal before it")
            }
            (Escape::Jsonpath, _) if is_quoted(before, None) => Err(IN_QUOTES),
            (Escape::Cue | Escape::Cel | Escape::Jsonpath, _) => Ok(json(value)),
            (Escape::Jmespath, _) => {
                match if place == Place::Jmespath { Some(("", before)) } else { action() } {
                    None => Err("must stand inside a variable, as in `\\{{ {{jmespath x}} }}`"),
                    Some((_, expression)) if is_quoted(expression, None) => Err(IN_QUOTES),
                    // A variable cannot hold braces within braces.
                    Some(_) if json(value).contains('{') => Ok(format!("parse_json(`{}`)", as_string())),
                    Some(_) => Ok(format!("`{}`", json(value))),
                }
            }
            (Escape::Go, _) => {
                let is_compound = value.is_array() || value.is_object() || value.is_null();
                let operand = if is_compound { format!("(fromJson {})", as_string()) } else { json(value) };
                match action() {
                    Some((_, action)) if is_quoted(action, None) || action.contains("/*") => Err(IN_QUOTES),
                    Some((outside, action))
                        if place == Place::GoYaml
                            && !is_inert(value)
                            && !yaml::confines(outside, action, after) =>
                    {
                        Err(
                            "was given text that YAML could read as more than text; end its action with `| toJson`, as a whole value",
                        )
                    }
                    Some(_) => Ok(operand),
                    None if place == Place::GoText => Ok(format!("{{{{ {operand} }}}}")),
                    None if yaml::is_whole_node(before, after) => Ok(json(value)),
                    None => Err(
                        "must be a whole value of the YAML around it, which `{{go (concat ...)}}` can build",
                    ),
                }
            }
        }
    }
}

/// Whether printing any part of a value into YAML can only lengthen a scalar.
fn is_inert(value: &Value) -> bool {
    let is_word = |text: &str| {
        !text.ends_with(':')
            && text != "-"
            && !text.starts_with("--")
            && text.chars().all(|each| each.is_alphanumeric() || "-_./:@=+".contains(each))
    };
    match value {
        Value::String(text) => is_word(text),
        Value::Array(items) => items.iter().all(is_inert),
        Value::Object(members) => members.iter().all(|(key, member)| is_word(key) && is_inert(member)),
        _ => true,
    }
}

/// JSON that is also a literal of YAML, Go, CUE and CEL, and whose strings hold nothing that any of them, or
/// anything around them, gives a meaning to.
pub(super) fn json(value: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", list(items.iter().map(json).collect())),
        Value::Object(members) => {
            let members = members.iter().map(|(key, member)| format!("{}: {}", string(key), json(member)));
            format!("{{{} }}", list(members.collect()))
        }
        scalar => scalar.to_string(),
    }
}

fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        // Beyond the first plane the languages spell escapes differently, and none needs one.
        let is_plain = matches!(character, ' '..='~') && !"\"'`\\{}[],$#".contains(character)
            || character.is_alphanumeric()
            || character > '\u{ffff}';
        let _ = if is_plain {
            write!(literal, "{character}")
        } else {
            write!(literal, "\\u{:04x}", u32::from(character))
        };
    }
    literal.replace(": ", "\\u003a ") + "\""
}

fn segment(escaped: &str, place: Place, before: &str) -> Result<String, &'static str> {
    let is_key = |character: char| character.is_ascii_alphanumeric() || "._-~".contains(character);
    match place {
        _ if before.ends_with(['~', '#']) => Err("may not follow `~` or `#`"),
        Place::Pointer if escaped.contains('#') => {
            Err("was given a `#`, which a path would read as a placeholder")
        }
        Place::Pointer => Ok(escaped.to_owned()),
        _ if escaped.chars().all(is_key) => Ok(escaped.to_owned()),
        _ => Err("takes only letters, digits and `. _ - ~ /` here"),
    }
}

/// The positions after each `{{` that has not been closed.
fn open_actions(before: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut position = 0;
    while let Some(rest) = before.get(position..).filter(|rest| !rest.is_empty()) {
        position += match rest.as_bytes() {
            [b'{', b'{', ..] => {
                starts.push(position + 2);
                2
            }
            [b'}', b'}', ..]
                if starts
                    .last()
                    .and_then(|start| before.get(*start..position))
                    .is_some_and(|inside| !is_quoted(inside, None)) =>
            {
                starts.pop();
                2
            }
            _ => rest.chars().next().map_or(1, char::len_utf8),
        };
    }
    starts
}

/// Whether a string, or a comment to the end of its line, is open at the end of a program. In the languages that have
/// comments, a backslash escapes in every string but one after an `r`.
fn is_quoted(program: &str, comment: Option<&str>) -> bool {
    let (mut closer, mut rest) = (None::<&str>, program);
    let mut is_raw = false;
    while let Some(character) = rest.chars().next() {
        let opener = || ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote));
        let length = match closer {
            Some(end) if rest.starts_with(end) => closer.take().map_or(1, str::len),
            Some(end @ ("\"" | "'" | "\"\"\"" | "'''"))
                if character == '\\' && !is_raw && (end != "'''" || comment.is_some()) =>
            {
                rest.chars().take(2).map(char::len_utf8).sum()
            }
            None if comment.is_some_and(|start| rest.starts_with(start)) => closer.insert("\n").len(),
            None if opener().is_some() => closer.insert(opener().unwrap_or_default()).len(),
            _ => character.len_utf8(),
        };
        if closer.is_none() {
            is_raw = comment.is_some() && matches!(character, 'r' | 'R');
        }
        rest = rest.split_at(length).1;
    }
    closer.is_some()
}

fn is_in_class(regex: &str) -> bool {
    let (mut is_in_class, mut characters) = (false, regex.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' if matches!(characters.next(), None | Some('Q')) => return true,
            '[' | ']' => is_in_class = character == '[',
            _ => {}
        }
    }
    is_in_class
}
