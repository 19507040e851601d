//! Runs a PolicyTest.

mod background;
mod expect;
mod read;
mod setup;

use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_controller::Validator;
use stile_engine::model::{Detail, Operation};
use stile_engine::policy::PolicySet;
use stile_engine::run::{Context, Decision};
use stile_files::{Admitted, Input, Loaded, Secrecy, Submission};
use stile_lookup::{Objects, Resolver};

use crate::field::Document;
use crate::source::Source;
use crate::update::{Target, Updates};
use crate::{CaseReport, Coverage, Error, Fault, Options, Status, SuiteReport, TIME_FOR_LOOK_UPS};
use read::{Admission, Case, Check};
use setup::Setup;

#[derive(Default)]
struct Findings {
    faults: Vec<Fault>,
    /// The admitted object, if the expected one differs and nothing else is wrong.
    replacement: Option<Value>,
}

pub(crate) async fn run(
    document: &Document,
    options: &Options,
    updates: &mut Updates,
) -> Result<SuiteReport, Error> {
    let mut report = SuiteReport {
        name: document.name(),
        file: document.file.clone(),
        cases: Vec::new(),
        coverage: Coverage::default(),
    };
    let (shared, cases) = read::suite(&document.root())?;
    for path in paths(&shared.policies.sources) {
        updates.count_use(path);
    }
    for path in paths(&shared.cluster.sources) {
        updates.protect(path);
    }
    // By value, so that what one case has loaded for itself goes with it.
    for (position, case) in cases.into_iter().enumerate() {
        let named = case.setup.policies.sources_unless(&shared.policies).iter().chain(case.expected_object());
        for path in paths(named) {
            updates.count_use(path);
        }
        let objects = case.setup.cluster.sources_unless(&shared.cluster).iter().chain(case.objects());
        for path in paths(objects) {
            updates.protect(path);
        }
        if !options.selects(&report.name, case.name) {
            continue;
        }
        let started = Instant::now();
        let (status, replacement) = match case.run(options, &mut report.coverage).await {
            Ok(Findings { faults, replacement }) => (Status::of(faults), replacement),
            Err(error) => (Status::Broken(error), None),
        };
        let target = case.expected_object().map(|source| match &source.path {
            Some(path) => Target::whole(path),
            None => Target::inside(document, format!("/cases/{position}/expect/object")),
        });
        let stale = target.zip(replacement);
        report
            .cases
            .push(CaseReport { stale, ..CaseReport::new(case.name, case.line, status, started.elapsed()) });
    }
    Ok(report)
}

fn paths<'s>(sources: impl IntoIterator<Item = &'s Source<'s>>) -> impl Iterator<Item = &'s PathBuf> {
    sources.into_iter().filter_map(|source| source.path.as_ref())
}

impl<'d> Case<'d> {
    fn admission(&self) -> Option<&Admission<'d>> {
        if let Check::Admission(admission) = &self.check { Some(admission) } else { None }
    }

    fn expected_object(&self) -> Option<&Source<'d>> {
        self.admission()?.expectation.object.as_ref()
    }

    fn objects(&self) -> impl Iterator<Item = &Source<'d>> {
        self.admission().into_iter().flat_map(|it| {
            it.request.old.iter().chain([&it.resource]).chain(it.expectation.background.sources())
        })
    }

    async fn run(&self, options: &Options, coverage: &mut Coverage) -> Result<Findings, Error> {
        let fault = match (&self.check, self.setup.load()?) {
            (Check::Admission(admission), Ok(loaded)) => {
                return admission.run(loaded, &self.setup, options, coverage).await;
            }
            (Check::Admission(_), Err(faults)) => return Err(Error(faults.to_string())),
            (Check::Invalid(_), Ok(_)) => Some("the policies are valid".to_owned()),
            (Check::Invalid(part), Err(faults)) => {
                (!faults.causes().any(|cause| cause.contains(part.trim())))
                    .then(|| format!("the reason why the policies are invalid lacks `{part}`: {faults}"))
            }
        };
        Ok(Findings { faults: Vec::from_iter(fault.map(Fault::new)), replacement: None })
    }
}

impl Admission<'_> {
    async fn run(
        &self,
        loaded: &Loaded,
        setup: &Setup<'_>,
        options: &Options,
        coverage: &mut Coverage,
    ) -> Result<Findings, Error> {
        let (input, cluster) = (self.input(setup)?, setup.load_cluster()?);
        let resolver = Resolver::new(setup.gate.clone(), Objects::Fixtures(cluster.fixtures.clone()))
            .answering_with(setup.replies.clone(), setup.images.clone());
        let (request, lookups) = (input.request()?, resolver.within(TIME_FOR_LOOK_UPS));
        let now = self.request.now.unwrap_or_else(SystemTime::now);
        let detail = if options.records_coverage { Detail::Full } else { Detail::Verdict };
        let context = Context { lookups: &lookups, now, yield_signal: None, detail };

        let Admitted { mut admission, stored, previews, .. } =
            input.admit(&loaded.set, context, Secrecy::LookedUp).await?;
        if options.records_coverage {
            coverage.add_trace(&loaded.sources, &admission.decision.trace, &loaded.set, &previews);
        }
        if PolicyKind::find(&request.kind.group, &request.kind.kind).is_some() {
            let stored_policies = cluster.policies.iter().chain(&loaded.sources).cloned().collect();
            Validator::offline(setup.settings.clone(), None, stored_policies)
                .review(&request, &mut admission)
                .await;
        }
        let before = request.admitted_object().map(|raw| serde_json::from_str(raw.get())).transpose();
        let before: Value = before.map_err(|error| self.resource.field.error(error))?.unwrap_or_default();
        let mut faults = self.expectation.faults(&before, &admission, &previews);
        faults.extend(self.expectation.background.faults(&cluster.written.wanted(&previews))?);
        let admitted = admission.decision.denial.is_none().then_some(admission.object);
        if admitted.as_ref().is_some_and(|object| *object != before && !self.allows_second_change) {
            faults.extend(second_change(&loaded.set, &input, (&stored, &admission.decision), context).await?);
        }
        // A rule may pass over a call that fails, and the case would then pass without testing it.
        let unanswered = resolver.unanswered_calls().into_iter();
        faults.splice(..0, unanswered.map(|call| Fault::new(format!("`http` has no reply for {call}"))));
        let unknown = resolver.unknown_images().into_iter();
        faults.splice(..0, unknown.map(|image| Fault::new(format!("`images` does not have {image}"))));

        let Some((source, object)) = self.expectation.object.as_ref().zip(admitted) else {
            return Ok(Findings { faults, replacement: None });
        };
        let expected = expected_object(source, options)?;
        let difference = Fault::between("the object differs", ("expected", &expected), ("admitted", &object));
        let replacement = (faults.is_empty() && difference.is_some()).then_some(object);
        faults.extend(difference);
        Ok(Findings { faults, replacement })
    }

    fn input(&self, setup: &Setup<'_>) -> Result<Input, Error> {
        let (resource, request) = (self.resource.only_object()?, &self.request);
        if let Some(part) = request.part_of_a_review.as_ref().filter(|_| resource.is_review()) {
            return Err(
                part.error("has no use, since the resource is an AdmissionReview with its own request")
            );
        }
        let old = request.old.as_ref().map(Source::only_object).transpose()?;
        let submission = Submission {
            operation: request.operation.unwrap_or(Operation::Create),
            old: old.as_ref(),
            user: request.user,
            groups: &request.groups,
            subresource: request.subresource.unwrap_or_default(),
            default_namespace: setup.namespace,
        };
        Ok(Input::new(resource, &submission)?)
    }
}

/// The expected object may be a placeholder, or with `--update` a file that is yet to be written.
fn expected_object(source: &Source<'_>, options: &Options) -> Result<Value, Error> {
    if options.updates && source.path.as_ref().is_some_and(|path| !path.exists()) {
        return Ok(Value::Null);
    }
    let mut documents = Vec::new();
    for file in source.files()? {
        documents.extend(file.documents()?);
    }
    match documents.pop() {
        Some(_) if !documents.is_empty() => Err(source.field.error("must be one object")),
        only => Ok(only.map(|document| document.value).unwrap_or_default()),
    }
}

/// Mutates the result again, as an API server does when a later webhook has changed the object.
async fn second_change(
    set: &PolicySet,
    input: &Input,
    (once, first): (&Value, &Decision<'_>),
    context: Context<'_>,
) -> Result<Option<Fault>, Error> {
    const ADVICE: &str = "if that is meant, set `allowSecondChange: true`";
    let stile_engine::run::Admission { decision, object: twice } =
        input.mutate_again(once, set, context).await?;
    if let Some(denial) = decision.denial {
        return Ok(Some(Fault::new(format!("a second pass denies the object ({ADVICE}): {denial}"))));
    }
    let known: Vec<_> = first.errors.iter().map(|error| format!("{error:#}")).collect();
    let mut errors = decision.errors.iter().map(|error| format!("{error:#}"));
    if let Some(error) = errors.find(|error| !known.contains(error)) {
        return Ok(Some(Fault::new(format!("a rule breaks in a second pass ({ADVICE}): {error}"))));
    }
    let changers = decision.applied.iter().filter(|applied| !applied.paths.is_empty());
    let mut policies: Vec<_> = changers.map(|applied| applied.policy.to_string()).collect();
    policies.dedup();
    let message = format!("a second pass of {} changes the object again; {ADVICE}", policies.join(", "));
    Ok(Fault::between(&message, ("after one pass", once), ("after two", &twice)))
}
