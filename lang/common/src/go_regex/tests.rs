use super::*;

const TOO_LARGE: &str = "the regular expression is too large";

fn first<'t>(pattern: &Pattern, text: &'t str) -> Option<&'t str> {
    pattern.search(text, &Budget::default()).unwrap().matches().next().map(|found| found.text)
}

#[test]
fn patterns_mean_what_they_mean_in_go() {
    for (pattern, text, found) in [
        ("", "x", Some("")),
        ("a|", "x", Some("")),
        (r"\d+", "٣12", Some("12")),
        (r"\w+", "żab_1é", Some("ab_1")),
        (r"\s", "\u{b}\u{a0}", None),
        (r"[\D]", "1٣", Some("٣")),
        (r"[^\W\d]+", "1éab", Some("ab")),
        (r"\bb", "éb", Some("b")),
        (r"\Bb.", "éb1 ab2", Some("b2")),
        (r"\Qa.*\E+", "ab a.**", Some("a.**")),
        (r"\Q(a", "(a", Some("(a")),
        ("a{,2}}]{", "a{,2}}]{", Some("a{,2}}]{")),
        ("a{01}", "a{01}", Some("a{01}")),
        ("a{1, 2}", "aa", None),
        ("a{2,}?", "aaa", Some("aa")),
        (r"\101\0\x41\x{17c}\_\<\ ", "A\0Aż_< ", Some("A\0Aż_< ")),
        (r"[\x{D800}-\x{DFFF}]|\x{D800}|\p{Cs}", "a", None),
        ("[[:upper:][:^ascii:]]+", "aBż", Some("Bż")),
        ("[:alpha:]+", "bal:", Some("al:")),
        ("[[:a]+", "b[:a", Some("[:a")),
        (r"\p{Greek}\pL\P{^Lu}\p{^N}\p{Old_Italic}?", "αbC!", Some("αbC!")),
        (r"\pC", "\u{378}", None),
        ("[a[b]]", "[]", Some("[]")),
        ("[a&&b]+", "a&b", Some("a&b")),
        ("[+--]+", "+,-", Some("+,-")),
        ("[a~~b]+", "~a", Some("~a")),
        (r"[]\d-a-]+", "]1-a", Some("]1-a")),
        ("[^]]", "]\n", Some("\n")),
        ("a(?i)b|c", "C", Some("C")),
        ("(a(?i)b)c", "aBC", None),
        ("(?i)[^k]", "Kk", None),
        ("(?i)a(?-i:b)", "AB Ab", Some("Ab")),
        ("a+(?i)?", "aa", Some("aa")),
        ("(?U)a+b+?", "aabb", Some("aabb")),
        ("(?U)a+", "aa", Some("a")),
        ("a$", "a\n", None),
        ("(?m)^b$", "a\nb\n", Some("b")),
        (r"(?m)\Ab|a\z", "a\nb", None),
        ("(?s).", "\n", Some("\n")),
        ("^*# a", "# a", Some("# a")),
        ("(?P<n>a)(?<n>b)(?P<1>c)", "abc", Some("abc")),
        ("(a{10}){100}|b", "b", Some("b")),
    ] {
        let regex = compile(pattern).unwrap_or_else(|error| panic!("{pattern}: {error}"));
        assert_eq!(first(&regex, text), found, "{pattern}");
    }
}

#[test]
fn groups_keep_their_numbers_and_names() {
    let regex = compile("(?i:(a))(?P<second>b)+(c)").unwrap();
    let search = regex.search("Abc", &Budget::default()).unwrap();
    let groups = search.captures().next().unwrap();
    assert_eq!(
        (groups.count(), groups.group(1), groups.named("second"), groups.group(3)),
        (4, "A", "b", "c")
    );
}

#[test]
fn what_go_refuses_is_refused_at_its_place() {
    for (pattern, place, message) in [
        ("a(?=b)", "(?=", "look-ahead and look-behind"),
        ("(?<!b)", "(?<!", "look-ahead and look-behind"),
        (r"(a)\1", r"\1", "back-references"),
        ("(?x)a", "(?x", "the flags are"),
        ("(?i-)", "(?i-)", "the flags are"),
        ("(?P<a-b>)", "(?P<a", "a group's name"),
        ("a**", "*", "a repeat of a repeat"),
        ("a{2}{3}", "{3}", "a repeat of a repeat"),
        ("a|+", "+", "nothing to repeat"),
        ("{2}", "{2}", "nothing to repeat"),
        ("a{1001}", "{1001}", "at most 1000"),
        ("(a{10}b){101}", "{101}", "at most 1000"),
        ("a{3,2}", "{3,2}", "minimum is above"),
        ("a(b", "(b", "never closed"),
        ("a[]", "[]", "never closed"),
        ("a)", ")", "closes nothing"),
        ("[a--b]", "a--", "backwards"),
        ("[[:word :]]", "[:word :]", "POSIX"),
        (r"\p{greek}", r"\p{greek}", "Unicode"),
        (r"\p{Grek}", r"\p{Grek}", "Unicode"),
        (r"\p{Emoji}", r"\p{Emoji}", "Unicode"),
        (r"\u0041", r"\u", "unknown escape"),
        (r"[\b]", r"\b", "unknown escape"),
        (r"\x{110000}", r"\x{110000}", "hexadecimal"),
        ("a\\", "\\", "ends in a backslash"),
    ] {
        let error = compile(pattern).unwrap_err();
        let span = error.span.unwrap();
        assert!(error.message.contains(message), "{pattern}: {error}");
        assert_eq!(pattern.get(span.start..span.end), Some(place), "{pattern}");
    }
}

#[test]
fn size_and_depth_are_capped() {
    for pattern in [r"\pL{1000}".repeat(20), r"(?i)[\x00-\x{10FFFF}]".repeat(100), "a".repeat(100_000)] {
        assert_eq!(compile(&pattern).unwrap_err().message, TOO_LARGE);
    }
    let nested = |depth| format!("{}a{}", "(x|y".repeat(depth), ")*".repeat(depth));
    assert!(compile(&nested(MAX_GROUP_DEPTH)).unwrap().is_match_unmetered("x"));
    assert!(compile(&nested(MAX_GROUP_DEPTH + 1)).unwrap_err().message.contains("nest more than 50"));
    assert_eq!(compile(&format!("a{}", "*(?i)".repeat(5000))).unwrap_err().message, TOO_LARGE);
}

#[test]
fn compiling_and_matching_are_charged_by_size() {
    let small = || Budget::new(Limits { steps: 5000, ..Limits::RULE });
    let short = compile_metered("^a+$", &small()).unwrap();
    assert_eq!(compile_metered(r"\pL{200}", &small()).unwrap_err(), LimitError::Steps.into());
    assert_eq!(
        compile_metered("secret(", &small()).unwrap_err(),
        SourceDiagnostic::new("invalid regular expression: this `(` is never closed")
    );
    let text = "a".repeat(10_000);
    assert_eq!(short.is_match(&text, &small()), Ok(true));
    assert_eq!(compile("a{900}").unwrap().is_match(&text, &small()), Err(LimitError::Steps));
}

#[test]
fn stand_ins_find_what_the_whole_classes_would() {
    let texts = [
        "",
        "shop.example",
        "Żółw-7",
        "a€b",
        "東京、大阪",
        "K\u{212a}ſ",
        "x\u{2028}",
        "αβ γ×δ",
        "𝐀😀𝐁",
        "٣a",
        "żółć, gęślą jaźń; 東京と大阪 - ЖУК \u{d7ff}\u{e000}\u{10ffff}\u{80}é 𝐀😀𝐁 żółw",
    ];
    let classes = [
        r"[\p{L}\p{N}.-]",
        r"\PL",
        r"[^\pL\d]",
        r"(?i:\p{Lu})",
        r"\p{Greek}",
        r"\p{Zl}",
        r"\p{Cs}",
        r"\p{Any}",
    ];
    for class in classes {
        for shape in ["@+", "@*", r"(ż|東京)(@{1,2})|[а-яα-γ]|(?i)(k)", r"\b(@?)(.)[^ół]", "(?m)^@|é$"]
        {
            let pattern = shape.replace('@', class);
            let (cut, whole) = (compile(&pattern).unwrap(), translate(&pattern).ok().unwrap());
            let whole = Regex::new(&whole.text).unwrap();
            for text in texts {
                let search = cut.search(text, &Budget::default()).unwrap();
                let ranges: Vec<_> = whole.find_iter(text).map(|found| found.range()).collect();
                assert_eq!(
                    Vec::from_iter(search.matches().map(|it| it.range)),
                    ranges,
                    "{pattern} in {text}"
                );
                assert_eq!(search.is_match(), !ranges.is_empty(), "{pattern} in {text}");
                let groups = search.captures().map(|it| Vec::from_iter((0..it.count()).map(|n| it.group(n))));
                let wanted = whole.captures_iter(text).map(|it| {
                    Vec::from_iter(
                        it.iter().map(|span| span.map_or("", |span| text.get(span.range()).unwrap())),
                    )
                });
                assert_eq!(Vec::from_iter(groups), Vec::from_iter(wanted), "{pattern} in {text}");
            }
        }
    }
}

#[test]
fn unicode_classes_are_small_however_often_they_are_repeated() {
    for pattern in [r"^[\pL\pN_-]{1,63}0$", r"^[\pL\pN_-]{1,8}0$", r"(\pL+)-(\pN+)"] {
        let (_, bytes) = tally::within(usize::MAX, || compile(pattern).unwrap());
        assert!(bytes < 64 << 10, "{pattern}: {bytes}");
    }
}

#[test]
fn a_search_that_would_note_thousands_of_groups_in_each_state_is_refused() {
    let pattern = compile(&"(a)".repeat(5000)).unwrap();
    assert_eq!(pattern.is_match("a", &Budget::default()), Err(LimitError::Bytes));
}

#[test]
fn only_a_pattern_that_go_would_take_breaches_the_budget() {
    let breach = |pattern: &str| {
        let budget = Budget::default();
        compile_metered(pattern, &budget).unwrap_err();
        budget.breach()
    };
    assert_eq!(breach(&"a{999}".repeat(99)), Some(LimitError::Pattern));
    assert_eq!(breach(&("(".repeat(60) + &")".repeat(60))), Some(LimitError::Pattern));
    assert_eq!([breach("("), breach("a{1001}")], [None, None]);
}

#[test]
fn quoted_text_matches_itself() {
    assert_eq!(quote_meta("a-b.c[ż]#"), r"a-b\.c\[ż\]#");
    let text: String = ('\0'..='\u{ff}').collect();
    assert_eq!(first(&compile(&quote_meta(&text)).unwrap(), &text).unwrap(), text);
}

/// Whatever the translator accepts, the `regex` crate must accept too.
#[test]
fn every_short_pattern_translates_to_valid_syntax() {
    let pieces: Vec<_> = r"a ( ) (?i) [ ] ^ - | * ? {2} \ \W \Q \E & \b".split(' ').collect();
    let mut accepted = 0;
    for number in 0..pieces.len().pow(4) {
        let pattern: String =
            (0..4).map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]).collect();
        if let Ok(translation) = translate(&pattern) {
            assert!(regex_syntax::ast::parse::Parser::new().parse(&translation.text).is_ok(), "{pattern}");
            accepted += 1;
        }
    }
    assert!(accepted > 10_000);
}
