//! Compiles the predicates in a condition, and works out what the condition reads.

use stile_lang::tally;

use super::{Attribute, CompiledCondition, Condition};
use crate::model::{Input, LookedUp};
use crate::step::Compiler;

impl Condition {
    /// The condition, ready to be tested. Where it gives none, it has recorded an error.
    pub fn compile(&self, compiler: &mut Compiler) -> Option<CompiledCondition> {
        self.note_reads(compiler);
        Some(match self {
            Self::All(parts) => Condition::All(compiler.each(parts, Self::compile)?),
            Self::Any(parts) => Condition::Any(compiler.each(parts, Self::compile)?),
            Self::Not(inner) => Condition::Not(inner.compile(compiler)?.into()),
            Self::Unless(inner) => {
                Condition::Unless(compiler.recording(|compiler| inner.compile(compiler)).0?.into())
            }
            Self::OfNamespace(inner) => Condition::OfNamespace(inner.compile(compiler)?.into()),
            Self::Custom(predicate) => {
                let compiled = predicate.compile(compiler)?;
                tally::add(size_of_val(&**predicate) + size_of_val(&*compiled));
                Condition::Custom(compiled)
            }
            Self::Kind { api_version, kind } => {
                Condition::Kind { api_version: api_version.clone(), kind: kind.clone() }
            }
            Self::Namespace(name) => Condition::Namespace(name.clone()),
            Self::Labels(tests) => Condition::Labels(tests.clone()),
            Self::Resources(resources) => Condition::Resources(resources.clone()),
            Self::Operations(operations) => Condition::Operations(operations.clone()),
            Self::Glob(attribute, wildcards) => Condition::Glob(*attribute, wildcards.clone()),
            Self::LabelGlob(key, value) => Condition::LabelGlob(key.clone(), value.clone()),
            Self::AnnotationGlob(key, value) => Condition::AnnotationGlob(key.clone(), value.clone()),
            Self::NoUser => Condition::NoUser,
            Self::Field { path, one_of } => Condition::Field { path: path.clone(), one_of: one_of.clone() },
        })
    }

    /// Notes what the condition reads by itself. Its parts and its predicates note their own.
    fn note_reads(&self, compiler: &mut Compiler) {
        let Compiler { usage, looked_up, .. } = compiler;
        match self {
            Self::Labels(_) | Self::LabelGlob(..) => usage.add(Input::Object, ["metadata", "labels"]),
            Self::AnnotationGlob(..) => usage.add(Input::Object, ["metadata", "annotations"]),
            Self::Glob(Attribute::Name | Attribute::Namespace, _) => {
                usage.add(Input::Object, ["metadata", "name"]);
                usage.add(Input::Object, ["metadata", "generateName"]);
            }
            Self::Glob(Attribute::OwnerKind, _) => usage.add(Input::Object, ["metadata", "ownerReferences"]),
            Self::Glob(Attribute::User | Attribute::Group, _) | Self::NoUser => {
                usage.add_whole(Input::Requester)
            }
            Self::Glob(Attribute::Role | Attribute::ClusterRole, _) => {
                usage.add_whole(Input::Requester);
                looked_up.insert(LookedUp::Roles);
            }
            Self::Operations(_) => usage.add_whole(Input::Operation),
            Self::Field { path, .. } => usage.add(Input::Object, path),
            Self::OfNamespace(_) => _ = looked_up.insert(LookedUp::Namespace),
            _ => {}
        }
    }
}
