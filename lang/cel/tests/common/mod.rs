//! A host whose globals are the keys of a document.

use std::cell::Cell;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value as Json;
use stile_cel::{Declarations, Error, Evaluator, Function, Host, Libraries, Program, Result, Value};
use stile_lang::{Budget, SourceDiagnostic};

pub(crate) struct Document<'a> {
    root: &'a Json,
    seeds: Cell<u64>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(root: &'a Json) -> Self {
        Self { root, seeds: Cell::new(0) }
    }
}

impl<'a> Host<'a> for Document<'a> {
    fn global(&self, name: &str) -> Result<Value<'a>> {
        Ok((&self.root[name]).into())
    }

    fn call(&self, name: &str, _: &[Value<'a>]) -> Result<Value<'a>> {
        Err(if name == "host.pause" { Error::Halted } else { Error::unanswered("nothing answers") })
    }

    fn now(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(1_800_000_000_500)
    }

    fn seed(&self) -> u64 {
        self.seeds.replace(self.seeds.get() + 1)
    }
}

/// Compiles a program that has every library, the keys of `root`, and these variables.
pub(crate) fn compile(
    source: &str,
    root: &Json,
    variables: &[&str],
) -> std::result::Result<Program, SourceDiagnostic> {
    let globals: Vec<_> = root.as_object().unwrap().keys().map(String::as_str).collect();
    let declarations = Declarations {
        libraries: Libraries::Kyverno,
        globals: &globals,
        variables: Some(variables),
        host_functions: &[
            Function::global_of_host("host.pause", (0, 0)),
            Function::global_of_host("host.get", (0, 2)),
        ],
        refused: &[("params", "there are none"), ("host.old", "it is gone")],
        has_patch_types: true,
    };
    Program::compile(source, &declarations)
}

pub(crate) fn evaluate(
    program: &Program,
    root: &Json,
    variables: &[Program],
    budget: &Budget,
) -> Result<Json> {
    Evaluator::new(&Document::new(root), variables, budget).evaluate(program)?.to_json(budget)
}
