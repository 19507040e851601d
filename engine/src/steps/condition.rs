//! Conditions on a request and its object.

use serde_json::Value;
use stile_api::kinds::split_api_version;
use stile_api::normalized::{Condition, KindPattern, LabelTest, Operation, TextTest, Trait};
use stile_jsonpath::Expression;
use stile_lang::Budget;
use stile_lang::go_regex::Pattern;

use super::criteria::Criteria;
use crate::compiler::{Compiled, Compiler, Needs};
use crate::endpoint;
use crate::facts::{Facts, Stop};
use crate::pods::PodChange;
use crate::search::{all, any, is_like};
use crate::values::{field, metadata_text, scalar_text, texts};
use crate::variables::{Names, Scope, Values};

pub(crate) enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Kind {
        group: String,
        version: String,
        kind: String,
    },
    Namespace(String),
    Labels(Vec<LabelTest>),
    Kinds(Vec<KindPattern>),
    Operations(Vec<Operation>),
    Like(Trait, Vec<String>),
    /// In `labels` or in `annotations`.
    EntryLike {
        map: &'static str,
        key: String,
        value: String,
    },
    OfNamespace(Box<Test>),
    NoUser,
    Criteria(Criteria),
    Field {
        path: Vec<String>,
        one_of: Option<Vec<String>>,
    },
    Select(Box<Select>),
}

pub(crate) struct Select {
    pub(super) expression: Compiled<Expression>,
    pub(super) for_all: bool,
    pub(super) matcher: Matcher,
}

pub(super) enum Matcher {
    Anything,
    OneOf(Vec<String>),
    /// With its text in Go's syntax.
    Regex(Pattern, String),
}

impl Test {
    pub(crate) fn compile(condition: &Condition, compiler: &mut Compiler<'_>) -> Option<Self> {
        compiler.note_condition(condition);
        Some(match condition {
            Condition::All(conditions) => Self::All(compiler.each(conditions, Self::compile)?),
            Condition::Any(conditions) => Self::Any(compiler.each(conditions, Self::compile)?),
            Condition::Not(condition) => Self::Not(Box::new(Self::compile(condition, compiler)?)),
            Condition::Unless(condition) => {
                Self::Not(Box::new(compiler.recording(|compiler| Self::compile(condition, compiler)).0?))
            }
            Condition::Kind { api_version, kind } => {
                let (group, version) = split_api_version(api_version);
                Self::Kind { group: group.to_owned(), version: version.to_owned(), kind: kind.clone() }
            }
            Condition::Namespace(name) => Self::Namespace(name.clone()),
            Condition::Labels(tests) => Self::Labels(tests.clone()),
            Condition::Kinds(patterns) => Self::Kinds(patterns.clone()),
            Condition::Operations(operations) => Self::Operations(operations.clone()),
            Condition::Like(which, wildcards) => Self::Like(*which, wildcards.clone()),
            Condition::LabelLike(key, value) => {
                Self::EntryLike { map: "labels", key: key.clone(), value: value.clone() }
            }
            Condition::AnnotationLike(key, value) => {
                Self::EntryLike { map: "annotations", key: key.clone(), value: value.clone() }
            }
            Condition::OfNamespace(condition) => {
                Self::OfNamespace(Box::new(Self::compile(condition, compiler)?))
            }
            Condition::NoUser => Self::NoUser,
            Condition::Criteria(criteria) => {
                Self::Criteria(Criteria::compile(criteria, &mut Names::new(compiler))?)
            }
            Condition::Field { path, one_of } => Self::Field { path: path.clone(), one_of: one_of.clone() },
            Condition::Select { expression, for_all, test } => {
                let expression = compiler.program(expression, Expression::compile);
                let matcher = match test {
                    TextTest::Anything => Matcher::Anything,
                    TextTest::OneOf(texts) => Matcher::OneOf(texts.clone()),
                    TextTest::Regex(pattern) => {
                        Matcher::Regex(compiler.regex(pattern)?, pattern.text.clone())
                    }
                };
                let expression = expression?;
                compiler.refuse_any(&expression.source, expression.program.defects())?;
                compiler.warn_about(&expression.source, expression.program.warnings());
                compiler.note_selected(expression.program.reads());
                Self::Select(Box::new(Select { expression, for_all: *for_all, matcher }))
            }
        })
    }

    pub(crate) fn needs(&self, compiler: &Compiler<'_>) -> Needs {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().map(|test| test.needs(compiler)).collect(),
            Self::Not(test) => test.needs(compiler),
            Self::Select(select) => {
                compiler.needs(|key, name| select.expression.program.may_read(&[key, name]))
            }
            _ => Needs::default(),
        }
    }

    /// The versions of a kind that it holds for in particular. A regex or the like can only be tried on the `known` one.
    pub(crate) fn versions_of(&self, group: &str, kind: &str, known: &str) -> Vec<String> {
        match self {
            Self::All(tests) | Self::Any(tests) => {
                tests.iter().flat_map(|test| test.versions_of(group, kind, known)).collect()
            }
            Self::Kind { group: own_group, version, kind: own_kind }
                if [own_group, own_kind] == [group, kind] =>
            {
                vec![version.clone()]
            }
            Self::Select(select) => {
                let program = &select.expression.program;
                let api_versions = match &select.matcher {
                    Matcher::OneOf(values) if program.is_member("apiVersion") => values.clone(),
                    _ => program
                        .required_values("apiVersion")
                        .unwrap_or_else(|| select.singles_out(group, kind, known)),
                };
                let named = api_versions.iter().map(|each| split_api_version(each));
                named.filter(|(own, _)| *own == group).map(|(_, version)| version.to_owned()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The field of the policy to blame when the test cannot be run.
    pub(crate) fn field(&self) -> &str {
        match self {
            Self::Not(test) => test.field(),
            Self::Select(select) => &select.expression.source.field,
            _ => "spec",
        }
    }

    /// The result means nothing once the budget is breached, which the meter checks.
    pub(crate) fn holds(&self, facts: &Facts<'_>) -> Result<bool, Stop> {
        let (request, object, budget) = (facts.setting.request, facts.object, facts.setting.budget);
        Ok(match self {
            Self::All(tests) => all(tests, |test| test.holds(facts))?,
            Self::Any(tests) => any(tests, |test| test.holds(facts))?,
            Self::Not(test) => !test.holds(facts)?,
            Self::Kinds(patterns) if facts.is_rehearsal => endpoint::names_the_kind(request, patterns),
            Self::Kinds(patterns) => {
                endpoint::is_reached(request, patterns)
                    || PodChange::of(request).is_some() && endpoint::names_the_kind(request, patterns)
            }
            Self::Operations(operations) => operations.contains(&facts.operation()),
            Self::Like(which @ (Trait::Role | Trait::ClusterRole), names) => {
                texts_of(*which, facts)?.into_iter().any(|role| is_listed(role, names, budget))
            }
            Self::Like(which, wildcards) => any(texts_of(*which, facts)?, |text| {
                any(wildcards, |wildcard| is_like(wildcard, text, budget))
            })?,
            Self::EntryLike { map, key, value } => {
                let entries = object.get("metadata").and_then(|metadata| metadata.get(map)?.as_object());
                any(entries.into_iter().flatten(), |(own_key, own_value)| {
                    let own_value = scalar_text(own_value).unwrap_or_default();
                    all([(key, own_key.as_str()), (value, &own_value)], |(wildcard, text)| {
                        is_like(wildcard, text, budget)
                    })
                })?
            }
            Self::OfNamespace(test) => match facts.namespace_object()? {
                Some(object) => test.holds(&Facts { object, ..*facts })?,
                None => super::unknown_namespace::holds(test, facts)?,
            },
            Self::Criteria(criteria) => criteria.hold(&Scope::new(facts, &[], &Values::new(&[])))?,
            Self::NoUser => {
                !facts.is_rehearsal && facts.user_name().is_none() && facts.groups().next().is_none()
            }
            Self::Kind { group, version, kind } => {
                (kind, version, group) == (&request.kind.kind, &request.kind.version, &request.kind.group)
            }
            Self::Namespace(name) => request.object_namespace() == Some(name),
            Self::Labels(tests) => tests.iter().all(|test| test.passes(object)),
            Self::Field { path, one_of } => match (field(object, path), one_of) {
                (found, None) => found.is_some(),
                (found, Some(texts)) => {
                    found.and_then(scalar_text).is_some_and(|text| is_listed(&text, texts, budget))
                }
            },
            Self::Select(select) => select.holds(object, budget),
        })
    }
}

pub(super) fn texts_of<'f>(which: Trait, facts: &Facts<'f>) -> Result<Vec<&'f str>, Stop> {
    let (request, object) = (facts.setting.request, facts.object);
    let given = |key| metadata_text(object, &[key]).filter(|text| !text.is_empty());
    let name = || given("name").or(given("generateName")).unwrap_or(&request.name);
    Ok(match which {
        Trait::Name => vec![name()],
        Trait::Namespace if request.is_core("Namespace") => vec![name()],
        Trait::Namespace => vec![&request.namespace],
        Trait::OwnerKind => {
            let owners = object.pointer("/metadata/ownerReferences").and_then(Value::as_array);
            owners.into_iter().flatten().filter_map(|owner| owner.get("kind")?.as_str()).collect()
        }
        _ if facts.is_rehearsal => Vec::new(),
        Trait::User => Vec::from_iter(facts.user_name()),
        Trait::Group => facts.groups().collect(),
        Trait::Role => texts(facts.roles("roles")?).collect(),
        Trait::ClusterRole => texts(facts.roles("clusterRoles")?).collect(),
    })
}

impl Select {
    /// The API version, if it holds for an object of that version and not for one of a version that does not exist.
    fn singles_out(&self, group: &str, kind: &str, version: &str) -> Vec<String> {
        if !self.expression.program.may_read(&["apiVersion"]) {
            return Vec::new();
        }
        let api_version = |version: &str| format!("{group}/{version}").trim_start_matches('/').to_owned();
        let holds = |version: &str| {
            self.holds(
                &serde_json::json!({"apiVersion": api_version(version), "kind": kind}),
                &Budget::default(),
            )
        };
        Vec::from_iter((holds(version) && !holds("")).then(|| api_version(version)))
    }

    fn holds(&self, object: &Value, budget: &Budget) -> bool {
        let Ok(result) = self.expression.program.evaluate(object, budget) else { return false };
        if let Some(decided) = result.as_bool() {
            return decided;
        }
        let passes =
            |item: &stile_jsonpath::Value<'_>| !item.is_undefined() && self.matcher.accepts(item, budget);
        let Some(items) = result.items() else { return !result.is_null() && passes(&result) };
        let mut items = items.peekable();
        if self.for_all {
            items.peek().is_some() && items.all(|item| passes(&item))
        } else {
            items.any(|item| passes(&item))
        }
    }
}

impl Matcher {
    fn accepts(&self, item: &stile_jsonpath::Value<'_>, budget: &Budget) -> bool {
        let any_spelling = |passes: &dyn Fn(&str) -> bool| {
            item.spellings(budget).is_ok_and(|mut spellings| spellings.any(|text| passes(&text)))
        };
        match self {
            Self::Anything => true,
            Self::OneOf(texts) => any_spelling(&|text| is_listed(text, texts, budget)),
            Self::Regex(regex, _) => any_spelling(&|text| regex.is_match(text, budget) == Ok(true)),
        }
    }
}

fn is_listed(text: &str, texts: &[String], budget: &Budget) -> bool {
    budget.steps(1 + texts.len() / 8).is_ok() && texts.iter().any(|listed| listed == text)
}
