//! Looks the names and types of a program up in Kubernetes' schema.

use std::collections::{HashSet, VecDeque};

use stile_api::schema::{Schema, Type};
use stile_cue::outline::Sort;
use stile_dialect::lints::{may_have, resource_meant_by};
use stile_dialect::suggestion;
use stile_engine::model::Code;
use stile_lang::{SourceDiagnostic, Span, nearest};

use super::{Linter, MAX_FINDINGS, Path};

/// What a field is in each of the kinds that have it. A program may be right for any one of them.
#[derive(Clone)]
pub(super) struct Schemas(pub(super) Vec<&'static Schema>);

impl Schemas {
    pub(super) fn of(all: impl IntoIterator<Item = &'static Schema>) -> Self {
        let mut seen = HashSet::new();
        let mut distinct: Vec<_> =
            all.into_iter().filter(|it| seen.insert(std::ptr::from_ref(*it))).collect();
        if distinct.is_empty() {
            distinct.push(Schema::unknown());
        }
        Self(distinct)
    }

    /// A list of strings.
    pub(super) fn strings() -> Self {
        Self::of([Schema::object_meta().member("finalizers")])
    }

    /// Whether a test holds for a field in each kind that may have it.
    pub(super) fn all_with(&self, name: &str, test: impl Fn(&Schema, &str) -> bool) -> bool {
        self.0.iter().all(|schema| test(schema, name) || !name.is_empty() && !may_have(schema, name))
    }

    /// Whether this is the struct of this name in any kind.
    fn may_be(&self, name: &str) -> bool {
        self.0.iter().any(|schema| schema.struct_name() == Some(name))
    }

    /// The field of this name, if any kind may have it.
    pub(super) fn member(&self, name: &str) -> Option<Self> {
        let found: Vec<_> =
            self.0.iter().filter(|schema| may_have(schema, name)).map(|schema| schema.member(name)).collect();
        (!found.is_empty()).then(|| Self::of(found))
    }

    /// Any item of a list, or any value of a map. Of any member of a struct nothing is known.
    pub(super) fn elements(&self) -> Self {
        Self::of(self.0.iter().map(|schema| schema.child("")))
    }

    /// Whether the field is of this type in every kind.
    pub(super) fn are(&self, type_: Type) -> bool {
        self.0.iter().all(|schema| schema.type_() == type_)
    }

    /// Whether the field may be of this sort in some kind.
    pub(super) fn take(&self, sort: Sort) -> bool {
        self.0.iter().any(|schema| match (schema.type_(), sort) {
            (Type::Any, _) | (_, Sort::Any) => true,
            (Type::IntOrString | Type::Quantity, Sort::Text | Sort::Number) => true,
            (Type::Number | Type::Quantity, Sort::Float) => true,
            (Type::Int32 | Type::Int64 | Type::Number, Sort::Number) => true,
            (Type::Boolean, Sort::Bool) | (Type::List, Sort::List) => true,
            (Type::Map | Type::Struct, Sort::Struct) => true,
            (_, sort) => sort == Sort::Text && schema.takes_only_string(),
        })
    }

    /// What the field takes, in words.
    pub(super) fn wanted(&self) -> &'static str {
        match self.0.first().map_or(Type::Any, |schema| schema.type_()) {
            Type::String | Type::Bytes | Type::Time => "a string",
            Type::Int32 | Type::Int64 => "a whole number",
            Type::Number => "a number",
            Type::Boolean => "true or false",
            Type::IntOrString => "a whole number or a string",
            Type::Quantity => "a quantity",
            Type::Struct | Type::Map => "a struct",
            Type::List => "a list",
            Type::Any => "any value",
        }
    }

    /// The shortest way to a field of this name further down.
    fn way_to(&self, name: &str) -> Option<String> {
        let mut queue: VecDeque<_> = self.0.iter().map(|schema| (String::new(), *schema)).collect();
        let mut seen = HashSet::new();
        while let Some((way, schema)) = queue.pop_front() {
            // What a controller reports is no place for a rule that has strayed.
            for (own, member) in schema.members().filter(|(own, _)| *own != "status") {
                if own == name {
                    return Some(way + own);
                }
                let (step, inner) =
                    if member.type_() == Type::List { ("[*].", member.items()) } else { (".", member) };
                if inner.struct_name().is_some_and(|name| seen.insert(name)) {
                    queue.push_back((format!("{way}{own}{step}"), inner));
                }
            }
        }
        None
    }
}

impl Linter<'_> {
    /// Checks a name at `path` that the schema takes, but that a real object may never have. `is_seen` tells that the
    /// program looks for the field, and does not write it.
    pub(super) fn check_name(
        &mut self,
        schemas: &Schemas,
        path: Path<'_>,
        name: &str,
        span: Span,
        is_seen: bool,
    ) {
        if is_seen && name == "stringData" && schemas.may_be("core.v1.Secret") {
            let advice = "the API server has merged it into `data`, in base64, before any policy runs";
            self.warn(Code::NoEffect, span, format!("no Secret comes with `stringData`: {advice}"));
        }
        if let Path::Member(_, map) = path
            && schemas.elements().are(Type::Quantity)
            && let Some(meant) = resource_meant_by(map, name)
        {
            let advice = "Any other needs its domain, as in nvidia.com/gpu";
            self.error(span, format!("{path} has no resource `{name}`; did you mean `{meant}`? {advice}"));
        }
    }

    /// Reports a name that no kind has at `path`. A newer cluster may have it, so it is an error only if another field
    /// seems to be meant. `unchecked` is the way to write it that is not looked up.
    pub(super) fn unknown_field(
        &mut self,
        schemas: &Schemas,
        path: Path<'_>,
        name: &str,
        span: Span,
        unchecked: &str,
    ) {
        // The search for what is meant takes far longer than meeting the name did.
        if self.latent.len().max(self.findings.warnings.len()) >= MAX_FINDINGS
            || [true, false].into_iter().any(|is_error| self.reported.contains(&(span.start, is_error)))
        {
            return;
        }
        if !schemas.take(Sort::Struct) {
            return self.error(span, format!("{path} is {}, and has no field `{name}`", schemas.wanted()));
        }
        if matches!(name, "template" | "jobTemplate") && schemas.may_be("core.v1.PodSpec") {
            let advice = "a controller's pod template is seen as a Pod, so write the Pod's own path, as in `spec.containers`";
            return self.error(span, format!("{path} has no field `{name}`: {advice}"));
        }
        let names = schemas.0.iter().flat_map(|schema| schema.members()).map(|(name, _)| name);
        if schemas.may_be("meta.v1.LabelSelector") || schemas.may_be("meta.v1.LabelSelectorRequirement") {
            return self.error(span, format!("{path} has no field `{name}`{}", suggestion(name, names)));
        }
        let newer = format!("If your cluster has it, write `{unchecked}`");
        match nearest(name, names).map(str::to_owned).or_else(|| schemas.way_to(name)) {
            Some(meant) => {
                let error = format!("{path} has no field `{name}`; did you mean `{meant}`? {newer}");
                self.latent.push(self.template.compiled.diagnostic(&SourceDiagnostic::at(span, error)));
                self.reported.insert((span.start, true));
            }
            None => {
                let kinds = self.template.kinds.written.join(", ");
                self.warn(Code::Doubtful, span, format!("{path} has no field `{name}` in {kinds}. {newer}"));
            }
        }
    }
}
