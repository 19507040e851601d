//! The engines whose policies Stile runs.

use super::PolicyKind;

/// The kinds of policy of one other engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dialect {
    /// KubeMod's.
    KubeMod,
    /// kinitiras's.
    Kinitiras,
    /// Kyverno's.
    Kyverno,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 3] = [Self::KubeMod, Self::Kinitiras, Self::Kyverno];

    /// Its name in flags, logs and metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::KubeMod => "kubemod",
            Self::Kinitiras => "kinitiras",
            Self::Kyverno => "kyverno",
        }
    }
}

impl PolicyKind {
    /// The dialect that it belongs to. Stile's own kinds have none.
    pub fn dialect(self) -> Option<Dialect> {
        match self {
            Self::ModRule => Some(Dialect::KubeMod),
            Self::ClusterOverridePolicy | Self::OverridePolicy | Self::ClusterValidatePolicy => {
                Some(Dialect::Kinitiras)
            }
            Self::ClusterPolicy | Self::Policy | Self::PolicyException => Some(Dialect::Kyverno),
            Self::PolicyTemplate
            | Self::ClusterTemplatePolicy
            | Self::TemplatePolicy
            | Self::PolicyWaiver => None,
        }
    }
}
