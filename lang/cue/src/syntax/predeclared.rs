//! The names that every program has without an import.

use crate::kinds::Kinds;

pub(super) const TYPES: [(&str, Kinds); 7] = [
    ("_", Kinds::ANY),
    ("bool", Kinds::BOOL),
    ("int", Kinds::INT),
    ("float", Kinds::FLOAT),
    ("number", Kinds::NUMBER),
    ("string", Kinds::STRING),
    ("bytes", Kinds::BYTES),
];

/// The CUE text that defines a sized number type, such as `int8`.
pub(super) fn range(name: &str) -> Option<String> {
    let bits = |digits: &str| {
        ["8", "16", "32", "64", "128"].contains(&digits).then(|| digits.parse::<u32>().ok())?
    };
    if let Some(bits) = name.strip_prefix("uint").and_then(bits) {
        return Some(format!("__int & >=0 & <={}", u128::MAX >> (128 - bits)));
    }
    if let Some(bits) = name.strip_prefix("int").and_then(bits) {
        return Some(format!("__int & >={} & <={}", i128::MIN >> (128 - bits), i128::MAX >> (128 - bits)));
    }
    let largest = match name {
        "uint" => return Some("__int & >=0".into()),
        "rune" => return Some("__int & >=0 & <=0x10FFFF".into()),
        "float32" => "3.40282346638528859811704183484516925440e+38",
        "float64" => "1.797693134862315708145274237317043567981e+308",
        _ => return None,
    };
    Some(format!(">=-{largest} & <={largest}"))
}
