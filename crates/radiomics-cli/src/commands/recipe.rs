use radiomics::study::Recipe;
use radiomics::table::{Cell, Table};

use crate::Context;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The recipe to print; run the edited file with `study --recipe FILE`
    name: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    if let Some(name) = args.name {
        return context.write(Recipe::source(&name)?.as_bytes());
    }
    let recipes = Recipe::NAMES.into_iter().map(Recipe::named).collect::<Result<Vec<_>, _>>()?;
    let rows = recipes.into_iter().map(|recipe| [recipe.name, recipe.description].map(Cell::from));
    context.emit(&Table::from_rows(["name", "description"], rows)?)
}
