//! Plain data, which every other layer shares. Nothing here runs a rule or changes an object.

mod amount;
mod attestors;
mod cause;
mod cluster_calls;
mod diagnostic;
mod field_path;
mod global_entry;
mod http;
mod identity;
mod images;
mod intent;
mod json_text;
mod labels;
mod looked_up;
mod lookups;
mod mismatch;
mod operation;
mod pod_change;
mod request;
mod resources;
mod search;
mod synthetic_refs;
mod trace;
mod usage;
mod values;
mod yield_signal;

pub use amount::Amount;
pub use attestors::{
    Attestor, CERTIFICATE_EXTENSIONS, Claim, Identity, Log, Search, Signer, Signing, StrongHash, pem_blocks,
};
pub use cause::Cause;
pub use cluster_calls::Collection;
pub use diagnostic::{Class, Code, Diagnostic, Site, Source};
pub use field_path::{FieldPath, PathStep};
pub use global_entry::GlobalEntry;
pub use http::{BearerAuth, Hidden, HttpOptions, Login, NOT_SHOWN, serialize_url};
pub use identity::{Mode, PolicyId, Tenancy};
pub use images::{ImageFact, ImageQuery, Proven, RegistryAccess, image_answer, read_image_answer};
pub use intent::{Address, Intent};
pub use json_text::{JsonText, ListReader, MAX_JSON_VALUES, parse_json};
pub use labels::LabelTest;
pub use looked_up::LookedUp;
pub use lookups::{
    ClusterCall, Found, HttpCall, Interest, Lookup, LookupError, Lookups, ObjectQuery, Pick, Requester, Reuse,
};
pub use mismatch::{Mismatch, choices};
pub use operation::{ModeFilter, Operation, Stage};
pub use request::{GroupVersionKind, MalformedRequest, ObjectName, Request, Resource};
pub use resources::{Endpoint, ResourceName, ResourceRule};
pub use search::{all, any, is_listed, matches_glob};
pub use stile_lang::names::{is_dns_subdomain, is_label_key, is_label_value};
pub use synthetic_refs::{INJECT_NODE_ANNOTATION, NODE_NAME_ANNOTATION, SYNTHETIC_REFS, SyntheticRefs};
pub use trace::{Detail, Failure, LookupRecord, RuleOutcome, TracedRule};
pub use usage::{Input, Usage};
pub use values::{describe, drop_managed_fields, field, items, member, same_value, scalar_text};
pub use yield_signal::{Speed, YieldSignal};

pub(crate) use http::without_credentials;
pub(crate) use json_text::parse_text;
pub(crate) use mismatch::list;
pub(crate) use pod_change::PodChange;
pub(crate) use values::{MANAGED_FIELDS, metadata_mut, metadata_text, texts};
pub(crate) use yield_signal::hold;
