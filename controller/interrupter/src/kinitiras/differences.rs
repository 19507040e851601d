//! Rules whose text shows that Stile gives another answer than kinitiras, which was wrong.

use stile_api::normalized::*;
use stile_engine::{Amount, Code};

use crate::findings::Findings;

/// The fields of Kubernetes' own kinds that are a quantity, or a map of them.
const QUANTITIES: [&str; 8] =
    ["allocatable", "capacity", "hard", "limits", "overhead", "requests", "sizeLimit", "used"];

pub(super) fn warn_of(rule: &Rule, findings: &mut Findings) {
    let on_update = rule.operations.contains(&Operation::Update);
    match &rule.action {
        Action::Check(steps) => {
            for step in steps {
                let Check::Compare(comparison) = step else { continue };
                let doubt = if orders_quantities(comparison, rule) {
                    "orders two quantities by their amounts here, but kinitiras ordered their text"
                } else if on_update && is_unequal_to_old(comparison, rule) {
                    "holds here when an update removes the field, but in kinitiras it did not"
                } else {
                    continue;
                };
                findings.flag(Code::Difference, format!("{}.cond", comparison.field), doubt);
            }
        }
        Action::Mutate(steps) => {
            for step in steps {
                if let Mutation::Edits { edits, field } = step
                    && on_update
                    && edits.iter().any(scales_in_place)
                {
                    let doubt = "multiplies only the amounts that an UPDATE changes here, but kinitiras multiplied all again";
                    findings.flag(Code::Difference, field, doubt);
                }
            }
        }
    }
}

fn reference<'r>(operand: &Operand, rule: &'r Rule) -> Option<&'r Reference> {
    match operand {
        Operand::Reference(name) => rule.references.get(name.as_str()),
        Operand::Constant(_) => None,
    }
}

fn references<'r>(comparison: &Comparison, rule: &'r Rule) -> impl Iterator<Item = &'r Reference> {
    [Some(&comparison.left), comparison.right.as_ref()]
        .into_iter()
        .flatten()
        .filter_map(|side| reference(side, rule))
}

fn orders_quantities(comparison: &Comparison, rule: &Rule) -> bool {
    let is_an_order =
        matches!(comparison.operator, Operator::Gt | Operator::Gte | Operator::Lt | Operator::Lte);
    is_an_order
        && match &comparison.right {
            Some(Operand::Constant(value)) => value.as_str().and_then(Amount::from_quantity).is_some(),
            _ => references(comparison, rule).any(|reference| leads_to_a_quantity(&reference.path)),
        }
}

fn leads_to_a_quantity(path: &[Segment]) -> bool {
    path.iter().any(|segment| match segment {
        Segment::Key(key) => QUANTITIES.contains(&key.as_str()),
        Segment::Loose(key, steps) => QUANTITIES.contains(&key.as_str()) || leads_to_a_quantity(steps),
        Segment::Index(_) => false,
    })
}

fn is_unequal_to_old(comparison: &Comparison, rule: &Rule) -> bool {
    let reads = |document: Document| references(comparison, rule).any(|reference| reference.from == document);
    comparison.operator == Operator::NotEqual && reads(Document::Old) && reads(Document::Current)
}

fn scales_in_place(edit: &Edit) -> bool {
    matches!(&edit.change, Change::Scale(scaling) if scaling.from == edit.path)
}
