//! The commands of the README and of the first page of the manual, in the order that a reader types them.

use std::fs;
use std::path::Path;

use crate::radiomics;

fn run_commands_of(page: &str) {
    let page = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(page)).unwrap();
    let blocks = page.split("```sh").skip(1).flat_map(|rest| rest.split("```").next());
    let commands: Vec<&str> = (blocks.flat_map(str::lines))
        .flat_map(|line| {
            ["radiomics ", "cargo run --release -p radiomics-cli -- "].map(|start| line.strip_prefix(start))
        })
        .flat_map(|command| command?.split('#').next())
        .collect();
    assert!(commands.len() > 3, "{commands:?}");
    let folder = tempfile::tempdir().unwrap();
    for command in commands {
        radiomics(folder.path(), command.trim()).succeeds();
    }
}

#[test]
fn the_readme_runs() {
    run_commands_of("README.md");
}

#[test]
fn getting_started_runs() {
    run_commands_of("docs/getting-started.md");
}
