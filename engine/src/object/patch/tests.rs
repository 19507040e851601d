use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

const LENIENT: PatchOptions = PatchOptions {
    create_parents: CreateParents::All,
    replace_adds: false,
    replace_root: false,
    remove_ignores_missing: true,
};
const STRICT: PatchOptions = PatchOptions {
    create_parents: CreateParents::LabelsAndAnnotations,
    replace_adds: true,
    replace_root: true,
    remove_ignores_missing: false,
};

fn run(options: PatchOptions, document: Value, path: &str, action: Action) -> Result<Value, String> {
    let mut document = Document::new(document);
    let edit = Edit { path: path.into(), action };
    edit.apply(&mut document, options, &Budget::default()).map_err(|error| error.to_string())?;
    Ok(document.into_parts().0)
}

fn add(options: PatchOptions, document: Value, path: &str) -> Result<Value, String> {
    run(options, document, path, Action::Add(json!("x")))
}

#[test]
fn negative_indexes_count_from_the_end() {
    let list = || json!({"l": [1, 2]});
    assert_eq!(add(STRICT, list(), "/l/-1"), Ok(json!({"l": [1, 2, "x"]})));
    assert_eq!(add(STRICT, list(), "/l/-3"), Ok(json!({"l": ["x", 1, 2]})));
    assert_eq!(
        add(STRICT, list(), "/l/-4").unwrap_err(),
        "add /l/-4: the index is out of range: /l has 2 items"
    );
    assert_eq!(run(STRICT, list(), "/l/-1", Action::Remove), Ok(json!({"l": [1]})));
    assert_eq!(run(STRICT, list(), "/l/-2", Action::Replace(json!(0))), Ok(json!({"l": [0, 2]})));
    assert_eq!(add(STRICT, json!({"l": [{}, {}]}), "/l/-1/k"), Ok(json!({"l": [{}, {"k": "x"}]})));
    assert!(add(STRICT, list(), "/l/-9223372036854775808").is_err());
}

#[test]
fn parents_are_created_by_what_follows_them() {
    assert_eq!(add(LENIENT, json!({"a": null}), "/a/b~1c/1/-"), Ok(json!({"a": {"b/c": [null, ["x"]]}})));
    assert_eq!(add(LENIENT, json!({"l": [1]}), "/l/2/k"), Ok(json!({"l": [1, null, {"k": "x"}]})));
    assert_eq!(add(LENIENT, json!({"l": []}), "/l/-1/k"), Ok(json!({"l": [{"k": "x"}]})));
    assert_eq!(add(LENIENT, json!({"l": [null]}), "/l/0/k"), Ok(json!({"l": [{"k": "x"}]})));
    assert_eq!(
        add(LENIENT, json!({"a": 1}), "/a/b").unwrap_err(),
        "add /a/b: /a is a number, so it has no members"
    );
    assert!(add(LENIENT, json!({}), "/l/99999999999").unwrap_err().contains("more than 10000 nulls"));
    assert!(add(LENIENT, json!({}), &"/a".repeat(200)).unwrap_err().contains("127 levels"));
}

#[test]
fn strict_options_create_only_labels_and_annotations() {
    let template = || json!({"t": {"metadata": {}}});
    let labelled = Ok(json!({"t": {"metadata": {"labels": {"0": "x"}}}}));
    assert_eq!(add(STRICT, template(), "/t/metadata/labels/0"), labelled);
    assert_eq!(run(STRICT, template(), "/t/metadata/labels/0", Action::Replace(json!("x"))), labelled);
    assert_eq!(
        add(STRICT, template(), "/t/labels/a").unwrap_err(),
        "add /t/labels/a: /t/labels does not exist"
    );
    assert!(add(STRICT, json!({}), "/metadata/labels/a").is_err());
}

#[test]
fn options_decide_what_a_missing_target_means() {
    assert_eq!(run(LENIENT, json!({"a": 1}), "/a/b/c", Action::Remove), Ok(json!({"a": 1})));
    assert_eq!(run(STRICT, json!({}), "/a", Action::Remove).unwrap_err(), "remove /a: /a does not exist");
    assert_eq!(run(STRICT, json!({}), "/a", Action::Replace(json!(1))), Ok(json!({"a": 1})));
    assert!(run(LENIENT, json!({}), "/a", Action::Replace(json!(1))).is_err());
    assert_eq!(run(STRICT, json!({}), "", Action::Replace(json!({"a": 1}))), Ok(json!({"a": 1})));
    assert!(run(STRICT, json!({}), "", Action::Replace(json!(1))).is_err());
}

#[test]
fn test_copy_and_move() {
    let document = || json!({"a": [3], "b": {}});
    assert_eq!(run(STRICT, document(), "/a", Action::Test(json!([3.0]))), Ok(document()));
    assert!(run(STRICT, document(), "/a", Action::Test(json!([4]))).is_err());
    let from = || "/a/-1".to_owned();
    assert_eq!(
        run(STRICT, document(), "/b/c", Action::Copy { from: from() }),
        Ok(json!({"a": [3], "b": {"c": 3}}))
    );
    assert_eq!(
        run(STRICT, document(), "/b/c", Action::Move { from: from() }),
        Ok(json!({"a": [], "b": {"c": 3}}))
    );
}

#[test]
fn a_loop_of_copies_runs_into_the_budget() {
    let (mut document, budget) = (Document::new(json!({"l": ["x".repeat(1000)]})), Budget::default());
    let double = || Edit { path: "/l/-".into(), action: Action::Copy { from: "/l".into() } };
    let error = (0..64).find_map(|_| double().apply(&mut document, STRICT, &budget).err()).unwrap();
    assert!(error.to_string().contains("limit was exceeded"), "{error}");
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let segment = prop::sample::select(vec!["a", "b", "l", "m~1n", "", "0", "1", "3", "-1", "-2", "-"]);
    let path = || {
        prop::collection::vec(segment.clone(), 1..4).prop_map(|segments| format!("/{}", segments.join("/")))
    };
    let value = prop::sample::select(vec![json!(null), json!(1), json!([]), json!({"a": [1, 2]})]);
    let action = prop_oneof![
        value.clone().prop_map(Action::Add),
        value.prop_map(Action::Replace),
        Just(Action::Remove),
        path().prop_map(|from| Action::Move { from }),
    ];
    (path(), action).prop_map(|(path, action)| Edit { path, action })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6902), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_journal_is_a_strict_patch_and_undoes_exactly(edits in prop::collection::vec(any_edit(), 1..12)) {
        let original = json!({"b": {"m/n": 1, "a": null}, "l": [{"a": 1}, [2], 3], "a": "text"});
        let mut document = Document::new(original.clone());
        for edit in edits {
            let _ = edit.apply(&mut document, LENIENT, &Budget::default());
        }
        let mut replayed = original.clone();
        let journal: Vec<_> = document.changes_since(Mark::default()).cloned().collect();
        json_patch::patch(&mut replayed, &journal).unwrap();
        prop_assert_eq!(&replayed, document.root());

        document.undo_to(Mark::default());
        prop_assert_eq!(document.root().to_string(), original.to_string());
    }
}
