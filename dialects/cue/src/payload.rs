//! The objects that one of a template's kinds stands for.

use stile_api::kinds::SUBRESOURCE_PAYLOADS;
use stile_api::schema::Schema;
use stile_engine::model::ResourceRule;

/// What is sent to a resource. Each field may be `*`, for any.
#[derive(Clone, Copy)]
pub(crate) struct Payload<'k> {
    group: &'k str,
    version: &'k str,
    kind: &'k str,
    subresource: &'k str,
    /// The kind whose subresource it is sent to, if that is another kind.
    parent: &'k str,
}

impl<'k> Payload<'k> {
    pub(crate) fn of(rule: &'k ResourceRule) -> Self {
        let (group, version, kind, subresource) =
            (&rule.group, &rule.version, rule.kind(), &rule.subresource);
        let own = SUBRESOURCE_PAYLOADS.iter().find_map(|payload| {
            let (_, name) = payload.resources.first()?.split_once('/')?;
            let is_named = subresource.is_empty() && payload.group == group && payload.kind == kind;
            let (subresource, parent) = (name, if is_named { "*" } else { kind });
            let own = Self { group: payload.group, version: "*", kind: payload.kind, subresource, parent };
            (is_named || name == rule.subresource).then_some(own)
        });
        own.unwrap_or(Self { group, version, kind, subresource, parent: "*" })
    }

    /// The objects that both stand for, if there are any.
    pub(crate) fn and(self, other: Self) -> Option<Self> {
        let and = |a: &'k str, b: &'k str| if a == "*" { Some(b) } else { (b == "*" || a == b).then_some(a) };
        Some(Self {
            group: and(self.group, other.group)?,
            version: and(self.version, other.version)?,
            kind: and(self.kind, other.kind)?,
            subresource: and(self.subresource, other.subresource)?,
            parent: and(self.parent, other.parent)?,
        })
    }

    /// The group, version and kind of an object that it stands for, unless it is only for a subresource.
    pub(crate) fn example(self) -> Option<[&'k str; 3]> {
        let example = match (self.group, self.kind) {
            ("*" | "", "*") => ["", self.version, "Pod"],
            (group, "*") => [group, self.version, "Example"],
            (group, kind) => [group, self.version, kind],
        };
        self.subresource.is_empty().then_some(example)
    }

    pub(crate) fn schema(self) -> &'static Schema {
        Schema::of_kind(self.group, self.version, self.kind)
    }
}
