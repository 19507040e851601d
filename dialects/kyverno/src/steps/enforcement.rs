//! Where the failure of a check denies the request, and where it is only recorded.

use stile_engine::step::{CompiledCondition, Compiler, Condition, Stop, View};

pub(super) struct Enforcement {
    /// The first whose condition holds decides.
    overrides: Vec<(CompiledCondition, bool)>,
    by_default: bool,
}

impl Enforcement {
    pub(super) fn compile(
        overrides: &[(Condition, bool)],
        by_default: bool,
        compiler: &mut Compiler,
    ) -> Option<Self> {
        let overrides = compiler.each(overrides, |(condition, enforces), compiler| {
            Some((condition.compile(compiler)?, *enforces))
        });
        Some(Self { overrides: overrides?, by_default })
    }

    pub(super) fn holds(&self, view: &View<'_>) -> Result<bool, Stop> {
        for (test, enforces) in &self.overrides {
            if test.holds(view)? {
                return Ok(*enforces);
            }
        }
        Ok(self.by_default)
    }
}
