use crate::Context;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args, _: &Context) -> anyhow::Result<()> {
    anyhow::bail!("`km` is not built yet")
}
