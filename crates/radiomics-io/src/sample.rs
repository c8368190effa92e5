//! Numbers as files store them.

use bytemuck::Pod;
use radiomics_core::{Voxel, VoxelType};

/// Evaluates an expression with a name standing for the Rust type of a [`VoxelType`].
macro_rules! with_type {
    ($voxel_type:expr, $name:ident => $body:expr) => {
        with_type!(@arms $voxel_type, $name, $body,
            U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64)
    };
    (@arms $voxel_type:expr, $name:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $voxel_type {
            $(radiomics_core::VoxelType::$variant => {
                type $name = $type;
                $body
            })*
        }
    };
}
pub(crate) use with_type;

/// The type and byte order of stored numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Sample {
    pub voxel_type: VoxelType,
    pub big_endian: bool,
}

impl Sample {
    pub(crate) const fn native(voxel_type: VoxelType) -> Self {
        Self { voxel_type, big_endian: cfg!(target_endian = "big") }
    }

    pub(crate) fn bytes(self) -> usize {
        with_type!(self.voxel_type, T => size_of::<T>())
    }

    /// The number that `bytes` begin with.
    pub(crate) fn value(self, bytes: &[u8]) -> f64 {
        fn widened(number: impl Voxel) -> f64 {
            number.as_()
        }
        with_type!(self.voxel_type, T => widened(decode::<T>(&bytes[..size_of::<T>()], self.is_swapped())))
    }

    /// Appends the numbers in `bytes`, which `T` must be the type of.
    pub(crate) fn append<T: Pod>(self, bytes: &[u8], numbers: &mut Vec<T>) {
        let stored = bytes.chunks_exact(size_of::<T>());
        // With the byte order decided outside it, each loop vectorises.
        if self.is_swapped() {
            numbers.extend(stored.map(|bytes| decode::<T>(bytes, true)));
        } else {
            numbers.extend(stored.map(|bytes| decode::<T>(bytes, false)));
        }
    }

    fn is_swapped(self) -> bool {
        self.big_endian != cfg!(target_endian = "big")
    }
}

#[inline]
fn decode<T: Pod>(bytes: &[u8], swapped: bool) -> T {
    let mut number = T::zeroed();
    bytemuck::bytes_of_mut(&mut number).copy_from_slice(bytes);
    if swapped {
        bytemuck::bytes_of_mut(&mut number).reverse();
    }
    number
}
