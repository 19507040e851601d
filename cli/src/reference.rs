//! `stile reference` prints docs/flags.md, from the same definitions as `--help`.

use clap::{Arg, Args, Command};

use crate::options::PolicyOptions;

const INTRODUCTION: &str = "\
# Flags

<!-- `make flags` writes this page from the help texts in cli/src. -->

Every argument and flag of `stile`, as `stile COMMAND --help` prints them. [Commands](commands.md) explains how to use each command.
";

/// The page, in Markdown.
pub(crate) fn page(mut root: Command) -> String {
    root = root.disable_help_subcommand(true);
    root.build();
    let mut policies = PolicyOptions::augment_args(Command::new("stile"));
    policies.build();
    // Some commands give `--namespace` a meaning of their own.
    let shared: Vec<_> = arguments(&policies).filter(|it| it.get_id() != "namespace").collect();
    let mut parts = vec![INTRODUCTION.to_owned()];
    for command in root.get_subcommands().filter(|command| !command.is_hide_set()) {
        describe(command, &shared, &mut parts);
    }
    parts.push("## Policy flags\n".to_owned());
    parts.push(
        "These change how policies are read. A command that uses a cluster takes those that you leave out from \
         [the Stile that runs there](commands.md#the-flags-of-the-clusters-stile).\n"
            .to_owned(),
    );
    parts.push(table(&shared));
    parts.join("\n")
}

fn describe(command: &Command, shared: &[&Arg], parts: &mut Vec<String>) {
    parts.push(format!("## {}\n", command.get_bin_name().unwrap_or_default()));
    parts.extend(command.get_about().map(|about| format!("{about}.\n")));
    let (common, mut own): (Vec<_>, Vec<_>) =
        arguments(command).partition(|it| shared.iter().any(|other| other.get_id() == it.get_id()));
    own.sort_by_key(|it| !it.is_positional());
    parts.extend((!own.is_empty()).then(|| table(&own)));
    parts.extend(
        (!common.is_empty()).then(|| "It also takes the [policy flags](#policy-flags).\n".to_owned()),
    );
    for subcommand in command.get_subcommands() {
        describe(subcommand, shared, parts);
    }
}

fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|it| it.get_id() != "help" && !it.is_hide_set())
}

fn table(arguments: &[&Arg]) -> String {
    let rows = arguments.iter().map(|it| {
        format!("| `{}` | {} |\n", spelling(it), meaning(it).replace('|', "\\|").replace('*', "\\*"))
    });
    format!("| Argument | Meaning |\n|---|---|\n{}", rows.collect::<String>())
}

fn spelling(argument: &Arg) -> String {
    match argument.get_short() {
        Some(short) => format!("-{short}, {argument}"),
        None => argument.to_string(),
    }
}

fn meaning(argument: &Arg) -> String {
    let mut text = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if !argument.get_action().takes_values() {
        return text;
    }
    let defaults: Vec<_> = argument.get_default_values().iter().map(|it| it.to_string_lossy()).collect();
    if !defaults.is_empty() && !argument.is_hide_default_value_set() {
        text += &format!(" [default: {}]", defaults.join(","));
    }
    let values = argument.get_possible_values();
    if values.iter().any(|value| value.get_help().is_some()) {
        for value in values {
            text += &format!("<br>`{}`", value.get_name());
            text.extend(value.get_help().map(|help| format!(": {help}")));
        }
    } else if !values.is_empty() {
        let names: Vec<_> = values.iter().map(|value| format!("`{}`", value.get_name())).collect();
        text += &format!("<br>Values: {}", names.join(", "));
    }
    text
}
