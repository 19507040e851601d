//! What policies take of memory: patterns, the caches of their searches, and each namespace's allowance.

use stile_e2e::{local_command, stile_binary};

use super::*;

const ALLOWANCE: &str = "the policies of the namespace default may take 128 MiB of memory together";

fn mod_rule(name: &str, criteria: impl IntoIterator<Item = Value>, value: &str) -> Value {
    let patch = json!([{"op": "add", "path": format!("/metadata/labels/{name}"), "value": value}]);
    let spec = json!({"type": "Patch", "match": Vec::from_iter(criteria), "patch": patch});
    json!({"apiVersion": "api.kubemod.io/v1beta1", "kind": "ModRule", "metadata": {"name": name}, "spec": spec})
}

fn matching(pattern: String) -> Value {
    json!({"select": "$.metadata.name", "matchRegex": pattern})
}

fn kyverno(name: &str, mut rule: Value) -> Value {
    (rule["name"], rule["match"]) = ("a".into(), json!({"resources": {"kinds": ["Pod"]}}));
    json!({"apiVersion": "kyverno.io/v1", "kind": "Policy", "metadata": {"name": name}, "spec": {"rules": [rule]}})
}

/// A short text of YAML that comes to ten to the power of `levels` copies of `item`.
fn aliases(item: &str, levels: usize) -> String {
    let level = |level: usize| format!(", &a{level} [{}]", format!("*a{},", level - 1).repeat(10));
    format!("[&a0 {item}{}]", String::from_iter((1..=levels).map(level)))
}

/// Gives a policy that is charged about 12 MiB.
fn heavy(number: usize) -> Value {
    mod_rule(&format!("heavy{number}"), [json!({"select": "$.a"})], &aliases(&"x".repeat(5000), 3))
}

fn documents(policies: impl IntoIterator<Item = Value>) -> String {
    policies.into_iter().map(|policy| format!("---\n{policy}\n")).collect()
}

fn named(name: &str) -> Value {
    review("ConfigMap", json!({"kind": "ConfigMap", "metadata": {"name": name, "labels": {}}}))
}

fn applying(policy: Value) -> Value {
    let mut review = review(policy["kind"].as_str().unwrap(), policy.clone());
    review["request"]["kind"]["group"] = policy["apiVersion"].as_str().unwrap().split('/').next().into();
    review["request"]["object"]["metadata"]["namespace"] = "default".into();
    review
}

/// `VmRSS` or `VmHWM`, in MiB.
fn memory(server: &Server, figure: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.stile.pid())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(figure)).unwrap();
    line.trim_matches(|sign: char| !sign.is_ascii_digit()).parse::<u64>().unwrap() >> 10
}

#[test]
fn patterns_of_unicode_classes_are_cheap() {
    let rule = |number: usize| {
        let patterns =
            [8, 9, 63, 64, 253].map(|most| matching(format!(r"^[\pL\pN_-]{{1,{most}}}0$|^x{number}$")));
        mod_rule(&format!("r{number}"), patterns, "x")
    };
    let idle = memory(&Server::start(&documents([rule(0)]), &[]), "VmHWM");
    let server = Server::start(&documents((0..60).map(rule)), &[]);
    for (name, patches) in [("shop-0", 60), ("żółw_東京0", 60), ("żółw€0", 0), ("x7", 1)] {
        assert_eq!(server.patch(named(name)).as_array().map_or(0, Vec::len), patches, "{name}");
    }
    assert!(memory(&server, "VmHWM") < idle + 40, "{} MiB, and {idle} with one", memory(&server, "VmHWM"));
}

#[test]
fn the_caches_of_searches_do_not_grow_with_the_patterns() {
    // Nearly each byte of this text takes such a pattern to a state that it has not been in.
    let text: String = (0..900_u32).map(|number| format!("{:016b}", number * 40_503 % 65_536)).collect();
    let rule =
        |number| mod_rule(&format!("r{number}"), [matching(format!("1[01]{{16}}[x-z]{{{number}}}"))], "x");
    let server = Server::start(&documents((1..60).map(rule)), &[]);
    let before = memory(&server, "VmRSS");
    assert_eq!(server.patch(named(&format!("{text}1{:0>16}x", ""))).as_array().map(Vec::len), Some(1));
    assert!(memory(&server, "VmHWM") < before + 60, "{} MiB, and {before} before", memory(&server, "VmHWM"));
}

#[test]
fn files_and_reviews_are_held_to_the_allowance_of_their_namespace() {
    let lint = |policies: Vec<Value>| {
        let file = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
        std::fs::write(&file, documents(policies)).unwrap();
        let output = local_command(&stile_binary().unwrap()).arg("lint").arg(file.path()).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).matches(ALLOWANCE).count()
    };
    let fitting = 20 - lint((0..20).map(heavy).collect());
    assert!((5..15).contains(&fitting), "{fitting}");
    let of_the_platform = |mut policy: Value| {
        policy["metadata"]["namespace"] = "kubemod-system".into();
        policy
    };
    assert_eq!(lint((0..20).map(heavy).map(of_the_platform).collect()), 0);

    let idle = memory(&Server::start(&documents([heavy(0)]), &[]), "VmRSS");
    let server = Server::start(&documents((0..fitting).map(heavy)), &[]);
    assert!(memory(&server, "VmRSS") < idle + 128, "{} MiB, and {idle} with one", memory(&server, "VmRSS"));
    let refusal = server.ask("/validate", applying(heavy(20))).to_string();
    assert!(refusal.contains(ALLOWANCE), "{refusal}");
    assert_eq!(server.ask("/validate", applying(heavy(0)))["allowed"], true);

    std::fs::write(server.policy_file(), documents((0..=fitting).map(heavy))).unwrap();
    stile_e2e::wait_for("the refusal", || Ok(server.stile.log().contains(ALLOWANCE).then_some(()))).unwrap();
}

#[test]
fn a_small_policy_cannot_grow_without_bound() {
    let (long, many) = ("k".repeat(100_000), |text: &str| Value::from(vec![text; 5000]));
    let merging = |value: Value| json!({"mutate": {"patchStrategicMerge": value}});
    let variable = format!("'{{{{ request.object{} }}}}'", ".a".repeat(2000));
    let chain = (1..2000).map(|link| {
        json!({"name": format!("v{link}"), "variable": {"jmesPath": format!("[v{}, request.object.k{link}]", link - 1)}})
    });
    let mut chained = merging(json!({"a": "b"}));
    chained["context"] = [json!({"name": "v0", "variable": {"value": 1}})].into_iter().chain(chain).collect();
    let mut constants = heavy(0);
    constants["spec"]["patch"] = vec![constants["spec"]["patch"][0].clone(); 48].into();
    let server = Server::start(&labelling("a", "Pod", "x"), &[]);
    for (name, policy) in [
        ("constants", constants),
        ("long paths", kyverno("a", merging(json!({&long: many("{{request.name}}")})))),
        ("references", kyverno("a", merging(json!({"a": long, "b": many("$(./../../a)")})))),
        (
            "aliases",
            kyverno(
                "a",
                json!({"mutate": {"patchesJson6902": format!("[{{op: add, path: /a, value: {}}}]", aliases(&variable, 4))}}),
            ),
        ),
        ("bindings", kyverno("a", chained)),
    ] {
        let refusal = server.ask("/validate", applying(policy)).to_string();
        assert!(refusal.contains(ALLOWANCE), "{name}: {refusal:.1000}");
        assert!(memory(&server, "VmHWM") < 300, "{name}: {} MiB", memory(&server, "VmHWM"));
    }
}
