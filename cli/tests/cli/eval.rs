use super::*;

const INPUT: (&str, &str) = ("input.yaml", "items: [{size: 1}, {size: 2}]");

#[test]
fn each_language_prints_one_json_value() {
    for (language, program, want) in [
        ("jsonpath", "$.items[? @.size > 1].size\n", "[\n  2\n]\n"),
        (
            "cue",
            "items: _, total: items[0].size + items[1].size",
            "{\n  \"items\": [\n    {\n      \"size\": 1\n    },\n    {\n      \"size\": 2\n    }\n  ],\n  \"total\": 3\n}\n",
        ),
        ("gotemplate", "{{ range .items }}{{ .size }},{{ end }}", "\"1,2,\"\n"),
    ] {
        let run = stile(&format!("eval {language} --file - --input input.yaml"), &[INPUT], program);
        assert_eq!((run.status, run.stdout.as_str()), (0, want), "{run:?}");
    }
}

#[test]
fn an_error_points_into_the_program() {
    let run = stile("eval gotemplate --file p.tmpl", &[("p.tmpl", "first\r\n{{ uper \"a\" }}")], "");
    run.assert_could_not_run("p.tmpl:2:4: ");
    run.assert_could_not_run("`upper`");
    run.assert_could_not_run("\n    {{ uper \"a\" }}\n       ^^^^");
    stile("eval jsonpath --file - --input two.yaml", &[("two.yaml", "a: 1\n---\nb: 2")], "$")
        .assert_could_not_run("takes one document");
}
