//! Generated expressions, from a fixed seed.
#![cfg(test)]

use std::time::UNIX_EPOCH;

use base64::prelude::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};
use stile_jmespath::{Environment, Error, Expression};
use stile_lang::{Budget, Limits, SourceDiagnostic};

const PIECES: &str = r#"a b " ' ` \ . * @ & | ! < = == && || , : ( ) [ ] [? [] { } - 0 -1 é length( `1` 'x'"#;
const OPERANDS: &str = r#"@ a b a.a a.b b.a `null` `true` `0` `-1` `2.5` `1e308` `1e-320` `-9223372036854775808`
    to_number('nan') to_number('-inf') '' 'é' '*?' '(.)' '${1' '-8Ei' '1e400' '1e-400' '1n' '0s' '1ns'
    '-2562047h47m16.854775808s' '9223372036854775807' '-9223372036854775808' '0000-01-01T00:00:00+23:59'
    '9999-12-31T23:59:59Z' '18446744073709551615.x' '1.2.3' `[]` `{}` `[3,1,2]` `["b","a"]` &a &@"#;

fn run(expression: &Expression, root: &Json) -> Result<Json, Error> {
    let budget = Budget::new(Limits { steps: 50_000, ..Limits::RULE });
    expression.evaluate(root.into(), &Environment { now: UNIX_EPOCH, seed: 0 }, &budget)?.to_json(&budget)
}

fn root() -> Json {
    json!({"a": {"a": [{"a": 1, "b": "x"}, [2], null], "b": {"a": "y"}, "c": 3}, "b": {"a": 0, "b": [1]}, "c": 4})
}

fn words(text: &'static str) -> impl Strategy<Value = &'static str> {
    select(text.split_whitespace().collect::<Vec<_>>())
}

/// The name and the number of arguments of every function in the manual's tables.
fn functions() -> Vec<(&'static str, usize)> {
    let rows =
        include_str!("../../../docs/jmespath.md").split("\n## ").find(|part| part.starts_with("Functions"));
    let cells = rows.unwrap().lines().filter_map(|row| row.strip_prefix("| ")?.split(" | ").next());
    let signatures =
        cells.flat_map(|cell| cell.split('`')).filter_map(|code| code.strip_suffix(')')?.split_once('('));
    signatures.map(|(name, list)| (name, list.split_terminator(',').count())).collect()
}

fn call(argument: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (select(functions()), prop::collection::vec(argument, 4))
        .prop_map(|((name, count), arguments)| format!("{name}({})", arguments[..count].join(", ")))
}

fn expression() -> impl Strategy<Value = String> {
    let forms = "L.a L.b L[0] L[*] L[] L[1:] L.* L[?R] L.[R] L|R L||R L&&R L==R L<R !L (L) [L,R] {a:L,b:R} map(&R,L) keys(L)";
    words("@ * a b a.a a.b b.b `1`").prop_map(String::from).prop_recursive(4, 24, 2, move |inner| {
        (words(forms), inner.clone(), inner)
            .prop_map(|(form, left, right)| form.replace('L', &left).replace('R', &right))
    })
}

/// What `chains` lead to in `json`, and nothing else.
fn pruned(json: &Json, chains: &[&[String]]) -> Json {
    let Some(members) = json.as_object().filter(|_| chains.iter().all(|chain| !chain.is_empty())) else {
        return json.clone();
    };
    let kept = members.iter().filter_map(|(key, member)| {
        let rests: Vec<_> = chains.iter().filter(|chain| chain[0] == *key).map(|chain| &chain[1..]).collect();
        (!rests.is_empty()).then(|| (key.clone(), pruned(member, &rests)))
    });
    kept.collect()
}

fn points_into(error: &SourceDiagnostic, source: &str) -> bool {
    error.span.is_some_and(|span| source.get(span.start..span.end).is_some())
}

#[test]
fn every_function_in_the_manual_exists() {
    assert_eq!(functions().len(), 75);
    for (name, count) in functions() {
        assert_eq!(Expression::compile(&format!("{name}({})", vec!["a"; count].join(","))).err(), None);
    }
}

proptest! {
    #![proptest_config(Config { cases: 2500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_compiles_or_is_refused_at_a_place(pieces in prop::collection::vec(words(PIECES), 0..10)) {
        let source = pieces.concat();
        match Expression::compile(&source) {
            Ok(expression) => prop_assert_eq!(run(&expression, &root()), run(&expression, &root())),
            Err(error) => prop_assert!(points_into(&error, &source), "{:?}", error),
        }
    }

    #[test]
    fn no_arguments_make_a_function_panic(source in call(words(OPERANDS).prop_map(String::from))) {
        let outcome = Expression::compile(&source).and_then(|expression| Ok(run(&expression, &root())?));
        if let Err(error) = outcome {
            prop_assert!(points_into(&error, &source) || error.message.contains("NaN"), "{:?}", error);
        }
    }

    #[test]
    fn what_is_not_read_does_not_matter(source in expression()) {
        let expression = Expression::compile(&source).unwrap();
        let chains: Vec<_> = expression.reads().iter().map(Vec::as_slice).collect();
        prop_assert_eq!(run(&expression, &pruned(&root(), &chains)), run(&expression, &root()));
    }

    #[test]
    fn a_damaged_certificate_is_decoded_or_refused(name in words("rich ask"), place: Index, byte: u8) {
        let document: Json = serde_json::from_str(include_str!("cases/document.json")).unwrap();
        let lines: Vec<_> = document["pem"][name].as_str().unwrap().lines().collect();
        let [begin, body @ .., end] = &lines[..] else { panic!("no PEM block") };
        let mut der = BASE64_STANDARD.decode(body.concat()).unwrap();
        *place.get_mut(&mut der) = byte;
        let pem = json!(format!("{begin}\n{}\n{end}", BASE64_STANDARD.encode(der)));
        match run(&Expression::compile("x509_decode(@).PublicKeyAlgorithm").unwrap(), &pem) {
            Ok(algorithm) => prop_assert_eq!(algorithm, 1),
            Err(error) => prop_assert!(matches!(error, Error::Failed(_)), "{:?}", error),
        }
    }
}
