//! Compiles expressions, and tells the engine what they read.

use stile_api::kinds::WORKLOADS;
use stile_cel::{Declarations, Libraries, Program, Reads};
use stile_engine::model::{Input, LookedUp, Source, Usage};
use stile_engine::step::Compiler;
use stile_lang::SourceDiagnostic;

use super::{Expression, Runtime, authorizer, generator, images, lookups};
use crate::normalized::Environment;

const REFUSED: [(&str, &str); 5] = [
    ("images", "only the variables and the validations of an ImageValidatingPolicy have it"),
    ("generator", "only the variables and the generate expressions of a GeneratingPolicy have it"),
    ("params", "the policy has no paramKind"),
    (
        "exceptions",
        "only the validations and variables of a ValidatingPolicy, and a GeneratingPolicy, have it",
    ),
    ("variables", "match conditions are tested before the variables"),
];

/// Compiles a program that can read the first few variables of an environment, or with none has no `variables`.
pub(crate) fn declare(
    text: &str,
    environment: &Environment,
    variables: Option<&[&str]>,
) -> Result<Program, SourceDiagnostic> {
    let mut globals = vec!["object", "oldObject", "request", "namespaceObject", "authorizer"];
    globals.extend(environment.params.as_ref().map(|_| "params"));
    globals.extend(environment.has_exceptions.then_some("exceptions"));
    globals.extend(environment.images.iter().flat_map(|_| images::GLOBALS));
    let (libraries, lookups) = match environment.has_kyverno_libraries {
        true => (
            Libraries::Kyverno,
            [lookups::functions(environment.is_namespaced), images::functions(environment)].concat(),
        ),
        false => (Libraries::Kubernetes, Vec::new()),
    };
    let generator = generator::functions(environment);
    let declarations = Declarations {
        libraries,
        globals: &globals,
        variables,
        host_functions: &[&lookups[..], &generator, authorizer::METHODS].concat(),
        refused: &REFUSED,
        has_patch_types: environment.mutates,
    };
    Program::compile(text, &declarations)
}

/// Compiles the expressions that share an environment.
pub(crate) struct Loader<'e> {
    environment: &'e Environment,
    names: Vec<&'e str>,
    /// Each variable with all that it reads. One that has an error has no program.
    variables: Vec<(Option<Program>, Usage)>,
}

impl<'e> Loader<'e> {
    pub(crate) fn new(environment: &'e Environment, compiler: &mut Compiler) -> Self {
        let mut loader = Self { environment, names: Vec::new(), variables: Vec::new() };
        for variable in &environment.variables {
            // It bears on the outcome only once an expression reads it.
            let (compiled, usage) =
                compiler.recording(|compiler| loader.expression(&variable.expression, compiler));
            loader.variables.push((compiled.map(|it| it.program), usage));
            loader.names.push(&variable.name);
        }
        loader
    }

    pub(crate) fn expression(&self, source: &Source, compiler: &mut Compiler) -> Option<Expression> {
        self.compile(source, Some(&self.names), compiler)
    }

    /// An expression that only words a message.
    pub(crate) fn message(&self, source: &Source, compiler: &mut Compiler) -> Option<Expression> {
        let (compiled, usage) = compiler.recording(|compiler| self.expression(source, compiler));
        compiler.usage.include_incidental(&usage);
        compiled
    }

    /// A match condition. Only those of Kyverno's MutatingPolicy and DeletingPolicy can read the variables.
    pub(crate) fn condition(&self, source: &Source, compiler: &mut Compiler) -> Option<Expression> {
        let sees_variables =
            self.environment.deletes || self.environment.mutates && self.environment.has_kyverno_libraries;
        self.compile(source, sees_variables.then_some(&self.names), compiler)
    }

    /// Call this last, with what all the expressions read.
    pub(crate) fn finish(self, compiler: &mut Compiler) -> Option<Runtime> {
        let environment = self.environment.clone();
        if let Some((params, reference)) =
            environment.params.as_ref().and_then(|it| Some((it, it.reference.as_ref()?)))
        {
            let (api_version, kind) = (params.api_version.clone(), params.kind.clone());
            compiler.looked_up.insert(LookedUp::Kind {
                api_version,
                kind,
                is_search: reference.name.is_none(),
            });
        }
        let reads = |input| compiler.usage.depends_on(input, &[]);
        let reads_only_the_object =
            reads(Input::Object) && !reads(Input::OldObject) && !reads(Input::Operation);
        Some(Runtime {
            variables: self.variables.into_iter().map(|(program, _)| program).collect::<Option<_>>()?,
            skips_deletions: environment.spares_deletions && reads_only_the_object,
            environment,
        })
    }

    fn compile(
        &self,
        source: &Source,
        variables: Option<&[&str]>,
        compiler: &mut Compiler,
    ) -> Option<Expression> {
        let compiled = compiler.program(source, |text| declare(text, self.environment, variables))?;
        let Reads { paths, keys, mut variables, calls } = compiled.program.reads();
        compiler.usage.add_keys(keys);
        paths.iter().for_each(|(global, keys)| self.record(global, keys, compiler));
        calls
            .iter()
            .for_each(|call| lookups::record(call, self.environment.is_namespaced, &source.field, compiler));
        variables.sort_unstable();
        variables.dedup();
        for (_, usage) in variables.into_iter().filter_map(|position| self.variables.get(position)) {
            compiler.usage.include(usage);
        }
        Some(compiled)
    }

    fn record(&self, global: &str, keys: &[&str], compiler: &mut Compiler) {
        match (global, keys.first().copied()) {
            ("object" | "oldObject", first) => {
                let input = if global == "object" { Input::Object } else { Input::OldObject };
                compiler.usage.add(input, keys);
                if self.environment.has_autogen && matches!(first, Some("metadata" | "spec")) {
                    WORKLOADS
                        .iter()
                        .for_each(|it| compiler.usage.add(input, it.pod_template.iter().chain(keys)));
                }
            }
            ("request", first) => {
                let members = [
                    ("userInfo", Input::Requester),
                    ("operation", Input::Operation),
                    ("subResource", Input::Subresource),
                    ("requestSubResource", Input::Subresource),
                ];
                for (_, input) in
                    members.into_iter().filter(|(name, _)| first.is_none_or(|first| first == *name))
                {
                    compiler.usage.add_whole(input);
                }
            }
            ("namespaceObject", _) => drop(compiler.looked_up.insert(LookedUp::Namespace)),
            ("authorizer", _) => {
                compiler.usage.add_whole(Input::Requester);
                compiler.looked_up.insert(LookedUp::access_review());
            }
            _ => {}
        }
    }
}
