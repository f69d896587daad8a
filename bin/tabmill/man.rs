use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_mangen::roff::{Roff, roman};
use pipeline::{BUILT_IN, Pipeline};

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
        let tools = crate::call::tools()?;
        for name in pattern_programs()? {
            let program = tools.join(&name);
            if program.is_file() {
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

/// The executables of ours that the built-in pipelines run. They also run such programs as `cat`,
/// which may lie beside `tabmill` too and has a page of its own.
fn pattern_programs() -> Result<BTreeSet<String>> {
    let mut programs = BTreeSet::new();
    for (name, _) in BUILT_IN {
        programs.extend(Pipeline::load(name)?.programs().into_iter().map(str::to_owned));
    }
    programs.retain(|program| program.starts_with("mr-"));
    Ok(programs)
}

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
