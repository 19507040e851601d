//! The PolicyTemplates that are built in. One that has been released keeps its behaviour: a change gets a new name.

macro_rules! library {
    ($($name:literal,)*) => {
        /// Each name, in order, with its manifest from `library/`.
        pub const LIBRARY: &[(&str, &str)] = &[$(($name, include_str!(concat!("../library/", $name, ".yaml")))),*];
    };
}

library!["no-external-ips",];
