//! Paths with `/` between their parts, as text. Nothing here looks at a file.

use stile_lang::go_path::clean_names;

use super::Param::Text;
use super::call::{Function, fixed};
use crate::Outcome;
use crate::heap::Heap;
use crate::text::Buffer;
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("base osBase", &[Text], |c| {
        let path = c.bytes_at(0);
        let last = path.rsplit(is_slash).find(|part| !part.is_empty());
        Ok(Value::Text(last.unwrap_or(if path.is_empty() { b"." } else { b"/" })))
    }),
    fixed("dir osDir", &[Text], |c| {
        let path = c.bytes_at(0);
        clean(c, path.iter().rposition(is_slash).and_then(|slash| path.get(..=slash)).unwrap_or_default())
    }),
    fixed("ext osExt", &[Text], |c| {
        let name = c.bytes_at(0).rsplit(is_slash).next().unwrap_or_default();
        Ok(Value::Text(memchr::memrchr(b'.', name).and_then(|dot| name.get(dot..)).unwrap_or_default()))
    }),
    fixed("clean osClean", &[Text], |c| clean(c, c.bytes_at(0))),
    fixed("isAbs osIsAbs", &[Text], |c| Ok(Value::Bool(c.bytes_at(0).starts_with(b"/")))),
];

fn is_slash(byte: &u8) -> bool {
    *byte == b'/'
}

fn clean<'a>(heap: &Heap<'a>, path: &[u8]) -> Outcome<Value<'a>> {
    let rooted = path.starts_with(b"/");
    heap.budget.steps(path.split(is_slash).count())?;
    let kept = clean_names(path.split(is_slash), rooted);
    if kept.is_empty() && !rooted {
        return Ok(Value::str("."));
    }
    heap.write(|out| out.push(if rooted { "/" } else { "" }).and_then(|()| out.join("/", kept, Buffer::push)))
}
