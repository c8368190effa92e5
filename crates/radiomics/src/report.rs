//! Figures and the report of a study.
//!
//! ```no_run
//! use radiomics::report::Report;
//! use radiomics::study::{Columns, Dataset, Recipe, Study};
//!
//! let study = Study::new(Recipe::named("lasso")?, Columns::survival("time", "status"));
//! let findings = study.run(&Dataset::read("features.csv")?)?;
//! Report::new(&findings.results).write("out")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Data of your own can be drawn in the same style.
//!
//! ```
//! use radiomics::report::figure_svg;
//! use radiomics::study::exhibit::{Axis, Bars, Basis, Content, Exhibit};
//!
//! let bars = Bars::labelled(Axis::new("Patients"), [("T1 & T2", 61.0), ("T3 & T4", 76.0)]);
//! let exhibit = Exhibit::new("Stages", "Patients by T stage.", Content::Bars(bars)).of(Basis::Cohort);
//! assert!(figure_svg(&exhibit).is_some_and(|svg| svg.contains("T1 &amp; T2")));
//! ```

pub use radiomics_report::{Report, figure_svg, overlay_png};
