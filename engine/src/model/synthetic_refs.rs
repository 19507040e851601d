//! KubeMod's `syntheticRefs`: related objects that rules see as a part of the object. They keep what one policy
//! writes into them for the next, which is why the engine holds them.

/// The top-level key under which rules see the related objects. It hides a field of that name in the object.
pub const SYNTHETIC_REFS: &str = "syntheticRefs";

/// The annotation that names a Pod's Node.
pub const NODE_NAME_ANNOTATION: &str = "ref.kubemod.io/nodename";

/// The annotation with which a Pod asks, by the value `true`, to be given its Node's name when it is bound.
pub const INJECT_NODE_ANNOTATION: &str = "ref.kubemod.io/inject-node-ref";

/// Some of the related objects. Each is looked up only for a rule that may read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SyntheticRefs {
    /// The Namespace that the object is in.
    pub namespace: bool,
    /// For a Pod, the Node that [`NODE_NAME_ANNOTATION`] names.
    pub node: bool,
}

impl SyntheticRefs {
    pub(crate) const NAMESPACE: &str = "namespace";
    pub(crate) const NODE: &str = "node";

    /// The objects for whose keys under [`SYNTHETIC_REFS`] a test holds.
    pub fn for_which(holds: impl Fn(&str) -> bool) -> Self {
        Self { namespace: holds(Self::NAMESPACE), node: holds(Self::NODE) }
    }

    /// Adds the objects of `other`.
    pub fn include(&mut self, other: Self) {
        self.namespace |= other.namespace;
        self.node |= other.node;
    }
}
