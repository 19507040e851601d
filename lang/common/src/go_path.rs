//! Paths as text, as Go's `path.Clean` sees them.

/// The names between a path's separators, with `.` and `..` worked out. Nothing lies above a root.
pub fn clean_names<'p, Name: AsRef<[u8]> + ?Sized>(
    names: impl Iterator<Item = &'p Name>,
    is_rooted: bool,
) -> Vec<&'p Name> {
    let mut kept: Vec<&Name> = Vec::new();
    for name in names {
        match name.as_ref() {
            b"" | b"." => {}
            b".." if is_rooted || kept.last().is_some_and(|last| last.as_ref() != b"..") => drop(kept.pop()),
            _ => kept.push(name),
        }
    }
    kept
}
