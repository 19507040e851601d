//! The builtin functions and the standard packages.

mod builtins;
mod call;
mod crypto;
mod encoding;
mod glob;
mod json;
mod json_text;
mod k8s;
mod list;
mod math;
mod net;
mod path;
mod regexp;
mod strconv;
mod strings;
mod time;
mod url;
mod yaml;
mod yaml_write;

use std::{fmt, ptr};

pub(crate) use builtins::BUILTINS;
use call::Call;

use crate::eval::error::Outcome;
use crate::kinds::Kinds;

pub(crate) static PACKAGES: [&Package; 18] = [
    &crypto::MD5,
    &crypto::SHA1,
    &crypto::SHA256,
    &crypto::SHA512,
    &encoding::BASE64,
    &encoding::HEX,
    &json::PACKAGE,
    &yaml::PACKAGE,
    &list::PACKAGE,
    &math::PACKAGE,
    &net::PACKAGE,
    &path::PACKAGE,
    &regexp::PACKAGE,
    &strconv::PACKAGE,
    &k8s::PACKAGE,
    &strings::PACKAGE,
    &builtins::STRUCT,
    &time::PACKAGE,
];

pub(crate) fn package(path: &str) -> Option<&'static Package> {
    PACKAGES.into_iter().find(|package| package.path == path)
}

pub(crate) struct Package {
    pub path: &'static str,
    functions: &'static [Function],
    /// Names, and the CUE text that defines each.
    pub constants: &'static [(&'static str, &'static str)],
}

impl Package {
    pub(crate) fn function(&self, name: &str) -> Option<&'static Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &'static str> {
        self.functions
            .iter()
            .map(|function| function.name)
            .chain(self.constants.iter().map(|(name, _)| *name))
    }
}

type Run = for<'c, 'a> fn(&Call<'c, 'a>) -> Outcome<'a>;

pub(crate) struct Function {
    name: &'static str,
    /// A letter for each parameter: `s`tring, `r`egular expression, b`y`tes or string, `b`ool, `i`nt,
    /// `n`umber, `l`ist, s`t`ruct, any concrete `v`alue, an `o`ptional string, or `x` for a schema.
    parameters: &'static [u8],
    /// Whether the function gives a bool, so without its first argument it is a validator.
    is_test: bool,
    run: Run,
}

const fn function(name: &'static str, parameters: &'static str, run: Run) -> Function {
    Function { name, parameters: parameters.as_bytes(), is_test: false, run }
}

const fn test(name: &'static str, parameters: &'static str, run: Run) -> Function {
    Function { name, parameters: parameters.as_bytes(), is_test: true, run }
}

/// The types that a parameter takes.
fn kinds_of(parameter: u8) -> Kinds {
    match parameter {
        b's' | b'r' | b'o' => Kinds::STRING,
        b'y' => Kinds::TEXT,
        b'b' => Kinds::BOOL,
        b'i' => Kinds::INT,
        b'n' => Kinds::NUMBER,
        b'l' => Kinds::LIST,
        b't' => Kinds::STRUCT,
        _ => Kinds::ANY,
    }
}

impl Function {
    pub(crate) fn full_name(&self) -> String {
        let home = PACKAGES.iter().find(|package| package.functions.iter().any(|own| ptr::eq(own, self)));
        let prefix = home.and_then(|package| package.path.rsplit('/').next());
        prefix.map_or_else(|| self.name.into(), |prefix| format!("{prefix}.{}", self.name))
    }

    /// Whether it is the builtin of this name.
    pub(crate) fn is_builtin(&self, name: &str) -> bool {
        BUILTINS.function(name) == Some(self)
    }

    /// Whether it is a function of a package that makes a value of one argument.
    pub(crate) fn converts(&self) -> bool {
        self.parameters.len() == 1 && !self.is_builtin(self.name)
    }

    /// Whether an argument is a schema, which need not be concrete.
    pub(crate) fn takes_schema(&self) -> bool {
        self.parameters.contains(&b'x')
    }

    /// The types that the function validates.
    pub(crate) fn subject(&self) -> Kinds {
        self.parameters.first().copied().map_or(Kinds::ANY, kinds_of)
    }

    /// Whether a call with `count` arguments is a validator.
    pub(crate) fn validates_with(&self, count: usize) -> bool {
        self.is_test && count + 1 == self.parameters.len() && self.parameters.last() != Some(&b'o')
    }

    /// Whether the first of `count` arguments is a regular expression.
    pub(crate) fn takes_regex(&self, count: usize) -> bool {
        self.parameters.first() == Some(&b'r') && count == self.parameters.len()
    }

    /// What is wrong with calling the function with `count` arguments, if anything is.
    pub(crate) fn wrong_count(&self, count: usize) -> Option<String> {
        let full = self.parameters.len();
        let fits =
            count == full || (count + 1 == full && (self.is_test || self.parameters.last() == Some(&b'o')));
        let plural = if full == 1 { "" } else { "s" };
        (!fits).then(|| format!("{} takes {full} argument{plural}, not {count}", self.full_name()))
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.full_name())
    }
}
