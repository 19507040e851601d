//! A check that compares two values.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::References;

/// A check that compares two values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Comparison {
    /// The path of the condition in the policy.
    pub(crate) field: String,
    /// The left side.
    pub(crate) left: Operand,
    /// How the sides are compared.
    pub(crate) operator: Operator,
    /// The right side, unless the operator has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) right: Option<Operand>,
    /// What is done to the right side first, which must then be a number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) adjust: Option<Arithmetic>,
    /// Whether the request is denied when the comparison holds, or when it does not.
    pub(crate) denies_when: bool,
    /// The text of the denial.
    pub(crate) message: String,
    /// The references that the operands may name.
    #[serde(skip_deserializing)]
    pub(crate) references: References,
}

/// A value, or where to find one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Operand {
    /// A value that the policy spells out.
    Constant(Value),
    /// What the rule's reference of this name gives, which may be absent.
    Reference(String),
}

/// How two sides are compared. One that has a right side does not hold if either side is absent, except that
/// `NotEqual` holds for a field of the old object that an update removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Operator {
    /// The left side is present, be it null.
    Exist,
    /// The left side is absent.
    NotExist,
    /// The sides have the same value. Sides of different types are an error, unless one is null.
    Equal,
    /// The sides have different values.
    NotEqual,
    /// The left side is greater. Numbers and quantities are ordered by amount, and other strings by their bytes.
    Gt,
    /// The left side is greater or equal.
    Gte,
    /// The left side is less.
    Lt,
    /// The left side is less or equal.
    Lte,
    /// The right side is a list, and some item equals the left side.
    In,
    /// The right side is a list, and no item equals the left side.
    NotIn,
}

/// An operation in exact decimals, with its second operand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Arithmetic {
    /// Adds the operand.
    Plus(String),
    /// Subtracts the operand.
    Minus(String),
    /// Multiplies by the operand.
    Times(String),
    /// Divides by the operand, which is not zero.
    DividedBy(String),
}
