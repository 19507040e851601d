//! Splits a file into its YAML documents or its JSON values.

use serde_json::Value;
use stile_yaml::Document;

use crate::parts::PART_BYTES;
use crate::{Error, File, Mark, SyntaxError};

type Parsed = Result<Document, SyntaxError>;

impl File {
    /// Gives the file's YAML documents or JSON values, and leaves out the empty ones.
    pub fn documents(&self) -> Result<Vec<Document>, Error> {
        Ok(self.parse().collect::<Result<_, _>>()?)
    }

    pub(crate) fn parse(&self) -> Box<dyn Iterator<Item = Parsed> + '_> {
        if !self.is_named_json() && !self.text().trim_start().starts_with(['{', '[']) {
            return Box::new(self.as_yaml());
        }
        let json = self.as_json();
        // What is not JSON may still be YAML in flow style. If it is neither, the errors are those of what was meant.
        let is_meant_as_json = || {
            self.is_named_json() || json.first().is_some_and(Result::is_ok) && !self.text().contains("\n---")
        };
        if json.iter().all(Result::is_ok)
            || is_meant_as_json() && self.as_yaml().any(|parsed| parsed.is_err())
        {
            return Box::new(json.into_iter());
        }
        Box::new(self.as_yaml())
    }

    fn as_yaml(&self) -> impl Iterator<Item = Parsed> {
        let text = self.text();
        let documents: Box<dyn Iterator<Item = _>> = if self.content.lines_before == 0 {
            Box::new(stile_yaml::each_document(text))
        } else {
            // The last part may be short by chance, and gets the room of a whole one.
            Box::new(stile_yaml::each_later_document(text, text.len().max(PART_BYTES), &self.content.reserve))
        };
        documents.map(|read| read.map_err(|error| self.syntax_error(error.offset, error.message)))
    }

    fn as_json(&self) -> Vec<Parsed> {
        let text = self.text();
        let starts: Vec<_> =
            [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let (mut parsed, mut next) = (Vec::new(), 0);
        while let Some(rest) = text.get(next..).map(str::trim_start).filter(|rest| !rest.is_empty()) {
            let offset = text.len() - rest.len();
            let line = starts.partition_point(|start| *start <= offset);
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            match stream.next().unwrap_or(Ok(Value::Null)) {
                Ok(mut value) => {
                    next = offset + stream.byte_offset().max(1);
                    make_whole(&mut value);
                    parsed.extend((!value.is_null()).then_some(Ok(Document { line, offset, value })));
                }
                Err(error) => {
                    let lines = rest.split_inclusive('\n').take(error.line().saturating_sub(1));
                    let at = offset + lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
                    let message = error.to_string();
                    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                    parsed.push(Err(self.syntax_error(at, cause.to_owned())));
                    // Only where each value has a line of its own is it known where the next one starts.
                    next = starts
                        .get(line)
                        .copied()
                        .filter(|_| self.is_named_json_lines())
                        .unwrap_or(usize::MAX);
                }
            }
        }
        parsed
    }

    fn syntax_error(&self, offset: usize, message: String) -> SyntaxError {
        SyntaxError { mark: Mark::new(self, offset..offset), message }
    }
}

/// kubectl sends `3.0` as `3`, from JSON as from YAML.
fn make_whole(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().and_then(|float| float.to_string().parse::<i64>().ok()) {
                *number = whole.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(members) => members.values_mut().for_each(make_whole),
        _ => {}
    }
}
