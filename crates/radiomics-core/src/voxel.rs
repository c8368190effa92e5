use ndarray::Array3;
use num_traits::AsPrimitive;

/// A number type that an [`Image`](crate::Image) can store: any primitive integer up to 64 bits, `f32` or `f64`.
pub trait Voxel: AsPrimitive<f64> + PartialOrd + Default + Send + Sync {
    /// Erases the array's element type.
    #[doc(hidden)]
    fn erase(array: Array3<Self>) -> Voxels;
}

macro_rules! voxel_types {
    ($($variant:ident $type:ty),*) => {
        /// The number type in which an image's voxels are stored.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum VoxelType {
            $(#[doc = concat!("`", stringify!($type), "`")] $variant),*
        }

        /// An array of any [`Voxel`] type. [`with_voxels!`](crate::with_voxels) runs generic code on it.
        #[derive(Debug, Clone, PartialEq)]
        pub enum Voxels {
            $(#[doc = concat!("`", stringify!($type), "`")] $variant(Array3<$type>)),*
        }

        impl Voxels {
            /// The array's element type.
            pub fn voxel_type(&self) -> VoxelType {
                match self {
                    $(Self::$variant(_) => VoxelType::$variant),*
                }
            }
        }

        $(impl Voxel for $type {
            fn erase(array: Array3<Self>) -> Voxels {
                Voxels::$variant(array)
            }
        })*
    };
}

voxel_types!(U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64);

/// Evaluates an expression on the typed array inside [`Voxels`]: `with_voxels!(voxels, array => array.len())`.
#[macro_export]
macro_rules! with_voxels {
    ($voxels:expr, $array:ident => $body:expr) => {
        match $voxels {
            $crate::Voxels::U8($array) => $body,
            $crate::Voxels::I8($array) => $body,
            $crate::Voxels::U16($array) => $body,
            $crate::Voxels::I16($array) => $body,
            $crate::Voxels::U32($array) => $body,
            $crate::Voxels::I32($array) => $body,
            $crate::Voxels::U64($array) => $body,
            $crate::Voxels::I64($array) => $body,
            $crate::Voxels::F32($array) => $body,
            $crate::Voxels::F64($array) => $body,
        }
    };
}

/// The array with its last axis running fastest in memory, copied only if it does not already.
pub(crate) fn standard_layout<T: Clone>(array: Array3<T>) -> Array3<T> {
    if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() }
}
