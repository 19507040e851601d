//! Checks by pattern and by condition, with variables.

use std::borrow::Cow;
use std::ops::ControlFlow;

use serde_json::Value;
use stile_api::normalized::{self, Inspection, Operation, Policy};

use super::block::{Block, Body, Loop};
use super::criteria::Criteria;
use super::prepared::Prepared;
use super::{CheckStep, Test, Verdict};
use crate::Problem;
use crate::compiler::Compiler;
use crate::facts::{Facts, Setting, Stop};
use crate::pattern::{Outcome, Pattern};
use crate::policy::CompiledRule;
use crate::session::Session;
use crate::trace::Mismatch;
use crate::variables::{self, Names, Scope, Text, Tree, Values};

pub(crate) struct InspectStep {
    block: Block<Demand>,
    message: Option<(Text, String)>,
    tolerates_old_failures: bool,
    enforces_where: Vec<(Test, bool)>,
    enforces: bool,
    warns: bool,
}

enum Demand {
    Pattern(Prepared<Pattern>, String),
    AnyPattern(Prepared<Vec<Pattern>>),
    Unless(Criteria),
}

#[derive(PartialEq)]
enum Finding {
    Pass,
    Skip,
    Fail(String),
}

/// One rule, at work on one object.
struct Inspector<'i> {
    step: &'i InspectStep,
    name: &'i str,
}

impl InspectStep {
    pub(super) fn compile(inspection: &Inspection, compiler: &mut Compiler<'_>) -> Option<Self> {
        let enforces_where = compiler.each(&inspection.enforces_where, |(condition, enforces), compiler| {
            Some((Test::compile(condition, compiler)?, *enforces))
        });
        let mut names = Names::new(compiler);
        let block = Block::compile(&inspection.block, &mut names, &mut Demand::compile);
        // The message is filled in where the failure is, which may be inside any of the loops.
        names.is_in_loop = matches!(inspection.block.body, normalized::Body::Loops(_));
        names.bound = (!names.is_in_loop)
            .then(|| inspection.block.bindings.iter().map(|each| each.name.clone()).collect());
        let message = match &inspection.message {
            Some(source) => Some((names.message(source)?, source.text.clone())),
            None => None,
        };
        Some(Self {
            block: block?,
            message,
            tolerates_old_failures: inspection.tolerates_old_failures,
            enforces_where: enforces_where?,
            enforces: inspection.enforces,
            warns: inspection.warns,
        })
    }

    pub(super) async fn run(
        &self,
        session: &mut Session<'_>,
        policy: &Policy,
        rule: &CompiledRule<CheckStep>,
    ) -> Result<Verdict, Problem> {
        let inspector = Inspector { step: self, name: rule.name() };
        let work = session.run_asking(policy, &rule.field, |subject, setting| {
            let facts = Facts::new(setting, subject.root());
            Ok(match inspector.object(&facts)? {
                Finding::Pass => Verdict::Pass,
                Finding::Skip => Verdict::Skip,
                Finding::Fail(message) if !self.is_enforced(&facts)? => {
                    Verdict::Audit { message, warns: self.warns }
                }
                Finding::Fail(_) if inspector.has_failed_before(rule.when.as_ref(), &facts)? => {
                    let mismatch = || Mismatch::new("the old object", "that it fails too", "one that passed");
                    setting.notes.iter().for_each(|notes| notes.overrule(mismatch()));
                    Verdict::Skip
                }
                Finding::Fail(message) => Verdict::Deny(Some(message)),
            })
        });
        work.await
    }

    pub(crate) fn is_enforced(&self, facts: &Facts<'_>) -> Result<bool, Stop> {
        for (test, enforces) in &self.enforces_where {
            if test.holds(facts)? {
                return Ok(*enforces);
            }
        }
        Ok(self.enforces)
    }
}

impl Demand {
    fn compile(demand: &normalized::Demand, names: &mut Names<'_, '_>) -> Option<Self> {
        if let normalized::Demand::Pattern(data) | normalized::Demand::AnyPattern(data) = demand {
            names.compiler.usage.add_mirror(&data.value);
            names
                .compiler
                .errors
                .extend(Pattern::fault(&data.value).map(|fault| Problem::new(&data.field, fault)));
        }
        Some(match demand {
            normalized::Demand::Pattern(data) => Self::Pattern(
                Prepared::new(Tree::compile_mirror(data, names)?, Pattern::new),
                data.field.clone(),
            ),
            normalized::Demand::AnyPattern(data) => {
                Self::AnyPattern(Prepared::new(Tree::compile(data, names)?, patterns))
            }
            normalized::Demand::Unless(criteria) => Self::Unless(Criteria::compile(criteria, names)?),
        })
    }
}

fn patterns(list: &Value) -> Vec<Pattern> {
    list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice).iter().map(Pattern::new).collect()
}

impl Inspector<'_> {
    fn object(&self, facts: &Facts<'_>) -> Result<Finding, Stop> {
        let block = &self.step.block;
        // A pattern has nothing to say about an object that is going.
        let focus = Some(facts.object).filter(|_| facts.operation() != Operation::Delete);
        self.block(block, &Scope::new(facts, &block.bindings, &Values::new(&block.bindings)), focus)
    }

    fn has_failed_before(&self, when: Option<&Test>, facts: &Facts<'_>) -> Result<bool, Stop> {
        let is_tolerable = self.step.tolerates_old_failures && facts.operation() == Operation::Update;
        let Some(object) = is_tolerable.then(|| facts.old_object()).transpose()?.flatten() else {
            return Ok(false);
        };
        let images =
            facts.setting.images.map(|_| variables::images(&facts.setting.request.kind.kind, object));
        let facts = Facts {
            setting: Setting { images: images.as_ref(), ..facts.setting },
            object,
            is_rehearsal: true,
        };
        if !when.map_or(Ok(true), |when| when.holds(&facts))? {
            return Ok(false);
        }
        match self.object(&facts) {
            Err(Stop::Failed(_)) => Ok(false),
            finding => Ok(matches!(finding?, Finding::Fail(_))),
        }
    }

    fn block(
        &self,
        block: &Block<Demand>,
        scope: &Scope<'_>,
        focus: Option<&Value>,
    ) -> Result<Finding, Stop> {
        let loops = match &block.body {
            _ if !block.only_if.hold(scope)? => return Ok(Finding::Skip),
            Body::Step(demand) => return self.demand(demand, scope, focus),
            Body::Loops(loops) => loops,
        };
        let mut finding = Finding::Skip;
        for each in loops {
            match each.list.with_value(scope, |list| self.items(each, &list, scope, focus)) {
                // An object that lacks the list has nothing in it that could fail.
                Err(Stop::Failed(_)) | Ok(Ok(Finding::Skip)) => {}
                Ok(Ok(Finding::Pass)) => finding = Finding::Pass,
                ended => return ended?,
            }
        }
        Ok(finding)
    }

    fn items(
        &self,
        each: &Loop<Demand>,
        list: &stile_jmespath::Value<'_>,
        scope: &Scope<'_>,
        focus: Option<&Value>,
    ) -> Result<Finding, Stop> {
        let mut finding = Finding::Skip;
        let flow = each.each_item(list, scope, |scope, is_last| {
            let item = focused_item(each, scope)?;
            match self.block(&each.block, scope, item.as_deref().or(focus)) {
                Ok(Finding::Pass) => finding = Finding::Pass,
                Ok(Finding::Fail(message)) => return Ok(ControlFlow::Break(message)),
                Ok(Finding::Skip) => {}
                // Existing policies rely on that, for a field that only some items have.
                Err(Stop::Failed(_)) if !is_last => {}
                Err(stop) => return Err(stop),
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(flow
            .break_value()
            .map_or(finding, |message| Finding::Fail(format!("validation failure: {message}"))))
    }

    fn demand(&self, demand: &Demand, scope: &Scope<'_>, focus: Option<&Value>) -> Result<Finding, Stop> {
        let (Setting { budget, notes, .. }, name) = (scope.facts.setting, self.name);
        match (demand, focus) {
            (Demand::Unless(criteria), _) => {
                let Some(reasons) = criteria.reasons(scope)? else { return Ok(Finding::Pass) };
                let mut parts = Vec::from_iter(self.message(scope)?);
                for reason in reasons {
                    parts.extend(unless_failed(reason.string(scope))?);
                }
                parts.retain(|part| !part.is_empty());
                let unexplained = || format!("validation error: rule {name} failed");
                Ok(Finding::Fail(if parts.is_empty() { unexplained() } else { parts.join("; ") }))
            }
            (_, None) => Ok(Finding::Skip),
            (Demand::Pattern(pattern, field), Some(value)) => match pattern
                .get(scope, Pattern::new)?
                .outcome(value, budget, notes)?
            {
                Outcome::Pass => Ok(Finding::Pass),
                Outcome::Skip => Ok(Finding::Skip),
                Outcome::Fail(path) => self.mismatch(&format!("rule {name} failed at path {path}"), scope),
                Outcome::Unclear(path) => Err(Stop::failed(
                    field,
                    format!("fails at {path}, and a key that one of its anchors names is missing"),
                )),
            },
            (Demand::AnyPattern(list), Some(value)) => {
                let (list, mut failures) = (list.get(scope, patterns)?, Vec::new());
                for (position, pattern) in list.iter().enumerate() {
                    match pattern.outcome(value, budget, notes)? {
                        Outcome::Pass => return Ok(Finding::Pass),
                        Outcome::Skip => {}
                        Outcome::Fail(path) | Outcome::Unclear(path) => {
                            failures.push(format!("rule {name}[{position}] failed at path {path}"));
                        }
                    }
                }
                if failures.is_empty() {
                    Ok(Finding::Skip)
                } else {
                    self.mismatch(&failures.join(" "), scope)
                }
            }
        }
    }

    fn mismatch(&self, places: &str, scope: &Scope<'_>) -> Result<Finding, Stop> {
        let sentence = self
            .message(scope)?
            .map(|message| format!("{}. ", message.strip_suffix('.').unwrap_or(&message)));
        Ok(Finding::Fail(format!("validation error: {}{places}", sentence.unwrap_or_default())))
    }

    /// A message that cannot be filled in stands as it was written, and the failure with it.
    fn message(&self, scope: &Scope<'_>) -> Result<Option<String>, Stop> {
        let Some((text, written)) = &self.step.message else { return Ok(None) };
        Ok(Some(unless_failed(text.string(scope))?.unwrap_or_else(|| written.clone())))
    }
}

fn unless_failed(text: Result<String, Stop>) -> Result<Option<String>, Stop> {
    match text {
        Err(Stop::Failed(_) | Stop::Unanswered(_)) => Ok(None),
        text => text.map(Some),
    }
}

/// The loop's item, if patterns are to be matched against it.
fn focused_item<'s>(each: &Loop<Demand>, scope: &Scope<'s>) -> Result<Option<Cow<'s, Value>>, Stop> {
    let field = scope.facts.setting.rule;
    let Some(element) = scope.element.filter(|_| each.is_focused != Some(false)) else { return Ok(None) };
    let item = match element.value.as_json() {
        Some(item) => Cow::Borrowed(item),
        None => Cow::Owned(
            element.value.to_json(scope.facts.setting.budget).map_err(|error| Stop::failed(field, error))?,
        ),
    };
    if !item.is_object() && each.is_focused == Some(true) {
        return Err(Stop::failed(field, "elementScope is true, but an item of the list is not a map"));
    }
    Ok(Some(item).filter(|item| item.is_object()))
}
