//! Where one rendering keeps what it makes. Everything is charged before it is stored, and freed together.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use bumpalo::Bump;
use serde_json::Value as Json;
use stile_lang::go_text::characters;
use stile_lang::printed::Origin;
use stile_lang::{Budget, LimitError, SourceDiagnostic};

use crate::Outcome;
use crate::origins::Origins;
use crate::text::Buffer;
use crate::value::{Dict, ItemType, List, Value};

pub(crate) type Entry<'a> = (&'a [u8], Value<'a>);
type Table<'a> = BTreeMap<&'a [u8], Value<'a>>;

/// A tree's first node has room for 11 entries, and its nodes are about half full.
const BYTES_PER_TABLE: usize = 12 * size_of::<Entry<'_>>();
const BYTES_PER_ENTRY: usize = 2 * size_of::<Entry<'_>>();

pub(crate) struct Heap<'a> {
    pub(crate) budget: &'a Budget,
    /// The origins of strings, which are kept only if the caller wants to know them.
    pub(crate) origins: Option<&'a Origins>,
    /// Whether whole numbers are printed as Go prints them, with an exponent from a million up.
    pub(crate) prints_exponents: Cell<bool>,
    arena: &'a Bump,
    tables: RefCell<Vec<Table<'a>>>,
    /// The tables that stand in for dictionaries of the input that were written to, by their address.
    edited: RefCell<BTreeMap<usize, usize>>,
}

impl<'a> Heap<'a> {
    pub(crate) fn new(arena: &'a Bump, budget: &'a Budget, origins: Option<&'a Origins>) -> Self {
        Self {
            budget,
            origins,
            prints_exponents: Cell::new(false),
            arena,
            tables: RefCell::default(),
            edited: RefCell::default(),
        }
    }

    pub(crate) fn keep<T: Copy>(&self, value: T) -> Outcome<&'a T> {
        self.budget.allocate(size_of::<T>())?;
        Ok(self.arena.alloc(value))
    }

    pub(crate) fn keep_all<T: Copy>(&self, items: impl ExactSizeIterator<Item = T>) -> Outcome<&'a [T]> {
        self.budget.steps(items.len() / 8)?;
        self.budget.allocate(items.len().saturating_mul(size_of::<T>()))?;
        Ok(self.arena.alloc_slice_fill_iter(items))
    }

    pub(crate) fn keep_bytes(&self, bytes: &[u8]) -> Outcome<&'a [u8]> {
        self.budget.allocate(bytes.len())?;
        Ok(self.arena.alloc_slice_copy(bytes))
    }

    pub(crate) fn keep_str(&self, text: &str) -> Outcome<&'a str> {
        self.budget.allocate(text.len())?;
        Ok(self.arena.alloc_str(text))
    }

    /// Stores a string that is already made. Use [`Heap::write`] for one that can be far longer than its sources.
    pub(crate) fn text(&self, text: impl AsRef<[u8]>) -> Outcome<Value<'a>> {
        self.keep_bytes(text.as_ref()).map(Value::Text)
    }

    pub(crate) fn write_bytes(&self, fill: impl FnOnce(&mut Buffer<'a>) -> Outcome<()>) -> Outcome<&'a [u8]> {
        let mut buffer = Buffer::new(self.budget, self.origins);
        fill(&mut buffer)?;
        let kept = self.arena.alloc_slice_copy(buffer.bytes());
        self.origins.map_or(Ok(()), |origins| origins.record(kept, buffer.runs(), self.budget))?;
        Ok(kept)
    }

    /// Records that a string of the program is its author's.
    pub(crate) fn record_literal(&self, text: &'a [u8]) -> Outcome<()> {
        self.origins
            .map_or(Ok(()), |origins| origins.record(text, &[(Origin::Author, text.len())], self.budget))
    }

    /// Builds a string, and charges for it as it grows.
    pub(crate) fn write(&self, fill: impl FnOnce(&mut Buffer<'a>) -> Outcome<()>) -> Outcome<Value<'a>> {
        self.write_bytes(fill).map(Value::Text)
    }

    /// The bytes as text, with U+FFFD for each one that is not UTF-8.
    pub(crate) fn lossy(&self, bytes: &'a [u8]) -> Outcome<&'a str> {
        str::from_utf8(bytes).or_else(|_| self.keep_str(&characters(bytes).collect::<String>()))
    }

    pub(crate) fn try_list(
        &self,
        item_type: ItemType,
        items: impl IntoIterator<Item = Outcome<Value<'a>>>,
    ) -> Outcome<Value<'a>> {
        let mut kept = Vec::new();
        for item in items {
            self.budget.step()?;
            self.budget.allocate(size_of::<Value<'_>>())?;
            kept.push(item?);
        }
        Ok(Value::List(List::Made(item_type, self.arena.alloc_slice_copy(&kept))))
    }

    pub(crate) fn list(
        &self,
        of: ItemType,
        items: impl IntoIterator<Item = Value<'a>>,
    ) -> Outcome<Value<'a>> {
        self.try_list(of, items.into_iter().map(Ok))
    }

    /// A new table, for [`Dict::Made`] or [`Dict::OfText`]. Of two entries with one key, the last stays.
    pub(crate) fn table(&self, entries: impl IntoIterator<Item = Outcome<Entry<'a>>>) -> Outcome<usize> {
        self.budget.allocate(BYTES_PER_TABLE)?;
        let mut table = Table::new();
        for entry in entries {
            let (key, value) = entry?;
            self.charge_entry(key)?;
            table.insert(key, value);
        }
        let mut tables = self.tables.borrow_mut();
        tables.push(table);
        Ok(tables.len() - 1)
    }

    pub(crate) fn dict(&self, entries: impl IntoIterator<Item = Outcome<Entry<'a>>>) -> Outcome<Value<'a>> {
        self.table(entries).map(|table| Value::Dict(Dict::Made(table)))
    }

    pub(crate) fn size(&self, dict: Dict<'a>) -> usize {
        self.read(dict, serde_json::Map::len, Table::len)
    }

    pub(crate) fn get(&self, dict: Dict<'a>, key: &[u8]) -> Option<Value<'a>> {
        let in_input =
            |members: &'a serde_json::Map<_, _>| members.get(str::from_utf8(key).ok()?).map(Value::from);
        self.read(dict, in_input, |table| table.get(key).copied())
    }

    /// The entries as they are now, sorted by key.
    pub(crate) fn entries(&self, dict: Dict<'a>) -> Outcome<Vec<Entry<'a>>> {
        self.budget.steps(self.size(dict))?;
        let mut entries: Vec<_> = self.read(
            dict,
            |members| members.iter().map(|(key, value)| (key.as_bytes(), value.into())).collect(),
            |table| table.iter().map(|(key, value)| (*key, *value)).collect(),
        );
        self.budget.scan(entries.iter().map(|(key, _)| key.len()).sum())?;
        entries.sort_unstable_by_key(|(key, _)| *key);
        Ok(entries)
    }

    /// Writes an entry or, with `None`, removes it. Every holder of the dictionary sees the change.
    pub(crate) fn set(&self, dict: Dict<'a>, key: &'a [u8], value: Option<Value<'a>>) -> Outcome<()> {
        self.charge_entry(key)?;
        let index = match self.current(dict) {
            Dict::Nil if value.is_none() => return Ok(()),
            Dict::Nil => {
                return Err(SourceDiagnostic::new("the dictionary is missing, so it cannot be written to"));
            }
            Dict::Made(index) | Dict::OfText(index) => index,
            Dict::Input(members) => {
                let index = self.table(self.entries(dict)?.into_iter().map(Ok))?;
                self.edited.borrow_mut().insert(std::ptr::from_ref(members).addr(), index);
                index
            }
        };
        if let Some(table) = self.tables.borrow_mut().get_mut(index) {
            match value {
                Some(value) => table.insert(key, value),
                None => table.remove(key),
            };
        }
        Ok(())
    }

    fn charge_entry(&self, key: &[u8]) -> Result<(), LimitError> {
        self.budget.scan(key.len())?;
        self.budget.allocate(BYTES_PER_ENTRY)
    }

    fn current(&self, dict: Dict<'a>) -> Dict<'a> {
        let Dict::Input(members) = dict else { return dict };
        self.edited.borrow().get(&std::ptr::from_ref(members).addr()).map_or(dict, |index| Dict::Made(*index))
    }

    fn read<T: Default>(
        &self,
        dict: Dict<'a>,
        input: impl FnOnce(&'a serde_json::Map<String, Json>) -> T,
        made: impl FnOnce(&Table<'a>) -> T,
    ) -> T {
        match self.current(dict) {
            Dict::Input(members) => input(members),
            Dict::Made(index) | Dict::OfText(index) => {
                self.tables.borrow().get(index).map(made).unwrap_or_default()
            }
            Dict::Nil => T::default(),
        }
    }
}
