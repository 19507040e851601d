//! What the dialects share: the [`Interrupter`] trait, Stile's annotations, the check against a CRD's schema, and the
//! lints that do not depend on a language. It must not know any one dialect, and must do no I/O.
//!
//! Internal to Stile: this API changes without notice.

pub mod cleanup;
pub mod components;
mod findings;
pub mod global_context;
mod header;
pub mod images;
mod interrupter;
mod kind_info;
pub mod kyverno;
pub mod lints;
mod place;
mod schedule;
pub mod schema;
mod selection;
mod server_defaults;
mod settings;
mod written_text;

pub use findings::{Findings, drop_consequences, suggestion};
pub use header::{ANNOTATION_PREFIX, Header, annotations, duration, policy_id, tier};
pub use interrupter::{Certainty, Interrupter, LoadContext};
pub use kind_info::{KindInfo, SpecSchema};
pub use place::Place;
pub use schedule::Schedule;
pub use selection::{first_key, is_an_alternative, item_at_fault, only_members};
pub use server_defaults::server_defaults;
pub use settings::{
    BYTES_PER_TENANT, DEFAULT_CLUSTER_MODRULES_NAMESPACE, DEFAULT_MODRULE_RESOURCES,
    DEFAULT_SYSTEM_NAMESPACE, DEFAULT_WEBHOOK_TIMEOUT, HostCheck, InvalidPolicies, KUBE_PUBLIC, KUBE_SYSTEM,
    Settings,
};
pub use written_text::WrittenText;
