//! Kyverno's `image`, which takes a reference apart and asks no registry.

use std::any::Any;

use stile_lang::Budget;
use stile_lang::image::{self, DEFAULT_REGISTRY, ImageError};

use super::arguments::{one_string, opaque};
use crate::function::Context;
use crate::{Error, Function, Opaque, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("image", (1, 1), image),
    Function::global("parseImageReference", (1, 1), image),
    Function::global("isImage", (1, 1), |a, c| Ok(Image::read(a, c.budget)?.is_ok().into())),
    Function::method("registry", (0, 0), |a, c| part(a, c, |image| &image.registry)),
    Function::method("repository", (0, 0), |a, c| part(a, c, |image| &image.repository)),
    Function::method("identifier", (0, 0), |a, c| part(a, c, |image| &image.identifier)),
    Function::method("tag", (0, 0), |a, c| part(a, c, |it| if it.has_digest { "" } else { &it.identifier })),
    Function::method("digest", (0, 0), |a, c| {
        part(a, c, |it| if it.has_digest { &it.identifier } else { "" })
    }),
    Function::method("containsDigest", (0, 0), |a, _| Ok(opaque::<Image>(a, 0)?.has_digest.into())),
];

/// The name that this library gives to Docker Hub.
const DOCKER_HUB: &str = "index.docker.io";

#[derive(Debug, PartialEq)]
struct Image {
    registry: String,
    repository: String,
    /// The digest if there is one, and otherwise the tag.
    identifier: String,
    has_digest: bool,
}

impl Image {
    fn read(arguments: &[Value<'_>], budget: &Budget) -> Result<std::result::Result<Self, ImageError>> {
        let text = one_string(arguments)?;
        budget.steps(8 + text.len())?;
        budget.allocate(DOCKER_HUB.len() + text.len())?;
        Ok(image::Image::parse(text).map(|image::Image { registry, path, tag, digest, .. }| {
            let registry = if registry == DEFAULT_REGISTRY { DOCKER_HUB } else { registry };
            let owner = if registry == DOCKER_HUB && !path.contains('/') { "library/" } else { "" };
            Self {
                registry: registry.to_owned(),
                repository: format!("{owner}{path}"),
                identifier: if digest.is_empty() { tag } else { digest }.to_owned(),
                has_digest: !digest.is_empty(),
            }
        }))
    }
}

impl Opaque for Image {
    fn type_name(&self) -> &'static str {
        "kyverno.image"
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn steps_to_compare(&self) -> usize {
        self.registry.len() / 16
    }

    fn text(&self) -> Option<String> {
        let mark = if self.has_digest { '@' } else { ':' };
        Some(format!("{}/{}{mark}{}", self.registry, self.repository, self.identifier))
    }
}

fn image<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let image = Image::read(arguments, context.budget)?.map_err(|error| Error::failed(error.to_string()))?;
    Value::opaque(image, 0, context.budget)
}

fn part<'a>(
    arguments: &[Value<'a>],
    context: &Context<'a, '_>,
    pick: fn(&Image) -> &str,
) -> Result<Value<'a>> {
    Value::string(pick(opaque(arguments, 0)?), context.budget)
}
