//! Compiles normalized policies, indexes them, and decides requests. It must not know any dialect,
//! socket, file or clock: the caller hands in a [`Context`], and awaits the result on its own runtime.
//!
//! Internal to Stile: this API changes without notice.

mod amount;
mod compiler;
mod decide;
mod decision;
mod endpoint;
mod facts;
mod guards;
mod json_text;
mod looked_up;
mod lookup_cache;
mod lookups;
mod merge;
mod meter;
mod mirror;
mod pace;
mod patch;
mod patch_text;
mod pattern;
mod pods;
mod policy;
mod problem;
pub mod redaction;
mod request;
mod run;
mod search;
mod session;
mod set;
mod steps;
mod subject;
mod tenancy;
mod trace;
mod usage;
mod values;
mod variables;
mod versions;
mod waiver;
mod weight;

pub use amount::Amount;
pub use decide::{Admission, Share, Stage, admit, admit_with, decide, decide_share};
pub use decision::{Applied, Decision, Effect, Failure, RuleError, Withheld};
pub use endpoint::Endpoint;
pub use guards::{ImmutableField, WrongType, immutable_fields, wrong_types};
pub use json_text::{JsonText, ListText, MAX_JSON_VALUES, parse_json};
pub use looked_up::LookedUp;
pub use lookups::{
    ClusterCall, Context, Found, HttpCall, Interest, LookupError, Lookups, ObjectQuery, Pick, Requester,
};
pub use pace::{Pace, Speed};
pub use pattern::without_anchor;
pub use pods::PodSubresource;
pub use policy::CompiledPolicy;
pub use problem::{Code, Problem};
pub use request::{GroupVersionKind, MalformedRequest, Request, Resource};
pub use set::PolicySet;
pub use stile_lang::{Wanted, footprint};
pub use subject::drop_managed_fields;
pub use tenancy::is_beyond_reach;
pub use trace::{Detail, LookUp, Mismatch, Outcome, Overwrite, Traced, overwrites};
pub use usage::{Input, Usage};
pub use variables::replace_variables;
pub use waiver::CompiledWaiver;
