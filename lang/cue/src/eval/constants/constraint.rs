//! What one value must be, in a form that can be held against a value or a constraint of another program.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value as Json;
use stile_lang::Budget;
use stile_lang::go_regex::{self, Pattern};

use crate::eval::error::{Outcome, Severity};
use crate::eval::node::{Context, Name, Node, Site, Source};
use crate::eval::solve::Shape;
use crate::eval::value::{Check, Value};
use crate::eval::{Arena, Evaluator, FieldOrder};
use crate::kinds::Kinds;
use crate::stdlib::Function;
use crate::syntax::ast::Comparison;

/// A scalar, or a type with bounds and validators. It displays in CUE's syntax. Each of its tests answers `false` unless
/// it is certain, and so also once the budget is spent.
#[derive(Debug)]
pub struct Constraint {
    kinds: Kinds,
    scalar: Option<Json>,
    tests: Vec<Test>,
    pub(super) is_whole: bool,
    text: String,
    /// The regular expressions of its bounds, which are built for the first value that is tested.
    regexes: OnceCell<Regexes>,
}

type Regexes = HashMap<Box<str>, Pattern>;

#[derive(Clone, Debug, PartialEq)]
enum Test {
    Bound(Comparison, Json),
    Call(&'static Function, Vec<Json>),
}

impl Constraint {
    pub(super) fn of<'a>(
        evaluator: &Evaluator<'a>,
        value: Value<'a>,
        checks: impl IntoIterator<Item = &'a Check<'a>>,
        text: String,
    ) -> Outcome<'a, Self> {
        evaluator.budget.allocate(text.len())?;
        let export = |value| match evaluator.export(value, FieldOrder::Any) {
            Err(fault) if fault.severity == Severity::Limit => Err(fault),
            exported => Ok(exported.ok()),
        };
        let scalar = if value.is_scalar() { export(value)? } else { None };
        let (mut tests, mut is_whole) = (Vec::new(), true);
        for check in checks.into_iter().filter(|_| scalar.is_none()) {
            let test = match check {
                Check::Bound(comparison, limit) => {
                    export(*limit)?.map(|limit| Test::Bound(*comparison, limit))
                }
                Check::Call(function, ..) if function.takes_schema() => None,
                Check::Call(function, arguments, _) => {
                    let arguments =
                        arguments.iter().map(|it| export(*it)).collect::<Outcome<'a, Option<_>>>()?;
                    arguments.map(|arguments| Test::Call(function, arguments))
                }
            };
            is_whole &= test.is_some();
            tests.extend(test);
        }
        Ok(Self { kinds: value.kinds(), scalar, tests, is_whole, text, regexes: OnceCell::new() })
    }

    /// The one value that fits, if the constraint is that.
    pub fn scalar(&self) -> Option<&Json> {
        self.scalar.as_ref()
    }

    /// Whether nothing has been left out of it. What depends on an unknown input is, and so is a validator that takes a
    /// schema, as `matchN` does.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Whether it has a bound or a validator.
    pub fn has_tests(&self) -> bool {
        !self.tests.is_empty()
    }

    /// Whether it has the very bounds and validators of another.
    pub fn has_the_tests_of(&self, other: &Self) -> bool {
        self.tests == other.tests && self.is_whole && other.is_whole
    }

    /// Whether nothing is known to be refused.
    pub fn takes_anything(&self) -> bool {
        self.kinds == Kinds::ANY && self.tests.is_empty()
    }

    /// Whether every string fits.
    pub fn takes_any_string(&self) -> bool {
        self.kinds.meets(Kinds::STRING) && self.scalar.is_none() && self.tests.is_empty() && self.is_whole
    }

    /// Whether a value fits.
    pub fn accepts(&self, value: &Json, budget: &Budget) -> bool {
        self.is_whole && !self.refuses(value, budget) && budget.breach().is_none()
    }

    /// Whether a value does not fit.
    pub fn refuses(&self, value: &Json, budget: &Budget) -> bool {
        if let (Some(Json::String(own)), Json::String(text)) = (&self.scalar, value) {
            return budget.scan(own.len()).is_ok() && own != text;
        }
        let built = |test: &Test| match test {
            Test::Bound(comparison, Json::String(text)) if comparison.takes_regex() => {
                Some((text.as_str().into(), go_regex::compile_metered(text, budget).ok()?))
            }
            _ => None,
        };
        let regexes = self.regexes.get_or_init(|| self.tests.iter().filter_map(built).collect());
        is_bottom(&[self], Some(value), regexes, budget)
    }

    /// Whether no value fits both.
    pub fn excludes(&self, other: &Self, budget: &Budget) -> bool {
        match (&self.scalar, &other.scalar) {
            (Some(scalar), _) => other.refuses(scalar, budget),
            (_, Some(scalar)) => self.refuses(scalar, budget),
            _ => is_bottom(&[self, other], None, &Regexes::new(), budget) || self.rules_out(other, budget),
        }
    }

    /// Whether a test of each rules out the other in a way that CUE notices only once it has a value.
    pub(super) fn rules_out(&self, other: &Self, budget: &Budget) -> bool {
        let pairs = self.tests.iter().flat_map(|own| other.tests.iter().map(move |other| (own, other)));
        pairs
            .take_while(|_| budget.step().is_ok())
            .any(|(a, b)| a.rules_out(b, budget) || b.rules_out(a, budget))
    }

    /// The constraint as values of an evaluation.
    fn values<'a>(&'a self, evaluator: &Evaluator<'a>, site: Site<'a>) -> Outcome<'a, Vec<Value<'a>>> {
        let mut values =
            vec![self.scalar.as_ref().map_or(Value::Type(self.kinds), |it| evaluator.borrow(it))];
        for test in &self.tests {
            values.push(Value::Check(evaluator.alloc(match test {
                Test::Bound(comparison, limit) => Check::Bound(*comparison, evaluator.borrow(limit)),
                Test::Call(function, arguments) => {
                    let arguments: Vec<_> = arguments.iter().map(|it| evaluator.borrow(it)).collect();
                    Check::Call(function, evaluator.slice(&arguments)?, site)
                }
            })));
        }
        Ok(values)
    }
}

impl std::fmt::Display for Constraint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl Test {
    fn refuses(&self, value: &Json, budget: &Budget) -> bool {
        let (tests, text, regexes) = (vec![self.clone()], String::new(), OnceCell::new());
        Constraint { kinds: Kinds::ANY, scalar: None, tests, is_whole: true, text, regexes }
            .refuses(value, budget)
    }

    /// Whether it refuses every image from these registries and repositories. They nest, so two images of each tell.
    fn refuses_images_from(&self, sources: &[Json], budget: &Budget) -> bool {
        let sources = sources.iter().filter_map(Json::as_str).map(|source| source.trim_end_matches('/'));
        let mut images = sources.flat_map(|source| [source.to_owned(), format!("{source}/-/-")]);
        images.all(|image| self.refuses(&image.into(), budget))
    }

    fn rules_out(&self, rival: &Self, budget: &Budget) -> bool {
        let ((own, first), (other, second)) = match (self, rival) {
            (Self::Bound(Comparison::Matches, a), Self::Bound(Comparison::NotMatches, b)) => return a == b,
            (Self::Call(own, first), Self::Call(other, second)) => ((own, first), (other, second)),
            _ => return false,
        };
        match (own.full_name().as_str(), first.as_slice(), other.full_name().as_str(), second.as_slice()) {
            ("strings.HasPrefix", [Json::String(a)], "strings.HasPrefix", [Json::String(b)]) => {
                !a.starts_with(b) && !b.starts_with(a)
            }
            ("strings.HasSuffix", [Json::String(a)], "strings.HasSuffix", [Json::String(b)]) => {
                !a.ends_with(b) && !b.ends_with(a)
            }
            ("strings.MinRunes", [least], "strings.MaxRunes", [most])
            | ("list.MinItems", [least], "list.MaxItems", [most]) => {
                least.as_i64().zip(most.as_i64()).is_some_and(|(least, most)| least > most)
            }
            ("k8s.AtLeast", [least], "k8s.AtMost", [most]) => {
                rival.refuses(least, budget) && !self.refuses(least, budget) && !rival.refuses(most, budget)
            }
            ("k8s.ImageFrom", [Json::Array(a)], "k8s.ImageFrom", [Json::Array(b)]) => {
                !std::ptr::eq(self, rival)
                    && rival.refuses_images_from(a, budget)
                    && self.refuses_images_from(b, budget)
            }
            _ => false,
        }
    }
}

/// Whether the unification of some constraints, and perhaps of a value, is certain to fail.
fn is_bottom(constraints: &[&Constraint], value: Option<&Json>, regexes: &Regexes, budget: &Budget) -> bool {
    let arena = Arena::default();
    let evaluator = Evaluator::new(&arena, regexes, budget);
    let node = evaluator.alloc(Node::new(None, Name::Anonymous));
    let site = Site {
        scope: evaluator.variables(None, Value::Null, Value::Null),
        node,
        context: Context::default(),
    };
    let values = constraints.iter().flat_map(|it| it.values(&evaluator, site).unwrap_or_default());
    for value in values.chain(value.map(|it| evaluator.borrow(it))) {
        node.conjuncts.push(&evaluator, site.context.with(Source::Value(value)));
    }
    let fault = match evaluator.shape(Value::Node(node)) {
        Ok(Shape::Body(body)) => body.fault.get(),
        shape => shape.err(),
    };
    fault.is_some_and(|fault| fault.is_recoverable()) && budget.breach().is_none()
}
