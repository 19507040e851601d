//! Kubernetes' label selector, and its syntax for the keys and values of labels.

use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stile_api::kinds::NAMESPACE_NAME_LABEL;
use stile_lang::names::{is_label_key, is_label_value};

/// One requirement of a label selector. It displays as the API server's `labelSelector` spells it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LabelTest<Text = String> {
    /// The label must be present.
    pub key: String,
    /// If given, the label must also have one of these values.
    pub one_of: Option<Vec<Text>>,
    /// Whether the object must fail the test, as for `NotIn` and `DoesNotExist`.
    pub negated: bool,
}

impl<Text> LabelTest<Text> {
    /// The same test, with each value converted.
    pub fn try_map<T, E>(&self, convert: impl FnMut(&Text) -> Result<T, E>) -> Result<LabelTest<T>, E> {
        let one_of = self.one_of.as_ref().map(|values| values.iter().map(convert).collect()).transpose()?;
        Ok(LabelTest { key: self.key.clone(), one_of, negated: self.negated })
    }
}

impl LabelTest {
    /// The tests of a selector as kubectl takes it, such as `tier=web,track notin (canary),!legacy`.
    pub fn parse_selector(text: &str) -> Result<Vec<Self>, String> {
        let mut is_in_list = false;
        let requirements = text.split(|character| {
            is_in_list = character == '(' || is_in_list && character != ')';
            character == ',' && !is_in_list
        });
        let tests: Vec<_> = requirements.map(|requirement| Self::parse(requirement.trim())).collect();
        tests.iter().try_for_each(Self::check_syntax)?;
        Ok(tests)
    }

    /// Parses one requirement. What fits no form is taken for a key, which its syntax then refuses.
    fn parse(text: &str) -> Self {
        let test = |key: &str, values: Option<&str>, negated| Self {
            key: key.trim().to_owned(),
            one_of: values.map(|values| values.split(',').map(|value| value.trim().to_owned()).collect()),
            negated,
        };
        let list = text.strip_suffix(')').and_then(|text| text.split_once('('));
        match list.and_then(|(head, values)| Some((head.trim_end().rsplit_once(' ')?, values))) {
            Some(((key, "in"), values)) => return test(key, Some(values), false),
            Some(((key, "notin"), values)) => return test(key, Some(values), true),
            _ => {}
        }
        match ["!=", "==", "="].into_iter().find_map(|operator| Some((operator, text.split_once(operator)?)))
        {
            Some((operator, (key, value))) => test(key, Some(value), operator == "!="),
            None => test(text.strip_prefix('!').unwrap_or(text), None, text.starts_with('!')),
        }
    }

    /// The tests of a selector, or why Kubernetes would call it malformed.
    pub fn from_selector(selector: &LabelSelector) -> Result<Vec<Self>, String> {
        let tests = Self::from_selector_unchecked(selector)?;
        tests.iter().try_for_each(Self::check_syntax)?;
        Ok(tests)
    }

    /// The tests of a selector whose values are yet to be filled in. The syntax of keys and values is not checked.
    pub fn from_selector_unchecked(selector: &LabelSelector) -> Result<Vec<Self>, String> {
        let test = |key: &String, one_of, negated| Self { key: key.clone(), one_of, negated };
        let labels = selector.match_labels.iter().flatten();
        let mut tests: Vec<_> =
            labels.map(|(key, value)| test(key, Some(vec![value.clone()]), false)).collect();
        for expression in selector.match_expressions.iter().flatten() {
            let (key, values) =
                (&expression.key, expression.values.clone().filter(|values| !values.is_empty()));
            tests.push(match (expression.operator.as_str(), values) {
                ("In", values @ Some(_)) | ("Exists", values @ None) => test(key, values, false),
                ("NotIn", values @ Some(_)) | ("DoesNotExist", values @ None) => test(key, values, true),
                (operator @ ("In" | "NotIn"), None) => return Err(format!("{operator} needs values")),
                (operator @ ("Exists" | "DoesNotExist"), Some(_)) => {
                    return Err(format!("{operator} takes no values"));
                }
                (operator, _) => {
                    return Err(format!("`{operator}` is not In, NotIn, Exists or DoesNotExist"));
                }
            });
        }
        Ok(tests)
    }

    /// Refuses a key or a value that no label can have. The message does not quote the value.
    pub fn check_syntax(&self) -> Result<(), String> {
        if !is_label_key(&self.key) {
            return Err(format!("`{}` cannot be the key of a label", self.key));
        }
        if !self.one_of.iter().flatten().all(|value| is_label_value(value)) {
            return Err(format!("a value given for `{}` cannot be the value of a label", self.key));
        }
        Ok(())
    }

    /// Whether the test asks for the Namespace of this name, by the label that every Namespace has.
    pub fn asks_for_namespace(&self, name: &str) -> bool {
        self.key == NAMESPACE_NAME_LABEL
            && !self.negated
            && self.one_of.iter().flatten().any(|own| own == name)
    }

    /// Whether the labels of an object pass.
    pub fn passes(&self, object: &Value) -> bool {
        let value =
            object.get("metadata").and_then(|metadata| metadata.get("labels")?.get(&self.key)?.as_str());
        let is_listed =
            |value| self.one_of.as_ref().is_none_or(|values| values.iter().any(|listed| listed == value));
        value.is_some_and(is_listed) != self.negated
    }
}

impl fmt::Display for LabelTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.one_of, self.negated) {
            (None, false) => write!(f, "{}", self.key),
            (None, true) => write!(f, "!{}", self.key),
            (Some(values), false) => write!(f, "{} in ({})", self.key, values.join(",")),
            (Some(values), true) => write!(f, "{} notin ({})", self.key, values.join(",")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_are_read_as_kubectl_reads_them() {
        let tests = LabelTest::parse_selector("a.b/c=x, d != y,e==,f in (1, 2),g notin(3),h,!i").unwrap();
        let printed: Vec<_> = tests.iter().map(ToString::to_string).collect();
        assert_eq!(
            printed,
            ["a.b/c in (x)", "d notin (y)", "e in ()", "f in (1,2)", "g notin (3)", "h", "!i"]
        );
        for malformed in ["", "a,", "a b", "a in (x", "a within (x)", "a=b=c", "a=(x,y)", "A.B/c"] {
            assert!(LabelTest::parse_selector(malformed).is_err(), "{malformed}");
        }
    }
}
