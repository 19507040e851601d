//! Misspelt paths of built-in kinds. Each language follows its own syntax tree through [`Fields`].
//!
//! A cluster may be newer than Stile's schema, so a name is reported only if another seems to be meant.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;
use stile_api::schema::{Kind, Schema, Type};
use stile_engine::model::{Class, Code, Diagnostic, ResourceName, ResourceRule, Source};
use stile_lang::wildcard::matches;
use stile_lang::{Shape, SourceDiagnostic, nearest, tally};

use super::{VARIABLE, is_index};
use crate::Findings;

/// Each warning keeps a copy of its program, so a policy gets no more than this about its paths.
const MAX_WARNINGS: usize = 30;
/// Each scope has a copy of the variables, so no more than this are followed.
const MAX_VARIABLES: usize = 64;
/// The subresources whose requests carry the object itself. The empty one is the resource.
const WHOLE_OBJECTS: [&str; 4] = ["", "ephemeralcontainers", "resize", "status"];

/// The fields that a value may have, by Kubernetes' schema.
#[derive(Clone, Default)]
pub struct Fields(Known);

#[derive(Clone, Default)]
enum Known {
    #[default]
    Nothing,
    Schemas {
        /// The key that the value was found under, which is empty for a whole object.
        name: &'static str,
        /// What the value is in each kind that has it. None of them is a list.
        schemas: Rc<[&'static Schema]>,
        /// How many lists lie around it.
        lists: usize,
    },
    /// The value holds a program's variables. Nothing is known of any other name.
    Variables(Rc<BTreeMap<String, Fields>>),
}

impl Fields {
    /// The fields of the objects that a rule is for. A path passes if any of them has it. Of a custom resource, a
    /// wildcard or a subresource such as `exec`, only `metadata` is known.
    pub fn of_resources(resources: &[ResourceRule]) -> Self {
        let schemas = |rule: &ResourceRule| {
            let is_whole = WHOLE_OBJECTS.contains(&rule.subresource.as_str());
            let is_named =
                |kind: &&Kind| is_whole && names(rule, kind) && matches(&rule.version, kind.version);
            let kinds = Kind::all().iter().filter(is_named);
            let found: Vec<_> = kinds.map(|it| Schema::of_kind(it.group, it.version, it.name)).collect();
            if found.is_empty() { vec![Schema::of_kind("", "", "")] } else { found }
        };
        Self::of("", resources.iter().flat_map(schemas), 0)
    }

    /// The fields of an object of one kind.
    pub fn of_kind(group: &str, version: &str, kind: &str) -> Self {
        Self::of_resources(&[ResourceRule::glob(group, version, kind, "")])
    }

    /// The same variables with one more, which hides any other of its name. Start from the default.
    pub fn with(self, name: &str, value: Self) -> Self {
        let mut variables = if let Known::Variables(all) = self.0 { all } else { Rc::default() };
        let all = Rc::make_mut(&mut variables);
        all.remove(name);
        if all.len() < MAX_VARIABLES && !matches!(value.0, Known::Nothing) {
            all.insert(name.to_owned(), value);
        }
        Self(Known::Variables(variables))
    }

    fn of(name: &'static str, all: impl IntoIterator<Item = &'static Schema>, lists: usize) -> Self {
        let mut schemas: Vec<_> = all.into_iter().collect();
        schemas.sort_by_key(|schema| std::ptr::from_ref(*schema));
        schemas.dedup_by(|a, b| std::ptr::eq(*a, *b));
        if schemas.is_empty() {
            Self::default()
        } else if schemas.iter().all(|schema| schema.type_() == Type::List) {
            Self::of(name, schemas.into_iter().map(Schema::items), lists + 1)
        } else if schemas.iter().all(|schema| matches!(schema.type_(), Type::Map | Type::Struct)) {
            Self(Known::Schemas { name, schemas: schemas.into(), lists })
        } else {
            Self::default()
        }
    }

    /// Whether server-side apply can only replace this member whole, in each kind that has it.
    pub fn has_atomic(&self, key: &str) -> bool {
        let Known::Schemas { schemas, lists: 0, .. } = &self.0 else { return false };
        let mut having = schemas.iter().filter(|schema| may_have(schema, key)).peekable();
        having.peek().is_some() && having.all(|schema| schema.member(key).is_atomic())
    }

    /// Follows the segments of a JSON pointer, or gives the message about the first that is misspelt.
    pub fn at(&self, segments: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, String> {
        segments.into_iter().try_fold(self.clone(), |fields, segment| match segment.as_ref() {
            index if is_index(index) => Ok(fields.item()),
            computed if computed.contains(VARIABLE) => Ok(Self::default()),
            key => fields.member(key),
        })
    }

    /// Warns of the misspelt keys in a value that stands for this one, and is written at `field`. `key_of` gives the
    /// name that a key is about.
    pub fn warn_of_keys(
        &self,
        value: &Value,
        field: &str,
        key_of: fn(&str) -> &str,
        findings: &mut Findings,
    ) {
        self.misspelt_keys(value, field, key_of, &mut |field, _, message| {
            let class = Class::UnknownKey { is_misspelt: true };
            warn_of_path(Diagnostic::new(field, message).classed(class), findings);
        });
    }

    /// Calls `report` with the field, the name and the message of each misspelt key in a value.
    pub(super) fn misspelt_keys(
        &self,
        value: &Value,
        field: &str,
        key_of: fn(&str) -> &str,
        report: &mut dyn FnMut(&str, &str, String),
    ) {
        match value {
            _ if matches!(self.0, Known::Nothing) => {}
            Value::Array(items) if self.is_list() => {
                for (position, item) in items.iter().enumerate() {
                    self.item().misspelt_keys(item, &format!("{field}[{position}]"), key_of, report);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    let field = format!("{field}.{key}");
                    match self.member(key_of(key)) {
                        Ok(fields) => fields.misspelt_keys(member, &field, key_of, report),
                        Err(message) => report(&field, key, message),
                    }
                }
            }
            _ => {}
        }
    }
}

impl Shape for Fields {
    fn member(&self, key: &str) -> Result<Self, String> {
        let (name, schemas, lists) = match &self.0 {
            Known::Nothing => return Ok(Self::default()),
            Known::Variables(all) => return Ok(all.get(key).cloned().unwrap_or_default()),
            Known::Schemas { name, schemas, lists } => (*name, schemas, *lists),
        };
        let own = schemas.iter().flat_map(|schema| schema.members()).find(|(own, _)| *own == key);
        let subject = || if name.is_empty() { "the object".to_owned() } else { format!("`{name}`") };
        if lists > 0 {
            return match own {
                Some(_) => Err(format!("{} is a list, so only its items have `{key}`", subject())),
                None => Ok(Self::default()),
            };
        }
        if schemas.iter().all(|schema| schema.member("").type_() == Type::Quantity)
            && let Some(meant) = resource_meant_by(name, key)
        {
            return Err(format!("{} has no resource `{key}`; did you mean `{meant}`?", subject()));
        }
        let mut having = schemas.iter().filter(|schema| may_have(schema, key)).peekable();
        if having.peek().is_some() {
            return Ok(Self::of(own.map_or(name, |(own, _)| own), having.map(|it| it.member(key)), 0));
        }
        match schemas.iter().find_map(|schema| advice(schema, key)) {
            Some(advice) => Err(format!("{} has no field `{key}`; {advice}", subject())),
            None => Ok(Self::default()),
        }
    }

    fn lacks(&self, key: &str) -> Option<String> {
        match &self.0 {
            Known::Schemas { name, schemas, lists: 0 } if !schemas.iter().any(|it| may_have(it, key)) => {
                // Newer clusters add fields further down, and hardly ever to the object itself.
                let of_the_object = || name.is_empty().then(|| "no kind of this rule has it".to_owned());
                schemas.iter().find_map(|schema| advice(schema, key)).or_else(of_the_object)
            }
            _ => self.member(key).err(),
        }
    }

    fn item(&self) -> Self {
        match &self.0 {
            Known::Schemas { name, schemas, lists: 0 } => {
                Self::of(name, schemas.iter().map(|it| it.member("")), 0)
            }
            Known::Schemas { name, schemas, lists } => Self::of(name, schemas.iter().copied(), lists - 1),
            _ => Self::default(),
        }
    }

    fn list(&self) -> Self {
        let Known::Schemas { name, schemas, lists } = &self.0 else { return Self::default() };
        Self::of(name, schemas.iter().copied(), lists + 1)
    }

    fn is_list(&self) -> bool {
        matches!(self.0, Known::Schemas { lists: 1.., .. })
    }

    fn either(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Known::Schemas { name, schemas, lists }, Known::Schemas { schemas: more, lists: depth, .. })
                if lists == depth =>
            {
                Self::of(name, schemas.iter().chain(&**more).copied(), *lists)
            }
            _ => Self::default(),
        }
    }
}

fn names(rule: &ResourceRule, kind: &Kind) -> bool {
    match &rule.name {
        ResourceName::Plural(plural) => kind.plural == Some(plural) && matches(&rule.group, kind.group),
        _ => rule.is_exact() && rule.may_name(kind.group, kind.name),
    }
}

/// Whether a value of this schema may have a member of this name.
pub fn may_have(schema: &Schema, name: &str) -> bool {
    matches!(schema.type_(), Type::Any | Type::Map)
        || schema.is_custom_resource()
        || schema.members().any(|(own, _)| own == name)
}

/// The resource that a key of a map of quantities is a slip for. `map` is the name of that map.
pub fn resource_meant_by(map: &str, key: &str) -> Option<&'static str> {
    // Any other resource is one of huge pages, or has a domain.
    nearest(key, ["cpu", "memory", "ephemeral-storage", "storage"])
        .filter(|meant| matches!(map, "limits" | "overhead" | "requests") && is_a_name(key) && *meant != key)
}

/// Whether a key is a plain name, and no wildcard, directive, variable or name with a domain.
fn is_a_name(key: &str) -> bool {
    key.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '-'))
}

/// What to write for a key that a struct lacks, if it is plain what was meant.
fn advice(schema: &'static Schema, key: &str) -> Option<String> {
    // A name of one or two letters is near any other.
    if key.len() < 3 || !is_a_name(key) || tally::is_spent() {
        return None;
    }
    let container = Schema::pod_spec().at("/containers/0");
    let of_a_container = match schema.struct_name() {
        Some("core.v1.PodSpec") => Some(container),
        Some("core.v1.PodSecurityContext") => Some(container.member("securityContext")),
        _ => None,
    };
    // A kind of the same name in another group has fields that are only somewhat like these.
    let is_a_slip = |meant: &&str| strsim::osa_distance(&key.to_lowercase(), &meant.to_lowercase()) <= 2;
    let near = || nearest(key, schema.members().map(|(name, _)| name)).filter(is_a_slip).map(str::to_owned);
    match way_down(schema, key).or_else(near) {
        Some(meant) => Some(format!("did you mean `{meant}`?")),
        None => {
            of_a_container.filter(|it| may_have(it, key)).map(|_| "each container has its own".to_owned())
        }
    }
}

/// The way to a field that lies further down, past the levels that are easily left out.
fn way_down(schema: &'static Schema, key: &str) -> Option<String> {
    let levels = ["metadata", "spec", "template", "jobTemplate"].map(|level| (level, schema.member(level)));
    levels.into_iter().filter(|(_, inner)| inner.type_() == Type::Struct).find_map(|(level, inner)| {
        let rest = if may_have(inner, key) { key.to_owned() } else { way_down(inner, key)? };
        Some(format!("{level}.{rest}"))
    })
}

/// Records a warning about a misspelt path.
pub fn warn_of_path(warning: Diagnostic, findings: &mut Findings) {
    if findings.warnings.iter().filter(|it| it.code == Some(Code::UnknownField)).count() < MAX_WARNINGS {
        warning.coded(Code::UnknownField).add_once_to(&mut findings.warnings);
    }
}

/// Warns of the misspelt paths in a program, which `follow` adds to the list that it is given.
pub fn warn_of_program<T>(
    source: &Source,
    findings: &mut Findings,
    follow: impl FnOnce(&mut Vec<SourceDiagnostic>) -> T,
) -> T {
    let mut slips = Vec::new();
    let result = follow(&mut slips);
    for slip in slips.iter().take(MAX_WARNINGS) {
        warn_of_path(Diagnostic::in_source(source, slip), findings);
    }
    result
}
