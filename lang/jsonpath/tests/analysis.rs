//! What a program tells about itself without running.
#![cfg(test)]

use stile_jsonpath::{Expression, Selection};

fn compile(program: &str) -> Expression {
    Expression::compile(program).unwrap()
}

#[test]
fn may_read_follows_every_way_to_a_member() {
    let keys = ["refs", "node"];
    for (program, reads) in [
        ("$.refs.node", true),
        ("$[`refs`].node.name", true),
        ("refs.node", true),
        ("$.refs", true),
        ("$", true),
        ("$.*.name", true),
        ("$..name", true),
        ("$.refs[$.key]", true),
        ("$.refs(@.node)", true),
        ("$.a($).refs", true),
        ("$.a[? @ == $.refs.node]", true),
        ("$.a[*][$.refs.node]", true),
        ("$.a[0:$.refs.node]", true),
        ("a[refs.node]", true),
        ("true ? 1 : [!isEmpty({1: 1 + $.refs.node})]", true),
        ("{#: $.refs.*}", true),
        ("$.refs.namespace.node", false),
        ("refs.namespace", false),
        ("$.spec..refs.node", false),
        ("$.a[? @.refs.node == null]", false),
        ("$.a[$.key] == `$.refs.node`", false),
        ("@.refs.node", false),
    ] {
        assert_eq!(compile(program).may_read(&keys), reads, "{program}");
    }
    assert!(Selection::compile("$.a[? $.refs.node]").unwrap().may_read(&keys));
    assert!(!Selection::compile("$.a[*]").unwrap().may_read(&keys));
}

#[test]
fn only_one_plain_step_is_a_member() {
    for program in ["$.kind", r#" $["kind"] "#] {
        assert!(compile(program).is_member(&["kind"]), "{program}");
    }
    for program in ["$.kinds", "@.kind", "$.kind.a", "$.kind[*]", "$..kind", "$(`kind`)", "$.kind == 1", "$"]
    {
        assert!(!compile(program).is_member(&["kind"]), "{program}");
    }
}

#[test]
fn required_values_are_given_only_when_certain() {
    for (program, expected) in [
        ("$.kind == `A`", Some("A")),
        ("`A` == $.kind", Some("A")),
        ("$.kind in [`B`, `A`, `B`]", Some("A B")),
        ("$.kind == `A` || $.kind == `B` && $.x", Some("A B")),
        ("$.x > 1 && ($.kind == `A` || $.kind in [`C`])", Some("A C")),
        ("$.kind in [`A`, `B`] && $.kind == `B`", Some("B")),
        ("$.kind == `A` && $.kind == `B`", Some("")),
        ("$.kind == `A` || $.x", None),
        ("$.kind == `A` && $.x || $.y", None),
        ("$.kind == `A` == false", None),
        ("$.kind == `A` ?? true", None),
        ("$.kind == `A` ? false : true", None),
        ("!($.kind == `A`)", None),
        ("$.kind =~ `^A$|^B$` && $.x", Some("A B")),
        ("$.kind =~ `^A|B$`", None),
        ("$.kind != `A`", None),
        ("$.kind == `A` + `B`", None),
        ("$.kind == `1`", None),
        ("$.kind in [`A`, $.x]", None),
        ("`A` in $.kind", None),
        ("$.other == `A`", None),
    ] {
        let values = compile(program).required_values(&["kind"]).map(|values| values.join(" "));
        assert_eq!(values.as_deref(), expected, "{program}");
    }
}
