//! Operators, macros and functions, all of which the parser gives as calls.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr, LiteralValue, operators};
use stile_lang::go_regex::{self, Pattern};
use stile_lang::{LimitError, SourceDiagnostic, Span, tally};

use super::{Lowering, Result, dotted_name};
use crate::ast::{Binding, Call, Key, Kind, Loop, Node, Operator, Purpose};
use crate::{Function, Libraries};

/// Each macro that loops, with the numbers of variables that it can have, and whether a filter may follow those.
const LOOPS: [(&str, Purpose, &[usize], bool); 10] = [
    ("all", Purpose::Find(false), &[1, 2], false),
    ("exists", Purpose::Find(true), &[1, 2], false),
    ("exists_one", Purpose::ExistsOne, &[1, 2], false),
    ("existsOne", Purpose::ExistsOne, &[1, 2], false),
    ("filter", Purpose::Filter, &[1], false),
    ("map", Purpose::ToList, &[1], true),
    ("transformList", Purpose::ToList, &[2], true),
    ("transformMap", Purpose::ToMap, &[2], true),
    ("transformMapEntry", Purpose::ToEntries, &[2], true),
    ("sortBy", Purpose::SortBy, &[1], false),
];

const OTHER_MACROS: [&str; 6] = ["has", "or", "orValue", "optMap", "optFlatMap", "cel.bind"];

impl<'l> Lowering<'l> {
    /// `token` is the operator, or the bracket that opens the arguments.
    pub(super) fn call(&mut self, call: &'l CallExpr, token: Span) -> Result<Node> {
        let name = call.func_name.as_str();
        let kind = match (name, call.args.as_slice()) {
            (operators::INDEX, [operand, index]) => return self.index(operand, index, token, false),
            (operators::OPT_INDEX, [operand, index]) => return self.index(operand, index, token, true),
            (
                operators::OPT_SELECT,
                [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(name)), .. }],
            ) => {
                return self.field(operand, name.inner(), token, true);
            }
            (operators::LOGICAL_NOT, [operand]) => Kind::Not(self.node(operand)?.into()),
            (operators::NEGATE, [operand]) => Kind::Negate(self.node(operand)?.into()),
            (operators::LOGICAL_AND, _) => self.logic(false, call)?,
            (operators::LOGICAL_OR, _) => self.logic(true, call)?,
            (operators::CONDITIONAL, [test, then, otherwise]) => {
                Kind::Conditional([self.node(test)?, self.node(then)?, self.node(otherwise)?].into())
            }
            (_, [left, right]) if let Some(operator) = operator(name) => {
                let operands = [self.node(left)?, self.node(right)?];
                refuse_forgotten_default(operator, &operands)?;
                Kind::Binary(operator, operands.into())
            }
            _ => return self.named_call(call, token),
        };
        let mut node = Node { kind, span: token };
        let operands = node.children();
        node.span = self.extent(token, operands.first().copied(), operands.last().copied());
        Ok(node)
    }

    fn logic(&mut self, deciding: bool, call: &'l CallExpr) -> Result<Kind> {
        let mut operands = Vec::new();
        self.push_operands(deciding, call, &mut operands)?;
        Ok(Kind::Logic(deciding, operands))
    }

    /// The parser gives a chain of one operator as a balanced tree. This flattens it on little stack, and keeps
    /// together only what is in brackets.
    fn push_operands(&mut self, deciding: bool, call: &'l CallExpr, operands: &mut Vec<Node>) -> Result<()> {
        for parsed in &call.args {
            let start = operands.len();
            match &parsed.expr {
                Expr::Call(inner) if inner.func_name == call.func_name => {
                    self.push_operands(deciding, inner, operands)?;
                    let span = self.extent(self.spans.token(parsed.id), operands.get(start), operands.last());
                    if self.spans.bracketed(span, 0) != span {
                        let kind = Kind::Logic(deciding, operands.split_off(start));
                        operands.push(Node { kind, span });
                    }
                }
                _ => operands.push(self.node(parsed)?),
            }
        }
        Ok(())
    }

    /// The text of an operator with its operands.
    fn extent(&self, operator: Span, first: Option<&Node>, last: Option<&Node>) -> Span {
        let [first, last] =
            [first, last].map(|it| it.map_or(operator, |it| self.spans.bracketed(it.span, 0)));
        Span::new(first.start.min(operator.start), last.end)
    }

    fn named_call(&mut self, call: &'l CallExpr, bracket: Span) -> Result<Node> {
        let mut name = call.func_name.trim_start_matches('.').to_owned();
        let (mut name_span, mut receiver) = (self.spans.word_before(bracket, &name), call.target.as_deref());
        if let Some((namespace, root)) = receiver.and_then(dotted_name) {
            let qualified = format!("{namespace}.{name}");
            if self.is_a_function(&qualified) || self.is_a_namespace(&namespace, root) {
                (name, name_span, receiver) = (qualified, self.spans.token(root.id).to(name_span), None);
            }
        }
        let receiver = receiver.map(|it| self.node(it)).transpose()?;
        if !is_in(self.declarations.libraries, &name) && is_in(Libraries::Kyverno, &name) {
            let message = format!(
                "`{name}` cannot be used: only ValidatingPolicies and MutatingPolicies have Kyverno's libraries"
            );
            return Err(SourceDiagnostic::at(name_span, message));
        }
        let start = receiver.as_ref().map_or(name_span, |it| self.spans.bracketed(it.span, 0));
        let pair = |first, second| Box::new([first, second]);
        let kind = match (name.as_str(), receiver, call.args.as_slice()) {
            ("has", None, [argument]) => return self.has(argument, name_span, bracket),
            ("cel.bind", None, [name, value, body]) => Kind::Bind(
                Binding::Plain,
                pair(self.node(value)?, self.body(std::slice::from_ref(name), body)?),
            ),
            (macro_ @ ("optMap" | "optFlatMap"), Some(value), [name, body]) => {
                let binding = if macro_ == "optMap" { Binding::OptMap } else { Binding::OptFlatMap };
                Kind::Bind(binding, pair(value, self.body(std::slice::from_ref(name), body)?))
            }
            ("or", Some(first), [second]) => Kind::Or(pair(first, self.node(second)?)),
            ("orValue", Some(first), [second]) => Kind::OrValue(pair(first, self.node(second)?)),
            (name, Some(range), arguments) if let Some((purpose, count)) = loop_of(name, arguments.len()) => {
                self.each(purpose, range, arguments.split_at(count), name_span)?
            }
            (name, receiver, arguments) => self.function(name, receiver, arguments, name_span)?,
        };
        let mut node = Node { kind, span: bracket };
        let last = node.children().last().filter(|_| !call.args.is_empty()).map(|it| it.span);
        node.span = start.to(self.spans.closed(bracket, last, ')'));
        Ok(node)
    }

    fn functions(&self) -> impl Iterator<Item = &'l Function> + use<'l> {
        self.declarations
            .libraries
            .functions()
            .map(|it| -> &'l Function { it })
            .chain(self.declarations.host_functions)
    }

    fn is_a_function(&self, name: &str) -> bool {
        is_in(Libraries::Kyverno, name)
            || self.declarations.host_functions.iter().any(|it| it.name == name)
            || self.declarations.refused.iter().any(|(refused, _)| *refused == name)
    }

    /// Whether a name can only be the start of a function's, so that an unknown function is not called an unknown
    /// variable.
    fn is_a_namespace(&self, name: &str, root: &IdedExpr) -> bool {
        let is_a_value = matches!(&root.expr, Expr::Ident(name) if self.name(name, Span::default()).is_ok());
        !is_a_value
            && self.functions().any(|it| it.name.rsplit_once('.').is_some_and(|(start, _)| start == name))
    }

    fn has(&mut self, argument: &'l IdedExpr, name: Span, bracket: Span) -> Result<Node> {
        let is_a_field = matches!(&argument.expr, Expr::Select(_));
        let Node { kind, span: inner } = self.node(argument)?;
        let kind = match kind {
            Kind::Variable(_) if is_a_field => Kind::Json(Box::new(true.into())),
            Kind::Path(root, steps)
                if is_a_field && steps.last().is_some_and(|it| matches!(it.key, Key::Name(_))) =>
            {
                Kind::Has(root, steps)
            }
            _ => {
                return Err(SourceDiagnostic::at(
                    inner,
                    "has() takes a field, as in has(a.b); for a key, write 'b' in a",
                ));
            }
        };
        Ok(Node { kind, span: name.to(self.spans.closed(bracket, Some(inner), ')')) })
    }

    fn each(
        &mut self,
        purpose: Purpose,
        range: Node,
        (names, rest): (&'l [IdedExpr], &'l [IdedExpr]),
        span: Span,
    ) -> Result<Kind> {
        let mut parts = rest.iter().map(|part| self.body(names, part)).collect::<Result<Vec<_>>>()?;
        let body = parts.pop().ok_or_else(|| SourceDiagnostic::at(span, "the macro needs an expression"))?;
        let names = names.iter().filter_map(dotted_name).map(|(name, _)| name).collect();
        tally::add(size_of::<Loop>());
        Ok(Kind::Loop(Loop { purpose, range, names, filter: parts.pop(), body }.into()))
    }

    /// Lowers a part of a macro that has these variables.
    fn body(&mut self, names: &'l [IdedExpr], body: &'l IdedExpr) -> Result<Node> {
        let outer = self.locals.len();
        for parsed in names {
            match &parsed.expr {
                Expr::Ident(name) if !self.locals.iter().skip(outer).any(|other| other == name) => {
                    self.locals.push(name)
                }
                _ => {
                    let message = "each variable of a macro must be a simple name of its own";
                    return Err(SourceDiagnostic::at(self.spans.token(parsed.id), message));
                }
            }
        }
        let body = self.node(body);
        self.locals.truncate(outer);
        body
    }

    fn function(
        &mut self,
        name: &str,
        receiver: Option<Node>,
        given: &'l [IdedExpr],
        name_span: Span,
    ) -> Result<Kind> {
        let is_method = receiver.is_some();
        let named: Vec<_> = self.functions().filter(|it| it.name == name).collect();
        let fits =
            |it: &&Function| it.is_method == is_method && (it.arity.0..=it.arity.1).contains(&given.len());
        let overloads: Vec<Function> = named.iter().copied().filter(fits).copied().collect();
        let Some(first) = overloads.first() else {
            let macros = LOOPS.map(|(name, ..)| name).into_iter().chain(OTHER_MACROS);
            let message = if named.is_empty() && !macros.clone().any(|it| it == name) {
                return Err(self.unknown(
                    "function",
                    name,
                    self.functions().map(|it| it.name).chain(macros),
                    name_span,
                ));
            } else if named.is_empty() || named.iter().any(|it| it.is_method == is_method) {
                format!("`{name}` cannot be called with {} argument(s) like this", given.len())
            } else if is_method {
                format!("`{name}` is not a method: write {name}(x)")
            } else {
                format!("`{name}` is a method: write x.{name}()")
            };
            return Err(SourceDiagnostic::at(name_span, message));
        };
        let arguments: Vec<_> = receiver
            .into_iter()
            .map(Ok)
            .chain(given.iter().map(|it| self.node(it)))
            .collect::<Result<_>>()?;
        let regex = arguments
            .get(1)
            .filter(|_| first.takes_regex)
            .and_then(|argument| Some(self.regex(argument.as_str()?, argument.span)));
        tally::add(size_of::<Call>() + size_of_val(overloads.as_slice()));
        Ok(Kind::Call(
            Call { name: first.name, regex: regex.transpose()?, overloads, arguments, name_span }.into(),
        ))
    }

    fn regex(&self, pattern: &str, span: Span) -> Result<Pattern> {
        go_regex::compile_metered(pattern, &self.regexes).map_err(|error| match self.regexes.breach() {
            None | Some(LimitError::Pattern) => SourceDiagnostic::at(span, error.message),
            Some(_) => SourceDiagnostic::at(span, "the regular expressions here are too many or too large"),
        })
    }
}

/// Whether one of the libraries has this function or macro.
fn is_in(libraries: Libraries, name: &str) -> bool {
    (name == "cel.bind" && libraries == Libraries::Kyverno) || libraries.functions().any(|it| it.name == name)
}

/// Refuses `a.?b != 'c'`, as the API server's type checker does. An optional equals no plain value, so the comparison
/// would come out the same for every object.
fn refuse_forgotten_default(operator: Operator, [left, right]: &[Node; 2]) -> Result<()> {
    let is_optional =
        |node: &Node| matches!(&node.kind, Kind::Path(_, steps) if steps.iter().any(|it| it.is_optional));
    let is_plain = |node: &Node| matches!(&node.kind, Kind::Json(literal) if !literal.is_null());
    let optional =
        [(left, right), (right, left)].into_iter().find(|(one, other)| is_optional(one) && is_plain(other));
    match (operator, optional) {
        (Operator::Equal | Operator::NotEqual | Operator::In, Some((optional, _))) => {
            Err(SourceDiagnostic::at(
                optional.span,
                "this is an optional, which equals no plain value; add .orValue(...) with what stands for an absent field",
            ))
        }
        _ => Ok(()),
    }
}

fn operator(name: &str) -> Option<Operator> {
    let is_it = |(_, symbol): &(Operator, &str)| operators::find_operator(symbol) == Some(name);
    Operator::ALL.into_iter().find(is_it).map(|(operator, _)| operator)
}

/// What the macro of this name does, and how many of this many arguments are its variables.
fn loop_of(name: &str, arguments: usize) -> Option<(Purpose, usize)> {
    let (_, purpose, counts, has_filter) = LOOPS.into_iter().find(|(own, ..)| *own == name)?;
    let fits = |count: &&usize| arguments == **count + 1 || (has_filter && arguments == **count + 2);
    Some((purpose, *counts.iter().find(fits)?))
}
