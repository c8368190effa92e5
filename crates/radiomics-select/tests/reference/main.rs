//! Comparisons with R and Python on the reference tables.

mod elastic_net;
