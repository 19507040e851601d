//! Validates an override template, and hands its parameters to the built-in template of its type.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use stile_api::kinitiras::{IntOrText, OverrideOperation, OverrideTemplate, OverrideTemplateType};
use stile_dialect::Findings;
use stile_engine::model::{Amount, Code};
use stile_engine::object::patch::unescape;
use stile_templates::Builtin;

use super::selectors::given;
use super::values::{self, Constant, as_stored};
use super::{RuleContext, references};
use crate::normalized::FieldEdit;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub(super) fn render(
    template: OverrideTemplate,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Vec<FieldEdit> {
    use OverrideTemplateType as Type;
    let Some(type_) = template.type_ else {
        context.findings.flag(Code::NoEffect, field, "has no `type`, so it changes nothing");
        return Vec::new();
    };
    match type_ {
        Type::Tolerations | Type::Affinity => context.warn_of_missed_workloads(field, |kind| kind != "Pod"),
        Type::Resources | Type::ResourcesOversell => {
            context.warn_of_missed_workloads(field, |kind| kind == "CronJob")
        }
        Type::Annotations | Type::Labels => {}
    }
    if !template.containers.is_empty() && !matches!(type_, Type::Resources | Type::ResourcesOversell) {
        context.findings.flag(Code::NoEffect, format!("{field}.containers"), "has no effect on this type");
    }
    let parameters = Parameters { operation: template.operation.unwrap_or_default(), template, field };
    let (builtin, parameters) = match type_ {
        Type::Annotations => (Builtin::MetadataKeys, Some(parameters.metadata_keys("annotations", context))),
        Type::Labels => (Builtin::MetadataKeys, Some(parameters.metadata_keys("labels", context))),
        Type::Resources => (Builtin::Resources, Some(parameters.resources(context.findings))),
        Type::ResourcesOversell => (Builtin::ResourcesOversell, Some(parameters.oversell(context.findings))),
        Type::Tolerations => (Builtin::Tolerations, parameters.tolerations(context.findings)),
        Type::Affinity => (Builtin::Affinity, parameters.affinity(context.findings)),
    };
    parameters.and_then(|parameters| context.render(builtin, &parameters, field)).unwrap_or_default()
}

struct Parameters<'f> {
    template: OverrideTemplate,
    operation: OverrideOperation,
    field: &'f str,
}

impl Parameters<'_> {
    fn removes(&self) -> bool {
        self.operation == OverrideOperation::Remove
    }

    fn at(&self, name: &str) -> String {
        format!("{}.{name}", self.field)
    }

    fn warn_of_no_payload(&self, name: &str, findings: &mut Findings) {
        findings.flag(
            Code::NoEffect,
            self.at(name),
            "is missing or empty, so the template has nothing to do",
        );
    }

    fn metadata_keys(&self, map: &str, context: &mut RuleContext<'_>) -> Value {
        let path = self.template.path.as_deref().unwrap_or_default();
        let path = path.strip_prefix(&format!("/metadata/{map}/")).unwrap_or(path).trim_matches('/');
        let key = |findings: &mut Findings| {
            if path.is_empty() {
                findings.error(self.at("path"), "is required: it is the key to change");
            }
            // Authors wrote a slash as `~1` to get it past kinitiras.
            unescape(path)
        };
        let constant = self.template.value.as_ref().filter(|_| !self.removes());
        let constant = constant.and_then(|value| Constant::read(value, &self.at("value"), context.findings));
        let (mut set, mut copy, mut remove) = (Map::new(), Vec::new(), Vec::new());
        match (constant, &self.template.value_ref) {
            _ if self.removes() => remove.push(key(context.findings)),
            (Some(Constant::Map(entries)), _) => {
                set.extend(entries.into_iter().map(|(key, text)| (unescape(&key), text)))
            }
            (Some(Constant::Scalar(_, text)), _) => set.extend([(key(context.findings), text.into())]),
            (Some(Constant::List(_, texts)), _) => {
                set.extend([(key(context.findings), format!("[{}]", texts.join(" ")).into())])
            }
            (None, Some(reference)) => {
                let key = key(context.findings);
                copy.extend(references::add("valueRef", reference, self.field, context).then_some(key));
            }
            (None, None) => self.warn_of_no_payload("value", context.findings),
        }
        json!({"map": map, "set": set, "copy": copy, "remove": remove})
    }

    fn resources(&self, findings: &mut Findings) -> Value {
        let resources = self.template.resources.clone().unwrap_or_default();
        if resources.requests.is_empty() && resources.limits.is_empty() {
            self.warn_of_no_payload("resources", findings);
        }
        let mut spelt = |list: &str, amounts: BTreeMap<String, IntOrText>| -> BTreeMap<String, String> {
            let amounts = amounts.into_iter().filter_map(|(resource, amount)| {
                let quantity = Amount::from_quantity(&values::text(&amount));
                if quantity.is_none() {
                    findings.error(self.at(&format!("resources.{list}[{resource}]")), "is not a quantity");
                }
                Some((resource, quantity?.in_base_units()))
            });
            amounts.collect()
        };
        json!({
            "containers": values::containers(&self.template.containers, 0),
            "removes": self.removes(),
            "amounts": {"requests": spelt("requests", resources.requests), "limits": spelt("limits", resources.limits)},
        })
    }

    fn oversell(&self, findings: &mut Findings) -> Value {
        let factors = self.template.resources_oversell.clone().unwrap_or_default();
        let factors = [
            ("cpu", "cpuFactor", given(&factors.cpu_factor)),
            ("memory", "memoryFactor", given(&factors.memory_factor)),
            ("ephemeral-storage", "diskFactor", given(&factors.disk_factor)),
        ];
        let mut has_fraction = false;
        for (_, name, factor) in factors {
            let amount = factor.and_then(|text| {
                values::number(text, &self.at(&format!("resourcesOversell.{name}")), findings)
            });
            has_fraction |= amount.is_some_and(|amount| amount.is_fraction());
        }
        let removed = factors.iter().filter(|(_, _, factor)| self.removes() && factor.is_some());
        let remove: Vec<_> = removed.map(|(resource, ..)| resource).collect();
        let scales = has_fraction && !self.removes();
        if !scales && remove.is_empty() {
            findings.flag(
                Code::NoEffect,
                self.at("resourcesOversell"),
                "has no factor between 0 and 1, so the template has nothing to do",
            );
        }
        let [cpu, memory, disk] = factors.map(|(_, _, factor)| factor.filter(|_| scales));
        let containers = values::containers(&self.template.containers, 0);
        json!({"containers": containers, "remove": remove, "cpu": cpu, "memory": memory, "disk": disk})
    }

    fn tolerations(&self, findings: &mut Findings) -> Option<Value> {
        let tolerations = &self.template.tolerations;
        if tolerations.is_empty() {
            self.warn_of_no_payload("tolerations", findings);
            return None;
        }
        if self.operation == OverrideOperation::Replace {
            findings.flag(
                Code::Difference,
                self.at("operation"),
                "appends a toleration that matches none, which kinitiras never did",
            );
        }
        if self.removes() && tolerations.len() > 1 {
            let warning = "removes each of these in Stile, but of several kinitiras removed a wrong one";
            findings.flag(Code::Difference, self.at("tolerations"), warning);
        }
        let items = tolerations.iter().map(|toleration| {
            let takes_any_value = toleration.operator.as_deref() == Some("Exists");
            json!({"value": as_stored(toleration), "matchOn": if takes_any_value { &["key"][..] } else { &["key", "value"] }})
        });
        Some(
            json!({"operation": self.operation, "tolerations": as_stored(tolerations), "items": items.collect::<Vec<_>>()}),
        )
    }

    fn affinity(&self, findings: &mut Findings) -> Option<Value> {
        let affinity = as_stored(&self.template.affinity);
        let mut lists = Vec::new();
        let mut has_substance = false;
        for (kind, when) in ["nodeAffinity", "podAffinity", "podAntiAffinity"]
            .into_iter()
            .flat_map(|kind| [(kind, REQUIRED), (kind, PREFERRED)])
        {
            let Some(given) = affinity.get(kind).and_then(|of_kind| of_kind.get(when)) else { continue };
            let inner = given.is_object().then_some("nodeSelectorTerms");
            let terms = inner.and_then(|inner| given.get(inner)).unwrap_or(given).as_array()?;
            let selects_something = |term: &Value| {
                term.get("preference").unwrap_or(term).as_object().is_some_and(|term| !term.is_empty())
            };
            has_substance |= terms.iter().any(selects_something);
            let field = ["affinity", kind, when];
            if self.removes() || !terms.is_empty() {
                lists.push(json!({"field": field, "list": field.into_iter().chain(inner).collect::<Vec<_>>(), "terms": terms}));
            }
        }
        if !has_substance {
            self.warn_of_no_payload("affinity", findings);
        }
        has_substance.then(|| json!({"operation": self.operation, "lists": lists}))
    }
}
