//! One object, from its JSON to what runs.

use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::{PolicyKind, Role};
use stile_dialect::schema::{self, typed};
use stile_dialect::{Findings, Header, LoadContext, Settings, drop_consequences, global_context};
use stile_engine::model::Diagnostic;
use stile_engine::policy::CompiledWaiver;
use stile_lang::tally;

use crate::render::render_and_compile;
use crate::{
    Allowance, Cost, Dialects, Invalid, Loaded, PlaceholderSource, Templates, hidden_errors, rendered_rules,
    selection, template, waiver,
};

/// All that loading an object depends on, apart from the object.
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    /// The dialects that can be read.
    pub dialects: Dialects,
    /// The administrator's choices.
    pub settings: &'a Settings,
    /// The templates that instances can name.
    pub templates: &'a Templates,
}

impl<'a> Loader<'a> {
    /// A loader for every dialect.
    pub fn new(settings: &'a Settings, templates: &'a Templates) -> Self {
        Self { dialects: Dialects::ALL, settings, templates }
    }

    /// Validates, renders and compiles one object. One of a namespaced kind must have its namespace, and is loaded as
    /// if it were alone there.
    pub fn load(self, kind: PolicyKind, object: &Value) -> Result<Loaded, Invalid> {
        Allowance::default().load(kind, object, self)
    }

    /// Loads an object, with no regard to the memory that it takes.
    pub(crate) fn load_unmetered(self, kind: PolicyKind, object: &Value) -> Result<Loaded, Invalid> {
        let Self { dialects, settings, .. } = self;
        let Some(info) = dialects.info(kind) else {
            let error = Diagnostic::new("kind", format!("no interrupter reads a {}", kind.name()));
            return Err(Invalid::new(
                kind,
                object,
                vec![error],
                PlaceholderSource::new(dialects, None, Vec::new()),
            ));
        };
        let findings = &mut Findings::default();
        let header = &Header::read(info, object, findings);
        let spec = schema::conform(info, object, findings);
        let context = &mut LoadContext { header, object, settings, findings };
        let (mut rendered, mut selections, mut waiver, mut template) = (Vec::new(), Vec::new(), None, None);
        let mut global_entry = None;
        match (kind.0.role, dialects.interrupter(kind)) {
            (Role::Policy | Role::Bindable, _) => {
                let faulty = spec.as_ref().filter(|_| !context.findings.errors.is_empty()).cloned();
                rendered.extend(render_and_compile(dialects, spec, context));
                if let Some(spec) = faulty {
                    hidden_errors::find_hidden_errors(dialects, spec, context);
                }
                if kind.is_built_in() {
                    // It is only checked. Its rules are its bindings', and the API server needs no placeholder.
                    rendered.clear();
                } else if !findings.errors.is_empty() {
                    selections.push(selection::of(dialects, header, object));
                }
            }
            // It gets its rules when it is joined with its policy.
            (Role::Binding, _) => {}
            (Role::Instance, _) => {
                let narrowed = template::narrowed(header, spec.as_ref(), findings);
                let header = narrowed.as_ref().unwrap_or(header);
                match template::render(header, spec, self, findings).filter(|_| narrowed.is_some()) {
                    Some(policies) => (rendered, selections) = policies.into_iter().unzip(),
                    None => selections = selection::recorded(object, &header.match_),
                }
            }
            (Role::Template, _) => {
                template = spec.and_then(|spec| {
                    template::compile(&header.id.name, typed(spec, findings)?, dialects, findings)
                });
            }
            (Role::Data, _) => global_entry = spec.and_then(|spec| global_context::render(spec, context)),
            (Role::Waiver, Some((_, interrupter))) => {
                waiver = spec.and_then(|spec| interrupter.render_waiver(spec, context))
            }
            (Role::Waiver, None) => {
                waiver = spec
                    .and_then(|spec| Some(waiver::render(header, typed(spec, findings)?, dialects, findings)))
            }
        }
        let waived = waiver.iter().flat_map(|waiver| &waiver.waives);
        let halted = waived.filter(|it| it.kind.is_scheduled()).cloned().collect();
        let waiver = waiver.and_then(|waiver| {
            CompiledWaiver::compile(waiver).map_err(|errors| findings.errors.extend(errors)).ok()
        });

        let Findings { mut errors, mut warnings } = std::mem::take(findings);
        drop_consequences(&mut errors);
        errors.dedup();
        warnings.dedup();
        if !errors.is_empty() {
            let mut source = PlaceholderSource::new(dialects, Some(header.clone()), selections);
            source.halted = halted;
            source.awaits_template = kind.is_instance()
                && !tally::is_spent()
                && template::awaits_template(object, &errors, self.templates);
            // It was admitted with only a warning, so it must not begin by refusing all that it selects.
            if source.awaits_template && !template::has_been_valid(object) {
                source.selections.clear();
            }
            return Err(Invalid::new(kind, object, errors, source));
        }
        Ok(Loaded {
            id: header.id.clone(),
            policies: rendered.into_iter().flatten().map(Arc::new).collect(),
            waiver: waiver.map(Arc::new),
            template: template.map(Arc::new),
            global_entry: global_entry.map(Arc::new),
            warnings,
            selection: kind.is_instance().then(|| Value::from(selections).to_string()),
            autogen: rendered_rules::autogen(dialects, kind, object),
            depends_on: template::dependencies(kind, object),
            cost: Cost::Fits(0),
        })
    }
}
