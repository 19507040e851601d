//! Writes JUnit's XML.

use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

type Xml = Writer<Vec<u8>>;

pub(crate) struct Suite {
    pub(crate) name: String,
    pub(crate) cases: Vec<Case>,
}

pub(crate) struct Case {
    pub(crate) name: String,
    /// The file and the line.
    pub(crate) place: Option<(String, usize)>,
    pub(crate) time: Duration,
    /// How the case ended and why, unless it passed.
    pub(crate) fault: Option<(Fault, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    Failure,
    Error,
    Skipped,
}

pub(crate) fn report(suites: &[Suite]) -> anyhow::Result<String> {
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
    suites: &[Suite],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let cases = || suites.iter().flat_map(|suite| &suite.cases);
    let count = |wanted| cases().flat_map(|case| &case.fault).filter(|(fault, _)| *fault == wanted).count();
    let attributes = [
        ("name", legal(name)),
        ("tests", cases().count().to_string()),
        ("failures", count(Fault::Failure).to_string()),
        ("errors", count(Fault::Error).to_string()),
        ("skipped", count(Fault::Skipped).to_string()),
        ("time", format!("{:.3}", cases().map(|case| case.time).sum::<Duration>().as_secs_f64())),
    ];
    let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
    xml.create_element(element).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn case(xml: &mut Xml, suite: &Suite, case: &Case) -> io::Result<()> {
    let mut attributes = vec![("name", legal(&case.name)), ("classname", legal(&suite.name))];
    if let Some((file, line)) = &case.place {
        attributes.extend([("file", legal(file)), ("line", line.to_string())]);
    }
    attributes.push(("time", format!("{:.3}", case.time.as_secs_f64())));
    let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
    let element = xml.create_element("testcase").with_attributes(attributes);
    let (outcome, details) = match &case.fault {
        None => return element.write_empty().map(drop),
        Some((Fault::Failure, details)) => ("failure", legal(details)),
        Some((Fault::Skipped, details)) => ("skipped", legal(details)),
        Some((Fault::Error, details)) => ("error", legal(details)),
    };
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
