use radiomics::extract::{Override, Preset};
use radiomics::table::Table;

use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The preset to print; without one, all are listed
    #[arg(value_name = "NAME", value_parser = Preset::named)]
    preset: Option<Preset>,

    /// Change one setting, such as discretise.bins:64; repeat for more
    #[arg(short, long = "setting", value_name = "KEY:VALUE", requires = "preset")]
    settings: Vec<Override>,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    match args.preset {
        Some(_) if context.output.has_extension(&["yaml", "yml", "json"]) => {
            Err(messages::usage("settings are written as TOML; end -o in .toml"))
        }
        Some(preset) => {
            let settings = preset.settings(&args.settings)?.to_toml()?;
            context.write(format!("# {}\n{settings}", preset.description()).as_bytes())
        }
        None => {
            let rows = Preset::ALL.iter().map(|preset| [preset.name().into(), preset.description().into()]);
            context.emit(&Table::from_rows(["name", "description"], rows)?)
        }
    }
}
