//! Changed documents are written back into their text.
#![cfg(test)]

use std::path::Path;

use stile_files::File;

#[test]
fn only_what_differs_is_written_anew() {
    for (before, after) in [
        ("# a\na: 1 # one\n\n# b\nb: 0644\n# end\n", "# a\na: 2 # one\n\n# b\nb: 0644\n# end\n"),
        ("  on: 1 # on\n  b: 2\n", "  on: 1 # on\n  b: 3\n"),
        ("on: 1\n", "\"true\": 2\n"),
        ("a: # list\n  - 1 # one\nb: 1\n", "a: # list\n  - 1 # one\n  - 2\n  - 3\nb: 1\nc: 1\n"),
        (
            "l:\n- name: a\n  image: x # of a\n# b\n- name: b\n",
            "l:\n- name: new\n  c: 1\n- name: a\n  image: z # of a\n  d: 1\n- name: mid\n# b\n- name: b\n",
        ),
        ("l:\n- a\n- b\n", "l:\n- b\n- a\n- c\n"),
        ("--- # 1\n--- {a: 1}\n---\n# 3\nb: 1.0\n", "--- # 1\n--- {a: 2}\n---\n# 3\nb: 1.0\n"),
        ("# 1\na: &x {b: 1}\nc: *x\n---\nd: 1 # 2\n", "# 1\na:\n  b: 2\nc:\n  b: 1\n---\nd: 2 # 2\n"),
        ("{\"a\": \"x\"}\n", "{\"a\": \"z\"}\n"),
        ("{\"a\": 1}\n{\"b\": 1}\n", "{\"a\": 1}\n{\"b\": 2}\n"),
        ("a: 1\n---\n{\"b\": \"x\"}\n---\n# c\nc: 1\n", "a: 1\n---\n{\"b\": \"z\"}\n---\n# c\nc: 1\n"),
    ] {
        let [file, wanted] = [before, after].map(|text| File::of_text(Path::new("-"), text));
        let values: Vec<_> = wanted.documents().unwrap().into_iter().map(|document| document.value).collect();
        assert_eq!(file.rewritten(&file.documents().unwrap(), &values), after);
    }
}

#[test]
fn many_documents_with_aliases_take_time_in_proportion() {
    let file = File::of_text(Path::new("-"), "---\n# kept\na: &x {b: 1}\nc: *x\n".repeat(500));
    let values = vec![serde_json::json!({"a": {"b": 1, "d": 2}, "c": {"b": 1}}); 500];
    let started = std::time::Instant::now();
    let text = file.rewritten(&file.documents().unwrap(), &values);
    assert_eq!(text, "---\n# kept\na:\n  b: 1\n  d: 2\nc:\n  b: 1\n".repeat(500));
    assert!(started.elapsed().as_secs() < 20);
}
