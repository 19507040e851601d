//! Whole requests: any policies on a few objects, and a few policies on any review.

use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;
use serde_json::value::RawValue;
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_dialect::Settings;
use stile_engine::model::{Detail, Diagnostic, JsonText, Operation, Request, Stage, YieldSignal};
use stile_engine::policy::PolicySet;
use stile_engine::run::decide;
use stile_engine::run::{Context, Decision, admit};
use stile_files::{File, Input, Manifest, Submission};
use stile_interrupter::{load_all, policy_set};
use stile_lookup::{Fixtures, Gate, Objects, Resolver};
use stile_webhook::Review;
use tokio::runtime::{Builder, Runtime};

use crate::seeds;

const MAX_OBJECTS: usize = 2;

/// The objects of the file are submitted to its policies, and are also the cluster that those look things up in.
pub(crate) fn policy(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let file = File::of_text(Path::new("input.yaml"), text);
    let manifests: Vec<_> = file.each_manifest().collect();
    let (policies, objects): (Vec<_>, Vec<_>) =
        manifests.iter().flatten().partition(|manifest| policy_kind(manifest).is_some());
    let set = load(&policies);
    let resolver = offline(objects.iter().map(|object| object.value.clone()).collect());
    let operations = [Operation::Create, Operation::Update, Operation::Delete];
    for (object, operation) in
        objects.iter().take(MAX_OBJECTS).flat_map(|each| operations.map(|own| (each, own)))
    {
        let submission = Submission {
            operation,
            old: objects.last().copied(),
            user: Some("ada"),
            groups: &["developers".to_owned()],
            subresource: "",
            default_namespace: "default",
        };
        let Ok(input) = Input::new((*object).clone(), &submission) else { return };
        let Ok(request) = input.request() else { return };
        let detail = if operation == Operation::Create { Detail::Full } else { Detail::Verdict };
        in_context(&resolver, detail, async |context| match admit(&set, &request, context).await {
            Ok(admission) => check(&admission.decision),
            Err(error) => assert!(error.is::<serde_json::Error>(), "the patch does not apply: {error}"),
        });
    }
}

pub(crate) fn review(body: &[u8]) {
    static SETS: LazyLock<Vec<PolicySet>> = LazyLock::new(|| {
        let set = |files: Vec<File>| {
            let manifests: Vec<_> = files.iter().flat_map(File::each_manifest).flatten().collect();
            load(&manifests.iter().collect::<Vec<_>>())
        };
        seeds::policies_for_reviews().map(set).collect()
    });
    let mut rest = String::new();
    let review = Review::parse(body, &mut rest);
    compare_with_serde(body, review.as_ref().ok().map(|review| &review.request));
    let Ok(review) = review else { return };
    let resolver = offline(Vec::new());
    for (set, stage) in SETS.iter().flat_map(|set| Stage::ALL.map(|stage| (set, stage))) {
        in_context(&resolver, Detail::Verdict, async |context| {
            let decision = decide(stage, set, &review.request, context).await;
            check(&decision);
            let reply = review.reply(&decision, 403).expect("every decision has a reply");
            let reply: Value = serde_json::from_slice(&reply).expect("a reply is JSON");
            assert_eq!(reply.pointer("/response/uid").and_then(Value::as_str), Some(&*review.request.uid));
            let patched = review.request.object.filter(|_| !decision.patch.is_empty());
            if let Some(Ok(mut object)) = patched.map(|object| serde_json::from_str(object.get())) {
                json_patch::patch(&mut object, &decision.patch).expect("the patch applies");
            }
        });
    }
}

/// The objects are cut out of a review by their brackets alone. In JSON, that must find what a parser finds.
fn compare_with_serde(body: &[u8], skimmed: Option<&Request<'_>>) {
    #[derive(serde::Deserialize)]
    struct Envelope<'a> {
        #[serde(borrow)]
        request: Request<'a>,
    }
    let Some(skimmed) = skimmed.filter(|_| serde_json::from_slice::<&RawValue>(body).is_ok()) else { return };
    let parsed = serde_json::from_slice::<Envelope<'_>>(body).expect("what is skimmed can be parsed").request;
    assert_eq!(parsed.object.map(JsonText::get), skimmed.object.map(JsonText::get));
    assert_eq!(parsed.old_object.map(JsonText::get), skimmed.old_object.map(JsonText::get));
}

fn policy_kind(manifest: &Manifest) -> Option<PolicyKind> {
    PolicyKind::find(split_api_version(manifest.api_version()).0, manifest.kind())
}

/// Loads the policies. An invalid one stands as it would in a cluster.
fn load(manifests: &[&Manifest]) -> PolicySet {
    let policies: Vec<_> = manifests
        .iter()
        .filter_map(|manifest| Some((policy_kind(manifest)?, manifest.in_namespace("default"), manifest)))
        .collect();
    let settings = Settings::default();
    let results =
        load_all(&policies.iter().map(|(kind, object, _)| (*kind, object)).collect::<Vec<_>>(), &settings);
    let loaded = results.into_iter().zip(&policies).map(|(result, (.., manifest))| match result {
        Ok(loaded) => {
            locate(&loaded.warnings, manifest);
            loaded
        }
        Err(invalid) => {
            assert!(!invalid.diagnostics.is_empty(), "{invalid}");
            locate(&invalid.diagnostics, manifest);
            invalid.placeholder(&settings)
        }
    });
    policy_set(&loaded.collect::<Vec<_>>())
}

/// Finds each problem in the manifest's text, as `stile lint` does.
fn locate(diagnostics: &[Diagnostic], manifest: &Manifest) {
    for diagnostic in diagnostics {
        let site = manifest.place.find(&diagnostic.field);
        let mark = site.part(|text| diagnostic.range_in(text)).unwrap_or_else(|| site.value());
        assert!(mark.line.get(mark.bytes).is_some(), "{diagnostic:#} is marked outside its line");
    }
}

/// With a list of replies, even an empty one, a resolver calls no service.
fn offline(objects: Vec<Value>) -> Resolver {
    Resolver::new(Gate::default(), Objects::Fixtures(Fixtures::new(objects, "default")))
        .answering_with(Vec::new(), Vec::new())
}

fn in_context(resolver: &Resolver, detail: Detail, work: impl AsyncFnOnce(Context<'_>)) {
    // Without `enable_io`, it could not use a socket either.
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_current_thread().enable_time().build().expect("a runtime can be made"));
    RUNTIME.block_on(async {
        let (lookups, yield_signal) = (resolver.within(Duration::from_secs(10)), YieldSignal::default());
        work(Context { lookups: &lookups, now: UNIX_EPOCH, yield_signal: Some(&yield_signal), detail }).await;
    });
}

fn check(decision: &Decision<'_>) {
    // The engine turns a panic into this.
    for error in &decision.errors {
        assert!(!error.diagnostic.message.starts_with("internal error"), "{error}");
    }
}
