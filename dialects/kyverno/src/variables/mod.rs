//! `{{ variables }}`: texts and values that hold them, and the names that they can read.
//!
//! A text is split into literals and expressions once, at load. What is pasted into it is never read again for
//! variables, so an object cannot supply one.
//!
//! A [`Query`] is one expression, a [`Text`] a string with queries in it, and a [`Tree`] a JSON value with such texts.
//! They are compiled with [`Names`], and filled in from a [`Scope`].

mod context_entry;
mod current_node;
mod escape;
mod interests;
mod names;
mod optional;
mod pointer;
mod provenance;
mod query;
mod request;
mod scope;
mod selector;
mod text;
mod tree;
mod usage;
pub(crate) mod written;

use scope::element_name;

pub(crate) use context_entry::ContextEntry;
pub(crate) use current_node::{Deferred, Fill};
pub(crate) use names::Names;
pub(crate) use pointer::{MAPS_OF_STRINGS, PathRole, Pointer};
pub(crate) use provenance::Provenance;
pub(crate) use query::Query;
pub(crate) use scope::{Element, EntryValues, Scope, TARGET};
pub(crate) use text::{Text, replace_variables};
pub(crate) use tree::Tree;
