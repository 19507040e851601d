//! Warnings about policies that load, but are unlikely to do what their author meant.

use stile_dialect::Findings;
use stile_engine::policy::CompiledPolicy;

pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    stile_dialect::lints::warn_of_exempt_namespaces(compiled.normalized(), findings);
}
