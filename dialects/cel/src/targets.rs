//! Runs the mutations of a MutatingPolicy on stored objects.

use std::collections::HashSet;

use serde_json::{Value, json};
use stile_api::kinds::split_api_version;
use stile_engine::model::{
    Address, Collection, Input, LabelTest, LookedUp, Lookup, Operation, Tenancy, items, member,
};
use stile_engine::step::{
    Compiler, Intents, NormalizedStep, Outcome, Step, StepContext, Stop, View, each_gathering,
};

use crate::normalized::{TargetMutations, TargetResource, Targets};
use crate::programs::{Expression, Loader, Runtime, typed_items};

const FIELD: &str = "spec.targetMatchConstraints";
const NAMESPACES: Collection<'static> = Collection { api_version: "v1", plural: "namespaces", namespace: "" };

struct CompiledTargetMutations {
    targets: Targets,
    /// The expression of the targets, if they have one.
    expression: Option<(Runtime, Expression)>,
    mutations: Box<dyn Step>,
}

impl NormalizedStep for TargetMutations {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let mutations = self.mutations.compile(compiler)?;
        let mut expression = None;
        match &self.targets {
            Targets::Trigger => compiler.usage.add_whole(Input::Object),
            Targets::Expression(source) => {
                let loader = Loader::new(&self.mutations.preamble.environment, compiler);
                let compiled = loader.expression(source, compiler);
                expression = Some((loader.finish(compiler)?, compiled?));
            }
            Targets::Listed { included, namespace_labels, .. } => {
                let lists =
                    included.iter().filter_map(|it| it.collection(LookedUp::VARIABLE).list(None, &[]).ok());
                compiler
                    .looked_up
                    .extend(lists.map(|call| LookedUp::Path { outline: call.path.0, is_post: false }));
                compiler.looked_up.extend((!namespace_labels.is_empty()).then_some(LookedUp::Namespace));
            }
        }
        Some(Box::new(CompiledTargetMutations { targets: self.targets.clone(), expression, mutations }))
    }

    fn to_json(&self) -> Value {
        json!({"cel": self})
    }
}

impl Step for CompiledTargetMutations {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let mutate = |copy: &mut StepContext<'_, '_>| {
            // A DELETE has no `object`, but its targets do.
            if copy.call.operation == Operation::Delete {
                copy.call.operation = Operation::Update;
            }
            self.mutations.run(copy).map(drop)
        };
        let mut intents = Intents::default();
        let _ = each_gathering(self.find(&context.view())?, |target| {
            intents.part(|intents| context.change(&target, "", mutate).map(|it| intents.wanted.extend(it)))
        })?;
        Ok(context.want_all(intents))
    }
}

impl CompiledTargetMutations {
    fn find(&self, view: &View<'_>) -> Result<Vec<Value>, Stop> {
        if let Some((runtime, expression)) = &self.expression {
            return runtime.within(*view, &Value::Null, |scope| scope.stored_objects(expression));
        }
        let Targets::Listed { included, excluded, labels, namespace_labels } = &self.targets else {
            return Ok(vec![view.object.clone()]);
        };
        let (namespaces, mut found) = (selected_namespaces(namespace_labels, view)?, Vec::new());
        let is_selected = |object: &Value| match (Address::of(object), &namespaces) {
            (_, None) => true,
            (Address { api_version: "v1", kind: "Namespace", name, .. }, Some(names)) => names.contains(name),
            (Address { namespace, .. }, Some(names)) => namespace.is_empty() || names.contains(namespace),
        };
        for resource in included {
            let call = resource
                .collection(own_namespace(view))
                .list(None, labels)
                .map_err(|it| Stop::failed(FIELD, it))?;
            let list = view.answer(Lookup::Cluster(call), FIELD)?;
            let list =
                list.ok_or_else(|| Stop::failed(FIELD, format!("the cluster has no {}", resource.plural)))?;
            view.call.budget.scan(stile_lang::footprint(list))?;
            view.call
                .budget
                .steps(items(member(list, "items")).len() * (1 + resource.names.len() + excluded.len()))?;
            found.extend(typed_items(list).filter(|it| {
                resource.has(resource, it)
                    && is_selected(it)
                    && !excluded.iter().any(|other| other.has(resource, it))
            }));
        }
        Ok(found)
    }
}

impl TargetResource {
    fn collection<'a>(&'a self, namespace: &'a str) -> Collection<'a> {
        Collection { api_version: &self.api_version, plural: &self.plural, namespace }
    }

    /// Whether this covers an object that was listed for `listed`, in whichever version.
    fn has(&self, listed: &Self, object: &Value) -> bool {
        let Address { namespace, name, .. } = Address::of(object);
        let [own_group, group] = [self, listed].map(|it| split_api_version(&it.api_version).0);
        [(own_group, group), (&self.plural, &listed.plural)].iter().all(|(own, it)| *own == "*" || own == it)
            && (self.names.is_empty() || self.names.iter().any(|own| own == name))
            && self.is_namespaced.is_none_or(|wanted| wanted != namespace.is_empty())
    }
}

/// A tenant's namespace, and for any other policy the empty name, which stands for all.
fn own_namespace<'f>(view: &View<'f>) -> &'f str {
    match view.call.tenancy() {
        Tenancy::Namespace(own) => own,
        Tenancy::Cluster => "",
    }
}

/// The names of the Namespaces whose labels pass the tests, or none if there are no tests.
fn selected_namespaces<'f>(tests: &[LabelTest], view: &View<'f>) -> Result<Option<HashSet<&'f str>>, Stop> {
    if tests.is_empty() {
        return Ok(None);
    }
    let own = own_namespace(view);
    let call = if own.is_empty() { NAMESPACES.list(None, tests) } else { NAMESPACES.get(own) };
    let reply = view.answer(Lookup::Cluster(call.map_err(|it| Stop::failed(FIELD, it))?), FIELD)?;
    let objects = reply
        .into_iter()
        .flat_map(|it| if own.is_empty() { items(member(it, "items")) } else { std::slice::from_ref(&**it) });
    Ok(Some(
        objects
            .filter(|it| tests.iter().all(|test| test.passes(it)))
            .map(|it| Address::of(it).name)
            .collect(),
    ))
}
