//! SVG figures and an HTML report for radiomic studies.
