//! Kyverno's functions that ask the registry of an image.

use std::collections::HashSet;
use std::ops::ControlFlow::Continue;

use serde_json::{Map, Value as Json};
use stile_cel::{Error, Function, Result, Value};
use stile_dialect::images::{Quorum, Registries, each_attestor, fits_any};
use stile_engine::model::{Claim, RegistryAccess, Search, Signer, Signing, items, member};
use stile_engine::step::Stop;
use stile_lang::image::Written;

use super::inputs::Inputs;
use crate::normalized::{Environment, ImageSetup};

/// The variables of an ImageValidatingPolicy. Only an expression of `matchImageReferences` has a value for the last.
pub(super) const GLOBALS: [&str; 4] = ["images", "attestors", "attestations", "ref"];

const GET_METADATA: [&str; 2] = ["image.GetMetadata", "image.getMetadata"];
/// The functions of an ImageValidatingPolicy, each with the number of its arguments.
const OF_THE_POLICY: [(&str, usize); 4] = [
    ("getImageData", 1),
    ("verifyImageSignatures", 2),
    ("verifyAttestationSignatures", 3),
    ("extractPayload", 2),
];

/// A statement that `verifyAttestationSignatures` has verified.
pub(super) struct Attested<'a> {
    image: String,
    claim: Claim,
    statement: &'a Json,
}

pub(super) fn functions(environment: &Environment) -> Vec<Function> {
    let own = environment.images.iter().flat_map(|_| OF_THE_POLICY);
    let all = GET_METADATA.into_iter().map(|name| (name, 1)).chain(own);
    all.map(|(name, count)| Function::global_of_host(name, (count, count))).collect()
}

/// Runs the function of this name, if it is one of these.
pub(super) fn call<'a>(
    inputs: &Inputs<'a>,
    name: &str,
    arguments: &[Value<'a>],
) -> Option<Result<Value<'a>>> {
    if !GET_METADATA.contains(&name) && OF_THE_POLICY.iter().all(|(own, _)| *own != name) {
        return None;
    }
    Some(match (inputs.environment.images.as_deref(), name, arguments) {
        (None, _, [Value::String(image)]) => metadata(inputs, image, &RegistryAccess::default()),
        (Some(setup), _, [Value::String(image)]) => metadata(inputs, image, &setup.access),
        (Some(setup), "verifyImageSignatures", [Value::String(image), attestors]) => {
            count_signers(inputs, setup, image, &Claim::Signature, attestors)
        }
        (Some(setup), _, [Value::String(image), Value::String(name), attestors]) => {
            attestation(setup, name).and_then(|claim| count_signers(inputs, setup, image, &claim, attestors))
        }
        (Some(setup), "extractPayload", [Value::String(image), Value::String(name)]) => {
            attestation(setup, name).and_then(|claim| payload(inputs, image, &claim))
        }
        _ => Err(Error::Unfit),
    })
}

/// That the attestor of this name has signed something. `given` has the keys that expressions gave.
pub(crate) fn signing(setup: &ImageSetup, given: &Json, name: &str, claim: Claim) -> Option<Signing> {
    let mut attestor = setup.attestors.get(name)?.clone();
    if let Some(key) = member(member(given, "keys"), name).as_str() {
        attestor.signer = Signer::Key(key.to_owned());
    }
    Some(Signing { attestor, claim, uses_cache: true, wanted: Search::AnySigner })
}

fn attestation(setup: &ImageSetup, name: &str) -> Result<Claim> {
    let of_type = setup
        .attestations
        .get(name)
        .ok_or_else(|| Error::failed(format!("the policy has no attestation {name}")));
    of_type.cloned().map(Claim::Attestation)
}

/// How many different attestors have signed. As in Kyverno, that is none for an image that the policy is not for.
fn count_signers<'a>(
    inputs: &Inputs<'a>,
    setup: &ImageSetup,
    image: &str,
    claim: &Claim,
    attestors: &Value<'a>,
) -> Result<Value<'a>> {
    let (view, covered) = (&inputs.view, items(member(inputs.params, "covered")));
    let Value::List(attestors) = attestors else { return Err(Error::Unfit) };
    view.call.budget.steps(covered.len())?;
    if !(setup.is_for_every_image()
        || covered.iter().any(|it| it == image)
        || fits_any(&setup.globs, image, view.call.budget)?)
    {
        return Ok(Value::Int(0));
    }
    let (mut signings, mut listed) = (Vec::new(), HashSet::new());
    for name in attestors.iter() {
        let signing = name.as_str().and_then(|name| signing(setup, inputs.params, name, claim.clone()));
        let signing = signing.ok_or_else(|| Error::failed("its list must hold members of `attestors`"))?;
        signings.extend(listed.insert(signing.attestor.clone()).then_some(signing));
    }
    let registries = Registries { view, access: &setup.access, field: view.call.field };
    let ask =
        |wanted| quorum(inputs, registries, image, &signings, wanted).map_err(|stop| inputs.error(stop));
    let first = ask(Search::AnySigner)?;
    let count = if first.has_overlap() { ask(Search::EverySigner)?.count() } else { first.count() };
    Ok(Value::Int(i64::try_from(count).unwrap_or(i64::MAX)))
}

/// The attestors who have signed. One that cannot be tried, as for a Secret that is missing, is an error only if no
/// other has signed.
fn quorum<'a>(
    inputs: &Inputs<'a>,
    registries: Registries<'_, 'a>,
    image: &str,
    signings: &[Signing],
    wanted: Search,
) -> std::result::Result<Quorum<'a>, Stop> {
    let mut quorum = Quorum::default();
    let outages = each_attestor(signings, |signing| {
        if let Ok(proven) = registries.signed(image, Signing { wanted, ..signing.clone() })? {
            let attested =
                |statement| Attested { image: image.to_owned(), claim: signing.claim.clone(), statement };
            inputs.attested.borrow_mut().extend(proven.statements.iter().map(attested));
            quorum.add(proven.signers);
        }
        Ok(Continue(()))
    })?;
    outages.into_iter().next().filter(|_| quorum.attestors() == 0).map_or(Ok(quorum), Err)
}

/// The statement that was verified. Nobody signs the order of several, so none of them can be preferred.
fn payload<'a>(inputs: &Inputs<'a>, image: &str, claim: &Claim) -> Result<Value<'a>> {
    let attested = inputs.attested.borrow();
    inputs.view.call.budget.steps(attested.len())?;
    let mut found =
        attested.iter().filter(|it| it.image == image && it.claim == *claim).map(|it| it.statement);
    let unverified = || Error::failed("verifyAttestationSignatures must have verified the attestation first");
    let first = found.next().ok_or_else(unverified)?;
    if found
        .any(|other| !std::ptr::eq(first, other) && member(first, "predicate") != member(other, "predicate"))
    {
        return Err(Error::failed(format!("{image} has attestations of that type that differ")));
    }
    Ok(first.into())
}

/// The metadata of an image, under the names that it has in CEL.
fn metadata<'a>(inputs: &Inputs<'a>, image: &str, access: &RegistryAccess) -> Result<Value<'a>> {
    let (view, mut renamed) = (&inputs.view, Map::new());
    let found = Registries { view, access, field: view.call.field }.metadata(image);
    let found = found.map_err(|stop| inputs.error(stop))?;
    for (key, value) in found.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        let key = match key.as_str() {
            "configData" => "config",
            "manifestList" => "imageIndex",
            key => key,
        };
        renamed.insert(key.to_owned(), value.clone());
    }
    let resolved = Written::split(found.get("resolvedImage").and_then(Json::as_str).unwrap_or_default());
    renamed.insert("digest".to_owned(), resolved.digest.into());
    let written = Written::split(image);
    match written.digest {
        Some(digest) => renamed.insert("identifier".to_owned(), digest.into()),
        None => renamed.insert("tag".to_owned(), written.effective_tag().into()),
    };
    Value::decoded(&renamed.into(), view.call.budget)
}
