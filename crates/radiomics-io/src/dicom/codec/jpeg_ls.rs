//! JPEG-LS (ITU-T T.87), lossless and near-lossless, for one component.
//!
//! A sample is predicted from its neighbours, and its error is Golomb-coded with statistics kept for each pattern of
//! local gradients. Where the neighbours are equal, the length of a run is coded instead.

use super::bits::{Bits, Stuffing};
use super::corrupt;
use super::markers::Stream;
use crate::ReadProblem;
use crate::memory::zeroed;

const FRAME: u8 = 0xf7;
const PRESETS: u8 = 0xf8;
/// The base-2 logarithm of the stretch of a run that one bit stands for, by how long recent runs were.
const RUN_ORDERS: [u32; 32] =
    [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub(super) fn decode(data: &[u8], size @ [width, height]: [usize; 2]) -> Result<Vec<u16>, ReadProblem> {
    let stream = Stream::parse(data)?;
    let (precision, _) = stream.frame(FRAME, size)?.ok_or_else(corrupt)?;
    let [0, near, _, 0] = stream.scan_header else {
        return Err(ReadProblem::unsupported("JPEG-LS with a palette or a point transform", "export it uncompressed"));
    };
    let parameters = Parameters::of(&stream, precision, near.into()).ok_or_else(corrupt)?;
    let (mut samples, mut bits) = (zeroed::<u16>(width * height)?, Bits::new(stream.coded, Stuffing::Bit));
    for (index, interval) in samples.chunks_mut(stream.restart_interval().min(height) * width).enumerate() {
        if index > 0 {
            bits.restart()?;
        }
        let mut decoder = Decoder::new(&parameters, bits);
        // Each row has one more sample at both ends, which stands in for the neighbours beyond the edge.
        let (mut above, mut current) = (vec![0; width + 2], vec![0; width + 2]);
        for row in interval.chunks_mut(width) {
            (above[width + 1], current[0]) = (above[width], above[1]);
            let decoded = decoder.row(&above, &mut current);
            decoder.bits.check()?;
            decoded.ok_or_else(corrupt)?;
            row.iter_mut().zip(&current[1..]).for_each(|(sample, &value)| *sample = value as u16);
            std::mem::swap(&mut above, &mut current);
        }
        bits = decoder.bits;
    }
    Ok(samples)
}

struct Parameters {
    highest: i32,
    /// The largest error that the encoder allowed itself.
    near: i32,
    /// How many different errors can be coded.
    range: i32,
    error_bits: u32,
    longest_code: u32,
    /// The count at which a context's statistics are halved.
    reset: i32,
    /// The class, from -4 to 4, of each gradient from `-highest` up.
    gradient_classes: Vec<i8>,
}

impl Parameters {
    fn of(stream: &Stream<'_>, precision: u32, near: i32) -> Option<Self> {
        let presets =
            stream.segments(PRESETS).filter_map(|segment| segment.strip_prefix(&[1])).last().unwrap_or_default();
        let preset = |index: usize| {
            presets.as_chunks().0.get(index).map(|&word| i32::from(u16::from_be_bytes(word))).filter(|&value| value > 0)
        };
        let highest = preset(0).unwrap_or((1 << precision) - 1);
        let mut floor = near + 1;
        let [low, middle, high] = [(1, 2, 3), (2, 3, 7), (3, 4, 21)].map(|(index, least, basic)| {
            let slack = (2 * index + 1) * near;
            let default = match highest {
                128.. => (highest.min(4095) + 128) / 256 * (basic - least) + least + slack,
                _ => least.max(basic / (256 / (highest + 1)) + slack),
            };
            floor =
                preset(index as usize).unwrap_or(if (floor..=highest).contains(&default) { default } else { floor });
            floor
        });
        let class = |gradient: i32| {
            let passed = [near + 1, low, middle, high].iter().filter(|&&threshold| gradient.abs() >= threshold).count();
            passed as i8 * gradient.signum() as i8
        };
        let range = (highest + 2 * near) / (2 * near + 1) + 1;
        let sample_bits = (highest.ilog2() + 1).max(2);
        (2 * near <= highest).then(|| Self {
            highest,
            near,
            range,
            error_bits: (range - 1).ilog2() + 1,
            longest_code: 2 * (sample_bits + sample_bits.max(8)),
            reset: preset(4).unwrap_or(64),
            gradient_classes: (-highest..=highest).map(class).collect(),
        })
    }

    /// The sample that a prediction and its error stand for. Errors are coded modulo the range.
    #[inline]
    fn reconstruct(&self, prediction: i32, error: i32) -> i32 {
        let step = 2 * self.near + 1;
        let mut sample = prediction + error * step;
        if sample < -self.near {
            sample += self.range * step;
        } else if sample > self.highest + self.near {
            sample -= self.range * step;
        }
        sample.max(0).min(self.highest)
    }
}

/// What has been seen after one pattern of gradients: the standard's A, B, C and N.
#[derive(Clone, Copy)]
struct Context {
    magnitude_sum: u32,
    /// The sum of the errors, or in the two contexts that end a run, how many were negative.
    bias: i32,
    correction: i32,
    count: i32,
}

impl Context {
    /// The least Golomb order at which the count, doubled that often, reaches `magnitude_sum`.
    #[inline]
    fn order(&self, magnitude_sum: u32) -> u32 {
        let count = self.count.cast_unsigned();
        let order = count.leading_zeros().saturating_sub(magnitude_sum.leading_zeros());
        order + u32::from(count << order < magnitude_sum)
    }

    #[inline]
    fn record(&mut self, magnitude: u32, bias: i32, reset: i32) {
        let halve = u32::from(self.count == reset);
        self.magnitude_sum = self.magnitude_sum.saturating_add(magnitude) >> halve;
        self.bias = (self.bias + bias) >> halve;
        self.count = (self.count >> halve) + 1;
    }

    /// Moves the correction by one where the mean error has left -1 to 0.
    #[inline]
    fn cancel_bias(&mut self) {
        let shift = i32::from(self.bias > 0) - i32::from(self.bias <= -self.count);
        self.bias = (self.bias - shift * self.count).max(1 - self.count).min(0);
        self.correction = (self.correction + shift).clamp(-128, 127);
    }
}

struct Decoder<'a> {
    parameters: &'a Parameters,
    bits: Bits<'a>,
    contexts: [Context; 365],
    run_end_contexts: [Context; 2],
    run_index: usize,
}

impl<'a> Decoder<'a> {
    fn new(parameters: &'a Parameters, bits: Bits<'a>) -> Self {
        let magnitude_sum = ((parameters.range + 32) / 64).max(2).cast_unsigned();
        let context = Context { magnitude_sum, bias: 0, correction: 0, count: 1 };
        Self { parameters, bits, contexts: [context; _], run_end_contexts: [context; _], run_index: 0 }
    }

    fn row(&mut self, above: &[i32], row: &mut [i32]) -> Option<()> {
        let Parameters { highest, gradient_classes, .. } = self.parameters;
        let class = |gradient: i32| i32::from(gradient_classes[(gradient + highest) as usize]);
        let (mut x, mut left, end) = (1, row[0], row.len() - 1);
        while x < end {
            let (corner, up, ahead) = (above[x - 1], above[x], above[x + 1]);
            let pattern = 81 * class(ahead - up) + 9 * class(up - corner) + class(corner - left);
            if pattern != 0 {
                // The median of these three follows an edge along either axis.
                let prediction = (left + up - corner).max(left.min(up)).min(left.max(up));
                left = self.regular_sample(pattern, prediction)?;
            } else {
                let length = self.run_length(end - x)?;
                row[x..x + length].fill(left);
                x += length;
                if x == end {
                    break;
                }
                left = self.run_end_sample(left, above[x])?;
            }
            row[x] = left;
            x += 1;
        }
        Some(())
    }

    #[inline]
    fn regular_sample(&mut self, pattern: i32, prediction: i32) -> Option<i32> {
        let Parameters { highest, near, reset, longest_code, .. } = *self.parameters;
        let (sign, index) = (pattern >> 31 | 1, pattern.unsigned_abs() as usize);
        let mut context = self.contexts[index];
        let prediction = (prediction + sign * context.correction).max(0).min(highest);
        let order = context.order(context.magnitude_sum);
        let coded = self.golomb(order, longest_code)?;
        // Errors are numbered 0, -1, 1, -2, …, or -1, 0, -2, 1, … where negative ones are the likelier.
        let is_mirrored = (near == 0) & (order == 0) & (2 * context.bias <= -context.count);
        let error = (coded >> 1) ^ -((coded & 1) ^ i32::from(is_mirrored));
        context.record(error.unsigned_abs(), error * (2 * near + 1), reset);
        context.cancel_bias();
        self.contexts[index] = context;
        Some(self.parameters.reconstruct(prediction, sign * error))
    }

    /// How many of the `remaining` samples of the row repeat the one to their left.
    fn run_length(&mut self, remaining: usize) -> Option<usize> {
        let mut length = 0;
        while self.bits.take(1) == 1 {
            length += 1 << RUN_ORDERS[self.run_index];
            if length <= remaining {
                self.run_index = (self.run_index + 1).min(RUN_ORDERS.len() - 1);
            }
            if length >= remaining {
                return Some(remaining);
            }
        }
        length += self.bits.take(RUN_ORDERS[self.run_index]) as usize;
        (length < remaining).then_some(length)
    }

    fn run_end_sample(&mut self, left: i32, up: i32) -> Option<i32> {
        let Parameters { near, reset, longest_code, .. } = *self.parameters;
        let is_level = (left - up).abs() <= near;
        let mut context = self.run_end_contexts[usize::from(is_level)];
        let extra = if is_level { context.count.cast_unsigned() / 2 } else { 0 };
        let order = context.order(context.magnitude_sum.saturating_add(extra));
        let coded = self.golomb(order, longest_code - RUN_ORDERS[self.run_index] - 1)?;
        let numbered = coded + i32::from(is_level);
        let is_negative = (numbered & 1 == 1) == (order != 0 || 2 * context.bias >= context.count);
        let error = (numbered + 1) / 2 * if is_negative { -1 } else { 1 };
        context.record((coded + 1 - i32::from(is_level)).cast_unsigned() / 2, i32::from(error < 0), reset);
        self.run_end_contexts[usize::from(is_level)] = context;
        self.run_index = self.run_index.saturating_sub(1);
        let (prediction, sign) = if is_level { (left, 1) } else { (up, (up - left).signum()) };
        Some(self.parameters.reconstruct(prediction, sign * error))
    }

    /// Zeros count the high part and `order` bits give the low one, unless so many zeros come that the number follows
    /// in full.
    #[inline]
    fn golomb(&mut self, order: u32, longest_code: u32) -> Option<i32> {
        let Parameters { error_bits, range, .. } = *self.parameters;
        let mut zeros = self.bits.peek().leading_zeros();
        if zeros == 32 {
            self.bits.skip(32);
            zeros += self.bits.peek().leading_zeros().min(31);
        }
        self.bits.skip(zeros % 32 + 1);
        let number = if zeros + error_bits + 1 < longest_code {
            u64::from(zeros) << order | u64::from(self.bits.take(order))
        } else {
            u64::from(self.bits.take(error_bits)) + 1
        };
        (number <= range as u64 + 1).then_some(number as i32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The worked example of T.87, annex H.3.
    const EXAMPLE: [u8; 57] = [
        0xff, 0xd8, 0xff, 0xf7, 0x00, 0x0b, 0x08, 0x00, 0x04, 0x00, 0x04, 0x01, 0x01, 0x11, 0x00, 0xff, 0xda, 0x00,
        0x08, 0x01, 0x01, 0x00, 0x00, 0x00, 0x00, 0xc0, 0x00, 0x00, 0x6c, 0x80, 0x20, 0x8e, 0x01, 0xc0, 0x00, 0x00,
        0x57, 0x40, 0x00, 0x00, 0x6e, 0xe6, 0x00, 0x00, 0x01, 0xbc, 0x18, 0x00, 0x00, 0x05, 0xd8, 0x00, 0x00, 0x91,
        0x60, 0xff, 0xd9,
    ];

    #[test]
    fn the_standards_example_decodes_and_any_part_of_it_is_refused() {
        let expected = [0, 0, 90, 74, 68, 50, 43, 205, 64, 145, 145, 145, 100, 145, 145, 145];
        assert_eq!(decode(&EXAMPLE, [4, 4]).unwrap(), expected);
        assert!((0..EXAMPLE.len() - 2).all(|length| decode(&EXAMPLE[..length], [4, 4]).is_err()));
    }
}
