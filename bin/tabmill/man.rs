use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_mangen::roff::{Roff, roman};

use crate::exit::Outcome;

/// Write the man pages of tabmill and of the mr-* executables
#[derive(clap::Args)]
pub struct Args {
    /// Such as ~/.local/share/man/man1
    folder: PathBuf,
}

pub fn run(Args { folder }: &Args) -> Outcome {
    let write = || {
        fs::create_dir_all(folder)?;
        clap_mangen::generate_to(crate::Cli::command().disable_help_subcommand(true), folder)?;
        for program in host::glob::children(&crate::call::tools()?)? {
            let name = program.file_name().unwrap_or_default().to_string_lossy();
            if TOOLS.iter().any(|tool| name.strip_prefix("mr-") == Some(tool)) {
                fs::write(folder.join(format!("{name}.1")), page(&name, &program)?)?;
            }
        }
        let mut pipelines = heading("tabmill-pipelines", "The built-in pipelines and their flags");
        for pipeline in crate::completions::built_in_pipelines()? {
            let name = pipeline.get_name().to_owned();
            let help =
                pipeline.bin_name(format!("tabmill run {name}")).term_width(72).render_help();
            preformatted(&mut pipelines, &name.to_uppercase(), &help.to_string());
        }
        fs::write(folder.join("tabmill-pipelines.1"), pipelines.render())?;
        let streaming = preformatted(
            &mut heading("tabmill-streaming", "Run one Hadoop Streaming job"),
            "DESCRIPTION",
            crate::streaming::HELP,
        )
        .render();
        anyhow::Ok(fs::write(folder.join("tabmill-streaming.1"), streaming)?)
    };
    Ok(write().with_context(|| format!("cannot write the pages to {}", folder.display()))?)
}

/// Other programs beside ours may start with `mr-` too.
const TOOLS: [&str; 13] = [
    "bloom",
    "distinct",
    "filter",
    "frequent",
    "groupby",
    "index",
    "join",
    "partition",
    "quantile",
    "sort",
    "table",
    "topk",
    "wordcount",
];

/// From its help, so that no executable need carry a page's generator to every task.
fn page(name: &str, program: &Path) -> Result<String> {
    let help = |words: &[&str]| {
        anyhow::Ok(String::from_utf8(
            Command::new(program).args(words).arg("--help").output()?.stdout,
        )?)
    };
    let overview = help(&[])?;
    let mut page = heading(name, overview.lines().next().unwrap_or_default());
    preformatted(&mut page, "DESCRIPTION", &overview);
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    for role in listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|role| !["", "help"].contains(role))
    {
        preformatted(&mut page, &role.to_uppercase(), &help(&[role])?);
    }
    Ok(page.render())
}

fn heading(name: &str, about: &str) -> Roff {
    let mut page = Roff::new();
    page.control("TH", [name, "1"])
        .control("SH", ["NAME"])
        .text([roman(format!("{name} - {about}"))]);
    page
}

fn preformatted<'a>(page: &'a mut Roff, section: &str, text: &str) -> &'a Roff {
    page.control("SH", [section]).control("nf", []).text([roman(text)]).control("fi", [])
}
