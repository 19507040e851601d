//! All that the engine may ask of the world outside a request.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::Value;
use stile_lang::Wanted;

use super::{Address, BearerAuth, Hidden, HttpOptions, ImageQuery, LabelTest, Tenancy};

/// Answers look-ups, each within the tenancy of the policy that asks.
pub trait Lookups: Send + Sync {
    /// An object of the cluster without its `managedFields`, or none if there is no such object.
    fn object<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ObjectQuery) -> BoxFuture<'a, Found>;

    /// The API server's reply, or none if that is 404.
    fn cluster<'a>(&'a self, tenancy: &'a Tenancy, call: &'a ClusterCall) -> BoxFuture<'a, Found>;

    /// The sorted lists `roles`, each as `NAMESPACE:NAME`, and `clusterRoles` that a requester is bound to.
    fn roles<'a>(
        &'a self,
        tenancy: &'a Tenancy,
        requester: &'a Requester,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>>;

    /// The `body`, `header` and `trailer` of a reply, or none if that is 404. The body must be a JSON object.
    fn http<'a>(&'a self, tenancy: &'a Tenancy, call: &'a HttpCall) -> BoxFuture<'a, Found>;

    /// What the registry of an image says, as an [`image_answer`](super::image_answer).
    fn image<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ImageQuery) -> BoxFuture<'a, Found>;
}

/// A request to the API server, with every variable filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ClusterCall {
    /// The path, with its query.
    pub path: Hidden,
    /// The body, in JSON. A call that has one is a POST.
    pub body: Option<Hidden>,
    /// What the rule reads of the reply, which may lack all else.
    pub interest: Arc<Interest>,
    /// Whether an earlier reply will do.
    pub reuse: Reuse,
}

impl ClusterCall {
    /// A call whose whole reply is wanted, as it is now.
    pub fn new(path: Hidden, body: Option<Hidden>) -> Self {
        Self { path, body, interest: Arc::default(), reuse: Reuse::Never }
    }
}

/// Whether the reply to a call is kept for later requests. Only the platform's policies may ask for that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Reuse {
    /// The call is made for each request.
    #[default]
    Never,
    /// A reply is used for a time.
    Refreshed {
        /// How long a reply is used.
        interval: Duration,
        /// How often a call that fails is made in all.
        attempts: u32,
        /// Replies that were kept under another revision are not used.
        revision: u64,
    },
    /// The call is for all the objects of a resource, and a watch keeps the list current. Each item says its kind.
    Watched,
}

/// What a rule reads of a reply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interest {
    /// The parts of the reply that are read.
    pub wanted: Wanted,
    /// Whether the rule names `managedFields`. Otherwise no object has them, even if it is wanted whole.
    pub has_managed_fields: bool,
}

impl Default for Interest {
    fn default() -> Self {
        Self { wanted: Wanted::WHOLE, has_managed_fields: false }
    }
}

/// Who makes a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requester {
    /// The user's name.
    pub name: String,
    /// The user's groups.
    pub groups: Vec<String>,
}

/// An HTTP request, with every placeholder filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HttpCall {
    /// The HTTP method, such as `GET`.
    pub method: String,
    /// The URL, with its query.
    pub url: Hidden,
    /// The headers, which are sent as they are.
    pub headers: BTreeMap<String, Hidden>,
    /// The body, which is sent as it is.
    pub body: Option<Hidden>,
    /// The bearer token to send.
    pub auth: Option<BearerAuth>,
    /// A client certificate and its key, in PEM.
    pub client_identity: Option<(Hidden, Hidden)>,
    /// Whether the answer is just the body, which may be any JSON, and only of a reply that is a success.
    pub wants_only_body: bool,
    /// The time for the call, redirects included.
    pub timeout: Duration,
    /// What the policy has set for all its calls.
    pub options: HttpOptions,
}

impl HttpCall {
    /// A call as Kyverno makes it: a GET, or with a body in JSON a POST, whose answer is the JSON of the reply.
    /// `ca_bundle` counts for more than that of the policy's `options`.
    pub fn for_json(
        url: String,
        headers: impl IntoIterator<Item = (String, String)>,
        body: Option<Hidden>,
        ca_bundle: Option<&str>,
        options: &HttpOptions,
    ) -> Self {
        const TIMEOUT: Duration = Duration::from_secs(3);
        let content_type = body.as_ref().map(|_| ("content-type".to_owned(), "application/json".to_owned()));
        let headers = content_type.into_iter().chain(headers);
        Self {
            method: if body.is_some() { "POST" } else { "GET" }.to_owned(),
            url: Hidden(url),
            headers: headers.map(|(name, value)| (name.to_lowercase(), Hidden(value))).collect(),
            body,
            auth: options.credentials_secret.as_ref().map(|_| BearerAuth::default()),
            client_identity: None,
            wants_only_body: true,
            timeout: options.timeout.unwrap_or(TIMEOUT),
            options: HttpOptions {
                ca_bundle: ca_bundle.or(options.ca_bundle.as_deref()).map(str::to_owned),
                ..options.clone()
            },
        }
    }
}

/// The answer to a look-up.
pub type Found = Result<Option<Arc<Value>>, LookupError>;

/// A look-up of one object of the cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectQuery {
    /// The API version of the object, such as `apps/v1`.
    pub api_version: String,
    /// The kind of the object, such as `Deployment`.
    pub kind: String,
    /// The namespace to look in, which is ignored for a cluster-scoped kind. A search with none covers every namespace
    /// that the policy's tenancy allows.
    pub namespace: Option<String>,
    /// How the object is chosen among those of its kind.
    pub pick: Pick,
}

/// How a look-up chooses one object of a kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pick {
    /// The object that the policy names.
    Name(String),
    /// The Namespace that the object under review is in, the Node that it names, or the CRD that defines it.
    Related(String),
    /// The owner of the object under review.
    Owner {
        /// The name of the owner.
        name: String,
        /// If given, an object of that name with another uid is not the one.
        uid: Option<String>,
    },
    /// The first object, by namespace and then name, whose labels pass every test.
    Labels(Vec<LabelTest>),
    /// The object of this name, which is only copied. No program reads it, so a tenant may copy a Secret of its own.
    Source(String),
    /// The sources or the targets of a background rule, as they are stored now. The answer is a list, whose `items` may
    /// be empty and each say their kind.
    All {
        /// The name that the objects must have, if any.
        name: Option<String>,
        /// The tests that their labels must pass.
        labels: Vec<LabelTest>,
        /// Whether the objects are only copied, as a [`Pick::Source`] is.
        are_sources: bool,
    },
    /// The parameters of a policy. The answer is a list, whose `items` may be empty. A namespaced kind needs a namespace.
    Parameters {
        /// The name of the one object.
        name: Option<String>,
        /// Without a name, every object whose labels pass these tests.
        labels: Vec<LabelTest>,
        /// Whether the policy names the namespace, which is an error for a cluster-scoped kind. Otherwise it is the
        /// request's.
        names_namespace: bool,
    },
}

impl ObjectQuery {
    /// The Namespace or the Node that the object under review points at.
    pub(crate) fn related(kind: &str, name: &str) -> Self {
        let pick = Pick::Related(name.to_owned());
        Self { api_version: "v1".to_owned(), kind: kind.to_owned(), namespace: None, pick }
    }

    /// The object at an address, which no program is to read.
    pub fn source(Address { api_version, kind, namespace, name }: Address<'_>) -> Self {
        let namespace = (!namespace.is_empty()).then(|| namespace.to_owned());
        Self {
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            namespace,
            pick: Pick::Source(name.to_owned()),
        }
    }

    /// The CustomResourceDefinition of this name, which must be that of the object under review.
    pub fn definition(name: &str) -> Self {
        Self {
            api_version: "apiextensions.k8s.io/v1".to_owned(),
            ..Self::related("CustomResourceDefinition", name)
        }
    }
}

/// Why a look-up got no answer. It reaches logs and clients, so it quotes nothing that was fetched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LookupError(pub String);

/// Something that a step needs from outside the request.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lookup {
    /// One object of the cluster.
    Object(ObjectQuery),
    /// A call to the API server.
    Cluster(ClusterCall),
    /// The roles that a user is bound to.
    Roles(Requester),
    /// A call to an HTTP service.
    Http(Box<HttpCall>),
    /// A question to the registry of an image.
    Image(Box<ImageQuery>),
}

impl Lookup {
    /// Whether the look-up changes nothing, and so may be made before it is certain that the rule comes to it.
    pub(crate) fn is_read_only(&self) -> bool {
        !matches!(self, Self::Http(call) if call.method != "GET")
    }

    /// About how many bytes are read to hash the look-up.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Object(_) | Self::Roles(_) => 0,
            Self::Cluster(call) => call.path.0.len() + call.body.as_ref().map_or(0, |body| body.0.len()),
            Self::Image(query) => query.bytes(),
            Self::Http(call) => {
                let texts = call.headers.values().chain(&call.body).chain([&call.url]);
                texts.map(|text| text.0.len()).sum()
            }
        }
    }
}
