//! Figures, their targets, and the forms in which they are shown.

mod chart;
mod table;

use serde::Serialize;
use serde_json::{Value, json};

use crate::policies::Dialect;
pub use chart::chart;
pub use table::{table, with_figures};

/// What a figure counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Seconds of the clock, or of CPU time.
    Seconds,
    /// Bytes of memory.
    Bytes,
    /// A number of events.
    Count,
    /// A number of events in a second.
    PerSecond,
}

impl Unit {
    /// An amount, to about three digits.
    pub fn show(self, amount: f64) -> String {
        match self {
            Self::Seconds if amount.abs() < 1e-3 => format!("{} µs", digits(amount * 1e6)),
            Self::Seconds if amount.abs() < 1.0 => format!("{} ms", digits(amount * 1e3)),
            Self::Seconds => format!("{} s", digits(amount)),
            Self::Bytes => format!("{} MiB", digits(amount / f64::from(1 << 20))),
            Self::Count => digits(amount),
            Self::PerSecond => format!("{}/s", digits(amount)),
        }
    }
}

fn digits(amount: f64) -> String {
    let decimals = [100.0, 10.0, 1.0, 0.1].iter().take_while(|bound| amount.abs() < **bound).count();
    let text = format!("{amount:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// One measurement.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Figures with the same words share a line of the table.
    pub what: String,
    /// The dialect that was measured, if the figure is about one.
    pub dialect: Option<Dialect>,
    /// The unit of `value` and `against`.
    pub unit: Unit,
    /// The measured amount.
    pub value: f64,
    /// What it is compared with.
    pub against: Option<f64>,
    /// The most that the ratio may be or, with nothing to compare, the value.
    pub target: Option<f64>,
    /// The title of its panel in the chart, and the name of what it is compared with.
    pub panel: Option<(String, &'static str)>,
}

impl Figure {
    /// Makes a figure with no comparison and no target.
    pub fn new(what: impl Into<String>, dialect: impl Into<Option<Dialect>>, unit: Unit, value: f64) -> Self {
        Self {
            what: what.into(),
            dialect: dialect.into(),
            unit,
            value,
            against: None,
            target: None,
            panel: None,
        }
    }

    /// Has the figure shown as a ratio to another amount.
    pub fn against(self, other: f64) -> Self {
        Self { against: Some(other), ..self }
    }

    /// Gives the figure a target.
    pub fn at_most(self, target: f64) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Drawn in the chart, beside the peer that it is compared with.
    pub fn charted(self, title: impl Into<String>, peer: &'static str) -> Self {
        Self { panel: Some((title.into(), peer)), ..self }
    }

    fn ratio(&self) -> Option<f64> {
        // Against nothing, or less, any value would seem to be within its target.
        self.against.map(|other| if other > 0.0 { self.value / other } else { f64::NAN })
    }

    /// Says whether the figure meets its target, if it has one.
    pub fn is_met(&self) -> Option<bool> {
        self.target.map(|target| self.ratio().unwrap_or(self.value) <= target)
    }

    /// Gives the figure as JSON, with its ratio and its verdict.
    pub fn to_json(&self) -> Value {
        let Self { what, dialect, unit, value, against, target, .. } = self;
        json!({
            "what": what, "dialect": dialect, "unit": unit, "value": value, "against": against,
            "ratio": self.ratio(), "target": target, "met": self.is_met(),
        })
    }
}

/// The figures with equal keys, in the order in which the keys first appear. Those with no key are left out.
fn grouped<'f, K: PartialEq>(
    figures: &'f [Figure],
    key: impl Fn(&'f Figure) -> Option<K>,
) -> Vec<(K, Vec<&'f Figure>)> {
    let mut groups: Vec<(K, Vec<_>)> = Vec::new();
    for (key, figure) in figures.iter().filter_map(|figure| Some((key(figure)?, figure))) {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, members)) => members.push(figure),
            None => groups.push((key, vec![figure])),
        }
    }
    groups
}
