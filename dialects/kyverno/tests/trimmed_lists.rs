//! A list that the engine trims as it arrives gives an expression what the whole list would.
#![cfg(test)]

use std::time::SystemTime;

use proptest::prelude::*;
use serde_json::{Value, json};
use stile_engine::model::{Interest, ListReader};
use stile_jmespath::{Environment, Expression};
use stile_lang::{Budget, Wanted};

fn any_json() -> impl Strategy<Value = Value> {
    let key = || prop::sample::select(vec!["a", "b", "items", "é\"]"]).prop_map(str::to_owned);
    let scalar = prop_oneof![Just(Value::Null), (0..3).prop_map(Value::from), key().prop_map(Value::from)];
    scalar.prop_recursive(4, 40, 4, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            3 => prop::collection::vec((key(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn any_expression() -> impl Strategy<Value = String> {
    let forms = "X.a;X[0];X[1:];X[];X[].b;X[*].a;X.*;X.*.a;X[?Y];X[?Y].a;X | Y;(X || Y);(X && Y);!(X);(X == Y);[X, Y];\
                 {a: X, b: Y};length(X);keys(X);values(X);type(X);not_null(X, Y);reverse(X);to_array(X);map(&Y, X);\
                 sort_by(X, &Y);max_by(X, &Y);to_string(X);merge(X, Y)";
    let leaf = prop::sample::select(vec!["@", "a", "b", "a.b", "`1`", r#""é\"]""#]).prop_map(str::to_owned);
    leaf.prop_recursive(4, 12, 2, |inner| {
        let form = prop::sample::select(Vec::from_iter(forms.split(';')));
        (form, inner.clone(), inner).prop_map(|(form, x, y)| form.replace('X', &x).replace('Y', &y))
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(3000))]

    #[test]
    fn an_expression_gives_on_the_trimmed_list_what_it_gives_on_the_whole(
        items in prop::collection::vec(any_json(), 0..4),
        start in prop::sample::select(vec!["items | ", "items[0] | ", "items[].a | ", "items[-1].b | "]),
        source in any_expression(),
        piece in 1..40_usize,
        is_spaced: bool,
    ) {
        let Ok(expression) = Expression::compile(&format!("{start}{source}")) else { return Ok(()) };
        let list = json!({"a": "items", "b": {"items": [1]}, "items": items, "metadata": {}});
        let interest = Interest { wanted: expression.wants(&Wanted::WHOLE, "?"), has_managed_fields: true };
        let (text, mut reader) = (if is_spaced { format!("{list:#}") } else { list.to_string() }, ListReader::new(&interest));
        for piece in text.as_bytes().chunks(piece) {
            reader.push(piece).unwrap();
        }
        let on = |root: &Value| {
            let (environment, budget) = (Environment { now: SystemTime::UNIX_EPOCH, seed: 0 }, Budget::default());
            let value = expression.evaluate(root.into(), &environment, &budget);
            value.and_then(|value| value.to_json(&budget)).map_err(|error| format!("{error:?}"))
        };
        prop_assert_eq!(on(&reader.finish(1000).unwrap()), on(&list));
    }
}
