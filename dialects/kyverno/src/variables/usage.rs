//! Which parts of the request a variable reads, also by way of the context entries that it names.

use stile_engine::model::{Input, LookedUp, Source, Usage};
use stile_jmespath::Expression;
use stile_lang::{Wanted, tally};

use super::escape::open_quotes;
use super::text::Part;
use super::{Names, Query, Text, Tree, element_name};

/// Stands for an inner variable in the outline of an expression. It is valid in a name and inside any quotes.
pub(super) const UNKNOWN: &str = "__unknown__";

/// Where each input stands among the variables.
const PLACES: [(&[&str], Input); 11] = [
    (&["request", "object"], Input::Object),
    (&["request", "oldObject"], Input::OldObject),
    (&["request", "operation"], Input::Operation),
    (&["request", "subResource"], Input::Subresource),
    (&["request", "requestSubResource"], Input::Subresource),
    (&["request", "userInfo"], Input::Requester),
    (&["request", "roles"], Input::Requester),
    (&["request", "clusterRoles"], Input::Requester),
    (&["serviceAccountName"], Input::Requester),
    (&["serviceAccountNamespace"], Input::Requester),
    (&["images"], Input::Images),
];

impl Names<'_> {
    /// Compiles something, and gives what it reads. That does not count as read by what is around it.
    pub(crate) fn recording<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> (T, Usage) {
        let outer = std::mem::take(&mut self.compiler.usage);
        (compile(self), std::mem::replace(&mut self.compiler.usage, outer))
    }

    /// Compiles a text whose variables have no bearing on the outcome.
    pub(crate) fn message(&mut self, source: &Source) -> Option<Text> {
        let (message, usage) = self.recording(|names| Text::compile(source, names));
        self.compiler.usage.include_incidental(&usage);
        message
    }

    /// Notes the reads of an expression on the variables. None stands for one of which nothing can be told.
    pub(super) fn note_reads(&mut self, expression: Option<&Expression>) {
        let (usage, looked_up) = (&mut self.compiler.usage, &mut self.compiler.looked_up);
        let Some(expression) = expression else {
            looked_up.insert(LookedUp::Roles);
            for input in Input::ALL {
                usage.add_whole(input);
            }
            return;
        };
        for chain in expression.reads() {
            let chain: Vec<_> = chain.iter().take_while(|key| !key.contains(UNKNOWN)).collect();
            let is_on_the_way = |place: &[&str]| place.iter().zip(&chain).all(|(own, key)| own == key);
            for (place, input) in PLACES.into_iter().filter(|(place, _)| is_on_the_way(place)) {
                usage.add(input, chain.iter().skip(place.len()));
                looked_up.extend(matches!(place, [_, "roles" | "clusterRoles"]).then_some(LookedUp::Roles));
            }
            if let Some(name) = chain.first() {
                if let Some(read) = self.entry_usage.get(*name) {
                    usage.include(read);
                }
            } else {
                for read in self.entry_usage.values() {
                    usage.include(read);
                }
            }
        }
    }

    /// The context entries and loop variables that an expression may read through a bare `@`. An entry that the
    /// expression can do without is left out, so that it is not loaded.
    pub(super) fn read_through_root(&self, expression: Option<&Expression>) -> Box<[String]> {
        let is_root = |chain: &Vec<String>| chain.first().is_none_or(|name| name.contains(UNKNOWN));
        if expression.is_some_and(|it| !it.reads().iter().any(is_root)) || tally::is_spent() {
            return Box::default();
        }
        let wanted = expression.map_or(Wanted::WHOLE, |it| it.wants(&Wanted::WHOLE, UNKNOWN));
        let entries = self.in_scope.clone().unwrap_or_else(|| self.entry_usage.keys().cloned().collect());
        let keys = expression.map(Expression::keys).unwrap_or_default();
        let of_loops = keys.into_iter().filter(|key| element_name(key).is_some()).map(str::to_owned);
        let names: Box<[_]> =
            entries.into_iter().chain(of_loops).filter(|name| wanted.member(name).is_some()).collect();
        tally::add(bytes_of_names(&names));
        names
    }
}

/// The memory that a list of names takes.
pub(super) fn bytes_of_names(names: &[String]) -> usize {
    names.iter().map(|name| size_of::<String>() + name.len()).sum()
}

impl Tree {
    /// The tree's expression, if it is just one variable with no others inside.
    pub(crate) fn only_expression(&self) -> Option<&Expression> {
        let Self::Typed(Text(parts)) = self else { return None };
        if let [Part::Variable(query)] = parts.as_slice() { query.fixed() } else { None }
    }

    /// The variables in the tree's values, and not those in its keys.
    pub(crate) fn variables(&self) -> Vec<&Query> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Typed(Text(parts)) | Self::String(Text(parts)) | Self::Plain(Text(parts)) => parts
                .iter()
                .filter_map(|part| if let Part::Variable(query) = part { Some(&**query) } else { None })
                .collect(),
            Self::List(items) => items.iter().flat_map(Self::variables).collect(),
            Self::Map(members) => members.iter().flat_map(|(_, member)| member.variables()).collect(),
        }
    }
}

/// The expression with a stand-in for each variable inside it. A value cannot leave its place, so the outline
/// reads all that the filled expression can.
pub(super) fn outline(text: &Text) -> Option<Expression> {
    let mut outline = String::new();
    for part in &text.0 {
        let piece = match (part, open_quotes(&outline)) {
            (Part::Literal(literal), _) => literal,
            (_, (Some('`'), false)) => "0",
            (_, (None, _)) if ends_in_an_index(&outline) => "0",
            _ => UNKNOWN,
        };
        outline.push_str(piece);
    }
    Expression::compile(&outline).ok()
}

/// Whether an expression ends with a `[` after which only a number can come. Anywhere else that may open a list of
/// expressions.
fn ends_in_an_index(start: &str) -> bool {
    let Some(before) = start.trim_end().strip_suffix('[').map(str::trim_end) else { return false };
    match before.strip_suffix(']') {
        Some(rest) => rest.rsplit_once('[').is_some_and(|(_, index)| index.trim().parse::<i64>().is_ok()),
        None => before.ends_with(|last: char| last.is_alphanumeric() || "_)}@\"'`".contains(last)),
    }
}
