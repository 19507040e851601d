//! The two steps of a rule with `verifyImages`. In `/mutate` one writes the digest that each new tag has now. In
//! `/validate` the other verifies the digest that the object then has, so nothing is carried from one call to the other.

mod attestors;
mod check;
mod proof;

use std::collections::BTreeMap;
use std::ops::ControlFlow::{Break, Continue};

use serde_json::{Value, json};
use stile_dialect::images::{PlacedImage, images_at, images_of_the_pod, without_digests};
use stile_engine::model::{Input, Mismatch, Mode, any};
use stile_engine::object::images_of;
use stile_engine::step::{
    Call, Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop, Tolerance, View,
    each_gathering,
};
use stile_lang::image::Image;

use super::conditions::Conditions;
use crate::normalized::images::{Extractor, ImagePinning, ImageRule};
use crate::variables::{ContextEntry, EntryValues, Names, Query, Scope};
use check::Check;

/// What the two steps share.
struct Rule {
    entries: Vec<ContextEntry>,
    preconditions: Conditions,
    /// The paths to the images of some kinds, each with the expression that makes a reference of what is there.
    extractors: BTreeMap<String, Vec<(String, Option<Query>)>>,
    checks: Vec<Check>,
}

struct PinningStep(Rule);

struct VerificationStep {
    rule: Rule,
    warns: bool,
}

impl NormalizedStep for ImagePinning {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        // The check has told of the registries.
        let urls = compiler.urls.len();
        let rule = Rule::compile(&self.0, compiler);
        compiler.urls.truncate(urls);
        Some(Box::new(PinningStep(rule?)))
    }

    fn to_json(&self) -> Value {
        json!({"pinImages": self.0})
    }

    fn names_namespace(&self, namespace: &str) -> bool {
        self.0.names_namespace(namespace)
    }
}

impl NormalizedStep for ImageRule {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        Some(Box::new(VerificationStep { rule: Rule::compile(self, compiler)?, warns: self.warns }))
    }

    fn to_json(&self) -> Value {
        json!({"verifyImages": self})
    }

    fn modes(&self) -> Vec<Mode> {
        let unenforced = if self.warns { Mode::Warn } else { Mode::Audit };
        let overrides =
            self.checks.iter().flat_map(|check| &check.enforces_where).map(|(_, enforces)| *enforces);
        let actions = overrides.chain(self.checks.iter().map(|check| check.enforces));
        actions.map(|enforces| if enforces { Mode::Enforce } else { unenforced }).collect()
    }

    fn names_namespace(&self, namespace: &str) -> bool {
        self.preconditions.name_namespace(namespace)
    }
}

impl Rule {
    fn compile(rule: &ImageRule, compiler: &mut Compiler) -> Option<Self> {
        compiler.usage.add_whole(Input::Images);
        let names = &mut Names::new(compiler);
        let entries = names.each(&rule.entries, ContextEntry::compile);
        let preconditions = Conditions::compile(&rule.preconditions, names);
        let extractors = names
            .each(&rule.extractors, |(kind, list), names| Some((kind.clone(), names.each(list, extractor)?)));
        let checks = names.each(&rule.checks, Check::compile);
        Some(Self {
            entries: entries?,
            preconditions: preconditions?,
            extractors: extractors?.into_iter().collect(),
            checks: checks?,
        })
    }

    /// Each check with each new image that it is for. There are none unless the preconditions hold.
    fn work(&self, scope: &Scope<'_>, tolerance: Tolerance) -> Result<Vec<(&Check, PlacedImage)>, Stop> {
        let (images, mut work) = (self.new_images(scope, tolerance)?, Vec::new());
        if !images.is_empty() && !self.preconditions_hold(scope)? {
            return Ok(work);
        }
        for check in &self.checks {
            for image in &images {
                if check.is_for(&image.text, scope)? {
                    scope
                        .view
                        .call
                        .budget
                        .allocate(size_of::<PlacedImage>() + image.pointer.len() + image.text.len())?;
                    work.push((check, image.clone()));
                }
            }
        }
        if work.is_empty() {
            let found = if images.is_empty() { "none" } else { "only others" };
            scope.note(|_| {
                Some(Mismatch::new(
                    "the images that the request adds",
                    found,
                    "one that fits imageReferences",
                ))
            });
        }
        Ok(work)
    }

    fn preconditions_hold(&self, scope: &Scope<'_>) -> Result<bool, Stop> {
        if self.preconditions.hold(scope)? {
            return Ok(true);
        }
        let Some(object) = &without_digests(scope.view, &self.images(scope)?)? else { return Ok(false) };
        let images = images_of(&scope.view.call.request.kind.kind, object);
        let view = View { object, call: Call { images: Some(&images), ..scope.view.call }, ..*scope.view };
        self.preconditions.hold(&Scope::new(&view, &self.entries, &EntryValues::new(&self.entries)))
    }

    fn new_images(&self, scope: &Scope<'_>, tolerance: Tolerance) -> Result<Vec<PlacedImage>, Stop> {
        let mut images = Vec::new();
        for image in self.images(scope)? {
            if image.is_new(scope.view, tolerance)? {
                images.push(image);
            }
        }
        Ok(images)
    }

    fn images(&self, scope: &Scope<'_>) -> Result<Vec<PlacedImage>, Stop> {
        let Some(extractors) = self.extractors.get(&scope.view.call.request.kind.kind) else {
            return Ok(images_of_the_pod(scope.view)?);
        };
        let mut images = Vec::new();
        for (path, query) in extractors {
            for mut image in images_at(scope.view, path)? {
                if let Some(query) = query {
                    let written = Value::from(image.text);
                    let reference = query.json(scope, Some(&written))?.as_str().map(str::to_owned);
                    let no_text = || {
                        Stop::failed(
                            scope.view.call.field,
                            "the jmesPath of an image extractor must give a string",
                        )
                    };
                    image.text = reference.ok_or_else(no_text)?;
                }
                images.push(image);
            }
        }
        Ok(images)
    }
}

fn extractor(
    Extractor { path, query }: &Extractor,
    names: &mut Names<'_>,
) -> Option<(String, Option<Query>)> {
    let keys = path.split('/').map(str::trim).filter(|key| !key.is_empty());
    names.compiler.usage.add(Input::Object, keys.take_while(|key| *key != "*"));
    let query = match query {
        Some(source) => Some(Query::bare(source, false, names)?),
        None => None,
    };
    Some((path.clone(), query))
}

impl Step for PinningStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let (view, values, mut pinned) = (context.view(), EntryValues::new(&self.0.entries), Vec::new());
        let scope = Scope::new(&view, &self.0.entries, &values);
        let mut enforced = Vec::new();
        for (check, image) in self.0.work(&scope, Tolerance::AsWritten)? {
            enforced.extend(check.is_enforced(&view)?.then_some((check, image)));
        }
        // An image that has no digest is left for the check, which says why.
        _ = each_gathering(&enforced, |(check, image)| {
            if check.pins()
                && let Ok(text) = check.registries(&view).pinned(&image.text)?
                && text != image.text
            {
                pinned.push(PlacedImage { text, ..image.clone() });
            }
            Ok(Continue::<()>(()))
        })?;
        // A digest can take the object out of the rule's conditions, and so past the check.
        if !pinned.is_empty() && self.0.first_unverified(&enforced, &scope)?.is_some() {
            return Ok(Outcome::Done);
        }
        pinned.into_iter().try_for_each(|image| image.write(context))?;
        Ok(Outcome::Done)
    }

    fn properties(&self) -> Properties {
        Properties { runs_last: true, seeks_items: true, ignores_grants: true, ..Properties::default() }
    }
}

impl Step for VerificationStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let (view, values) = (context.view(), EntryValues::new(&self.rule.entries));
        let scope = Scope::new(&view, &self.rule.entries, &values);
        let (mut enforced, mut audited) = (Vec::new(), Vec::new());
        for (check, image) in self.rule.work(&scope, context.tolerance)? {
            if check.is_enforced(&view)? {
                enforced.push((check, image))
            } else {
                audited.push((check, image))
            }
        }
        if enforced.is_empty() && audited.is_empty() {
            return Ok(Outcome::Skip);
        }
        if let Some(message) = self.rule.first_failure(&enforced, &scope)? {
            return Ok(Outcome::Deny(Some(message)));
        }
        let message = match self.rule.first_failure(&audited, &scope) {
            // As an error it would deny the request, which these checks may not.
            Err(Stop::Failed(error) | Stop::Unanswered(error)) if self.is_enforced(&view)? => {
                Some(error.to_string())
            }
            failure => failure?,
        };
        Ok(message.map_or(Outcome::Done, |message| Outcome::Audit { message, warns: self.warns }))
    }

    fn properties(&self) -> Properties {
        Properties { tells_violations_apart: true, ignores_grants: true, ..Properties::default() }
    }

    fn is_enforced(&self, view: &View<'_>) -> Result<bool, Stop> {
        any(&self.rule.checks, |check| check.is_enforced(view))
    }
}

impl Rule {
    /// Why the first image fails that does. A missing digest comes last, since an image that cannot be verified keeps
    /// the others from getting theirs.
    fn first_failure(
        &self,
        work: &[(&Check, PlacedImage)],
        scope: &Scope<'_>,
    ) -> Result<Option<String>, Stop> {
        if let Some((message, image)) = self.first_unverified(work, scope)? {
            image.blame(scope.view);
            return Ok(Some(message));
        }
        for (check, image) in work {
            if check.misses_digest(&image.text, scope.view)? {
                image.blame(scope.view);
                let reference = Image::parse(&image.text).map_or(image.text.clone(), |it| it.reference());
                return Ok(Some(format!("missing digest for {reference}")));
            }
        }
        Ok(None)
    }

    /// The first image that cannot be verified, and why. That outranks an error with another, which the policy may pass over.
    fn first_unverified<'w>(
        &self,
        work: &'w [(&Check, PlacedImage)],
        scope: &Scope<'_>,
    ) -> Result<Option<(String, &'w PlacedImage)>, Stop> {
        let mut error = None;
        let flow =
            each_gathering(work, |(check, image)| match check.verify(&image.text, &self.checks, scope) {
                Ok(Ok(())) => Ok(Continue(())),
                Ok(Err(message)) => Ok(Break((message, image))),
                Err(stop @ (Stop::Failed(_) | Stop::Unanswered(_))) => {
                    error.get_or_insert(stop);
                    Ok(Continue(()))
                }
                Err(stop) => Err(stop),
            })?;
        match flow {
            Break(failure) => Ok(Some(failure)),
            Continue(()) => error.map_or(Ok(None), Err),
        }
    }
}
