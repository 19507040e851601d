//! Rules whose text shows that Stile gives another answer than kinitiras, which was wrong.

use stile_dialect::Findings;
use stile_engine::model::{Amount, Code, Operation};
use stile_engine::policy::Policy;

use crate::normalized::{Comparison, Operand, Operator, ReferenceSource, Segment};

/// The fields of Kubernetes' own kinds that are a quantity, or a map of them.
const QUANTITIES: [&str; 8] =
    ["allocatable", "capacity", "hard", "limits", "overhead", "requests", "sizeLimit", "used"];

pub(crate) fn warn_of(policy: &Policy, findings: &mut Findings) {
    for rule in &policy.rules {
        let on_update = rule.operations.contains(&Operation::Update);
        for comparison in rule.steps_of::<Comparison>() {
            let warning = if orders_quantities(comparison) {
                "orders two quantities by their amounts in Stile, but kinitiras ordered their text"
            } else if on_update && is_unequal_to_old(comparison) {
                "holds in Stile when an update removes the field, but in kinitiras it did not"
            } else {
                continue;
            };
            findings.flag(Code::Difference, format!("{}.cond", comparison.field), warning);
        }
    }
}

fn orders_quantities(comparison: &Comparison) -> bool {
    let is_an_order =
        matches!(comparison.operator, Operator::Gt | Operator::Gte | Operator::Lt | Operator::Lte);
    is_an_order
        && match &comparison.right {
            Some(Operand::Constant(value)) => value.as_str().and_then(Amount::from_quantity).is_some(),
            _ => comparison.references.values().any(|reference| leads_to_a_quantity(&reference.path)),
        }
}

fn leads_to_a_quantity(path: &[Segment]) -> bool {
    path.iter().any(|segment| match segment {
        Segment::Key(key) => QUANTITIES.contains(&key.as_str()),
        Segment::Loose(key, steps) => QUANTITIES.contains(&key.as_str()) || leads_to_a_quantity(steps),
        Segment::Index(_) => false,
    })
}

fn is_unequal_to_old(comparison: &Comparison) -> bool {
    let reads = |document: ReferenceSource| {
        comparison.references.values().any(|reference| reference.from == document)
    };
    comparison.operator == Operator::NotEqual
        && reads(ReferenceSource::Old)
        && reads(ReferenceSource::Current)
}
