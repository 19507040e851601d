//! Calls functions: evaluates and checks their arguments, and hands them over by type.

use std::borrow::Cow;
use std::ops::Deref;

use num_bigint::BigInt;

use super::{Function, kinds_of};
use crate::eval::Evaluator;
use crate::eval::error::{COMPLAINT, EvalError, Outcome, Severity};
use crate::eval::node::{Site, Source};
use crate::eval::value::{Check, Items, Value};
use crate::number::{Decimal, Rounding};
use crate::syntax::ast::{Expr, Kind};

const MOST_PARAMETERS: usize = 4;

/// One call of a function. Its arguments are forced and have the right types, and one pass over each
/// string has been paid for.
pub(crate) struct Call<'c, 'a> {
    evaluator: &'c Evaluator<'a>,
    function: &'static Function,
    arguments: &'c [Value<'a>],
    /// The arguments as they are written. A validator has none.
    pub written: &'a [Expr],
    pub site: &'c Site<'a>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn call(&self, callee: &'a Expr, written: &'a [Expr], site: &Site<'a>) -> Outcome<'a> {
        let function = match callee.kind {
            Kind::Function(function) => function,
            _ => self.as_function(self.expression(callee, site)?)?,
        };
        if let Some(message) = function.wrong_count(written.len()) {
            return self.refuse("{text}", &[self.string(&message)?]);
        }
        let validates = function.validates_with(written.len());
        let parameters = function.parameters.iter().skip(usize::from(validates));
        let (mut values, mut worst) = ([Value::Null; MOST_PARAMETERS], None);
        for ((expr, parameter), slot) in written.iter().zip(parameters).zip(&mut values) {
            // A definition closes the schema only if the reference to it is kept.
            let value = if *parameter == b'x' && expr.names_definition() {
                Ok(Value::Node(self.anonymous(site, [Source::Expr(expr, site.scope)])))
            } else {
                self.expression(expr, site)
            };
            match value.and_then(|value| self.argument(function, *parameter, value)) {
                Ok(value) => *slot = value,
                Err(fault) => worst = Some(fault.at(Some(expr.span), site.node).worse(worst)),
            }
        }
        worst.map_or(Ok(()), Err)?;
        let arguments = values.get(..written.len()).unwrap_or_default();
        if validates {
            return Ok(Value::Check(self.alloc(Check::Call(function, self.slice(arguments)?, *site))));
        }
        (function.run)(&Call { evaluator: self, function, arguments, written, site })
    }

    fn argument(&self, function: &Function, parameter: u8, value: Value<'a>) -> Outcome<'a> {
        if parameter == b'x' {
            return Ok(value);
        }
        let (value, wanted) = (self.force(value)?, kinds_of(parameter));
        self.budget.scan(value.as_bytes().map_or(0, <[u8]>::len))?;
        // The functions of packages, unlike the builtin ones, refuse a conflict anywhere in an argument.
        if matches!(value, Value::Node(_)) && function.name.starts_with(char::is_uppercase) {
            self.probe(value)?;
        }
        if value.kinds().meets(wanted) {
            return Ok(value);
        }
        self.refuse(
            "{text} needs {} here, not {}",
            &[self.string(&function.full_name())?, Value::Type(wanted), value],
        )
    }

    /// Whether `subject` passes the validator.
    pub(crate) fn validate_with(
        &self,
        function: &'static Function,
        subject: Value<'a>,
        rest: &[Value<'a>],
        site: &Site<'a>,
    ) -> Outcome<'a, bool> {
        let _depth = self.descend()?;
        if !function.validates_with(rest.len()) {
            return self
                .refuse("{text} is a function, and must be called", &[self.string(&function.full_name())?]);
        }
        let first = function.parameters.first().copied().unwrap_or_default();
        let arguments = [&[self.argument(function, first, subject)?], rest].concat();
        let verdict =
            (function.run)(&Call { evaluator: self, function, arguments: &arguments, written: &[], site })?;
        Ok(matches!(verdict, Value::Bool(true)))
    }
}

impl<'a> Deref for Call<'_, 'a> {
    type Target = Evaluator<'a>;

    fn deref(&self) -> &Evaluator<'a> {
        self.evaluator
    }
}

impl<'a> Call<'_, 'a> {
    pub(super) fn is_validator(&self) -> bool {
        self.written.is_empty()
    }

    /// A fault that names the function. `why` must not hold any part of an argument.
    pub(super) fn complaint(&self, severity: Severity, why: &str) -> &'a EvalError<'a> {
        let message = self.string(&format!("{}: {why}", self.function.full_name()));
        message.map_or_else(|limit| limit, |message| self.fault(severity, COMPLAINT, &[message]))
    }

    pub(super) fn error(&self, why: &str) -> &'a EvalError<'a> {
        self.complaint(Severity::Fatal, why)
    }

    /// Says that an argument, described with care, is not what it should be.
    pub(super) fn unfit(&self, value: Value<'a>, wanted: &'static str) -> &'a EvalError<'a> {
        let name = self.string(&self.function.full_name());
        name.map_or_else(
            |limit| limit,
            |name| self.fatal("{text}: {} is not {text}", &[name, value, wanted.into()]),
        )
    }

    /// The argument at `index`, or null for an optional argument that was left out.
    pub(super) fn value(&self, index: usize) -> Value<'a> {
        self.arguments.get(index).copied().unwrap_or(Value::Null)
    }

    pub(super) fn str(&self, index: usize) -> &'a str {
        if let Value::String(text) = self.value(index) { text } else { "" }
    }

    pub(super) fn bytes(&self, index: usize) -> &'a [u8] {
        self.value(index).as_bytes().unwrap_or_default()
    }

    /// The argument at `index`, which is bytes or a string, as text.
    pub(super) fn utf8(&self, index: usize) -> Outcome<'a, &'a str> {
        str::from_utf8(self.bytes(index)).map_err(|_| self.unfit(self.value(index), "UTF-8"))
    }

    pub(super) fn int(&self, index: usize) -> Outcome<'a, i64> {
        let small = self
            .value(index)
            .as_decimal()
            .and_then(|number| i64::try_from(number.whole(Rounding::Floor)).ok());
        small.ok_or_else(|| self.unfit(self.value(index), "within 64 bits"))
    }

    /// The argument at `index`, as an int that must not be negative.
    pub(super) fn count(&self, index: usize) -> Outcome<'a, usize> {
        usize::try_from(self.int(index)?).map_err(|_| self.unfit(self.value(index), "0 or more"))
    }

    /// The argument at `index`, as an int that means no limit if it is negative.
    pub(super) fn limit(&self, index: usize) -> Outcome<'a, usize> {
        Ok(usize::try_from(self.int(index)?).unwrap_or(usize::MAX))
    }

    pub(super) fn decimal(&self, index: usize) -> Outcome<'a, Cow<'a, Decimal>> {
        self.as_number(self.value(index))
    }

    pub(super) fn as_number(&self, value: Value<'a>) -> Outcome<'a, Cow<'a, Decimal>> {
        let number = self.force(value)?.as_decimal().ok_or_else(|| self.unfit(value, "a number"))?;
        self.budget.steps(number.cost())?;
        Ok(number)
    }

    pub(super) fn big(&self, index: usize) -> Outcome<'a, BigInt> {
        Ok(self.decimal(index)?.whole(Rounding::Floor))
    }

    pub(super) fn float(&self, index: usize) -> Outcome<'a, f64> {
        let float = self.decimal(index)?.to_f64();
        if float.is_finite() {
            Ok(float)
        } else {
            Err(self.unfit(self.value(index), "within a 64-bit float"))
        }
    }

    pub(super) fn as_items(&self, value: Value<'a>) -> Outcome<'a, Items<'a>> {
        self.items(self.force(value)?)?.ok_or_else(|| self.unfit(value, "a list"))
    }

    /// The elements of a list, not forced.
    pub(super) fn elements(&self, index: usize) -> Outcome<'a, Vec<Value<'a>>> {
        let items = self.as_items(self.value(index))?;
        self.budget.steps(items.len())?;
        Ok(items.iter(self).collect())
    }

    pub(super) fn strs(&self, index: usize) -> Outcome<'a, Vec<&'a str>> {
        let text = |element| match self.force(element)? {
            Value::String(text) => Ok(self.budget.scan(text.len()).map(|()| text)?),
            other => Err(self.unfit(other, "a string")),
        };
        self.elements(index)?.into_iter().map(text).collect()
    }

    pub(super) fn strings(&self, texts: impl IntoIterator<Item = &'a str>) -> Outcome<'a> {
        self.list(texts.into_iter().map(|text| Ok(text.into())))
    }

    pub(super) fn record(&self, members: &[(&'a str, Value<'a>)]) -> Outcome<'a> {
        self.slice(members).map(Value::Record)
    }

    /// Charges for work that goes through `size` bytes one at a time, writing up to `growth` for each.
    pub(super) fn expanding(&self, size: usize, growth: usize) -> Outcome<'a, ()> {
        self.budget.steps(size / 16)?;
        Ok(self.budget.allocate(size.saturating_mul(growth))?)
    }

    /// A number that a function computed. If it is whole, CUE makes it an int.
    pub(super) fn computed(&self, number: Decimal) -> Outcome<'a> {
        if number.is_within_limits() && number.is_whole() {
            self.budget.steps(number.cost())?;
            return self
                .number(Decimal::int(number.whole(Rounding::Floor)).signed_if_zero(number.minus_zero));
        }
        self.number(Decimal { is_int: false, ..number })
    }

    /// The error for a result that is not finite. CUE would go on with an infinity or a NaN.
    pub(super) fn not_finite(&self) -> &'a EvalError<'a> {
        self.complaint(Severity::Limit, "the result is not a finite number")
    }

    pub(super) fn binary_float(&self, float: f64) -> Outcome<'a> {
        self.budget.steps(8)?;
        self.number(Decimal::from_f64(float).ok_or_else(|| self.not_finite())?)
    }

    /// The unification of the data in `value` with `schema`.
    pub(super) fn against(&self, value: Value<'a>, schema: Value<'a>) -> Value<'a> {
        let data = if let Value::Node(node) = value { Source::Data(node) } else { Source::Value(value) };
        Value::Node(self.anonymous(self.site, [data, Source::Value(schema)]))
    }
}
