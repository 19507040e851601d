//! What an ImageValidatingPolicy does around its validations: it finds the images, writes their digests, and holds each
//! to `validationConfigurations`.

use std::ops::ControlFlow::{Break, Continue};

use serde_json::{Map, Value as Json, json};
use stile_dialect::images::{
    PlacedImage, Registries, can_get_digests, each_attestor, fits_any, images_at, images_of_the_pod,
    note_access, note_attestor, note_registry,
};
use stile_engine::model::{Claim, Input, Operation, Source, any, items};
use stile_engine::object::{CONTAINER_LISTS, pod_spec_pointer};
use stile_engine::step::{
    Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop, Tolerance, View, each_gathering,
};
use stile_lang::image::{Image, Written};

use crate::normalized::{Environment, ImagePinning, ImageSetup, Named};
use crate::programs::{Expression, Loader, Runtime, signing};

const FIELD: &str = "spec.validationConfigurations";

/// An [`ImageSetup`] with its expressions compiled.
pub(crate) struct Images {
    runtime: Runtime,
    setup: ImageSetup,
    filters: Vec<Expression>,
    lists: Vec<(String, Expression)>,
    keys: Vec<(String, Expression)>,
}

/// The images of one object.
pub(crate) struct Found {
    /// What the expressions are given: their `images`, `attestors` and `attestations`. For their functions it also has
    /// the `keys` that expressions gave, and the list of the images that are `covered`.
    pub(crate) given: Json,
    /// The images that the policy is for and that the stored object does not have in that place.
    new: Vec<String>,
}

impl Images {
    pub(crate) fn compile(
        environment: &Environment,
        setup: &ImageSetup,
        compiler: &mut Compiler,
    ) -> Option<Self> {
        compiler.usage.add_whole(Input::Images);
        note_access(&setup.access, compiler);
        setup.attestors.values().for_each(|attestor| note_attestor(attestor, compiler));
        let loader = Loader::new(environment, compiler);
        let mut compile = |list: &[Named]| {
            compiler.each(list, |it, compiler| {
                Some((it.name.clone(), loader.expression(&it.expression, compiler)?))
            })
        };
        let (lists, keys) = (compile(&setup.lists), compile(&setup.keys));
        let filters = compiler.each(&setup.filters, |it, compiler| loader.expression(it, compiler));
        Some(Self {
            runtime: loader.finish(compiler)?,
            setup: setup.clone(),
            filters: filters?,
            lists: lists?,
            keys: keys?,
        })
    }

    /// Tells the compiler which registries the policy spells out.
    pub(crate) fn note_registries(&self, compiler: &mut Compiler) {
        for glob in &self.setup.globs {
            note_registry(&Source::new("spec.matchImageReferences", glob), compiler);
        }
    }

    pub(crate) fn find(&self, view: View<'_>, tolerance: Tolerance) -> Result<Found, Stop> {
        let (mut images, listed) = (lists_of_the_pod(&view)?, self.listed(view)?);
        let (mut covered, mut new) = (Vec::new(), Vec::new());
        for image in images_of_the_pod(&view)? {
            if self.covers(&image.text, view)? {
                new.extend(image.is_new(&view, tolerance)?.then(|| image.text.clone()));
                covered.push(image.text);
            }
        }
        let old = self.listed_in_the_stored_object(view, tolerance)?;
        for image in listed.values().flat_map(items) {
            view.call.budget.steps(old.len())?;
            if let Some(text) = image.as_str()
                && self.covers(text, view)?
            {
                new.extend((!old.contains(image)).then(|| text.to_owned()));
                covered.push(text.to_owned());
            }
        }
        images.extend(listed);
        let names =
            |names: Vec<&String>| Json::from_iter(names.into_iter().map(|name| (name.clone(), name.clone())));
        let mut given = json!({
            "images": images,
            "attestors": names(self.setup.attestors.keys().collect()),
            "attestations": names(self.setup.attestations.keys().collect()),
            "covered": covered,
        });
        let keys = self.evaluate(&self.keys, view, &given, (Json::is_string, "must give a string"))?;
        json_patch::merge(&mut given, &json!({"keys": keys}));
        Ok(Found { given, new })
    }

    /// The members of `images` that the policy adds.
    fn listed(&self, view: View<'_>) -> Result<Map<String, Json>, Stop> {
        let has_texts = |list: &Json| list.as_array().is_some_and(|list| list.iter().all(Json::is_string));
        self.evaluate(&self.lists, view, &Json::Null, (has_texts, "must give a list of strings"))
    }

    /// The images in those members that an update may keep.
    fn listed_in_the_stored_object(&self, view: View<'_>, tolerance: Tolerance) -> Result<Vec<Json>, Stop> {
        let may_keep =
            !self.lists.is_empty() && tolerance != Tolerance::Never && view.operation() == Operation::Update;
        let Some(object) = may_keep.then(|| view.stored_object()).transpose()?.flatten() else {
            return Ok(Vec::new());
        };
        match self.listed(View { object, ..view }) {
            Err(Stop::Failed(_)) => Ok(Vec::new()),
            listed => Ok(listed?.values().flat_map(items).cloned().collect()),
        }
    }

    /// The value of each expression by its name. `wanted` is a test of each value, and the error if that fails.
    fn evaluate(
        &self,
        expressions: &[(String, Expression)],
        view: View<'_>,
        given: &Json,
        wanted: (fn(&Json) -> bool, &str),
    ) -> Result<Map<String, Json>, Stop> {
        self.runtime.within(view, given, |scope| {
            let mut values = Map::new();
            for (name, expression) in expressions {
                let value = scope
                    .value(expression)?
                    .to_json(view.call.budget)
                    .map_err(|it| scope.stop(expression, it))?;
                if !wanted.0(&value) {
                    return Err(Stop::failed(&expression.source.field, wanted.1));
                }
                values.insert(name.clone(), value);
            }
            Ok(values)
        })
    }

    fn covers(&self, image: &str, view: View<'_>) -> Result<bool, Stop> {
        if self.setup.is_for_every_image() || fits_any(&self.setup.globs, image, view.call.budget)? {
            return Ok(true);
        }
        // Also as the registry knows it and without its digest, or another spelling would be a way around the policy.
        let mut spellings = vec![image.to_owned()];
        if let Ok(parsed @ Image { tag, .. }) = Image::parse(image) {
            let names = parsed.repository().spellings().into_iter();
            spellings.extend(names.map(|name| format!("{name}:{tag}")));
        }
        any(&spellings, |spelling| {
            let given = json!({"ref": spelling});
            self.runtime.within(view, &given, |scope| any(&self.filters, |filter| scope.holds(filter)))
        })
    }

    /// Why the first new image fails that is `required` to have an attestor and has none. That outranks an outage.
    pub(crate) fn first_unverified(&self, found: &Found, view: &View<'_>) -> Result<Option<String>, Stop> {
        let (required, mut outage) = (found.new.iter().filter(|_| self.setup.needs_attestor), None);
        let flow =
            each_gathering(required, |image| match self.lack_of_an_attestor(image, &found.given, view) {
                Err(stop @ Stop::Unanswered(_)) => {
                    outage.get_or_insert(stop);
                    Ok(Continue(()))
                }
                lack => Ok(lack?
                    .map_or(Continue(()), |cause| Break(format!("failed to verify image {image}: {cause}")))),
            })?;
        match flow {
            Break(message) => Ok(Some(message)),
            Continue(()) => outage.map_or(Ok(None), Err),
        }
    }

    /// Names the first new image that lacks a digest, if it needs one.
    pub(crate) fn missing_digest(&self, found: &Found, view: &View<'_>) -> Result<Option<String>, Stop> {
        let needs_one = self.setup.needs_digest && can_get_digests(view);
        let lacks_one = |image: &&String| needs_one && Written::split(image).digest.is_none();
        let Some(image) = found.new.iter().find(lacks_one) else { return Ok(None) };
        // Where no digest could be written, the cause says more.
        let cause = self.registries(view).pinned(image)?.err().map(|cause| format!(": {cause}"));
        Ok(Some(format!("missing digest for {image}{}", cause.unwrap_or_default())))
    }

    /// Why no attestor has signed or attested an image, if none has.
    fn lack_of_an_attestor(
        &self,
        image: &str,
        given: &Json,
        view: &View<'_>,
    ) -> Result<Option<String>, Stop> {
        let attestations = self.setup.attestations.values().cloned().map(Claim::Attestation);
        let registries = Registries { field: "spec.attestors", ..self.registries(view) };
        let signings = attestations.chain([Claim::Signature]).flat_map(|claim| {
            self.setup
                .attestors
                .keys()
                .filter_map(move |name| signing(&self.setup, given, name, claim.clone()))
        });
        let (mut reasons, mut is_signed) = (Vec::new(), false);
        let outages = each_attestor(signings, |signing| {
            match registries.signed(image, signing)? {
                Ok(_) => is_signed = true,
                Err(reason) if !reasons.contains(&reason) => reasons.push(reason),
                Err(_) => {}
            }
            Ok(if is_signed { Break(()) } else { Continue(()) })
        })?;
        match outages.into_iter().next() {
            _ if is_signed => Ok(None),
            Some(outage) => Err(outage),
            None => Ok(Some(reasons.join("; "))),
        }
    }

    fn registries<'r, 'f>(&'r self, view: &'r View<'f>) -> Registries<'r, 'f> {
        Registries { view, access: &self.setup.access, field: FIELD }
    }
}

impl ImageSetup {
    pub(crate) fn is_for_every_image(&self) -> bool {
        self.globs.is_empty() && self.filters.is_empty()
    }
}

/// The members of `images` that a Pod and its controllers have.
fn lists_of_the_pod(view: &View<'_>) -> Result<Map<String, Json>, Stop> {
    let mut lists = Map::new();
    let Some(spec) = pod_spec_pointer(&view.call.request.kind.kind) else { return Ok(lists) };
    for list in CONTAINER_LISTS {
        let images = images_at(view, &format!("{spec}/{list}/*/image"))?;
        lists.insert(list.to_owned(), images.into_iter().map(|image| image.text).collect());
    }
    Ok(lists)
}

struct PinningStep {
    images: Images,
    check: Box<dyn Step>,
}

impl NormalizedStep for ImagePinning {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let environment = &self.check.validations.preamble.environment;
        let images = Images::compile(environment, environment.images.as_ref()?, compiler)?;
        // The check itself has told of the registries.
        let urls = compiler.urls.len();
        let check = self.check.compile(compiler);
        compiler.urls.truncate(urls);
        Some(Box::new(PinningStep { images, check: check? }))
    }

    fn to_json(&self) -> Json {
        json!({"pinImages": self})
    }
}

impl Step for PinningStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let (view, mut pinned) = (context.view(), Vec::new());
        // An image that has no digest is left for the check, which says why.
        _ = each_gathering(images_of_the_pod(&view)?, |image| {
            if image.is_new(&view, Tolerance::AsWritten)?
                && self.images.covers(&image.text, view)?
                && let Ok(text) = self.images.registries(&view).pinned(&image.text)?
                && text != image.text
            {
                pinned.push((PlacedImage { text, ..image.clone() }, image));
            }
            Ok(Continue::<()>(()))
        })?;
        pinned.iter().try_for_each(|(image, _)| image.clone().write(context))?;
        // A digest can take the object out of the policy's match conditions, and so past the check.
        if !pinned.is_empty() && matches!(self.check.run(context)?, Outcome::Deny(_)) {
            pinned.into_iter().try_for_each(|(_, written)| written.write(context))?;
        }
        Ok(Outcome::Done)
    }

    fn properties(&self) -> Properties {
        Properties { runs_last: true, seeks_items: true, ignores_grants: true, ..Properties::default() }
    }
}
