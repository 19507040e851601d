//! The steps of rules, compiled. Each runs under the meter, and stops for any look-up that it needs.

mod block;
mod comparison;
mod condition;
mod criteria;
mod cue;
mod cue_http;
mod culprit;
mod differences;
mod edits;
mod gathering;
mod inspect;
mod json_patch;
mod operations;
mod prepared;
mod reference;
mod relation;
mod rewrite;
mod shifts;
pub(crate) mod unknown_namespace;

use stile_api::normalized::{Check, Mutation, PatchOptions, Policy};
use stile_gotemplate::{Environment, Field, Template};

use crate::Problem;
use crate::compiler::{Compiled, Compiler, Needs};
use crate::mirror::Replay;
use crate::policy::CompiledRule;
use crate::session::{Session, attach};
use comparison::ComparisonStep;
pub(crate) use condition::Test;
use cue::CueStep;
use edits::EditsStep;
use inspect::InspectStep;
use json_patch::PatchStep;
pub(crate) use reference::note_reference;
use rewrite::RewriteStep;

/// The fields that every Go template can read.
pub(crate) const TARGET: &str = "Target";
const NAMESPACE: &str = "Namespace";

pub(crate) enum MutationStep {
    Patch(PatchStep),
    Cue(Box<CueStep>, PatchOptions),
    Edits(EditsStep),
    Rewrite(Box<RewriteStep>),
}

impl MutationStep {
    pub(crate) fn compile(step: &Mutation, compiler: &mut Compiler<'_>) -> Option<Self> {
        Some(match step {
            Mutation::Patch { operations, options } => {
                Self::Patch(PatchStep::compile(operations, *options, compiler)?)
            }
            Mutation::CuePatch { program, options } => {
                Self::Cue(CueStep::compile(program, cue::PATCHES, compiler)?.into(), *options)
            }
            Mutation::Edits { field, edits } => Self::Edits(EditsStep::compile(field, edits, compiler)?),
            Mutation::Rewrite(rewrite) => Self::Rewrite(RewriteStep::compile(rewrite, compiler)?.into()),
        })
    }

    pub(crate) fn needs(&self) -> Needs {
        match self {
            Self::Patch(step) => step.needs,
            Self::Cue(..) | Self::Edits(_) | Self::Rewrite(_) => Needs::default(),
        }
    }

    /// A merge says what a list is to be, so only a JSON patch can add to one by mistake.
    pub(crate) fn has_json_patch(&self) -> bool {
        match self {
            Self::Patch(_) | Self::Cue(..) => true,
            Self::Edits(_) => false,
            Self::Rewrite(step) => step.has_json_patch(),
        }
    }

    /// Whether it may find the items that it works on by what they are, and not by a fixed index.
    pub(crate) fn seeks_items(&self) -> bool {
        match self {
            Self::Patch(step) => step.has_selection(),
            Self::Cue(..) | Self::Edits(_) => true,
            Self::Rewrite(step) => step.has_loops() || !step.has_json_patch(),
        }
    }

    pub(crate) fn may_change_attachments(&self) -> bool {
        matches!(self, Self::Patch(step) if step.may_change_attachments)
    }

    /// Changes the object. With `replay`, it also keeps the edits for the mirror.
    pub(crate) async fn run(
        &self,
        session: &mut Session<'_>,
        policy: &Policy,
        rule: &str,
        replay: Option<&mut Replay>,
    ) -> Result<(), Problem> {
        match self {
            Self::Patch(step) => step.run(session, policy, rule, replay).await,
            Self::Cue(step, options) => step.patch(session, policy, *options).await,
            Self::Edits(step) => step.run(session, policy).await,
            Self::Rewrite(step) => step.run(session, policy, rule).await,
        }
    }
}

pub(crate) enum CheckStep {
    Deny(Option<Box<Compiled<Template>>>, Needs),
    Cue(Box<CueStep>),
    Compare(Box<ComparisonStep>),
    Inspect(Box<InspectStep>),
    Fail { message: String, replaces_a_mutation: bool },
}

pub(crate) enum Verdict {
    Pass,
    /// The rule is not for this object after all.
    Skip,
    /// A failure that is only recorded.
    Audit {
        message: String,
        warns: bool,
    },
    Deny(Option<String>),
    /// A denial whose message could not be rendered.
    DenyUnexplained(Problem),
}

impl CheckStep {
    pub(crate) fn compile(step: &Check, compiler: &mut Compiler<'_>) -> Option<Self> {
        Some(match step {
            Check::Deny { message: None } => Self::Deny(None, Needs::default()),
            Check::Deny { message: Some(source) } => {
                let (message, usage) = compiler.recording(|compiler| compiler.template(source, None));
                compiler.usage.include_incidental(&usage);
                let message = message?;
                let needs = compiler.needs(|key, name| message.program.may_read(&[TARGET, key, name]));
                Self::Deny(Some(message.into()), needs)
            }
            Check::Cue { program } => Self::Cue(CueStep::compile(program, cue::VALIDATE, compiler)?.into()),
            Check::Compare(comparison) => {
                Self::Compare(ComparisonStep::compile(comparison, compiler)?.into())
            }
            Check::Inspect(inspection) => Self::Inspect(InspectStep::compile(inspection, compiler)?.into()),
            Check::Fail { message, replaces_a_mutation } => {
                Self::Fail { message: message.clone(), replaces_a_mutation: *replaces_a_mutation }
            }
        })
    }

    /// Warns of what takes the whole rule to tell.
    pub(crate) fn warn_of_rule(&self, rule: &stile_api::normalized::Rule, compiler: &mut Compiler<'_>) {
        if matches!(self, Self::Inspect(step) if step.denies_more_updates) {
            differences::of_update_rule(rule, compiler);
        }
    }

    /// Whether it is a lock, which denies every update that its rule's conditions let through to it.
    pub(crate) fn denies_the_update(&self) -> bool {
        matches!(self, Self::Inspect(step) if !step.tests_content)
    }

    /// Whether it can tell the violations of an update from those of the stored object.
    pub(crate) fn tells_violations_apart(&self) -> bool {
        matches!(self, Self::Inspect(step) if step.tests_content)
    }

    pub(crate) fn needs(&self) -> Needs {
        match self {
            Self::Deny(_, needs) => *needs,
            Self::Cue(_) | Self::Compare(_) | Self::Inspect(_) | Self::Fail { .. } => Needs::default(),
        }
    }

    pub(crate) async fn run(
        &self,
        session: &mut Session<'_>,
        policy: &Policy,
        rule: &CompiledRule<Self>,
    ) -> Result<Verdict, Problem> {
        match self {
            Self::Deny(None, _) => Ok(Verdict::Deny(None)),
            Self::Deny(Some(message), needs) => {
                Ok(match render_message(message, *needs, session, policy).await {
                    Ok(message) => Verdict::Deny(Some(message)),
                    Err(problem) => Verdict::DenyUnexplained(problem),
                })
            }
            Self::Cue(step) => step.check(session, policy).await,
            Self::Compare(step) => step.run(session, policy).await,
            Self::Inspect(step) => step.run(session, policy, rule).await,
            Self::Fail { message, .. } => Err(Problem::new(&rule.field, message)),
        }
    }
}

async fn render_message(
    message: &Compiled<Template>,
    needs: Needs,
    session: &mut Session<'_>,
    policy: &Policy,
) -> Result<String, Problem> {
    let field = &message.source.field;
    let namespace = session.request.object_namespace().unwrap_or_default();
    let environment = Environment { now: session.context.now };
    let work = session.run_asking(policy, field, |subject, setting| {
        attach(subject, setting, needs, field)?;
        let fields = [(TARGET, Field::Json(subject.root())), (NAMESPACE, Field::Text(namespace))];
        let context = stile_gotemplate::Context::Record(&fields);
        Ok(message
            .program
            .render(context, &environment, setting.budget)
            .map_err(|error| message.problem(&error))?)
    });
    work.await
}
