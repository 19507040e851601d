//! The warnings that take more than one policy to tell.

use stile_engine::model::Diagnostic;

use crate::Loaded;
use crate::dialects::cue;

/// Whether an object comes to an instance of a CUE template. No other is compared.
pub fn may_conflict(loaded: &Loaded) -> bool {
    loaded.policies.iter().any(|policy| cue::Instance::of(policy.normalized()).is_some())
}

/// For each of `judged`, its conflicts with itself, with those before it, and with all of `others`.
pub fn conflicts(others: &[&Loaded], judged: &[&Loaded]) -> Vec<Vec<Diagnostic>> {
    let all = others.iter().chain(judged).enumerate();
    let all = all.flat_map(|(owner, loaded)| loaded.policies.iter().map(move |it| (owner, it.normalized())));
    let (owners, policies): (Vec<_>, Vec<_>) = all.unzip();
    let mut warnings = vec![Vec::new(); judged.len()];
    for (position, warning) in cue::conflicts(&policies, owners.partition_point(|it| *it < others.len())) {
        let own = owners.get(position).and_then(|owner| warnings.get_mut(owner.checked_sub(others.len())?));
        own.into_iter().for_each(|own| warning.clone().add_once_to(own));
    }
    warnings
}
