use radiomics::extract::{CatalogueEntry, Naming, catalogue};
use radiomics::table::{Cell, Table};

use crate::Context;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args, context: &Context) -> anyhow::Result<()> {
    let header = ["tag", "family", "name", "ibsi_code", "unit", "pyradiomics", "lifex"];
    context.emit(&Table::from_rows(header, catalogue().into_iter().map(row))?)
}

fn row(CatalogueEntry { family, info, aliases, .. }: CatalogueEntry) -> [Cell<'static>; 7] {
    let alias = |wanted| aliases.iter().find(|(naming, _)| *naming == wanted).map(|(_, name)| name.clone()).into();
    [
        info.tag.into(),
        family.to_string().into(),
        info.name.into(),
        info.ibsi_code.into(),
        info.unit.to_string().into(),
        alias(Naming::Pyradiomics),
        alias(Naming::Lifex),
    ]
}
