//! Works out the objects that `generate` makes.

use serde_json::{Value, json};
use stile_engine::model::{Address, Intent, Lookup, ObjectQuery};
use stile_engine::step::{
    Compiler, Intents, NormalizedStep, Outcome, Step, StepContext, Stop, each_gathering,
};
use stile_lang::charge_json;

use super::block::{Block, Body};
use super::locations::{Location, Sources};
use crate::normalized::{self, Generation};
use crate::variables::{EntryValues, Names, Scope, Tree};

struct GenerationStep(Block<Product>);

struct Product {
    field: String,
    at: Location,
    content: Content,
}

enum Content {
    Data(Tree),
    Clone(Box<Location>),
    CloneList(Vec<Sources>),
}

impl NormalizedStep for Generation {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let block = Block::compile(&self.block, &mut Names::new(compiler), &mut Product::compile)?;
        Some(Box::new(GenerationStep(block)))
    }

    fn to_json(&self) -> Value {
        json!({"generation": self})
    }

    fn names_namespace(&self, namespace: &str) -> bool {
        self.block.preconditions.name_namespace(namespace)
    }
}

impl Step for GenerationStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let (view, values, mut intents) =
            (context.view(), EntryValues::new(&self.0.entries), Intents::default());
        if !generate(&self.0, &Scope::new(&view, &self.0.entries, &values), &mut intents)? {
            return Ok(Outcome::Skip);
        }
        Ok(context.want_all(intents))
    }
}

/// Adds what a block makes, and says whether its preconditions hold.
fn generate(block: &Block<Product>, scope: &Scope<'_>, intents: &mut Intents) -> Result<bool, Stop> {
    if !block.preconditions.hold(scope)? {
        return Ok(false);
    }
    match &block.body {
        Body::Step(product) => product.make(scope, intents)?,
        Body::Loops(loops) => {
            let _ = each_gathering(loops, |each| {
                intents.part(|intents| {
                    let item = |scope: &Scope<'_>| {
                        intents.part(|intents| generate(&each.block, scope, intents).map(drop))
                    };
                    each.each_item(scope, item).map(drop)
                })
            })?;
        }
    }
    Ok(true)
}

impl Product {
    fn compile(product: &normalized::Product, names: &mut Names<'_>) -> Option<Self> {
        let at = Location::compile(&product.at, names);
        let content = match &product.content {
            normalized::Content::Data(data) => Content::Data(Tree::compile(data, names)?),
            normalized::Content::Clone(source) => {
                Content::Clone(Location::compile_read(source, false, names)?.into())
            }
            normalized::Content::CloneList(lists) => Content::CloneList(names.each(lists, Sources::compile)?),
        };
        Some(Self { field: product.field.clone(), at: at?, content })
    }

    fn make(&self, scope: &Scope<'_>, intents: &mut Intents) -> Result<(), Stop> {
        match &self.content {
            Content::Data(data) => {
                let intent = Intent::create(self.at.fill(scope)?.address(), data.fill_owned(scope)?);
                intents.wanted.push(intent.map_err(|cause| Stop::failed(&self.field, cause))?);
            }
            Content::Clone(source) => {
                intents.wanted.extend(self.copy(
                    self.at.fill(scope)?.address(),
                    source.fill(scope)?.address(),
                    scope,
                )?);
            }
            Content::CloneList(lists) => {
                let namespace = &self.at.namespace.fill(scope)?;
                let _ = each_gathering(lists, |sources| {
                    intents.part(|intents| {
                        self.copy_each(&sources.find(scope, true)?, namespace, scope, intents)
                    })
                })?;
            }
        }
        Ok(())
    }

    /// Gives no copy of an object onto itself.
    fn copy(&self, at: Address<'_>, source: Address<'_>, scope: &Scope<'_>) -> Result<Option<Intent>, Stop> {
        if at == source {
            return Ok(None);
        }
        let field = &format!("{}.clone", self.field);
        source.check().map_err(|cause| Stop::failed(field, cause))?;
        let stored = scope.view.answer(Lookup::Object(ObjectQuery::source(source)), field)?;
        let stored =
            stored.ok_or_else(|| Stop::failed(field, format!("the source, {source}, does not exist")))?;
        charge_json(stored, scope.view.call.budget)?;
        Intent::copy(at, stored.clone()).map(Some).map_err(|cause| Stop::failed(&self.field, cause))
    }

    fn copy_each(
        &self,
        sources: &[&Value],
        namespace: &str,
        scope: &Scope<'_>,
        intents: &mut Intents,
    ) -> Result<(), Stop> {
        for &source in sources {
            let own = Address::of(source);
            // Under its own name, a cluster-scoped object could only be copied onto itself.
            if own.namespace != namespace && !own.namespace.is_empty() {
                charge_json(source, scope.view.call.budget)?;
                let copy = Intent::copy(Address { namespace, ..own }, source.clone().into());
                intents.wanted.push(copy.map_err(|cause| Stop::failed(&self.field, cause))?);
            }
        }
        Ok(())
    }
}
