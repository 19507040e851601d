//! The package `stile.dev/k8s`: containers, quantities, image references and label selectors.

use std::cmp::Ordering;

use stile_lang::image::{DEFAULT_REGISTRY, Written};
use stile_lang::quantity::{Quantity, parse_decimal};

use super::{Call, Package, function, test};
use crate::eval::error::Outcome;
use crate::eval::value::Value;
use crate::kinds::Kinds;
use crate::number::Decimal;

pub(super) static PACKAGE: Package = Package {
    path: "stile.dev/k8s",
    constants: &[("Containers", r#""containers" | "initContainers" | "ephemeralContainers""#)],
    functions: &[
        function("AllContainers", "t", all_containers),
        test("AtLeast", "vv", |c| Ok(compare(c)?.is_ge().into())),
        test("AtMost", "vv", |c| Ok(compare(c)?.is_le().into())),
        function("Image", "s", image),
        test("ImageFrom", "sl", is_image_from),
        function("MatchesSelector", "tt", matches_selector),
        function("Multiply", "vn", |c| {
            let factor = parse_decimal(&c.decimal(1)?.to_string());
            let factor = factor.ok_or_else(|| c.unfit(c.value(1), "within the range of a quantity"))?;
            c.string(&quantity(c, 0)?.times(&factor).to_string())
        }),
        function("Quantity", "v", |c| {
            let (digits, scale) = quantity(c, 0)?.amount().normalized().into_bigint_and_exponent();
            c.computed(Decimal::float(digits, -scale))
        }),
    ],
};

/// What reading a quantity costs. Its digits and its exponent are bounded.
const QUANTITY_STEPS: usize = 16;
const DOCKER_HUB_ALIASES: [&str; 2] = ["index.docker.io", "registry-1.docker.io"];
/// Where Docker Hub keeps the images whose names have one segment.
const OFFICIAL: &str = "library/";

/// The value at a path below a struct. Null counts as absent, as it does for Kubernetes.
fn member<'a>(c: &Call<'_, 'a>, mut value: Value<'a>, path: &[&'a str]) -> Outcome<'a, Option<Value<'a>>> {
    for key in path {
        if value.kinds() != Kinds::STRUCT {
            return Err(c.unfit(value, "a struct"));
        }
        match c.find(value, &[key])?.map(|found| c.force(found)).transpose()? {
            None | Some(Value::Null) => return Ok(None),
            Some(found) => value = found,
        }
    }
    Ok(Some(value))
}

fn text<'a>(c: &Call<'_, 'a>, value: Value<'a>) -> Outcome<'a, &'a str> {
    match c.force(value)? {
        Value::String(text) => Ok(c.budget.scan(text.len()).map(|()| text)?),
        other => Err(c.unfit(other, "a string")),
    }
}

/// The items of the list at a path. An absent list has none.
fn items<'a>(c: &Call<'_, 'a>, value: Value<'a>, path: &[&'a str]) -> Outcome<'a, Vec<Value<'a>>> {
    let Some(list) = member(c, value, path)? else { return Ok(Vec::new()) };
    let items = c.as_items(list)?;
    c.budget.steps(items.len())?;
    Ok(items.iter(c).collect())
}

fn all_containers<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let (pod, mut all) = (c.value(0), Vec::new());
    for list in ["initContainers", "containers", "ephemeralContainers"] {
        all.extend(items(c, pod, &["spec", list])?);
    }
    // An empty list for a Deployment, or for a Pod's spec, would let every container through unseen.
    if all.is_empty() && !matches!(member(c, pod, &["kind"])?, Some(Value::String("Pod"))) {
        return Err(c.error("needs a Pod, with its containers under `spec`"));
    }
    c.list(all.into_iter().map(Ok))
}

fn quantity<'a>(c: &Call<'_, 'a>, index: usize) -> Outcome<'a, Quantity> {
    c.budget.steps(QUANTITY_STEPS)?;
    let parsed = match c.value(index) {
        Value::String(text) => Quantity::parse(text),
        Value::Int(_) | Value::Decimal(_) => Quantity::parse(&c.decimal(index)?.to_string()),
        _ => None,
    };
    parsed.ok_or_else(|| c.unfit(c.value(index), "a quantity, such as 500m or 2Gi"))
}

fn compare<'a>(c: &Call<'_, 'a>) -> Outcome<'a, Ordering> {
    Ok(quantity(c, 0)?.cmp(&quantity(c, 1)?))
}

fn canonical_registry(host: &str) -> &str {
    if DOCKER_HUB_ALIASES.contains(&host) { DEFAULT_REGISTRY } else { host }
}

/// The registry that an image is pulled from, and what that puts before the path.
fn home<'t>(image: &Written<'t>) -> (&'t str, &'static str) {
    let registry = image.registry.map_or(DEFAULT_REGISTRY, canonical_registry);
    (registry, if registry == DEFAULT_REGISTRY && !image.path.contains('/') { OFFICIAL } else { "" })
}

fn image<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let image = Written::split(c.str(0));
    let (registry, prefix) = home(&image);
    let without_registry = image.registry.and_then(|host| c.str(0).get(host.len() + 1..));
    c.record(&[
        ("registry", registry.into()),
        ("path", c.string(&[prefix, image.path].concat())?),
        ("tag", image.effective_tag().into()),
        ("digest", image.digest.unwrap_or_default().into()),
        ("reference", c.string(&[registry, "/", prefix, without_registry.unwrap_or(c.str(0))].concat())?),
    ])
}

fn is_image_from<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let image = Written::split(c.str(0));
    let (registry, prefix) = home(&image);
    let path = [prefix, image.path].concat();
    let official_name =
        path.strip_prefix(OFFICIAL).filter(|name| registry == DEFAULT_REGISTRY && !name.contains('/'));
    let covers = |source: &str| {
        let (host, start) = source.split_once('/').unwrap_or((source, ""));
        let start = start.trim_end_matches('/');
        let is_below = path.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        canonical_registry(host) == registry && (start.is_empty() || is_below || official_name == Some(start))
    };
    Ok(c.strs(1)?.into_iter().any(covers).into())
}

fn matches_selector<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let (object, selector) = (c.value(0), c.value(1));
    // A bare map of labels, in either place, would be taken for one that has none.
    if member(c, object, &["metadata"])?.or(member(c, object, &["kind"])?).is_none() {
        return Err(c.error("needs an object, with its labels under `metadata`"));
    }
    if c.members(selector)?.iter().any(|(key, _)| !matches!(*key, "matchLabels" | "matchExpressions")) {
        return Err(c.error("a selector has only `matchLabels` and `matchExpressions`"));
    }
    let label = |key| member(c, object, &["metadata", "labels", key])?.map(|it| text(c, it)).transpose();
    let mut matches = true;
    if let Some(wanted) = member(c, selector, &["matchLabels"])? {
        if wanted.kinds() != Kinds::STRUCT {
            return Err(c.unfit(wanted, "a struct"));
        }
        for (key, value) in c.members(wanted)? {
            matches &= label(key)? == Some(text(c, value)?);
        }
    }
    for expression in items(c, selector, &["matchExpressions"])? {
        let expression = c.force(expression)?;
        let field = |name| match member(c, expression, &[name])? {
            Some(value) => text(c, value),
            None => Err(c.error("each of `matchExpressions` needs a `key` and an `operator`")),
        };
        let (found, mut is_listed) = (label(field("key")?)?, false);
        for value in items(c, expression, &["values"])? {
            is_listed |= found == Some(text(c, value)?);
        }
        matches &= match field("operator")? {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => found.is_some(),
            "DoesNotExist" => found.is_none(),
            other => return Err(c.unfit(other.into(), "In, NotIn, Exists or DoesNotExist")),
        };
    }
    Ok(matches.into())
}
