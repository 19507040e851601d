//! Kubernetes' own admission policies give the same verdict, message and object in `stile apply` as in the API server.
//! The cases are in `validating.yaml` and `mutating.yaml`, and what they look up is in `cluster.yaml`.

#![cfg(test)]

mod api_server;
mod case;
mod pod_security;

use api_server::{ApiServer, Reply};
use case::{Case, Verdict, documents};
use serde_json::{Value, json};
use stile_e2e::{local_command, stile_binary, wait_for};

/// What the API server makes up anew for each request.
const BOOKKEEPING: [&str; 3] = ["creationTimestamp", "managedFields", "uid"];

/// The report of `stile apply`, or else why it refuses the policy.
fn offline(case: &Case) -> Result<Value, String> {
    let folder = tempfile::tempdir().unwrap();
    let mut apply = local_command(&stile_binary().unwrap());
    apply.current_dir(&folder).args([
        "apply",
        "object",
        "-p",
        "policies",
        "--cluster",
        "cluster",
        "-o",
        "report",
    ]);
    apply.args(["--operation", case.operation(), "--as", "admin"]);
    apply.args(["--as-group", "system:masters", "--as-group", "system:authenticated"]);
    apply.args(["--old", "old"].iter().filter(|_| case.operation() == "UPDATE"));
    let files = [
        ("object", case.object()),
        ("old", json!(case.stored())),
        ("policies", json!(case.policies())),
        ("cluster", json!(documents("cluster.yaml"))),
    ];
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content.to_string()).unwrap();
    }
    let output = apply.output().unwrap();
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())
}

fn comparable(mut object: Value) -> Value {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
    }
    object
}

/// What came of one case.
struct Trial {
    case: Case,
    report: Result<Value, String>,
    /// The case's object, as the API server completes it when there are no policies.
    untouched: Reply,
    /// The object that Stile has made, completed in the same way.
    made: Option<Reply>,
}

impl Trial {
    fn compare(&self, real: &Result<Reply, String>) -> Result<(), String> {
        let (real, report) = match (real, &self.report, self.case.is) {
            (Err(_), Err(_), Verdict::Invalid) => return Ok(()),
            (Ok(real), Ok(report), is) if is != Verdict::Invalid => (real, report),
            (real, report, _) => return Err(format!("the API server: {real:?}\n  Stile: {report:?}")),
        };
        let text =
            |key: &str| report[key].as_array().unwrap().iter().filter_map(Value::as_str).collect::<String>();
        let after = |text: &str, mark: &str| text.split_once(mark).map_or(text, |it| it.1).to_owned();
        let denial = real.refusal.as_deref().map(|text| after(text, "denied request: "));
        let is_allowed = report["allowed"] == true;
        let is_changed = comparable(real.body.clone()) != comparable(self.untouched.body.clone());
        let agrees = match (self.case.is, &denial) {
            (Verdict::Denied, Some(message)) => {
                !is_allowed
                    && report["message"].as_str().unwrap().contains(message)
                    && !report["message"].as_str().unwrap().contains("could not be evaluated")
            }
            (Verdict::Failed, Some(_)) => !is_allowed && !text("errors").is_empty(),
            (Verdict::Warned, None) => {
                let is_given = |warning: &String| text("warnings").contains(&after(warning, "': "));
                is_allowed && !real.warnings.is_empty() && real.warnings.iter().all(is_given)
            }
            (Verdict::Admitted, None) => is_allowed && !is_changed,
            (Verdict::Changed, None) => is_allowed && is_changed,
            _ => false,
        };
        if !agrees {
            let (message, warnings) = (&report["message"], &report["warnings"]);
            return Err(format!(
                "the API server: {denial:?} {:?}, changed: {is_changed}\n  Stile: {message} {warnings}",
                real.warnings
            ));
        }
        let Some(made) = &self.made else { return Ok(()) };
        let lack = json_patch::diff(&comparable(made.body.clone()), &comparable(real.body.clone()));
        if lack.is_empty() { Ok(()) } else { Err(format!("the API server's object differs by {lack}")) }
    }
}

#[test]
fn stile_agrees_with_the_api_server() {
    let server = ApiServer::start();
    let cases = Case::all();
    for object in documents("cluster.yaml").into_iter().chain(cases.iter().filter_map(Case::stored)) {
        // A kind is served a moment after its CRD is stored.
        wait_for("an object to be stored", || Ok(server.create(&object).ok())).unwrap();
    }
    let trials = cases.into_iter().map(|case| {
        let (report, untouched) = (offline(&case), server.dry_run(case.operation(), &case.object()));
        assert_eq!(untouched.refusal, None, "{}", case.name);
        let admitted = report.as_ref().ok().filter(|report| report["allowed"] == true);
        let made = admitted.map(|report| server.dry_run(case.operation(), &report["object"]));
        Trial { case, report, untouched, made }
    });
    let trials: Vec<_> = trials.collect();

    let install = |trial: &Trial| trial.case.policies().iter().try_for_each(|object| server.create(object));
    let installed: Vec<_> = trials.iter().map(install).collect();
    // The API server takes policies up in the order of their creation, and each file ends with one that has params.
    for Trial { case, untouched, .. } in trials.iter().filter(|trial| trial.case.is_last) {
        wait_for("the policies to take effect", || {
            let real = server.dry_run(case.operation(), &case.object());
            let has_acted = match &real.refusal {
                Some(refusal) => refusal.ends_with(&case.name),
                None => comparable(real.body) != comparable(untouched.body.clone()),
            };
            Ok(has_acted.then_some(()))
        })
        .unwrap();
    }

    let differences = trials.iter().zip(installed).filter_map(|(trial, installed)| {
        let real = installed.map(|()| server.dry_run(trial.case.operation(), &trial.case.object()));
        let difference = trial.compare(&real).err()?;
        Some(format!("{} ({:?})\n  {difference}", trial.case.name, trial.case.is))
    });
    let differences: Vec<_> = differences.collect();
    assert!(
        differences.is_empty(),
        "{} of {} differ:\n{}",
        differences.len(),
        trials.len(),
        differences.join("\n")
    );
}
