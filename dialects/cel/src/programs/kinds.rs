//! Works out from their text which kinds the expressions of a policy create, copy or change.

use std::collections::BTreeSet;

use stile_api::kinds::split_api_version;
use stile_api::schema::Kind;
use stile_cel::{HostCall, Origin, Program};
use stile_engine::model::Source;
use stile_engine::policy::ObjectKind;

use super::{declare, generator};
use crate::normalized::Environment;

/// The kinds of some objects.
#[derive(Clone, Default)]
pub(crate) struct Kinds {
    built: BTreeSet<ObjectKind>,
    looked_up: BTreeSet<ObjectKind>,
    /// Whether there may be others.
    is_open: bool,
}

impl Kinds {
    /// The kinds that these expressions and the variables pass to `generator.Apply`.
    pub(crate) fn generated(environment: &Environment, expressions: &[Source]) -> Self {
        let (variables, of_variables) = Self::of_variables(environment);
        let own: Vec<_> = expressions.iter().map(|it| compile(it, environment, usize::MAX)).collect();
        let origins =
            variables.iter().chain(&own).flatten().flat_map(|it| it.origins_passed_to(generator::is_apply));
        Self::of(origins, &of_variables)
    }

    /// The kinds that an expression gives.
    pub(crate) fn given(environment: &Environment, expression: &Source) -> Self {
        let program = compile(expression, environment, usize::MAX);
        Self::of(program.iter().flat_map(Program::origins), &Self::of_variables(environment).1)
    }

    /// The kinds of these resources, each by its API version and its plural.
    pub(crate) fn of_resources<'r>(resources: impl IntoIterator<Item = (&'r str, &'r str)>) -> Self {
        let kinds: Option<_> =
            resources.into_iter().map(|(api_version, plural)| built_in(api_version, plural)).collect();
        Self { is_open: kinds.is_none(), looked_up: kinds.unwrap_or_default(), ..Self::default() }
    }

    /// Every kind, or none if the text does not tell them all.
    pub(crate) fn all(&self) -> Vec<ObjectKind> {
        self.built.union(&self.looked_up).filter(|_| !self.is_open).cloned().collect()
    }

    /// The kinds that are known to be looked up.
    pub(crate) fn looked_up(&self) -> Vec<ObjectKind> {
        self.looked_up.iter().cloned().collect()
    }

    fn of_variables(environment: &Environment) -> (Vec<Option<Program>>, Vec<Self>) {
        let numbered = environment.variables.iter().enumerate();
        let programs: Vec<_> =
            numbered.map(|(position, it)| compile(&it.expression, environment, position)).collect();
        let mut kinds = Vec::new();
        for program in &programs {
            kinds.push(Self::of(program.iter().flat_map(Program::origins), &kinds));
        }
        (programs, kinds)
    }

    fn of<'p>(origins: impl Iterator<Item = Origin<'p>>, variables: &[Self]) -> Self {
        let mut kinds = Self::default();
        for origin in origins {
            let is_known = match origin {
                Origin::Map(members) => spelt_out(&members).map(|kind| kinds.built.insert(kind)).is_some(),
                Origin::Call(call) => of_look_up(&call).map(|kind| kinds.looked_up.insert(kind)).is_some(),
                Origin::Variable(position) => variables.get(position).is_some_and(|it| {
                    kinds.built.extend(it.built.iter().cloned());
                    kinds.looked_up.extend(it.looked_up.iter().cloned());
                    !it.is_open
                }),
                Origin::Unknown => false,
            };
            kinds.is_open |= !is_known;
        }
        kinds
    }
}

/// The program of an expression that can read so many variables. Its errors are told when the policy is compiled.
fn compile(expression: &Source, environment: &Environment, variables: usize) -> Option<Program> {
    let names: Vec<_> = environment.variables.iter().take(variables).map(|it| it.name.as_str()).collect();
    (!stile_lang::tally::is_spent()).then(|| declare(&expression.text, environment, Some(&names)).ok())?
}

fn spelt_out(members: &[(&str, &str)]) -> Option<ObjectKind> {
    let text = |wanted: &str| members.iter().find(|(key, _)| *key == wanted).map(|(_, text)| *text);
    Some(object_kind(text("apiVersion")?, text("kind").filter(|kind| !kind.ends_with("List"))?))
}

fn of_look_up(call: &HostCall<'_>) -> Option<ObjectKind> {
    match (call.name.to_lowercase().as_str(), call.arguments.as_slice()) {
        ("resource.get" | "resource.list", [Some(api_version), Some(plural), ..]) => {
            built_in(api_version, plural)
        }
        _ => None,
    }
}

/// Only a cluster knows the kind of a custom resource.
fn built_in(api_version: &str, plural: &str) -> Option<ObjectKind> {
    let group = split_api_version(api_version).0;
    let kind = Kind::all().iter().find(|kind| kind.group == group && kind.plural == Some(plural))?;
    Some(object_kind(api_version, kind.name))
}

fn object_kind(api_version: &str, kind: &str) -> ObjectKind {
    ObjectKind { api_version: api_version.to_owned(), kind: kind.to_owned(), subresource: String::new() }
}
