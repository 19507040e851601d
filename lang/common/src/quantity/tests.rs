use super::*;

fn quantity(text: &str) -> Quantity {
    Quantity::parse(text).expect(text)
}

#[test]
fn exact_amounts_are_neither_rounded_nor_capped() {
    for (text, want) in [
        ("128Mi", "134217728"),
        ("2000m", "2"),
        ("0.1n", "1e-10"),
        ("1E", "1e18"),
        ("1E3", "1000"),
        ("+.5Ki", "512"),
        ("-5.", "-5"),
        ("8Ei", "9223372036854775808"),
    ] {
        assert_eq!(parse_exact(text), Some(want.parse().unwrap()), "{text}");
    }
}

#[test]
fn a_decimal_has_no_suffix() {
    assert_eq!(parse_decimal("-1.5e+2"), Some((-150).into()));
    assert_eq!([parse_decimal("1k"), parse_decimal("1E"), parse_decimal("-")], [None, None, None]);
}

#[test]
fn malformed_and_huge_quantities_are_refused() {
    let long = "1".repeat(101);
    for text in
        ["", "Gi", "-", ".", "1K", "1GB", "1e3Mi", "1e", "1_0", "--1", "1.2.3", " 1", "1e401", "١", &long]
    {
        assert_eq!((Quantity::parse(text), parse_exact(text)), (None, None), "{text}");
    }
}

#[test]
fn quantities_print_canonically() {
    for (text, want) in [
        ("1.5Gi", "1536Mi"),
        ("0.5Ki", "512"),
        ("1.0001Ki", "1024102400u"),
        ("1000Ki", "1000Ki"),
        ("1.5", "1500m"),
        ("12000k", "12M"),
        ("15e5", "1500e3"),
        ("10e-1", "1"),
        ("-0.1n", "-1n"),
        ("9Ei", "9223372036854775807"),
        ("1000E", "1000E"),
    ] {
        assert_eq!(quantity(text).to_string(), want, "{text}");
    }
}

#[test]
fn comparisons_ignore_the_format() {
    assert_eq!(quantity("1Ki"), quantity("1.024e3"));
    assert!(quantity("1G") < quantity("1Gi") && quantity("-1") < quantity("1n"));
}

#[test]
fn arithmetic_keeps_the_format_of_the_left_side() {
    assert_eq!((&quantity("1Ki") + &quantity("1024")).to_string(), "2Ki");
    assert_eq!((&quantity("1024") + &quantity("1Ki")).to_string(), "2048");
    assert_eq!((&quantity("0") - &quantity("1Ki")).to_string(), "-1Ki");
    assert_eq!(quantity("1Gi").times(quantity("0.25").amount()).to_string(), "256Mi");
    assert_eq!(quantity("1n").times(quantity("0.5").amount()).to_string(), "1n");
}

#[test]
fn a_quotient_does_not_depend_on_the_spelling() {
    let quotient = |left, right| quantity(left).divided_by(quantity(right).amount()).map(|q| q.to_string());
    for dividend in ["2", "2.0", "2000m", "0.002k"] {
        assert_eq!(quotient(dividend, "3").unwrap(), "666m");
    }
    assert_eq!(quotient("-2", "3").unwrap(), "-666m");
    assert_eq!(quotient("7G", "2e3").unwrap(), "3500k");
    assert_eq!(quotient("1", "0m"), None);
}
