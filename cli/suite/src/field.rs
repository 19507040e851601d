//! Reads the fields of a suite, with errors that give the line and the path.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use stile_lang::nearest;
use stile_yaml::Node;

use crate::Error;

/// One document of a file.
pub(crate) struct Document {
    pub(crate) file: PathBuf,
    /// The index of the document in its file.
    pub(crate) position: usize,
    pub(crate) line: usize,
    pub(crate) value: Value,
    pub(crate) node: Option<Node>,
    /// Whether it is read as Go reads JSON, where a field's name has no case and null is the same as nothing.
    pub(crate) is_loose: bool,
}

impl Document {
    pub(crate) fn loosened(self) -> Self {
        Self { is_loose: true, ..self }
    }

    fn is_same_name(&self, written: &str, known: &str) -> bool {
        written == known || self.is_loose && written.eq_ignore_ascii_case(known)
    }

    pub(crate) fn root(&self) -> Field<'_> {
        Field {
            document: self,
            value: &self.value,
            node: self.node.as_ref(),
            line: self.line,
            path: String::new(),
        }
    }

    /// The name that it gives itself, or else that of its file.
    pub(crate) fn name(&self) -> String {
        let own = self.value.pointer("/metadata/name").or(self.value.get("name"));
        let own = own.and_then(Value::as_str).map(str::to_owned);
        own.unwrap_or_else(|| self.file.file_stem().unwrap_or_default().to_string_lossy().into_owned())
    }
}

/// A value in a document.
#[derive(Clone)]
pub(crate) struct Field<'d> {
    pub(crate) document: &'d Document,
    pub(crate) value: &'d Value,
    node: Option<&'d Node>,
    pub(crate) line: usize,
    path: String,
}

impl<'d> Field<'d> {
    pub(crate) fn error(&self, message: impl Display) -> Error {
        let colon = if self.path.is_empty() { "" } else { ": " };
        Error(format!("{}:{}: {}{colon}{message}", self.document.file.display(), self.line, self.path))
    }

    pub(crate) fn map(&self) -> Result<&'d Map<String, Value>, Error> {
        self.value.as_object().ok_or_else(|| self.error("must be a map"))
    }

    /// Refuses anything but a map that has only these keys.
    pub(crate) fn allow_only(&self, known: &[&str]) -> Result<(), Error> {
        let is_known = |name: &str| known.iter().any(|known| self.document.is_same_name(name, known));
        let Some((name, unknown)) = self.members()?.into_iter().find(|(name, _)| !is_known(name)) else {
            return Ok(());
        };
        Err(unknown.error(match nearest(name, known.iter().copied()) {
            Some(near) => format!("unknown field; did you mean `{near}`?"),
            None => format!("unknown field; the known ones are {}", known.join(", ")),
        }))
    }

    /// The members of a map. YAML lets a repeated key hide the first, which here would drop a check unseen.
    pub(crate) fn members(&self) -> Result<Vec<(&'d str, Self)>, Error> {
        let mut seen = std::collections::HashSet::new();
        let mut written = self.node.into_iter().flat_map(Node::entries);
        if let Some(again) = written.find(|entry| !entry.is_merge() && !seen.insert(entry.name())) {
            let here = Self { line: again.key.line, ..self.clone() };
            return Err(here.error(format!("`{}` is given twice", again.name())));
        }
        Ok(self.map()?.keys().filter_map(|name| Some((name.as_str(), self.get(name)?))).collect())
    }

    pub(crate) fn get(&self, name: &str) -> Option<Self> {
        let members = self.value.as_object()?;
        let in_other_case = || members.iter().find(|(key, _)| self.document.is_same_name(key, name));
        let member = members.get_key_value(name).or_else(in_other_case);
        let (name, value) = member.filter(|(_, value)| !(self.document.is_loose && value.is_null()))?;
        let entry = self.node.into_iter().flat_map(Node::members).rfind(|entry| entry.name() == name);
        Some(Self {
            document: self.document,
            value,
            node: entry.map(|entry| &entry.value),
            line: entry.map_or(self.line, |entry| entry.key.line),
            path: if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) },
        })
    }

    pub(crate) fn require(&self, name: &str) -> Result<Self, Error> {
        self.get(name).ok_or_else(|| self.error(format!("`{name}` is required")))
    }

    /// Reads a member, if it is there.
    pub(crate) fn optional<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.get(name).as_ref().map(read).transpose()
    }

    /// Reads each item of a list.
    pub(crate) fn each<T>(&self, mut read: impl FnMut(&Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let items = self.value.as_array().ok_or_else(|| self.error("must be a list"))?;
        let item = |(position, value): (usize, &'d Value)| {
            let node = self.node.and_then(|node| node.items().get(position));
            let (line, path) =
                (node.map_or(self.line, |node| node.line), format!("{}[{position}]", self.path));
            read(&Self { document: self.document, value, node, line, path })
        };
        items.iter().enumerate().map(item).collect()
    }

    /// Reads each item of a member that is a list, if it is there.
    pub(crate) fn list<T>(
        &self,
        name: &str,
        read: impl FnMut(&Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        Ok(self.optional(name, |list| list.each(read))?.unwrap_or_default())
    }

    pub(crate) fn text(&self) -> Result<&'d str, Error> {
        match self.value {
            Value::String(text) => Ok(text),
            value @ (Value::Bool(_) | Value::Number(_)) => {
                Err(self.error(format!("must be a string, but YAML reads this as {value}; put it in quotes")))
            }
            _ => Err(self.error("must be a string")),
        }
    }

    /// A string, or a number or a boolean as one.
    pub(crate) fn scalar(&self) -> Result<String, Error> {
        match self.value {
            Value::Bool(_) | Value::Number(_) => Ok(self.value.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    pub(crate) fn nonempty_text(&self) -> Result<&'d str, Error> {
        Some(self.text()?)
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(|| self.error("must not be empty"))
    }

    pub(crate) fn owned_text(&self) -> Result<String, Error> {
        self.nonempty_text().map(str::to_owned)
    }

    pub(crate) fn flag(&self) -> Result<bool, Error> {
        self.value.as_bool().ok_or_else(|| self.error("must be true or false"))
    }

    pub(crate) fn integer<T: TryFrom<i64>>(&self) -> Result<T, Error> {
        let number = self.value.as_i64().ok_or_else(|| self.error("must be a whole number"))?;
        T::try_from(number).map_err(|_| self.error("is out of range"))
    }

    /// Reads a field that must be one of these names, in upper or lower case.
    pub(crate) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Error> {
        let text = self.text()?;
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|choice| choice.1).ok_or_else(
            || {
                let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
                self.error(format!("must be one of {}", names.join(", ")))
            },
        )
    }

    /// A path, which starts at the folder of this document's file.
    pub(crate) fn path(&self) -> Result<PathBuf, Error> {
        let folder = self.document.file.parent().filter(|folder| !folder.as_os_str().is_empty());
        // Never bare, or `-` would be standard input.
        Ok(folder.unwrap_or(Path::new(".")).join(self.nonempty_text()?))
    }
}
