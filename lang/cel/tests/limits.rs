//! No expression or input may take unbounded time, memory or stack.
#![cfg(test)]

mod common;

use common::{Document, compile};
use serde_json::{Value as Json, json};
use stile_cel::{Error, Evaluator, Program};
use stile_lang::{Budget, LimitError, Limits, tally};

const SMALL: Limits = Limits { steps: 100_000, bytes: 4 << 20, ..Limits::RULE };

fn evaluate(source: &str, root: &Json, limits: Limits) -> Result<Json, Error> {
    common::evaluate(&compile(source, root, &[]).expect(source), root, &[], &Budget::new(limits))
}

fn refusal(source: &str) -> String {
    compile(source, &json!({"a": 1}), &[]).map(drop).unwrap_err().message
}

fn nested(open: &str, inner: &str, close: &str, count: usize) -> String {
    format!("{}{inner}{}", open.repeat(count), close.repeat(count))
}

fn on_a_stack_of_2_mib(run: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

/// Each way to nest, with the most times that it can be repeated.
const NESTINGS: [(&str, &str, usize); 16] = [
    ("(", ")", 100),
    ("[", "]", 100),
    ("{1: ", "}", 100),
    ("Object{a: ", "}", 100),
    ("dyn(", ")", 100),
    ("!(", ")", 100),
    ("a[", "]", 100),
    ("true && (", ")", 100),
    ("false ? a : ", "", 100),
    ("[a].map(a, ", ")", 99),
    ("cel.bind(a, a, ", ")", 100),
    ("", " + a", 100),
    ("", " == a", 100),
    ("", ".?a", 100),
    ("", "[0]", 100),
    ("", ".size()", 100),
];

#[test]
fn deep_nesting_is_refused_when_compiling() {
    on_a_stack_of_2_mib(|| {
        for (open, close, most) in NESTINGS {
            for count in [most + 2, 1_500] {
                let message = refusal(&nested(open, "a", close, count));
                assert_eq!(
                    message, "the expression nests more than 100 levels deep",
                    "{open}a{close} {count}"
                );
            }
        }
    });
}

#[test]
fn the_deepest_expressions_that_compile_run_on_a_small_stack() {
    on_a_stack_of_2_mib(|| {
        let root = json!({"a": true});
        let wide = (format!("{}(", "false || ".repeat(31)), format!("){}", " && a".repeat(31)));
        for (open, close, most) in NESTINGS.into_iter().chain([(&*wide.0, &*wide.1, 100)]) {
            let program = compile(&nested(open, "a", close, most), &root, &[]).expect(open);
            let (host, budget) = (Document::new(&root), Budget::default());
            let evaluator = Evaluator::new(&host, &[], &budget);
            assert!(matches!(evaluator.evaluate(&program), Ok(_) | Err(Error::Failed(_))), "{open}a{close}");
            assert!(!evaluator.reason(&program).part.is_empty() && !program.reads().paths.is_empty());
        }
    });
}

#[test]
fn long_chains_of_logic_are_not_deep() {
    on_a_stack_of_2_mib(|| {
        for (joint, truth) in [(" || ", false), (" && ", true)] {
            assert_eq!(
                evaluate(&vec!["a"; 10_000].join(joint), &json!({"a": truth}), SMALL),
                Ok(json!(truth))
            );
        }
        assert_eq!(evaluate(&nested("!", "a", "", 19_999), &json!({"a": true}), SMALL), Ok(json!(false)));
    });
}

#[test]
fn what_the_parser_would_be_slow_on_is_refused_first() {
    assert_eq!(
        refusal(&format!("'{}'", "é".repeat(99_999))),
        "the expression has more than 100000 characters"
    );
    for source in [nested("[", "1", ",1", 10_000), nested("[", "1", ",-1", 600), "(".repeat(100_000)] {
        assert_eq!(refusal(&source), "the expression has more than 20000 tokens");
    }
    // Neither a string nor a comment is a run of tokens.
    let marks = "-,".repeat(20_000);
    assert_eq!(evaluate(&format!("'{marks}'.size() // {marks}"), &json!({}), SMALL), Ok(json!(40_000)));
    assert!(refusal(&"b".repeat(100_000)).len() < 400);
    assert!(refusal(&format!("Object{}{{}}", ".b".repeat(600))).starts_with("unknown type"));
}

#[test]
fn parsing_stops_when_a_tenant_has_no_memory_left() {
    let list = format!("[{}]", "a,".repeat(1_000));
    let (message, _) = tally::within(1 << 20, || refusal(&list));
    assert_eq!(message, "no memory is left for this expression");
}

#[test]
fn compiling_regular_expressions_is_bounded() {
    let message = refusal(&vec!["''.matches('a{1000}')"; 2_000].join("||"));
    assert_eq!(message, "the regular expressions here are too many or too large");
}

/// Variables that each make something of the one before, which is `$`.
fn chain(stage: &str, count: usize) -> Vec<Program> {
    let names: Vec<_> = (0..count).map(|position| format!("v{position}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let sources = names.iter().map(|name| stage.replace('$', &format!("variables.{name}")));
    ["[1]".to_owned()]
        .into_iter()
        .chain(sources)
        .map(|it| compile(&it, &json!({}), &names).unwrap())
        .collect()
}

#[test]
fn a_chain_of_variables_ends_at_the_depth_limit() {
    on_a_stack_of_2_mib(|| {
        for stage in [
            "$",
            "$.sortBy(n, n)",
            "[1].sortBy(n, $)",
            "[1].transformMap(i, n, $)",
            "[1].all(n, $)",
            "$.slice(0, 1)",
            "[1][$]",
        ] {
            let variables = chain(stage, 300);
            let outcome = common::evaluate(&variables[300], &json!({}), &variables, &Budget::default());
            assert_eq!(outcome, Err(LimitError::Depth.into()), "{stage}");
        }
    });
}

#[test]
fn a_value_cannot_be_wrapped_without_end() {
    for stage in ["[$]", "{'a': $}", "optional.of($)"] {
        let (variables, root, budget) = (chain(stage, 200), json!({}), Budget::default());
        let host = Document::new(&root);
        let evaluator = Evaluator::new(&host, &variables, &budget);
        let first_error = variables.iter().find_map(|program| evaluator.evaluate(program).err());
        assert_eq!(first_error, Some(LimitError::Depth.into()), "{stage}");
    }
}

#[test]
fn explosions_end_in_a_limit() {
    let doubled = |stage: &str, last: &str| nested(&format!("cel.bind(a, {stage}, "), last, ")", 60);
    let bomb: String = (1..30).map(|n| format!(", &a{n} [*a{0}, *a{0}]", n - 1)).collect();
    let uses =
        ["a == a", "a in [a]", "a.flatten(99)", "[a].distinct()", "'%s'.format([a])", "[a].indexOf(a)"];
    let stages = [
        "a + a",
        "[a, a].join()",
        "a.replace('', a)",
        "strings.quote(a)",
        "'%x'.format([a])",
        "base64.encode(bytes(a + a))",
    ];
    let others = [
        nested("[0, 1].all(n, ", "true", ")", 60),
        nested("[0, 1].exists(n, ", "a.absent", ")", 60),
        nested("[0, 1].map(n, ", "n", ")", 60),
        format!("cel.bind(a, [1], {})", doubled("a + a", "a")),
        format!("cel.bind(a, b'1', {})", doubled("a + a", "a")),
        doubled("{'x': a, 'y': a}", "a == a"),
        "lists.range(9223372036854775807)".into(),
        "'%.9000000000f'.format([1.0])".into(),
        "random('((a+)+)+')".into(),
        format!("yaml.parse('[&a0 x{bomb}]')"),
    ];
    let sources =
        uses.map(|last| doubled("[a, a]", last)).into_iter().chain(stages.map(|it| doubled(it, "a")));
    for source in sources.chain(others) {
        // Around it is what hides other faults.
        let outcome = evaluate(&format!("[1].exists(n, {source} == 1 || true)"), &json!({"a": "abc"}), SMALL);
        assert!(matches!(outcome, Err(Error::Limit(_))), "{source}");
    }
    assert!(matches!(evaluate(&doubled("[a, a]", "a"), &json!({"a": 1}), SMALL), Err(Error::Limit(_))));
}

fn large_input() -> Json {
    let members: Json = (0..50_000).map(|n| (n.to_string(), n)).collect();
    json!({
        "text": "1".repeat(1 << 20),
        "path": "/a?".to_owned() + &"b=c&".repeat(5_000),
        "list": Vec::from_iter(0..50_000),
        "words": vec![""; 50_000],
        "items": vec![json!({"k": ""}); 50_000],
        "map": members,
    })
}

/// Each of these does work in proportion to a large input, so a hundred turns must exceed a budget that would allow
/// them on a small one.
const COSTLY: &str = "text.size(); text == text; text < text; text + text; text in map; map[text]; {text: 1}
    text.contains('2'); text.startsWith(text); text.endsWith(text); text.matches('2'); 'a'.matches(text)
    text.find('2'); text.findAll('1'); text.charAt(1000000); text.indexOf('2'); text.lastIndexOf('2')
    text.lowerAscii(); text.upperAscii(); text.replace('2', ''); text.split('2'); text.substring(1000000); text.trim()
    text.format([]); '%s'.format([list]); '%s'.format([map]); strings.quote(text); jsonpatch.escapeKey(text)
    bool(text); bytes(text); int(text); uint(text); double(text); duration(text); timestamp(text)
    timestamp(0).getHours(text); url(text); isURL(text); url(path).getQuery(); ip(text); isIP(text); cidr(text)
    isCIDR(text); ip.isCanonical(text); quantity(text); isQuantity(text); semver(text); isSemver(text, true)
    format.uuid().validate(text); format.qualifiedName().validate(text); image(text); isImage(text)
    base64.decode(text); md5(text); sha1(text); sha256(text); json.unmarshal(text); yaml.parse(text)
    x509.decode(text); parseServiceAccount(text); random(text); listObjToMap(items, items, 'k', 'k')
    list == list; map == map; -1 in list; list + list; list.flatten(); list.reverse(); list.slice(0, 50000)
    list.sort(); list.sortBy(n, n); list.distinct(); list.isSorted(); list.min(); list.max(); list.sum()
    list.indexOf(-1); list.lastIndexOf(-1); math.least(list); words.join(); sets.contains(list, list)
    sets.equivalent(list, list); sets.intersects(list, []); list.filter(n, false); map.transformMap(k, v, v)";

#[test]
fn work_on_a_large_input_is_charged() {
    let root = large_input();
    for source in COSTLY.split([';', '\n']) {
        let outcome =
            evaluate(&format!("lists.range(100).all(turn, [{source}] == [] || true)"), &root, SMALL);
        assert!(matches!(outcome, Err(Error::Limit(_))), "{source}");
    }
}

#[test]
fn a_large_input_is_not_copied() {
    let source = "[list.size(), list.last().value(), map.?a.orValue(map['7']), [text, list, map].size(), dyn(items)[9].k]";
    let outcome = evaluate(source, &large_input(), Limits { steps: 100, bytes: 2048, depth: 10 });
    assert_eq!(outcome, Ok(json!([50_000, 49_999, 7, 3, ""])));
}
