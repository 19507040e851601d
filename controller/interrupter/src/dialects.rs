//! The list of dialects, and which interrupter reads each kind.

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::{ANNOTATION_PREFIX, Interrupter, KindInfo, SpecSchema, annotations};

/// Templates in CUE have no kind of their own, and so no interrupter. Their policies run after those of the list.
pub(crate) use stile_cue_template as cue;

/// The interrupters of some dialects. Within a tier, their policies run in this order.
#[derive(Clone, Copy)]
pub struct Dialects(pub &'static [&'static dyn Interrupter]);

impl Dialects {
    /// Every dialect that Stile runs.
    pub const ALL: Self = Self(&[
        &stile_kubemod::KubeMod,
        &stile_kinitiras::Kinitiras,
        &stile_kyverno::Kyverno,
        &stile_cel_policy::Cel,
    ]);

    /// The interrupter of a kind, with its position in the list. Stile's own kinds have none.
    pub(crate) fn interrupter(self, kind: PolicyKind) -> Option<(usize, &'static dyn Interrupter)> {
        self.0.iter().copied().enumerate().find(|(_, each)| each.kinds().iter().any(|info| info.kind == kind))
    }

    /// The kinds of these dialects, and then Stile's own.
    pub(crate) fn kinds(self) -> impl Iterator<Item = &'static KindInfo> {
        self.0.iter().flat_map(|each| each.kinds()).chain(&OWN_KINDS)
    }

    pub(crate) fn info(self, kind: PolicyKind) -> Option<&'static KindInfo> {
        self.kinds().find(|info| info.kind == kind)
    }

    /// The annotations of the dialects that bear on how a policy is rendered.
    pub fn annotations(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().flat_map(|each| each.annotations()).copied()
    }
}

impl std::fmt::Debug for Dialects {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.kinds().map(|info| info.kind.name())).finish()
    }
}

static TEMPLATE: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/policytemplates.stile.dev.yaml"));
/// Both kinds of instance have this spec.
static INSTANCE: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/clustertemplatepolicies.stile.dev.yaml"));
static WAIVER: SpecSchema = SpecSchema::in_crd(include_str!("../../../crds/policywaivers.stile.dev.yaml"));

static OWN_KINDS: [KindInfo; 4] = [
    KindInfo::new(PolicyKind::POLICY_TEMPLATE, &TEMPLATE),
    KindInfo::new(PolicyKind::CLUSTER_TEMPLATE_POLICY, &INSTANCE),
    KindInfo::new(PolicyKind::TEMPLATE_POLICY, &INSTANCE),
    KindInfo::new(PolicyKind::POLICY_WAIVER, &WAIVER),
];

/// Reads the schemas of these kinds now. Otherwise a replica would take up the first policy of a kind later than the
/// one that validated it.
pub fn prepare(kinds: &[PolicyKind]) {
    for info in Dialects::ALL.kinds().filter(|info| kinds.contains(&info.kind)) {
        info.schema.get();
    }
}

/// All that can change in a stored policy and bears on how it loads: its spec and some annotations.
pub fn meaningful_parts(object: &Value) -> (Option<&Value>, Vec<(&String, &Value)>) {
    let is_read =
        |key: &str| key.starts_with(ANNOTATION_PREFIX) || Dialects::ALL.annotations().any(|own| own == key);
    (object.get("spec"), annotations(object).filter(|(key, _)| is_read(key)).collect())
}
