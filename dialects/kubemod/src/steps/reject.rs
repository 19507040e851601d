//! The denial of a ModRule of type Reject.

use serde_json::{Value, json};
use stile_engine::model::{SYNTHETIC_REFS, SyntheticRefs};
use stile_engine::step::{
    Call, Compiled, Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop,
};
use stile_gotemplate::{Context, Environment, Field, Template};

use super::{NAMESPACE, TARGET, compile_template};
use crate::normalized::Reject;

struct RejectStep {
    message: Option<Compiled<Template>>,
    /// The related objects that the message reads.
    refs: SyntheticRefs,
}

impl NormalizedStep for Reject {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let Some(source) = &self.message else {
            return Some(Box::new(RejectStep { message: None, refs: SyntheticRefs::default() }));
        };
        let (message, usage) = compiler.recording(|compiler| compile_template(source, None, compiler));
        compiler.usage.include_incidental(&usage);
        let message = message?;
        let refs = SyntheticRefs::for_which(|name| message.program.may_read(&[TARGET, SYNTHETIC_REFS, name]));
        compiler.usage.synthetic_refs.include(refs);
        Some(Box::new(RejectStep { message: Some(message), refs }))
    }

    fn to_json(&self) -> Value {
        json!({"deny": self})
    }
}

impl Step for RejectStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let Some(message) = &self.message else { return Ok(Outcome::Deny(None)) };
        context.attach(self.refs)?;
        let Call { request, now, budget, .. } = context.call;
        let namespace = request.object_namespace().unwrap_or_default();
        let fields = [(TARGET, Field::Json(context.object())), (NAMESPACE, Field::Text(namespace))];
        let text = message.program.render(Context::Record(&fields), &Environment { now }, budget);
        Ok(Outcome::Deny(Some(text.map_err(|error| message.diagnostic(&error))?)))
    }

    fn field(&self) -> Option<&str> {
        self.message.as_ref().map(|message| message.source.field.as_str())
    }

    fn properties(&self) -> Properties {
        Properties { only_denies: true, ..Properties::default() }
    }
}
