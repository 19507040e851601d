//! Compares the two sides of a comparison. Wildcards that came from the request are [masked](literal).

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::Value;
use stile_engine::model::{all, any, same_value, scalar_text};
use stile_lang::semver::Version;
use stile_lang::wildcard::has_wildcard;
use stile_lang::{Budget, LimitError, charge_json, go_format};

use crate::normalized::{Operator, Rank, one_or_many};
use crate::pattern::literal::{self, Signs, is_like, unmask};
use crate::pattern::{LedgerPlace, Measure, Scalar, has_rank, range};

/// The words that go before the right side.
pub(super) fn describe(operator: Operator) -> &'static str {
    match operator {
        Operator::Equal => "",
        Operator::Unequal => "anything but ",
        Operator::AnyIn => "some item among ",
        Operator::AllIn | Operator::In => "every item among ",
        Operator::AnyNotIn | Operator::NotIn => "some item outside ",
        Operator::AllNotIn => "every item outside ",
        Operator::Order(rank) | Operator::DurationOrder(rank) => match rank {
            Rank::Below => "less than ",
            Rank::AtMost => "at most ",
            Rank::AtLeast => "at least ",
            Rank::Above => "more than ",
        },
    }
}

/// Whether a wildcard on the left, and on the right, stands only for itself if it comes from the request. `AnyIn` asks
/// whether two sets overlap, so that the verb `*` of a Role is found to cover a forbidden verb.
pub(super) fn masked_sides(operator: Operator) -> [bool; 2] {
    match operator {
        Operator::AnyIn | Operator::Order(_) | Operator::DurationOrder(_) => [false, false],
        Operator::Equal | Operator::Unequal => [false, true],
        _ => [true, true],
    }
}

pub(super) fn holds(
    left: &Value,
    operator: Operator,
    right: &Value,
    budget: &Budget,
) -> Result<bool, LimitError> {
    charge_json(left, budget)?;
    charge_json(right, budget)?;
    let measures = || Measure::of(left).zip(Measure::of(right));
    let ranks = |order: Option<Ordering>, rank| order.is_some_and(|order| has_rank(order, rank));
    Ok(match operator {
        _ if left.is_null() => false,
        Operator::Equal => equals(left, right, budget)?,
        Operator::Unequal => !equals(left, right, budget)?,
        Operator::Order(rank) => {
            let version = |side: &Value| {
                side.as_str().and_then(|text| Version::parse(text.strip_prefix('v').unwrap_or(text)))
            };
            let order = measures().and_then(|(left, right)| left.compare(&right));
            ranks(order.or_else(|| Some(version(left)?.cmp(&version(right)?))), rank)
        }
        Operator::DurationOrder(rank) => {
            ranks(measures().and_then(|(left, right)| left.compare_durations(&right)), rank)
        }
        _ => {
            let Some(set) = Set::read(left, operator, right, budget)? else { return Ok(false) };
            let index = set.index(one_or_many(left).len(), budget)?;
            let has = |item| {
                index
                    .as_ref()
                    .and_then(|index| index.has(item, budget))
                    .unwrap_or_else(|| set.has(item, budget))
            };
            match operator {
                Operator::AnyIn => any(one_or_many(left), has)?,
                Operator::AllNotIn => !any(one_or_many(left), has)?,
                Operator::AllIn | Operator::In => all(one_or_many(left), has)?,
                _ if index.is_some() => !all(one_or_many(left), has)?,
                _ => any(one_or_many(left), |item| set.lacks(item, budget))?,
            }
        }
    })
}

/// Whether the ledger excuses every operand that makes a comparison hold. Of a set, those are single items, so an
/// update may remove some of them, and may add items that play no part.
pub(super) fn is_excused(
    left: &Value,
    operator: Operator,
    right: &Value,
    place: LedgerPlace<'_>,
    budget: &Budget,
) -> Result<bool, LimitError> {
    if matches!(
        operator,
        Operator::Equal | Operator::Unequal | Operator::Order(_) | Operator::DurationOrder(_)
    ) {
        return Ok(place.with(left, budget)?.with(right, budget)?.is_excused());
    }
    let Some(set) = Set::read(left, operator, right, budget)? else { return Ok(false) };
    all(one_or_many(left), |item| {
        let place = place.with(item, budget)?;
        match (operator, &set) {
            // A wildcard on the left may come to match one more on the right.
            (Operator::AnyIn | Operator::AllIn | Operator::In, Set::Words(words, likeness)) => {
                let item = Word::new(text(item));
                all(words, |word| {
                    let is_match = likeness.holds(&item, word, budget)?;
                    Ok(!is_match || place.under(&word.written).is_excused())
                })
            }
            (Operator::AnyIn, _) => Ok(!set.has(item, budget)? || place.is_excused()),
            (Operator::AnyNotIn | Operator::NotIn, _) => Ok(!set.lacks(item, budget)? || place.is_excused()),
            _ => Ok(place.is_excused()),
        }
    })
}

fn equals(left: &Value, right: &Value, budget: &Budget) -> Result<bool, LimitError> {
    if left.is_array() || left.is_object() {
        return Ok(same_value(left, &literal::unmask_value(right)));
    }
    let Some((left, right)) = scalar_text(left).zip(scalar_text(right)) else { return Ok(false) };
    match Measure::parse(&left).and_then(|left| left.compare(&Measure::parse(&unmask(&right))?)) {
        Some(order) => Ok(order.is_eq()),
        None => is_like(&right, &left, budget),
    }
}

fn text(value: &Value) -> Cow<'_, str> {
    scalar_text(value).unwrap_or_else(|| {
        let mut text = String::new();
        go_format::value(value, &mut text);
        text.into()
    })
}

/// What the right side of a set operator stands for.
enum Set<'t> {
    Words(Vec<Word<'t>>, Likeness),
    /// A range such as `1-5`. It has a test for being outside it, if an item that is no amount is neither inside nor
    /// outside.
    Range {
        within: Scalar,
        outside: Option<Scalar>,
    },
}

/// The words of a long list, such as the hosts of every Ingress.
struct Index<'s> {
    plain: HashSet<&'s str>,
    /// The words that have a wildcard.
    wild: Vec<&'s Word<'s>>,
    likeness: Likeness,
}

const MIN_PAIRS_FOR_AN_INDEX: usize = 256;

impl Index<'_> {
    /// Whether the list has an item. None for an item with a wildcard, which has to be compared with each word.
    fn has(&self, item: &Value, budget: &Budget) -> Option<Result<bool, LimitError>> {
        let item = Some(Word::new(text(item))).filter(|item| !has_wildcard(&item.written))?;
        if self.plain.contains(item.plain()) {
            return Some(Ok(true));
        }
        Some(any(&self.wild, |word| self.likeness.holds(&item, word, budget)))
    }
}

/// The text of an item.
struct Word<'t> {
    written: Cow<'t, str>,
    /// The text unmasked, if any of it is masked.
    unmasked: Option<String>,
}

/// Whose wildcards count when an item on the left is compared with one on the right.
#[derive(Clone, Copy)]
enum Likeness {
    Neither,
    Right,
    Both,
}

impl<'t> Set<'t> {
    /// Reads the right side as a set. None if a side is null or a map, and then no set operator holds.
    fn read(
        left: &Value,
        operator: Operator,
        right: &'t Value,
        budget: &Budget,
    ) -> Result<Option<Self>, LimitError> {
        let is_old = matches!(operator, Operator::In | Operator::NotIn);
        let likeness = |for_a_scalar| match (left.is_array(), is_old) {
            (true, true) => Likeness::Neither,
            (true, false) => Likeness::Both,
            (false, _) => for_a_scalar,
        };
        let written = match (left, right) {
            (Value::Object(_), _) | (_, Value::Null | Value::Object(_)) => return Ok(None),
            (_, Value::Array(items)) => {
                let words = items.iter().map(|item| Word::new(text(item)));
                return Ok(Some(Self::Words(words.collect(), likeness(Likeness::Both))));
            }
            (_, scalar) => text(scalar),
        };
        let is_the_item = match one_or_many(left) {
            [only] if left.is_array() => text(only) == written,
            [only] => is_like(&written, &unmask(&text(only)), budget)?,
            _ => false,
        };
        if let Some((low, high)) = range(&written, "-").filter(|_| !is_old && !is_the_item) {
            let outside = left.is_array().then(|| Scalar::new(&format!("{low}!-{high}").into()));
            return Ok(Some(Self::Range { within: Scalar::new(right), outside }));
        }
        let listed = if is_the_item { None } else { json_list(&written, budget)? };
        Ok(Some(match listed {
            Some(words) => Self::Words(words, likeness(Likeness::Neither)),
            None => Self::Words(vec![Word::new(written)], likeness(Likeness::Right)),
        }))
    }

    /// Indexes a set of words, if comparing so many items with each of them would be slow.
    fn index(&self, items: usize, budget: &Budget) -> Result<Option<Index<'_>>, LimitError> {
        let Self::Words(words, likeness) = self else { return Ok(None) };
        if items.min(words.len()) < 2 || items * words.len() < MIN_PAIRS_FOR_AN_INDEX {
            return Ok(None);
        }
        budget.steps(items + words.len())?;
        let (wild, plain): (Vec<_>, Vec<_>) = words.iter().partition(|word| has_wildcard(&word.written));
        Ok(Some(Index { plain: plain.into_iter().map(Word::plain).collect(), wild, likeness: *likeness }))
    }

    fn has(&self, item: &Value, budget: &Budget) -> Result<bool, LimitError> {
        let item = Word::new(text(item));
        match self {
            Self::Words(words, likeness) => any(words, |word| likeness.holds(&item, word, budget)),
            Self::Range { within, .. } => within.accepts(&item.plain().into(), budget),
        }
    }

    fn lacks(&self, item: &Value, budget: &Budget) -> Result<bool, LimitError> {
        match self {
            Self::Range { outside: Some(outside), .. } => {
                outside.accepts(&unmask(&text(item)).into(), budget)
            }
            _ => self.has(item, budget).map(|has| !has),
        }
    }
}

/// The items of a list that is written as JSON.
fn json_list(written: &str, budget: &Budget) -> Result<Option<Vec<Word<'static>>>, LimitError> {
    if !written.trim_start().starts_with('[') {
        return Ok(None);
    }
    budget.allocate(written.matches([',', '[']).count() * (size_of::<Value>() + size_of::<Word<'_>>()))?;
    let Ok(items) = serde_json::from_str::<Vec<Value>>(written) else { return Ok(None) };
    // A wildcard that is spelt as an escape, such as `\u002a`, would have got past the masking.
    let has_wildcards = has_wildcard(written);
    let word = |item| match text(item) {
        item if has_wildcards => item.into_owned(),
        item => Signs::Wildcards.mask(&unmask(&item)),
    };
    Ok(Some(items.iter().map(|item| Word::new(word(item).into())).collect()))
}

impl<'t> Word<'t> {
    fn new(written: Cow<'t, str>) -> Self {
        let unmasked = if let Cow::Owned(unmasked) = unmask(&written) { Some(unmasked) } else { None };
        Self { written, unmasked }
    }

    fn plain(&self) -> &str {
        self.unmasked.as_deref().unwrap_or(&self.written)
    }
}

impl Likeness {
    fn holds(self, left: &Word<'_>, right: &Word<'_>, budget: &Budget) -> Result<bool, LimitError> {
        let covers = |pattern: &Word<'_>, word: &Word<'_>| is_like(&pattern.written, word.plain(), budget);
        Ok(match self {
            Self::Neither => budget.step().map(|()| left.plain() == right.plain())?,
            Self::Right => covers(right, left)?,
            Self::Both => covers(right, left)? || covers(left, right)?,
        })
    }
}
