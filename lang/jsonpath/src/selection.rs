//! The `select` of a patch: a path whose every result comes with the keys that led to it.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value as Json;
use stile_lang::{Budget, Shape, SourceDiagnostic};

use crate::ast::Path;
use crate::eval::{Mark, Scope};
use crate::shapes::Walk;
use crate::{Reads, parser};

/// A compiled `select` of a patch operation.
#[derive(Clone, Debug)]
pub struct Selection {
    source: String,
    path: Path,
    diagnostics: parser::Diagnostics,
}

/// One result of a [`Selection`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selected<'a> {
    /// The captured keys, exact and unescaped: one for each wildcard, filter, slice or union, and one
    /// for each level that `..` descended.
    pub keys: Vec<Cow<'a, str>>,
    /// What the path found. It is borrowed unless the path computed it.
    pub value: Cow<'a, Json>,
}

impl Selection {
    /// Parses `source`, which must be one path and nothing else.
    pub fn compile(source: &str) -> Result<Self, SourceDiagnostic> {
        let (path, diagnostics) = parser::parse_path(source)?;
        Ok(Self { source: source.into(), path, diagnostics })
    }

    /// The text that the spans of errors and warnings point into.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The parts of the path that are unlikely to mean what their author meant.
    pub fn warnings(&self) -> &[SourceDiagnostic] {
        &self.diagnostics.warnings
    }

    /// The parts of the path that can work on no object.
    pub fn defects(&self) -> &[SourceDiagnostic] {
        &self.diagnostics.defects
    }

    /// The places where the path's syntax shows that KubeMod gives another result.
    pub fn differences(&self) -> Vec<SourceDiagnostic> {
        self.path.differences()
    }

    /// Whether the path's last filter keeps only the items whose `key` equals one value.
    pub fn picks_by(&self, key: &str) -> bool {
        self.path.picks_by(key)
    }

    /// The shape of each result in a document of this shape. Each misspelt key is added to `slips`.
    pub fn follow<S: Shape>(&self, root: &S, slips: &mut Vec<SourceDiagnostic>) -> S {
        Walk { root, slips }.path(&self.path, &S::default())
    }

    /// Whether the results may depend on what lies at or under `keys`, which name members of nested maps from the root
    /// down.
    pub fn may_read(&self, keys: &[&str]) -> bool {
        self.reads().reach(keys)
    }

    /// What the path reads of the document.
    pub fn reads(&self) -> Reads<'_> {
        let mut reads = Reads::default();
        reads.path(&self.path);
        reads
    }

    /// The results in document order, with map keys sorted, and no two with the same keys. A step that
    /// fails or finds nothing gives no result and no error.
    pub fn select<'a>(
        &'a self,
        root: &'a Json,
        budget: &Budget,
    ) -> Result<Vec<Selected<'a>>, SourceDiagnostic> {
        let mut found = Vec::new();
        Scope::new(root, budget).trace(&self.path, &mut |trail, value| {
            for mark in trail {
                // A key is copied, sorted and hashed.
                budget.scan(mark.key.bytes())?;
                budget.allocate(3 * (size_of::<Mark<'_>>() + mark.key.bytes()))?;
            }
            budget.allocate(2 * size_of::<Selected<'_>>())?;
            found.push((trail.to_vec(), value));
            Ok(())
        })?;
        // Unions, backward slices and `..` visit out of order, and removing list items depends on the order.
        found.sort_by(|(left, _), (right, _)| {
            left.iter().map(|mark| &mark.key).cmp(right.iter().map(|mark| &mark.key))
        });

        let mut seen = HashSet::new();
        let mut results = Vec::with_capacity(found.len());
        for (trail, value) in found {
            let captured = trail.into_iter().filter(|mark| mark.branch.is_some());
            let keys: Vec<_> = captured.map(|mark| mark.key.into_text()).collect();
            if seen.insert(keys.clone()) {
                let value = match value.as_json() {
                    Some(json) => Cow::Borrowed(json),
                    None => Cow::Owned(value.to_json(budget)?),
                };
                results.push(Selected { keys, value });
            }
        }
        Ok(results)
    }
}
