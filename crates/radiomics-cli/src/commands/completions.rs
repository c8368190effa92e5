use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Context};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell to complete for
    shell: Shell,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "radiomics", &mut script);
    context.write(&script)
}
