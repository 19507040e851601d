//! The calls that one write needs when rules name API versions. The API server converts the write for each version, in
//! a call of its own, so mutations keep their order only if the calls take turns by tier.

use std::collections::{BTreeMap, BTreeSet};

use stile_engine::model::Tenancy;
use stile_engine::policy::Policy;

use super::targets::Versions;

/// Which rules one call is for, and which writes get it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Leg {
    /// The first and the last tier, unless it is for all.
    pub(super) tiers: Option<(i16, i16)>,
    pub(super) conversion: Option<Conversion>,
    pub(super) writes: Writes,
}

/// A call for the rules that name a version, when a write uses another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Conversion {
    pub(super) version: String,
    /// The other versions that take precedence, for a mutation that names several.
    pub(super) earlier: Vec<String>,
}

/// A set of writes, told apart by the API version that they use.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Writes {
    #[default]
    All,
    In(String),
    NotIn(String),
}

/// The rules for one resource and operation.
#[derive(Default)]
pub(super) struct Legs {
    /// The tiers of those that name each version.
    by_version: BTreeMap<String, BTreeSet<i16>>,
    /// The tiers of the platform's among them. A tenant's add no call, which other namespaces would wait for too.
    of_the_platform: BTreeSet<i16>,
    first_tier: Option<i16>,
}

impl Leg {
    /// Whether another of Stile's calls follows. This one would be repeated, out of order, for what that changes.
    pub(super) fn is_followed(&self) -> bool {
        self.conversion.is_some() || self.tiers.is_some_and(|(_, last)| last < i16::MAX)
    }
}

impl Legs {
    /// Only the order of mutations matters, so every check counts as being of one tier.
    pub(super) fn add(&mut self, policy: &Policy, is_mutation: bool, versions: &Versions<'_>) {
        let tier = if is_mutation { policy.order.tier } else { 0 };
        self.first_tier = Some(self.first_tier.map_or(tier, |first| first.min(tier)));
        for version in versions {
            self.by_version.entry((*version).to_owned()).or_default().insert(tier);
            if policy.tenancy == Tenancy::Cluster {
                self.of_the_platform.insert(tier);
            }
        }
    }

    /// Every leg of a resource that has several versions.
    pub(super) fn all(&self) -> Vec<Leg> {
        let later = self.of_the_platform.iter().copied().filter(|tier| Some(*tier) > self.first_tier);
        let starts: Vec<_> = [i16::MIN].into_iter().chain(later).collect();
        let ends = starts.iter().skip(1).map(|next| next - 1).chain([i16::MAX]);
        let is_split = starts.len() > 1;
        let named: Vec<_> = self.by_version.keys().collect();
        let (mut legs, mut writes) = (Vec::new(), Writes::All);
        // A write in the only version that is named needs no conversion, so one call does for it.
        if let ([only], true) = (named.as_slice(), is_split) {
            legs.push(Leg { writes: Writes::In((*only).clone()), ..Leg::default() });
            writes = Writes::NotIn((*only).clone());
        }
        for (first, last) in starts.iter().copied().zip(ends) {
            let tiers = is_split.then_some((first, last));
            for (position, (version, used)) in self.by_version.iter().enumerate() {
                if used.range(first..=last).next().is_some() {
                    let earlier = named.iter().take(position).map(|each| (*each).clone()).collect();
                    let conversion = Some(Conversion { version: version.clone(), earlier });
                    legs.push(Leg { tiers, conversion, writes: Writes::NotIn(version.clone()) });
                }
            }
            legs.push(Leg { tiers, conversion: None, writes: writes.clone() });
        }
        legs
    }
}
