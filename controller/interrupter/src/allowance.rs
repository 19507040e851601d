//! The memory that the policies of one namespace may take together.
//!
//! They are loaded oldest first, until one does not fit. That one and all later ones wait, and placeholders stand in
//! for them. So the outcome depends only on what is stored, and the work of a namespace is bounded however much that
//! is.

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::{BYTES_PER_TENANT, Findings, Header, Settings, policy_id};
use stile_engine::model::{Diagnostic, PolicyId};
use stile_lang::{go_regex, tally};

use crate::{Dialects, Invalid, Loaded, Loader, PlaceholderSource, meaningful_parts, selection};

/// The memory that the placeholders of a namespace's waiting policies may take, beyond its allowance.
const BYTES_FOR_PLACEHOLDERS: usize = 16 << 20;
/// The memory that one placeholder of a waiting policy may keep of its conditions.
const BYTES_PER_PLACEHOLDER: usize = 128 << 10;
/// What the controller keeps for any policy: its name, its status and its place in the index.
const BYTES_PER_POLICY: usize = 1024;
/// What is shown in a status is kept as it is to be written, as it was read, and in the stored text.
pub(crate) const COPIES_OF_STATUS: usize = 3;

/// What a namespace has left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    room: usize,
    for_placeholders: usize,
}

/// What loading one policy has taken of an allowance.
#[derive(Clone, Copy, Debug)]
pub enum Cost {
    /// The policy fits, in this many bytes. The platform's policies take none.
    Fits(usize),
    /// The policy does not fit, and waits for room.
    Waits {
        /// The bytes that were left for the policy.
        room: usize,
        /// The bytes that the policy's placeholder takes.
        placeholder: usize,
        /// Whether there was room for the placeholder.
        has_placeholder: bool,
    },
}

impl Cost {
    /// The least that the policy needs.
    pub fn bytes(self) -> usize {
        match self {
            Self::Fits(bytes) => bytes,
            Self::Waits { room, .. } => room + 1,
        }
    }
}

/// The namespace whose allowance a policy draws on. None for one of the platform's.
pub fn tenant_of<'i>(id: &'i PolicyId, settings: &Settings) -> Option<&'i str> {
    let info = Dialects::ALL.info(id.kind);
    let of_the_platform = info.and_then(|info| info.platform_namespace).map(|namespace| namespace(settings));
    id.namespace.as_deref().filter(|own| Some(*own) != of_the_platform)
}

/// When a policy was stored, as a text that sorts by age.
pub(crate) fn creation_time(object: &Value) -> Option<&str> {
    object.pointer("/metadata/creationTimestamp")?.as_str()
}

/// The words for a namespace's allowance, for the messages that name it.
pub fn allowance_of(tenant: &str) -> String {
    format!(
        "the policies of the namespace {tenant} may take {} MiB of memory together",
        BYTES_PER_TENANT >> 20
    )
}

impl Default for Allowance {
    fn default() -> Self {
        Self { room: BYTES_PER_TENANT, for_placeholders: BYTES_FOR_PLACEHOLDERS }
    }
}

impl Allowance {
    /// Loads the next policy of this namespace. Compiling stops where the room ends.
    pub(crate) fn load(
        &mut self,
        kind: PolicyKind,
        object: &Value,
        loader: Loader<'_>,
    ) -> Result<Loaded, Invalid> {
        let Loader { dialects, settings, .. } = loader;
        let compile = || go_regex::with_allowance(|| loader.load_unmetered(kind, object));
        let id = policy_id(kind, object);
        let Some(tenant) = tenant_of(&id, settings) else { return compile() };
        let (mut outcome, bytes) = tally::within(self.room, || {
            tally::add(
                BYTES_PER_POLICY + serde_json::to_vec(&meaningful_parts(object)).map_or(0, |text| text.len()),
            );
            let mut outcome = compile();
            if !tally::is_spent() {
                tally::add(beside_rules(&mut outcome, settings));
            }
            outcome
        });
        if self.take(Cost::Fits(bytes)) {
            *outcome.as_mut().map_or_else(|invalid| &mut invalid.cost, |loaded| &mut loaded.cost) =
                Cost::Fits(bytes);
            return outcome;
        }
        let mut waiting = set_aside(kind, object, tenant, dialects, outcome);
        let placeholder = waiting.placeholder(settings).cost.bytes();
        let has_placeholder = placeholder <= self.for_placeholders;
        waiting.placeholder_source.selections.retain(|_| has_placeholder);
        waiting.cost = Cost::Waits { room: self.room, placeholder, has_placeholder };
        self.take(waiting.cost);
        Err(waiting)
    }

    /// Takes what a policy has cost before, in place of loading it again. False if loading would now end otherwise.
    pub(crate) fn take(&mut self, cost: Cost) -> bool {
        match cost {
            Cost::Fits(bytes) if bytes <= self.room => self.room -= bytes,
            Cost::Waits { room, placeholder, has_placeholder }
                if self.room <= room && has_placeholder == (placeholder <= self.for_placeholders) =>
            {
                self.room = 0;
                self.for_placeholders -= if has_placeholder { placeholder } else { 0 };
            }
            _ => return false,
        }
        true
    }
}

/// What is kept of a policy that its compiling has not counted.
fn beside_rules(outcome: &mut Result<Loaded, Invalid>, settings: &Settings) -> usize {
    let bytes = |diagnostic: &Diagnostic| {
        let site = diagnostic.site.as_ref().map_or(0, |site| {
            size_of_val(&**site)
                + site.excerpt.as_ref().map_or(0, String::len)
                + site.span.as_ref().map_or(0, |it| it.0.len())
        });
        size_of::<Diagnostic>()
            + site
            + COPIES_OF_STATUS * (diagnostic.field.len() + diagnostic.message.len())
    };
    match outcome {
        Ok(loaded) => {
            let rules = loaded.rendered_rules();
            let texts = [rules.as_deref(), loaded.selection.as_deref(), loaded.autogen.as_deref()];
            let shown = texts.into_iter().flatten().map(str::len).sum::<usize>();
            COPIES_OF_STATUS * shown + loaded.warnings.iter().map(bytes).sum::<usize>()
        }
        Err(invalid) => {
            invalid.placeholder_source.placeholder_limit = BYTES_PER_TENANT;
            invalid.placeholder(settings).cost.bytes()
        }
    }
}

/// A policy for which there is no room. Its `outcome` was cut short, but says what an instance selects.
fn set_aside(
    kind: PolicyKind,
    object: &Value,
    tenant: &str,
    dialects: Dialects,
    outcome: Result<Loaded, Invalid>,
) -> Invalid {
    let header = dialects.info(kind).map(|info| Header::read(info, object, &mut Findings::default()));
    let selections = match outcome {
        Ok(loaded) if kind.is_instance() => {
            loaded.selection.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
        }
        Err(invalid) if kind.is_instance() => invalid.placeholder_source.selections,
        _ => header
            .iter()
            .filter(|_| kind.has_rules())
            .map(|header| selection::of(dialects, header, object))
            .collect(),
    };
    let cause = format!(
        "{}, and there is no room for this one; make it smaller, or delete others",
        allowance_of(tenant)
    );
    let placeholder_source = PlaceholderSource {
        placeholder_limit: BYTES_PER_PLACEHOLDER,
        ..PlaceholderSource::new(dialects, header, selections)
    };
    Invalid::new(kind, object, vec![Diagnostic::new("spec", cause)], placeholder_source)
}
