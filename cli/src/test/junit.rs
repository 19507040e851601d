//! The results of `stile test` as JUnit's XML.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use stile_suite::{CaseReport, Status, SuiteReport};

use super::{Tally, text};
use crate::output::Paint;

type Xml = Writer<Vec<u8>>;

pub(super) fn report(suites: &[SuiteReport]) -> anyhow::Result<String> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut xml, "testsuites", "stile", suites, |xml| {
        suites.iter().try_for_each(|suite| {
            group(xml, "testsuite", &suite.name, std::slice::from_ref(suite), |xml| {
                suite.cases.iter().try_for_each(|each| case(xml, suite, each))
            })
        })
    })?;
    Ok(String::from_utf8(xml.into_inner())? + "\n")
}

fn group(
    xml: &mut Xml,
    element: &str,
    name: &str,
    suites: &[SuiteReport],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let (tally, cases) = (Tally::of(suites), suites.iter().flat_map(|suite| &suite.cases));
    let attributes = [
        ("name", legal(name)),
        ("tests", cases.clone().count().to_string()),
        ("failures", tally.failed.to_string()),
        ("errors", tally.broken.to_string()),
        ("skipped", tally.skipped.to_string()),
        ("time", format!("{:.3}", cases.map(|case| case.time).sum::<std::time::Duration>().as_secs_f64())),
    ];
    let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
    xml.create_element(element).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn case(xml: &mut Xml, suite: &SuiteReport, case: &CaseReport) -> io::Result<()> {
    let attributes = [
        ("name", legal(&case.name)),
        ("classname", legal(&suite.name)),
        ("file", legal(&suite.file.to_string_lossy())),
        ("line", case.line.to_string()),
        ("time", format!("{:.3}", case.time.as_secs_f64())),
    ];
    let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
    let element = xml.create_element("testcase").with_attributes(attributes);
    let (outcome, details) = match &case.status {
        Status::Passed | Status::Updated(_) => return element.write_empty().map(drop),
        Status::Failed(faults) => ("failure", text::details(faults, Paint::PLAIN)),
        Status::Skipped(reason) => ("skipped", reason.clone()),
        Status::Broken(error) => ("error", error.to_string()),
    };
    let details = legal(&details);
    let content = |xml: &mut Xml| {
        let message = ("message", details.lines().next().unwrap_or_default());
        xml.create_element(outcome)
            .with_attribute(message)
            .write_text_content(BytesText::new(&details))
            .map(drop)
    };
    element.write_inner_content(content).map(drop)
}

/// XML has no way to write most control characters, not even as a reference.
fn legal(text: &str) -> String {
    let is_legal = |c: char| matches!(c, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
    text.chars().map(|c| if is_legal(c) { c.to_string() } else { c.escape_unicode().to_string() }).collect()
}
