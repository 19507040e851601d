//! Binds every name to its declaration, and builds the regular expressions that are constant.
//!
//! The scopes opened here match, one for one, those that evaluation opens: a struct, a `for` or `let`
//! clause, a pattern with an alias, and a value with an alias.

use std::collections::{HashMap, HashSet};

use stile_lang::go_regex::Pattern;
use stile_lang::{SourceDiagnostic, Span, nearest};

use super::ast::{
    Binary, Clause, Comprehension, Declaration, Element, Expr, File, Kind, Name, Reference, Step, StepKind,
    Struct, Target,
};
use super::parser::{Parsed, parse_definition};
use super::predeclared;
use super::regexes::Regexes;
use crate::Options;
use crate::stdlib::{self, Package};

/// A file that is ready to be evaluated.
#[derive(Debug)]
pub(crate) struct Resolved {
    pub root: Expr,
    pub regexes: HashMap<Box<str>, Pattern>,
    /// For each top-level field that something refers to, the constant labels that follow each reference.
    pub referenced: HashMap<Box<str>, Vec<Vec<Box<str>>>>,
    /// Every label that the program selects or declares.
    pub labels: HashSet<Box<str>>,
    /// The first expression that must fail whenever it is reached.
    pub doomed: Option<SourceDiagnostic>,
}

pub(crate) fn resolve(file: File, options: Options) -> Parsed<Resolved> {
    let File { imports, mut root } = file;
    let mut resolver = Resolver { inputs: options.inputs, ..Resolver::default() };
    for import in &imports {
        let package = stdlib::package(&import.path).ok_or_else(|| {
            let known = stdlib::PACKAGES.iter().map(|package| package.path);
            let hint = suggestion(&import.path, known);
            SourceDiagnostic::at(
                import.name.span,
                format!("Stile does not have the package {:?}{hint}", import.path),
            )
        })?;
        if resolver.imports.insert(import.name.text.clone(), (package, false)).is_some() {
            return Err(SourceDiagnostic::at(
                import.name.span,
                format!("`{}` is imported twice", import.name.text),
            ));
        }
    }
    resolver.expression(&mut root)?;
    let is_used = |name: &str| name == "_" || resolver.imports.get(name).is_some_and(|(_, used)| *used);
    if let Some(unused) =
        imports.iter().find(|import| !options.allow_unused_imports && !is_used(&import.name.text))
    {
        return Err(SourceDiagnostic::at(
            unused.name.span,
            format!("{:?} is imported and not used", unused.path),
        ));
    }
    let Resolver { regexes, referenced, labels, doomed, .. } = resolver;
    Ok(Resolved { root, regexes: regexes.finish(), referenced, labels, doomed })
}

fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Field,
    /// A `let` or an alias, which must be used, and may not share its name with a field.
    Alias,
    Variable,
}

struct Binding {
    target: Target,
    role: Role,
    span: Span,
    used: bool,
}

#[derive(Default)]
struct Resolver {
    inputs: &'static [&'static str],
    scopes: Vec<HashMap<Box<str>, Binding>>,
    imports: HashMap<Box<str>, (&'static Package, bool)>,
    referenced: HashMap<Box<str>, Vec<Vec<Box<str>>>>,
    labels: HashSet<Box<str>>,
    doomed: Option<SourceDiagnostic>,
    regexes: Regexes,
}

impl Resolver {
    fn bind(&mut self, name: &str, span: Span, target: Target, role: Role) -> Parsed<()> {
        let innermost = self.scopes.last().and_then(|scope| scope.get(name)).map(|binding| binding.role);
        let nearest = self.scopes.iter().rev().find_map(|scope| scope.get(name)).map(|binding| binding.role);
        let clash =
            matches!((nearest, role), (Some(Role::Field), Role::Alias) | (Some(Role::Alias), Role::Field));
        if clash {
            return Err(SourceDiagnostic::at(
                span,
                format!("`{name}` names both a field and a let or an alias"),
            ));
        }
        if innermost.is_some() && role != Role::Field {
            return Err(SourceDiagnostic::at(span, format!("`{name}` is declared twice")));
        }
        if let Some(scope) = self.scopes.last_mut().filter(|_| name != "_") {
            scope.insert(name.into(), Binding { target, role, span, used: false });
        }
        Ok(())
    }

    fn open(&mut self, name: &Name, target: Target, role: Role) -> Parsed<()> {
        self.scopes.push(HashMap::new());
        self.bind(&name.text, name.span, target, role)
    }

    fn close(&mut self) -> Parsed<()> {
        let scope = self.scopes.pop().unwrap_or_default();
        let unused = scope.iter().filter(|(_, binding)| binding.role == Role::Alias && !binding.used);
        match unused.min_by_key(|(_, binding)| binding.span.start) {
            Some((name, binding)) => {
                Err(SourceDiagnostic::at(binding.span, format!("`{name}` is never used")))
            }
            None => Ok(()),
        }
    }

    fn expression(&mut self, expr: &mut Expr) -> Parsed<()> {
        match &mut expr.kind {
            Kind::Name(name) => expr.kind = self.name(name, &[], expr.span)?,
            Kind::Struct(literal) => self.literal(literal)?,
            Kind::List(list) => {
                list.elements.iter_mut().try_for_each(|element| self.element(element))?;
                list.rest.iter_mut().try_for_each(|rest| self.expression(rest))?;
            }
            Kind::Path(..) => self.path(expr)?,
            Kind::Call(callee, arguments) => self.call(callee, arguments, expr.span)?,
            Kind::Bound(comparison, operand) => self.operand(operand, comparison.takes_regex())?,
            Kind::Unary(_, operand) => self.operand(operand, false)?,
            Kind::IsBottom(operand, _) => {
                // Failing is an answer here.
                let doomed = self.doomed.take();
                self.operand(operand, false)?;
                self.doomed = doomed;
            }
            Kind::Chain(first, rest) => {
                self.operand(first, false)?;
                for (operator, operand) in rest {
                    self.operand(operand, matches!(operator, Binary::Compare(c) if c.takes_regex()))?;
                }
            }
            Kind::And(parts) | Kind::Interpolation { parts, .. } => {
                parts.iter_mut().try_for_each(|part| self.expression(part))?;
            }
            Kind::Or(terms) => terms.iter_mut().try_for_each(|term| self.expression(&mut term.value))?,
            Kind::Alias(name, value) => {
                self.open(name, Target::Value, Role::Alias)?;
                self.expression(value)?;
                self.close()?;
            }
            _ => {}
        }
        Ok(())
    }

    fn element(&mut self, element: &mut Element) -> Parsed<()> {
        match element {
            Element::Value(Expr { kind: Kind::Alias(name, _), .. }) => {
                Err(SourceDiagnostic::at(name.span, "an element of a list cannot have an alias"))
            }
            Element::Value(value) => self.expression(value),
            Element::Comprehension(comprehension) => self.comprehension(comprehension),
        }
    }

    fn literal(&mut self, literal: &mut Struct) -> Parsed<()> {
        self.scopes.push(HashMap::new());
        self.bind_members(literal)?;
        for binding in &mut literal.lets {
            self.regexes.note_value(&binding.name.text, &binding.value);
            self.expression(&mut binding.value)?;
        }
        literal.declarations.iter_mut().try_for_each(|declaration| self.declaration(declaration))?;
        self.close()
    }

    fn bind_members(&mut self, literal: &Struct) -> Parsed<()> {
        for declaration in &literal.declarations {
            let Declaration::Field(field) = declaration else { continue };
            self.regexes.note_value(&field.name.text, &field.value);
            self.labels.insert(field.name.text.clone());
            if !field.quoted {
                self.bind(&field.name.text, field.span, Target::Field(field.name.clone()), Role::Field)?;
            }
            if let Some(alias) = &field.alias {
                self.bind(&alias.text, alias.span, Target::Field(field.name.clone()), Role::Alias)?;
            }
        }
        for (index, binding) in literal.lets.iter().enumerate() {
            let target = if binding.names_field { Target::DynamicField(index) } else { Target::Let(index) };
            self.bind(&binding.name.text, binding.name.span, target, Role::Alias)?;
        }
        Ok(())
    }

    fn declaration(&mut self, declaration: &mut Declaration) -> Parsed<()> {
        match declaration {
            Declaration::Field(field) => self.expression(&mut field.value),
            Declaration::Dynamic(field) => {
                self.expression(&mut field.label)?;
                self.expression(&mut field.value)
            }
            Declaration::Pattern(pattern) => {
                self.expression(&mut pattern.filter)?;
                let Some(key) = &pattern.key else { return self.expression(&mut pattern.value) };
                self.open(key, Target::Key, Role::Variable)?;
                self.expression(&mut pattern.value)?;
                self.close()
            }
            Declaration::Embed(value) => self.expression(value),
            Declaration::Comprehension(comprehension) => self.comprehension(comprehension),
        }
    }

    fn comprehension(&mut self, comprehension: &mut Comprehension) -> Parsed<()> {
        let outside = self.scopes.len();
        for clause in &mut comprehension.clauses {
            match clause {
                Clause::If(condition) => self.expression(condition)?,
                Clause::Let(name, source) | Clause::For { key: None, value: name, source } => {
                    self.expression(source)?;
                    self.open(name, Target::Value, Role::Variable)?;
                }
                Clause::For { key: Some(key), value, source } => {
                    self.expression(source)?;
                    self.open(key, Target::Key, Role::Variable)?;
                    self.bind(&value.text, value.span, Target::Value, Role::Variable)?;
                }
            }
        }
        self.expression(&mut comprehension.body)?;
        self.scopes.truncate(outside);
        Ok(())
    }

    /// Resolves a name. `steps` are those of the path that the name starts.
    fn name(&mut self, name: &str, steps: &[Step], span: Span) -> Parsed<Kind> {
        let outermost = self.scopes.len().saturating_sub(1);
        for (up, scope) in self.scopes.iter_mut().rev().enumerate() {
            let Some(binding) = scope.get_mut(name) else { continue };
            binding.used = true;
            if let (Target::Field(field), true) = (&binding.target, up == outermost) {
                let labels = steps.iter().map_while(Step::label).map(|label| label.text.into());
                self.referenced.entry(field.text.clone()).or_default().push(labels.collect());
            }
            return Ok(Kind::Reference(Reference { up, target: binding.target.clone() }));
        }
        let bare = name.strip_prefix("__").unwrap_or(name);
        if let Some((_, kinds)) = predeclared::TYPES.iter().find(|(known, _)| *known == bare) {
            return Ok(Kind::Type(*kinds));
        }
        if let Some(function) = stdlib::BUILTINS.function(bare) {
            return Ok(Kind::Function(function));
        }
        match predeclared::range(bare) {
            Some(definition) => Ok(definition_of(&definition, span)?.kind),
            None => Err(self.unknown(name, span)),
        }
    }

    fn unknown(&self, name: &str, span: Span) -> SourceDiagnostic {
        let package = stdlib::PACKAGES.iter().find(|package| package.path.rsplit('/').next() == Some(name));
        let hint = if self.imports.contains_key(name) {
            return SourceDiagnostic::at(
                span,
                format!("the package `{name}` is not a value; select one of its members"),
            );
        } else if let Some(package) = package {
            format!("; add `import {:?}`", package.path)
        } else if matches!(name, "object" | "oldObject") || self.inputs.contains(&name) {
            format!("; declare it: `{name}: _`")
        } else {
            let mut known: Vec<&str> = self.scopes.iter().flat_map(HashMap::keys).map(|key| &**key).collect();
            known.sort_unstable();
            known.extend(predeclared::TYPES.iter().skip(1).map(|(name, _)| *name));
            for builtin in stdlib::BUILTINS.members() {
                known.push(builtin);
            }
            suggestion(name, known)
        };
        SourceDiagnostic::at(span, format!("unknown name `{name}`{hint}"))
    }

    fn path(&mut self, expr: &mut Expr) -> Parsed<()> {
        let Kind::Path(base, steps) = &mut expr.kind else { return Ok(()) };
        if let Some(member) = self.member(base, steps.first())? {
            **base = member;
            steps.remove(0);
        } else if let Kind::Name(name) = &base.kind {
            base.kind = self.name(name, steps, base.span)?;
        } else {
            self.expression(base)?;
        }
        self.labels.extend(steps.iter().filter_map(Step::label).map(|label| label.text.into()));
        for step in steps.iter_mut() {
            match &mut step.kind {
                StepKind::Field(_) => {}
                StepKind::Index(index) => self.expression(index)?,
                StepKind::Slice(low, high) => {
                    low.iter_mut().chain(high).try_for_each(|end| self.expression(end))?;
                }
            }
        }
        if steps.is_empty() {
            expr.kind = std::mem::replace(&mut base.kind, Kind::Null);
        }
        Ok(())
    }

    /// What `base.step` is, if `base` names an imported package.
    fn member(&mut self, base: &Expr, step: Option<&Step>) -> Parsed<Option<Expr>> {
        let (Kind::Name(name), Some(step)) = (&base.kind, step) else { return Ok(None) };
        let (Some((package, used)), Some(label)) = (self.imports.get_mut(name), step.label()) else {
            return Ok(None);
        };
        let span = Span::new(base.span.start, step.end);
        match self.scopes.iter().rposition(|scope| scope.contains_key(name)) {
            Some(0) => {
                return Err(SourceDiagnostic::at(span, format!("`{name}` names both a package and a field")));
            }
            Some(_) => return Ok(None),
            None => *used = true,
        }
        if let Some(function) = package.function(label.text) {
            return Ok(Some(Expr { span, kind: Kind::Function(function) }));
        }
        let Some((constant, definition)) = package.constants.iter().find(|(known, _)| *known == label.text)
        else {
            let hint = suggestion(label.text, package.members());
            return Err(SourceDiagnostic::at(
                span,
                format!("the package {} has no `{}`{hint}", package.path, label.text),
            ));
        };
        Ok(Some(Expr { span, kind: Kind::Constant(constant, Box::new(definition_of(definition, span)?)) }))
    }

    fn call(&mut self, callee: &mut Expr, arguments: &mut [Expr], span: Span) -> Parsed<()> {
        self.expression(callee)?;
        let function = if let Kind::Function(function) = callee.kind { Some(function) } else { None };
        if let Some(message) = function.and_then(|function| function.wrong_count(arguments.len())) {
            self.doomed.get_or_insert(SourceDiagnostic::at(span, message));
        }
        let takes_regex = function.is_some_and(|function| function.takes_regex(arguments.len()));
        let mut arguments = arguments.iter_mut().enumerate();
        arguments.try_for_each(|(index, argument)| {
            if takes_regex && index == 0 { self.operand(argument, true) } else { self.expression(argument) }
        })
    }

    fn operand(&mut self, operand: &mut Expr, is_regex: bool) -> Parsed<()> {
        if is_regex && let Err(why) = self.regexes.note_use(operand) {
            self.doomed.get_or_insert(SourceDiagnostic::at(operand.span, why));
        }
        self.expression(operand)?;
        if matches!(operand.kind, Kind::Type(_) | Kind::Bound(..)) {
            return Err(SourceDiagnostic::at(operand.span, "a value is needed here, not a type or a bound"));
        }
        Ok(())
    }
}

/// Compiles built-in CUE text, out of sight of the program's own names.
fn definition_of(source: &str, span: Span) -> Parsed<Expr> {
    let mut definition = parse_definition(source, span)?;
    Resolver::default().expression(&mut definition)?;
    Ok(definition)
}
