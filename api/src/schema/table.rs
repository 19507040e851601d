//! Reads `table.txt`, whose heading gives its format. A struct's line is parsed when the struct is first entered,
//! so a process pays only for the kinds that it meets.

use std::sync::{LazyLock, OnceLock};

use super::{Content, Kind, Schema, Type};

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("table.txt")));

pub(super) static CUSTOM_RESOURCE: Definition =
    Definition::new("CustomResource", "apiVersion:string kind:string metadata:meta.v1.ObjectMeta");

pub(super) struct Table {
    pub(super) kinds: Box<[Kind]>,
    /// The structs, in the order of their names.
    definitions: Box<[Definition]>,
}

impl Table {
    fn read(text: &'static str) -> Self {
        let (mut kinds, mut definitions) = (Vec::new(), Vec::new());
        for line in text.lines() {
            if let Some((name, members)) = line.strip_prefix("type ").and_then(|rest| rest.split_once(' ')) {
                definitions.push(Definition::new(name, members));
            } else if let Some(rest) = line.strip_prefix("kind ") {
                let mut words = rest.split(' ').map(|word| if word == "-" { "" } else { word });
                let [group, name, version, plural, scope, type_name] =
                    std::array::from_fn(|_| words.next().unwrap_or_default());
                let plural = Some(plural).filter(|plural| !plural.is_empty());
                kinds.push(Kind {
                    group,
                    version,
                    name,
                    plural,
                    is_namespaced: scope == "namespaced",
                    type_name,
                    schema: OnceLock::new(),
                });
            }
        }
        Self { kinds: kinds.into(), definitions: definitions.into() }
    }

    pub(super) fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.get(self.definitions.binary_search_by_key(&name, |it| it.name).ok()?)
    }
}

/// One struct of the table.
pub(super) struct Definition {
    pub(super) name: &'static str,
    line: &'static str,
    parsed: OnceLock<Box<Parsed>>,
}

struct Parsed {
    itself: Schema,
    /// The members, in the order of their names.
    members: Box<[(&'static str, Schema)]>,
}

impl Definition {
    const fn new(name: &'static str, line: &'static str) -> Self {
        Self { name, line, parsed: OnceLock::new() }
    }

    pub(super) fn schema(&'static self) -> &'static Schema {
        &self.parsed().itself
    }

    pub(super) fn members(&'static self) -> &'static [(&'static str, Schema)] {
        &self.parsed().members
    }

    pub(super) fn member(&'static self, key: &str) -> Option<&'static Schema> {
        let members = self.members();
        members.get(members.binary_search_by_key(&key, |(name, _)| name).ok()?).map(|(_, schema)| schema)
    }

    fn parsed(&'static self) -> &'static Parsed {
        self.parsed.get_or_init(|| {
            let members = self.line.split(' ').filter_map(|member| member.split_once(':'));
            Box::new(Parsed {
                itself: Schema::new(Type::Struct, Content::Members(self)),
                members: members.map(|(name, text)| (name, parse_member(text))).collect(),
            })
        })
    }
}

// A struct may hold itself, so its members are not printed.
impl std::fmt::Debug for Definition {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

fn parse_member(text: &'static str) -> Schema {
    let mut parts = text.split(';');
    let mut schema = parse_type(parts.next().unwrap_or_default());
    for mark in parts {
        let keys = |prefix: &str| Some(mark.strip_prefix(prefix)?.split_terminator(',').collect());
        schema.merge_keys = schema.merge_keys.or(keys("merge="));
        schema.list_keys = schema.list_keys.or(keys("keys="));
        schema.is_atomic |= mark == "atomic";
        if let Content::Elements(element) = &mut schema.content {
            element.is_atomic |= mark == "atomic-elements";
        }
    }
    schema
}

fn parse_type(text: &'static str) -> Schema {
    for (prefix, type_) in [("[]", Type::List), ("{}", Type::Map)] {
        if let Some(element) = text.strip_prefix(prefix) {
            return Schema::new(type_, Content::Elements(Box::new(parse_type(element))));
        }
    }
    let type_ = match text {
        "string" => Type::String,
        "bytes" => Type::Bytes,
        "time" => Type::Time,
        "int32" => Type::Int32,
        "int64" => Type::Int64,
        "number" => Type::Number,
        "boolean" => Type::Boolean,
        "int-or-string" => Type::IntOrString,
        "quantity" => Type::Quantity,
        name => match TABLE.definition(name) {
            Some(definition) => return Schema::new(Type::Struct, Content::Members(definition)),
            None => Type::Any,
        },
    };
    Schema::new(type_, Content::None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_member_and_type_of_the_table_is_found() {
        assert!(TABLE.kinds.len() > 80 && TABLE.definitions.len() > 400);
        for kind in TABLE.kinds.iter().filter(|kind| !kind.type_name.is_empty()) {
            assert_eq!(
                Schema::of_kind(kind.group, kind.version, kind.name).struct_name(),
                Some(kind.type_name)
            );
        }
        for definition in &TABLE.definitions {
            for (key, text) in definition.line.split(' ').map(|member| member.split_once(':').unwrap()) {
                let mut schema = definition.member(key).unwrap();
                while let Content::Elements(element) = &schema.content {
                    schema = element;
                }
                let is_any = text.trim_start_matches(['[', ']', '{', '}']).split(';').next() == Some("any");
                assert_eq!(schema.type_ == Type::Any, is_any, "{} {key}", definition.name);
            }
        }
    }
}
