//! What a rule may ask of the registry of an image.

use serde::Serialize;
use serde_json::{Value, json};

use super::{HttpOptions, Signing, items, member};

/// A question about one image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImageQuery {
    /// The reference, which may be any text.
    pub image: String,
    /// What is asked.
    pub fact: ImageFact,
    /// How the registry is logged in to.
    pub access: RegistryAccess,
    /// What the policy has set for all its calls. Its Secret with credentials is one more pull secret.
    pub http: HttpOptions,
}

impl ImageQuery {
    /// About how many bytes the query's texts have.
    pub fn bytes(&self) -> usize {
        let secrets = self.access.pull_secrets.iter().flat_map(|(namespace, name)| [namespace, name]);
        let texts = secrets.chain(&self.http.ca_bundle).chain(&self.http.trusted_root).chain([&self.image]);
        let of_attestor =
            if let ImageFact::Signed(signing) = &self.fact { signing.attestor.bytes() } else { 0 };
        of_attestor + texts.map(String::len).sum::<usize>()
    }
}

/// What can be asked about an image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ImageFact {
    /// The digest that its tag stands for now.
    Digest,
    /// Its `image`, `resolvedImage`, `registry`, `repository`, `identifier`, `manifestList`, `manifest` and
    /// `configData`.
    Metadata,
    /// That it is signed so. The fact is what that has [proven](Proven).
    Signed(Box<Signing>),
}

/// What the signatures prove that an attestor accepts.
#[derive(Clone, Copy, Debug)]
pub struct Proven<'f> {
    /// For each signature, a value that is equal for those of one signer.
    pub signers: &'f [Value],
    /// The statements that are attested, if the claim is for such.
    pub statements: &'f [Value],
}

impl<'f> Proven<'f> {
    /// The fact that answers [`ImageFact::Signed`].
    pub fn fact(signers: Vec<Value>, statements: Vec<Value>) -> Value {
        Value::from_iter([(SIGNERS, signers), (STATEMENTS, statements)])
    }

    /// Takes such a fact apart.
    pub fn read(fact: &'f Value) -> Self {
        Self { signers: items(member(fact, SIGNERS)), statements: items(member(fact, STATEMENTS)) }
    }
}

/// How registries are logged in to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RegistryAccess {
    /// The namespace and the name of each pull secret.
    pub pull_secrets: Vec<(String, String)>,
    /// Whether plain HTTP is used where HTTPS does not work.
    pub allows_http: bool,
}

/// The answer to an [`ImageQuery`]: the fact, or why the image does not have it. Only an outage is an error of the
/// look-up, since whoever chooses the image can bring about anything else, and a policy may pass over errors.
pub fn image_answer(result: Result<Value, String>) -> Value {
    match result {
        Ok(fact) => Value::from_iter([(FACT, fact)]),
        Err(cause) => json!({CAUSE: cause}),
    }
}

/// Takes an [`image_answer`] apart.
pub fn read_image_answer(answer: &Value) -> Result<&Value, &str> {
    answer.get(FACT).ok_or_else(|| answer.get(CAUSE).and_then(Value::as_str).unwrap_or_default())
}

const FACT: &str = "fact";
const CAUSE: &str = "cause";
const SIGNERS: &str = "signers";
const STATEMENTS: &str = "statements";
