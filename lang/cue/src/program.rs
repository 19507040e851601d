//! A compiled file, and the ways to evaluate it.

use serde_json::Value as Json;
use stile_lang::{Budget, LimitError, SourceDiagnostic};

use crate::eval::constants::Constants;
use crate::eval::error::Outcome;
use crate::eval::schema::{Binding, Evaluation};
use crate::eval::value::Value;
use crate::eval::{Arena, Evaluator, FieldOrder, MessageWriter};
use crate::kinds::Kinds;
use crate::outline::Outline;
use crate::syntax::ast::{Declaration, Field, Kind, Label, Presence};
use crate::syntax::defines::{Defines, declares, defines};
use crate::syntax::{self, Resolved};

/// Compiling takes time and memory in proportion to the source, so this bounds both.
const MAX_SOURCE_BYTES: usize = 1 << 20;

/// Choices that a program is compiled with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Accept an import that nothing uses, as kinitiras does.
    pub allow_unused_imports: bool,
    /// The top-level fields that will be given values, so that a program which reads one is told to declare it.
    pub inputs: &'static [&'static str],
}

/// The field that [`Program::read`] returns.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    /// The labels that lead to the field from the top level.
    pub path: &'a [&'a str],
    /// If the field is a struct, the only members that are returned and must be concrete.
    pub members: Option<&'a [&'a str]>,
}

/// A compiled CUE file. It may be evaluated from many threads at once.
#[derive(Debug)]
pub struct Program {
    source: Box<str>,
    file: Resolved,
}

impl Program {
    /// Parses `source`, resolves its names and builds its constant regular expressions.
    pub fn compile(source: &str, options: Options) -> Result<Self, SourceDiagnostic> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(SourceDiagnostic::new("the size limit was exceeded: a program may have 1 MiB"));
        }
        Ok(Self { source: source.into(), file: syntax::resolve(syntax::parse_file(source)?, options)? })
    }

    /// The text that the spans of diagnostics point into.
    pub fn source(&self) -> &str {
        &self.source
    }

    fn declarations(&self) -> &[Declaration] {
        if let Kind::Struct(root) = &self.file.root.kind { &root.declarations } else { &[] }
    }

    fn fields(&self, name: &str) -> impl Iterator<Item = &Field> {
        self.declarations().iter().filter_map(move |declaration| match declaration {
            Declaration::Field(field) if field.name.label() == Label::regular(name) => Some(field),
            _ => None,
        })
    }

    /// Whether the top level has a field of this name that is not hidden. It may be optional or required.
    pub fn declares(&self, name: &str) -> bool {
        self.fields(name).next().is_some()
    }

    /// Whether that top-level field has the attribute `@tag(TAG)`.
    pub fn tags(&self, name: &str, tag: &str) -> bool {
        self.fields(name).any(|field| field.tags.iter().any(|own| &**own == tag))
    }

    /// Whether a result may depend on that top-level field: it is referred to, or constrained beyond `_`.
    pub fn mentions(&self, name: &str) -> bool {
        !self.reads(name).is_empty()
    }

    /// The chains of constant labels through which that top-level field is read. A result depends only on what
    /// lies along and under them. A constraint on the field reads all of it, which is an empty chain.
    pub fn reads(&self, name: &str) -> Vec<Vec<&str>> {
        let constrains = |declaration: &Declaration| match declaration {
            Declaration::Field(field) if field.value.is_top() && field.presence != Presence::Required => {
                false
            }
            _ => declares(declaration, [Label::regular(name)].into_iter(), &mut 0) != Defines::Never,
        };
        let references = self.file.referenced.get(name).into_iter().flatten();
        let chains = references.map(|labels| labels.iter().map(|label| &**label).collect());
        chains.chain(self.declarations().iter().any(constrains).then(Vec::new)).collect()
    }

    /// Every label that the program selects or declares, at any depth.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.file.labels.iter().map(|label| &**label)
    }

    /// Whether the program may define the field at `path`. `false` is certain.
    pub fn may_define(&self, path: &[&str]) -> bool {
        defines(&self.file.root, path.iter().copied().map(Label::regular), &mut 0) != Defines::Never
    }

    /// Finds what is wrong whatever values the top-level fields `inputs` will be given.
    pub fn check(&self, inputs: &[&str], budget: &Budget) -> Result<(), SourceDiagnostic> {
        if let Some(doomed) = &self.file.doomed {
            return Err(doomed.clone());
        }
        let arena = Arena::default();
        let evaluator = Evaluator::new(&arena, &self.file.regexes, budget);
        let unknown = inputs.iter().map(|name| (*name, evaluator.input(name, Binding::Unknown)));
        let outcome = self.bind(&evaluator, unknown).and_then(|root| {
            evaluator.find_conflict(root).or_else(|fault| if fault.is_fatal() { Err(fault) } else { Ok(()) })
        });
        self.report(outcome, &[], budget)
    }

    /// What the text says of every field, and reads of the top-level fields `inputs`.
    pub fn outline(&self, inputs: &[&str], budget: &Budget) -> Result<Outline<'_>, LimitError> {
        Outline::of(&self.file.root, &self.source, inputs, budget)
    }

    /// What the top-level fields `names` say whatever document they will be held against, and what must fail in them or
    /// in a declaration of one of `summed`. Its words may quote the bindings. Only a limit is an error.
    pub fn constants(
        &self,
        bindings: &[(&str, Binding<'_>)],
        names: &[&str],
        summed: &[&str],
        budget: &Budget,
    ) -> Result<Constants, SourceDiagnostic> {
        let arena = Arena::default();
        let evaluator = Evaluator::new(&arena, &self.file.regexes, budget).before_a_document();
        let values = bindings.iter().map(|(name, binding)| (*name, evaluator.input(name, *binding)));
        let root = self.bind(&evaluator, values);
        self.report(
            root.and_then(|root| evaluator.constants(root, (names, summed), &self.source)),
            &[],
            budget,
        )
    }

    /// The whole file, unified with `input`, as `cue export` gives it.
    pub fn export(&self, input: Option<&Json>, budget: &Budget) -> Result<Json, SourceDiagnostic> {
        let arena = Arena::default();
        let evaluator = Evaluator::new(&arena, &self.file.regexes, budget);
        let root = Value::Node(evaluator.root(&self.file.root, input.map(|input| evaluator.borrow(input))));
        let outcome =
            evaluator.find_conflict(root).and_then(|()| evaluator.export(root, FieldOrder::Exported));
        self.report(outcome, &[("", input)], budget)
    }

    /// One field, or `None` if the program does not define it.
    ///
    /// Each binding is unified with that top-level field; one without a value counts as bottom, unless
    /// the program says more of it than `_`. A conflict anywhere is an error, but only the output has to
    /// be concrete.
    pub fn read(
        &self,
        bindings: &[(&str, Option<&Json>)],
        output: Output<'_>,
        budget: &Budget,
    ) -> Result<Option<Json>, SourceDiagnostic> {
        let arena = Arena::default();
        let evaluator = Evaluator::new(&arena, &self.file.regexes, budget);
        let values = bindings.iter().map(|(name, input)| (*name, evaluator.input(name, (*input).into())));
        let outcome = self.bind(&evaluator, values).and_then(|root| {
            evaluator.find_conflict(root)?;
            evaluator
                .find(root, output.path)?
                .map(|field| pick(&evaluator, field, output.members))
                .transpose()
        });
        self.report(outcome, bindings, budget)
    }

    /// Starts an evaluation whose fields are then held against documents. Each binding is unified with that top-level
    /// field, and nothing else is computed until it is asked for.
    pub fn evaluate<'a>(
        &'a self,
        arena: &'a Arena,
        bindings: &[(&'a str, Binding<'a>)],
        budget: &'a Budget,
    ) -> Result<Evaluation<'a>, SourceDiagnostic> {
        Evaluation::new(
            Evaluator::new(arena, &self.file.regexes, budget),
            &self.source,
            &self.file.root,
            bindings,
        )
    }

    fn bind<'a>(
        &'a self,
        evaluator: &Evaluator<'a>,
        inputs: impl Iterator<Item = (&'a str, Value<'a>)>,
    ) -> Outcome<'a> {
        let record = Value::Record(evaluator.slice(&inputs.collect::<Vec<_>>())?);
        Ok(Value::Node(evaluator.root(&self.file.root, Some(record))))
    }

    fn report<T>(
        &self,
        outcome: Outcome<'_, T>,
        inputs: &[(&str, Option<&Json>)],
        budget: &Budget,
    ) -> Result<T, SourceDiagnostic> {
        if let Some(limit) = budget.breach() {
            return Err(limit.into());
        }
        outcome.map_err(|fault| MessageWriter { source: &self.source, inputs }.diagnostic(fault))
    }
}

fn pick<'a>(evaluator: &Evaluator<'a>, field: Value<'a>, members: Option<&[&'a str]>) -> Outcome<'a, Json> {
    let is_struct = || evaluator.force(field).is_ok_and(|value| value.kinds() == Kinds::STRUCT);
    let Some(names) = members.filter(|_| is_struct()) else {
        return evaluator.export(field, FieldOrder::Any);
    };
    let mut picked = serde_json::Map::new();
    for name in names {
        if let Some(member) = evaluator.find(field, &[name])? {
            picked.insert((*name).to_owned(), evaluator.export(member, FieldOrder::Any)?);
        }
    }
    Ok(picked.into())
}
