//! `stile scan` runs policies over the objects of a cluster or of files.

mod annotate;
mod args;
mod print;
mod table;

use std::time::SystemTime;

use anyhow::{bail, ensure};
use stile_lookup::Resolver;
use stile_scan::{Scan, visible};

use crate::{Outcome, objects, options, output, policies};
pub(crate) use args::Args;
use print::Printer;

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let inputs = [&args.resources, &args.policies, &args.cluster.paths];
    options::ensure_stdin_is_read_once(inputs.into_iter().flatten())?;
    let needs_a_cluster = args.resources.is_empty() || args.policies.is_empty() || args.kubeconfig.is_some();
    if needs_a_cluster && !args.cluster.paths.is_empty() {
        bail!("--cluster stands in for a cluster, so it needs files to scan and --policies");
    }
    let connection = if needs_a_cluster {
        Some(options::connect(args.kubeconfig.as_deref(), "files to scan and --policies").await?)
    } else {
        None
    };
    let client = connection.as_ref().map(|(client, _)| client);
    let policies = match client.filter(|_| args.policies.is_empty()) {
        Some(client) => {
            let stored = stile_controller::stored::read_kinds(client, &args.dialects.policy_kinds()).await?;
            // The reports of the last policy must go too.
            ensure!(!stored.is_empty() || args.store_limits().is_some(), policies::NONE_STORED);
            policies::compile(&stored, &args.settings())
        }
        None => policies::load(&args.policies, None, &args.options, &args.settings()).await?.0,
    };
    let manifests = objects::read(&args.resources)?;
    let known = manifests.iter().filter_map(objects::as_namespace).chain(args.cluster.read()?).collect();
    let resolver =
        Resolver::new(args.options.gate(), objects::cluster_or(client, known, &args.options.namespace));
    let scan = Scan {
        policies: &policies,
        resolver: &resolver,
        filter: args.filter(&policies),
        wants_diffs: args.output.has_diffs(),
        wants_fields: args.output.has_lines() && !args.resources.is_empty(),
    };

    let failing: Vec<_> = args.fail_on.iter().filter_map(|failure| failure.0).collect();
    let mut printer = Printer::new(args.output, &policies, &failing, SystemTime::now())?;
    let (summary, source) = match connection.as_ref().filter(|_| args.resources.is_empty()) {
        Some((client, url)) => (scan.cluster(client, args.store_limits(), &mut printer).await?, url.clone()),
        None => {
            let names: Vec<_> = args.resources.iter().map(|path| stile_files::display_name(path)).collect();
            (scan.files(manifests, &args.options.namespace, &mut printer).await?, names.join(", "))
        }
    };
    printer.finish(&summary, &source)?;

    for line in &summary.left_out {
        output::note("left out", visible(line));
    }
    for gap in &summary.gaps {
        output::note("error", visible(gap));
    }
    if !summary.gaps.is_empty() {
        bail!("the scan is incomplete");
    }
    let has_failed = failing.iter().any(|outcome| summary.findings.of(*outcome) > 0);
    Ok(if has_failed { Outcome::Denied } else { Outcome::Passed })
}
