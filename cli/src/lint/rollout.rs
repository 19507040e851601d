//! Finds the stored policies that would have a Stile refuse requests, from the moment that it starts, by being invalid.

use stile_controller::originals::Survey;
use stile_files::examine::{Examination, examine};

use crate::serve;

/// The verdicts on just those policies, for a `stile serve` with these arguments.
pub(super) async fn examine_blocking(
    client: &kube::Client,
    arguments: &[String],
) -> anyhow::Result<Examination> {
    let serve = serve::Args::parse(arguments.to_vec())?;
    let mut kinds = serve.dialects.policy_kinds();
    if serve.yields_to_originals() {
        let survey = Survey::take(client).await?;
        kinds.retain(|kind| !kind.dialect().is_some_and(|dialect| survey.shadows(dialect)));
    }
    let stored = stile_controller::stored::read_kinds(client, &kinds).await?;
    let stored: Vec<_> = stored.iter().map(|(kind, object)| (*kind, object)).collect();
    let mut verdicts = examine(&stored, &serve.settings());
    verdicts.retain(|verdict| verdict.blocks);
    Ok(Examination { verdicts, ..Examination::default() })
}
