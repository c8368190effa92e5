//! Comparisons with R and Python on the reference tables.

#![cfg(test)]

mod elastic_net;
mod mrmr;
mod stepwise;
