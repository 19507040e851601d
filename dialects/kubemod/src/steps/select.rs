//! A criterion of a ModRule.

use serde_json::{Value, json};
use stile_api::kinds::split_api_version;
use stile_engine::model::{LabelTest, Mismatch, SYNTHETIC_REFS, SyntheticRefs, choices, is_listed};
use stile_engine::step::{
    Attribute, Compiled, CompiledCondition, Compiler, Condition, NormalizedPredicate, Predicate, Stop, View,
};
use stile_jsonpath::Expression;
use stile_lang::Budget;
use stile_lang::go_regex::{Pattern, whole_words};

use super::note_selected;
use crate::normalized::{Select, TextTest};

/// Where an object has the name of its namespace, or a Namespace its own.
const NAME_FIELDS: [&[&str]; 3] =
    [&["metadata", "namespace"], &["metadata", "name"], &[SYNTHETIC_REFS, "namespace", "metadata", "name"]];

impl NormalizedPredicate for Select {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Predicate>> {
        let expression = compiler.program(&self.expression, Expression::compile);
        let matcher = match &self.test {
            TextTest::Anything => Matcher::Anything,
            TextTest::OneOf(texts) => Matcher::OneOf(compiler.each(texts, |text, _| Some(text.clone()))?),
            TextTest::Regex(pattern) => Matcher::Regex(compiler.regex(pattern)?, pattern.text.clone()),
        };
        let expression = expression?;
        let Compiled { program, source } = &expression;
        compiler.refuse_any(source, program.defects())?;
        compiler.warn_about(source, program.warnings());
        note_selected(program.reads(), &mut compiler.usage);
        compiler
            .usage
            .synthetic_refs
            .include(SyntheticRefs::for_which(|name| program.may_read(&[SYNTHETIC_REFS, name])));
        Some(Box::new(CompiledSelect { expression, for_all: self.for_all, matcher }))
    }

    fn to_json(&self) -> Value {
        json!({"select": self})
    }

    fn names_namespace(&self, namespace: &str) -> bool {
        let Ok(expression) = Expression::compile(&self.expression.text) else { return false };
        let has_it = |values: &[String]| values.iter().any(|value| value == namespace);
        NAME_FIELDS.into_iter().any(|field| match &self.test {
            TextTest::OneOf(values) if expression.is_member(field) => has_it(values),
            TextTest::Regex(regex) if expression.is_member(field) => {
                stile_dialect::is_an_alternative(namespace, &regex.text)
            }
            _ => expression.required_values(field).as_deref().is_some_and(has_it),
        })
    }
}

impl Predicate for CompiledSelect {
    fn holds(&self, view: &View<'_>) -> Result<bool, Stop> {
        Ok(self.accepts(view.object, view.call.budget))
    }

    fn mismatch(&self, _: bool, view: &View<'_>) -> Option<Mismatch> {
        Some(self.describe(view))
    }

    fn field(&self) -> Option<&str> {
        Some(&self.expression.source.field)
    }

    fn can_fail(&self) -> bool {
        false
    }

    fn implied(&self) -> Vec<CompiledCondition> {
        self.expression.program.reads().paths.iter().filter_map(|keys| self.implied_at(keys)).collect()
    }

    fn versions_of(&self, group: &str, kind: &str, known: &str) -> Vec<String> {
        let program = &self.expression.program;
        let api_versions = match &self.matcher {
            Matcher::OneOf(values) if program.is_member(&["apiVersion"]) => values.clone(),
            _ => program
                .required_values(&["apiVersion"])
                .unwrap_or_else(|| self.singles_out(group, kind, known)),
        };
        let named = api_versions.iter().map(|each| split_api_version(each));
        named.filter(|(own, _)| *own == group).map(|(_, version)| version.to_owned()).collect()
    }
}

struct CompiledSelect {
    expression: Compiled<Expression>,
    for_all: bool,
    matcher: Matcher,
}

enum Matcher {
    Anything,
    OneOf(Vec<String>),
    /// A compiled regex, and its text in Go's syntax.
    Regex(Pattern, String),
}

impl CompiledSelect {
    /// What the criterion demands of the member at these keys, if that is a label or a name.
    fn implied_at(&self, keys: &[&str]) -> Option<CompiledCondition> {
        let label = |key: &str| {
            let test = LabelTest { key: key.to_owned(), one_of: self.demand_at(keys)?, negated: false };
            Some(Condition::Labels(vec![test]))
        };
        let text = |attribute| Some(Condition::Glob(attribute, self.demand_at(keys)??));
        match keys {
            ["metadata", "labels", key] => label(key),
            [SYNTHETIC_REFS, "namespace", "metadata", "labels", key] => {
                Some(Condition::OfNamespace(label(key)?.into()))
            }
            ["metadata", "name"] => text(Attribute::Name),
            ["metadata", "namespace"] => text(Attribute::Namespace),
            _ => None,
        }
    }

    /// None unless the text at these keys must be there. If it must, the only values that it may have, if any are known.
    fn demand_at(&self, keys: &[&str]) -> Option<Option<Vec<String>>> {
        let program = &self.expression.program;
        if !program.is_member(keys) {
            return program.required_values(keys).map(Some);
        }
        Some(match &self.matcher {
            Matcher::Anything => None,
            Matcher::OneOf(values) => Some(values.clone()),
            Matcher::Regex(_, text) => {
                whole_words(text).map(|words| words.into_iter().map(str::to_owned).collect())
            }
        })
    }

    fn describe(&self, view: &View<'_>) -> Mismatch {
        let (source, budget) = (&self.expression.source, view.call.budget);
        let result = self.expression.program.evaluate(view.object, budget);
        let wanted = match &self.matcher {
            _ if result.as_ref().is_ok_and(|value| value.as_bool().is_some()) => "true".to_owned(),
            Matcher::Anything => "any value".to_owned(),
            Matcher::OneOf(texts) => choices(texts),
            Matcher::Regex(_, written) => format!("a match of {written}"),
        };
        let found = match result.and_then(|value| Ok((value.is_undefined(), value.to_json(budget)?))) {
            Ok((true, _)) => "nothing".to_owned(),
            Ok((false, value)) => value.to_string(),
            Err(error) => format!("an error: {}", error.summary(&source.text)),
        };
        let each = if self.for_all { ", for every item" } else { "" };
        Mismatch::new(format_args!("{} ({})", source.field, source.text), found, wanted + each)
    }

    /// Gives the API version, if the criterion holds for an object of that version and not for one of a version that
    /// does not exist.
    fn singles_out(&self, group: &str, kind: &str, version: &str) -> Vec<String> {
        if !self.expression.program.may_read(&["apiVersion"]) {
            return Vec::new();
        }
        let api_version = |version: &str| format!("{group}/{version}").trim_start_matches('/').to_owned();
        let holds = |version: &str| {
            self.accepts(
                &serde_json::json!({"apiVersion": api_version(version), "kind": kind}),
                &Budget::default(),
            )
        };
        Vec::from_iter((holds(version) && !holds("")).then(|| api_version(version)))
    }

    fn accepts(&self, object: &Value, budget: &Budget) -> bool {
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
