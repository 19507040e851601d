//! The package `path`. It only reads and writes text, and never touches a file.

use stile_lang::go_path::clean_names;

use super::{Call, Package, function, glob, test};
use crate::eval::error::Outcome;
use crate::eval::value::Value;

pub(super) static PACKAGE: Package = Package {
    path: "path",
    constants: &[("Unix", r#""unix""#), ("Windows", r#""windows""#), ("Plan9", r#""plan9""#)],
    functions: &[
        function("Base", "so", |c| Ok(system(c, 1)?.base(c.str(0)).into())),
        function("Clean", "so", |c| c.string(&system(c, 1)?.clean(c.str(0)))),
        function("Dir", "so", |c| c.string(&system(c, 1)?.dir(c.str(0)))),
        function("Ext", "so", |c| {
            let name = c.str(0).rsplit(system(c, 1)?.is_separator()).next().unwrap_or_default();
            Ok(name.rfind('.').and_then(|dot| name.get(dot..)).unwrap_or_default().into())
        }),
        function("FromSlash", "ss", |c| c.string(&c.str(0).replace('/', system(c, 1)?.separator()))),
        test("IsAbs", "so", |c| Ok(system(c, 1)?.is_absolute(c.str(0)).into())),
        function("Join", "lo", |c| {
            let parts = c.strs(0)?;
            c.expanding(parts.iter().map(|part| part.len()).sum(), 10)?;
            c.string(&system(c, 1)?.join(&parts))
        }),
        test("Match", "sso", |c| {
            let separator = system(c, 2)?.separator();
            c.budget.steps(c.str(0).len().saturating_mul(c.str(1).len() + 1) / 8)?;
            glob::matches(c.str(0), c.str(1), separator)
                .map(Value::Bool)
                .ok_or_else(|| c.unfit(c.value(0), "a pattern"))
        }),
        function("Rel", "sso", |c| {
            let relative = system(c, 2)?.relative(c.str(0), c.str(1));
            c.string(
                &relative.ok_or_else(|| c.error("the second path cannot be made relative to the first"))?,
            )
        }),
        function("Resolve", "sso", |c| {
            let (system, paths) = (system(c, 2)?, [c.str(0), c.str(1)]);
            c.string(&if system.is_absolute(c.str(1)) {
                system.clean(c.str(1))
            } else {
                system.resolve(paths)
            })
        }),
        function("Split", "so", |c| c.strings(<[&str; 2]>::from(system(c, 1)?.split(c.str(0))))),
        function("SplitList", "ss", split_list),
        function("ToSlash", "ss", |c| c.string(&c.str(0).replace(system(c, 1)?.separator(), "/"))),
        function("VolumeName", "so", |c| {
            let system = if matches!(c.value(1), Value::Null) { System::Windows } else { system(c, 1)? };
            Ok(system.volume(c.str(0)).0.into())
        }),
    ],
};

#[derive(Clone, Copy, PartialEq)]
enum System {
    Unix,
    Windows,
    Plan9,
}

/// Reads the operating system from the argument at `index`, and pays for taking apart the paths before that argument.
fn system<'a>(c: &Call<'_, 'a>, index: usize) -> Outcome<'a, System> {
    const UNIXES: &str =
        "unix aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd solaris zos";
    c.expanding((0..index).map(|path| c.str(path).len() * 2).sum(), 5)?;
    match c.value(index) {
        Value::Null => Ok(System::Unix),
        Value::String("windows") => Ok(System::Windows),
        Value::String("plan9") => Ok(System::Plan9),
        Value::String(name) if UNIXES.split(' ').any(|known| known == name) => Ok(System::Unix),
        other => Err(c.unfit(other, "an operating system, such as path.Unix")),
    }
}

impl System {
    fn separator(self) -> &'static str {
        if self == Self::Windows { "\\" } else { "/" }
    }

    fn is_separator(self) -> impl Fn(char) -> bool + Copy {
        move |character| character == '/' || (character == '\\' && self == Self::Windows)
    }

    /// Splits a path into its volume, such as `C:` or `\\host\share`, and the rest.
    fn volume(self, path: &str) -> (&str, &str) {
        let mut parts = path.split(self.is_separator());
        let length = match (path.as_bytes(), [parts.next(), parts.next(), parts.next(), parts.next()]) {
            _ if self != Self::Windows => 0,
            ([letter, b':', ..], _) if letter.is_ascii_alphabetic() => 2,
            (_, [Some(""), Some(""), Some(host), Some(share)])
                if [host, share].iter().all(|name| !name.is_empty() && !name.starts_with('.')) =>
            {
                3 + host.len() + share.len()
            }
            _ => 0,
        };
        path.split_at(length)
    }

    fn is_absolute(self, path: &str) -> bool {
        const DEVICES: [&str; 4] = ["CON", "PRN", "AUX", "NUL"];
        match self {
            Self::Unix => path.starts_with('/'),
            Self::Plan9 => path.starts_with(['/', '#']),
            Self::Windows => {
                let ((volume, rest), name) = (self.volume(path), path.to_ascii_uppercase());
                let is_port = matches!(
                    name.as_bytes(),
                    [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
                );
                is_port
                    || DEVICES.contains(&name.as_str())
                    || (!volume.is_empty() && rest.starts_with(self.is_separator()))
            }
        }
    }

    /// Whether a path without a volume is rooted, and its names with `.` and `..` worked out.
    fn names(self, path: &str) -> (bool, Vec<&str>) {
        let rooted = path.starts_with(self.is_separator());
        (rooted, clean_names(path.split(self.is_separator()), rooted))
    }

    fn clean(self, path: &str) -> String {
        let (volume, rest) = self.volume(path);
        let (rooted, names) = self.names(rest);
        let is_bare_share = rest.is_empty() && volume.len() > 2;
        let start = if rooted {
            self.separator()
        } else if names.is_empty() && !is_bare_share {
            "."
        } else {
            ""
        };
        volume.replace('/', self.separator()) + start + &names.join(self.separator())
    }

    fn split(self, path: &str) -> (&str, &str) {
        let (volume, rest) = self.volume(path);
        path.split_at(volume.len() + rest.rfind(self.is_separator()).map_or(0, |last| last + 1))
    }

    fn base(self, path: &str) -> &str {
        match self.split(path.trim_end_matches(self.is_separator())).1 {
            _ if path.is_empty() => ".",
            "" => self.separator(),
            name => name,
        }
    }

    fn dir(self, path: &str) -> String {
        let (volume, rest) = self.volume(path);
        let folder = self.clean(
            rest.get(..rest.rfind(self.is_separator()).map_or(0, |last| last + 1)).unwrap_or_default(),
        );
        if folder == "." && volume.len() > 2 { volume.into() } else { format!("{volume}{folder}") }
    }

    fn join(self, parts: &[&str]) -> String {
        let parts: Vec<&str> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
        let Some((first, rest)) = parts.split_first() else { return String::new() };
        let (separator, rest) = (self.separator(), rest.join(self.separator()));
        // `C:` and `a` make `C:a`, which is relative to the drive's current folder.
        if first.len() == 2 && first.ends_with(':') && self == Self::Windows {
            return self.clean(&format!("{first}{rest}"));
        }
        let (joined, is_share) =
            (self.clean(&parts.join(separator)), |path: &str| self.volume(path).0.len() > 2);
        if !is_share(&joined) || is_share(&self.clean(first)) {
            return joined;
        }
        // Joining must not make a network path by accident.
        let head = self.clean(first);
        format!("{head}{}{}", if head.ends_with(separator) { "" } else { separator }, self.clean(&rest))
    }

    fn resolve(self, [folder, path]: [&str; 2]) -> String {
        self.join(&[&self.clean(folder), path])
    }

    fn relative(self, base: &str, target: &str) -> Option<String> {
        let same = |one: &str, other: &str| {
            one == other || (self == Self::Windows && one.to_lowercase() == other.to_lowercase())
        };
        let ((base_volume, base), (target_volume, target)) = (self.volume(base), self.volume(target));
        let ((base_rooted, from), (target_rooted, to)) = (self.names(base), self.names(target));
        let shared = from.iter().zip(&to).take_while(|(one, other)| same(one, other)).count();
        if base_rooted != target_rooted
            || !same(base_volume, target_volume)
            || from.get(shared) == Some(&"..")
        {
            return None;
        }
        let here = (to.is_empty() && !target_rooted && !from.is_empty()).then_some(".");
        let steps: Vec<&str> =
            from.iter().skip(shared).map(|_| "..").chain(to.into_iter().skip(shared)).chain(here).collect();
        Some(if steps.is_empty() { ".".into() } else { steps.join(self.separator()) })
    }
}

/// Splits a list of paths. On Windows, quotes protect a `;` and are dropped.
fn split_list<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let (system, mut quoted) = (system(c, 1)?, false);
    let is_divider = |character| {
        quoted ^= character == '"';
        match system {
            System::Unix => character == ':',
            System::Plan9 => character == '\0',
            System::Windows => character == ';' && !quoted,
        }
    };
    let parts = c.str(0).split(is_divider).filter(|_| !c.str(0).is_empty());
    c.list(parts.map(|part| {
        if system == System::Windows { c.string(&part.replace('"', "")) } else { Ok(part.into()) }
    }))
}
