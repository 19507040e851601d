//! The YAML reader and writer.

use serde_json::Value;
use stile_lang::Budget;

use crate::languages::LIMITS;

pub(crate) fn run(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let documents = stile_yaml::each_document(text).collect::<Vec<_>>();
    if documents.iter().all(Result::is_ok) {
        std::hint::black_box(stile_yaml::Outline::of(text));
    }
    for document in documents.iter().flatten() {
        write_and_read(&document.value);
    }
    let _ = stile_yaml::first_value(text, &Budget::new(LIMITS));
    // Any text at all must survive as a key and as a value.
    write_and_read(&serde_json::json!({text: [text]}));
}

fn write_and_read(value: &Value) {
    let written = stile_yaml::to_string(value);
    let read: Result<Vec<_>, _> =
        stile_yaml::each_document(&written).map(|each| each.map(|document| document.value)).collect();
    assert_eq!(read, Ok(vec![value.clone()]), "written as:\n{written}");
}
