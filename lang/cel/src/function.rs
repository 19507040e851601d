//! What a function is, and what it can use.

use std::borrow::Cow;

use stile_lang::Budget;
use stile_lang::go_regex::{self, Pattern};

use crate::{Host, Result, Value};

/// Runs a function. The receiver of a method is its first argument.
pub(crate) type Run = for<'a> fn(&[Value<'a>], &Context<'a, '_>) -> Result<Value<'a>>;

/// A function, or some overloads of one. Of several with one name, the first that is not [`crate::Error::Unfit`] counts.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// The name, with its namespace if it has one, as in `sets.contains`.
    pub(crate) name: &'static str,
    /// Whether it is called on its first argument, as in `text.size()`.
    pub(crate) is_method: bool,
    /// The fewest and the most arguments. A receiver is not counted.
    pub(crate) arity: (usize, usize),
    /// Whether the second of all its arguments is a regex. A literal one is compiled with the program.
    pub(crate) takes_regex: bool,
    /// The position of a URL among all its arguments.
    pub(crate) url_argument: Option<usize>,
    pub(crate) run: Run,
}

/// What a function can use besides its arguments.
pub(crate) struct Context<'a, 'e> {
    pub(crate) budget: &'e Budget,
    pub(crate) host: &'e dyn Host<'a>,
    /// The name by which the function was called.
    pub(crate) name: &'static str,
    pub(crate) regex: Option<&'e Pattern>,
}

impl Function {
    /// A function that is called as `name(a, b)`.
    pub(crate) const fn global(name: &'static str, arity: (usize, usize), run: Run) -> Self {
        Self { name, is_method: false, arity, takes_regex: false, url_argument: None, run }
    }

    /// A function that is called as `a.name(b)`.
    pub(crate) const fn method(name: &'static str, arity: (usize, usize), run: Run) -> Self {
        Self { is_method: true, ..Self::global(name, arity, run) }
    }

    pub(crate) const fn with_regex(self) -> Self {
        Self { takes_regex: true, ..self }
    }

    /// The same function, whose first argument after any receiver is a URL. Text from the request is escaped in it.
    pub const fn with_url(self) -> Self {
        Self { url_argument: Some(self.is_method as usize), ..self }
    }

    /// A function that [`Host::call`] runs, with the fewest and the most arguments.
    pub const fn global_of_host(name: &'static str, arity: (usize, usize)) -> Self {
        Self::global(name, arity, |arguments, context| context.host.call(context.name, arguments))
    }

    /// A method that [`Host::call`] runs. Its receiver is not counted among the arguments.
    pub const fn method_of_host(name: &'static str, arity: (usize, usize)) -> Self {
        Self { is_method: true, ..Self::global_of_host(name, arity) }
    }
}

impl Context<'_, '_> {
    /// The regex of a function that takes one, whose text is this.
    pub(crate) fn regex(&self, text: &str) -> Result<Cow<'_, Pattern>> {
        Ok(match self.regex {
            Some(compiled) => Cow::Borrowed(compiled),
            None => Cow::Owned(go_regex::compile_metered(text, self.budget)?),
        })
    }
}
