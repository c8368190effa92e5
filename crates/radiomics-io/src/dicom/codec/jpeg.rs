//! The Huffman processes of JPEG (ITU-T T.81) for one component: lossless, and sequential DCT with 8 or 12 bits.

use std::array::from_fn;
use std::f32::consts::{FRAC_1_SQRT_2, PI};

use super::bits::{Bits, Stuffing};
use super::corrupt;
use super::huffman::{Huffman, signed};
use super::markers::Stream;
use crate::ReadProblem;
use crate::memory::zeroed;

const BASELINE: u8 = 0xc0;
const EXTENDED: u8 = 0xc1;
const LOSSLESS: u8 = 0xc3;
const QUANTISATION: u8 = 0xdb;

pub(super) fn decode(data: &[u8], size: [usize; 2]) -> Result<Vec<u16>, ReadProblem> {
    let stream = Stream::parse(data)?;
    if let Some((precision, _)) = stream.frame(LOSSLESS, size)? {
        return lossless(&stream, precision, size);
    }
    match stream.frame(BASELINE, size)?.or(stream.frame(EXTENDED, size)?) {
        Some((precision, table)) => sequential(&stream, precision, table, size),
        None => Err(ReadProblem::unsupported("progressive or arithmetic JPEG", "export it uncompressed")),
    }
}

fn lossless(stream: &Stream<'_>, precision: u32, [width, height]: [usize; 2]) -> Result<Vec<u16>, ReadProblem> {
    let [tables, predictor, _, shift] = stream.scan_header;
    let (table, shift) = (Huffman::of(stream, tables >> 4).ok_or_else(corrupt)?, u32::from(shift & 15));
    let middle = 1 << precision.checked_sub(shift + 1).ok_or_else(corrupt)?;
    let rows_per_interval = (stream.restart_interval() / width).max(1);
    let (mut samples, mut bits) = (zeroed::<u16>(width * height)?, Bits::new(stream.coded, Stuffing::Byte));
    for (index, interval) in samples.chunks_mut(rows_per_interval.min(height) * width).enumerate() {
        if index > 0 {
            bits.restart()?;
        }
        let mut above: Option<&[u16]> = None;
        for row in interval.chunks_mut(width) {
            let first = above.map_or(middle, |above| above[0]);
            match above.filter(|_| predictor != 1) {
                None => decode_row(row, first, &table, &mut bits, |left, _| Some(left)),
                Some(above) => decode_row(row, first, &table, &mut bits, |left, x| {
                    predict(predictor, [left, above[x].into(), above[x - 1].into()])
                }),
            }
            .ok_or_else(corrupt)?;
            bits.check()?;
            above = Some(row);
        }
    }
    samples.iter_mut().for_each(|sample| *sample <<= shift);
    Ok(samples)
}

/// Adds each coded difference to a prediction from the sample to the left and the column.
#[inline]
fn decode_row(
    row: &mut [u16],
    first: u16,
    table: &Huffman,
    bits: &mut Bits<'_>,
    predict: impl Fn(i32, usize) -> Option<i32>,
) -> Option<()> {
    let mut left = first;
    for (x, sample) in row.iter_mut().enumerate() {
        let prediction = if x == 0 { left.into() } else { predict(left.into(), x)? };
        left = (prediction + table.difference(bits)?) as u16;
        *sample = left;
    }
    Some(())
}

#[inline]
fn predict(predictor: u8, [left, above, corner]: [i32; 3]) -> Option<i32> {
    match predictor {
        2 => Some(above),
        3 => Some(corner),
        4 => Some(left + above - corner),
        5 => Some(left + ((above - corner) >> 1)),
        6 => Some(above + ((left - corner) >> 1)),
        7 => Some((left + above) >> 1),
        _ => None,
    }
}

type Block = [[f32; 8]; 8];

fn sequential(
    stream: &Stream<'_>,
    precision: u32,
    table: u8,
    [width, height]: [usize; 2],
) -> Result<Vec<u16>, ReadProblem> {
    let mut blocks = Blocks::of(stream, table).ok_or_else(corrupt)?;
    let (mut samples, mut bits) = (zeroed::<u16>(width * height)?, Bits::new(stream.coded, Stuffing::Byte));
    let (middle, highest) = ((1 << (precision - 1)) as f32, ((1 << precision) - 1) as f32);
    let corners = (0..height).step_by(8).flat_map(|top| (0..width).step_by(8).map(move |left| (left, top)));
    let restart_interval = stream.restart_interval();
    for (index, (left, top)) in corners.enumerate() {
        if index > 0 && index % restart_interval == 0 {
            bits.restart()?;
            blocks.level = 0;
        }
        let block = blocks.next(&mut bits).ok_or_else(corrupt)?;
        bits.check()?;
        for (row, values) in samples[top * width..].chunks_mut(width).zip(block) {
            for (sample, value) in row[left..].iter_mut().zip(values) {
                *sample = (value + middle + 0.5).clamp(0.0, highest) as u16;
            }
        }
    }
    Ok(samples)
}

/// Turns coded bits into blocks of 8 × 8 samples.
struct Blocks {
    level_codes: Huffman,
    detail_codes: Huffman,
    /// The row, column and quantisation step of each coefficient, in the order of the stream.
    coefficients: Vec<(usize, usize, f32)>,
    /// `basis[u][x]` is the weight of frequency `u` in sample `x`.
    basis: Block,
    /// The previous block's first coefficient.
    level: i32,
}

impl Blocks {
    fn of(stream: &Stream<'_>, table: u8) -> Option<Self> {
        let mut zigzag: Vec<(usize, usize)> = (0..64).map(|index| (index / 8, index % 8)).collect();
        zigzag.sort_by_key(|&(row, column)| (row + column, if (row + column) % 2 == 0 { column } else { row }));
        let steps = quantisation_steps(stream, table)?;
        let weight =
            |u: usize, x: usize| if u == 0 { FRAC_1_SQRT_2 } else { (((2 * x + 1) * u) as f32 * PI / 16.0).cos() };
        Some(Self {
            level_codes: Huffman::of(stream, stream.scan_header[0] >> 4)?,
            detail_codes: Huffman::of(stream, 0x10 | stream.scan_header[0] & 15)?,
            coefficients: zigzag.into_iter().zip(steps).map(|((row, column), step)| (row, column, step)).collect(),
            basis: from_fn(|u| from_fn(|x| weight(u, x) / 2.0)),
            level: 0,
        })
    }

    fn next(&mut self, bits: &mut Bits<'_>) -> Option<Block> {
        const SIXTEEN_ZEROS: u8 = 0xf0;
        // Each coefficient is spread along its row as it arrives, which is half of the inverse transform.
        let mut rows = Block::default();
        let mut add = |index: usize, quantised: i32| {
            let &(row, column, step) = self.coefficients.get(index)?;
            add_scaled(&mut rows[row], &self.basis[column], quantised as f32 * step);
            Some(())
        };
        self.level = self.level.wrapping_add(self.level_codes.difference(bits)?);
        add(0, self.level)?;
        let mut index = 0;
        while index < 63 {
            match self.detail_codes.symbol(bits)? {
                SIXTEEN_ZEROS => index += 16,
                symbol if symbol & 15 == 0 => break,
                symbol => {
                    index += usize::from(symbol >> 4) + 1;
                    add(index, signed(bits, u32::from(symbol & 15)))?;
                }
            }
        }
        let mut block = Block::default();
        for (row, weights) in rows.iter().zip(&self.basis) {
            block.iter_mut().zip(weights).for_each(|(samples, &weight)| add_scaled(samples, row, weight));
        }
        Some(block)
    }
}

fn add_scaled(sums: &mut [f32; 8], values: &[f32; 8], factor: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * factor);
}

fn quantisation_steps(stream: &Stream<'_>, wanted: u8) -> Option<Vec<f32>> {
    let mut found = None;
    for mut segment in stream.segments(QUANTISATION) {
        while let Some(&id) = segment.split_off_first() {
            let step_bytes = if id < 16 { 1 } else { 2 };
            let steps = segment.split_off(..64 * step_bytes)?.chunks(step_bytes);
            found = (id & 15 == wanted).then_some(steps).or(found);
        }
    }
    Some(found?.map(|bytes| bytes.iter().fold(0.0, |step, &byte| 256.0 * step + f32::from(byte))).collect())
}
