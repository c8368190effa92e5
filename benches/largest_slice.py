"""Writes the slice of a mask that holds the most voxels. Usage: largest_slice.py MASK OUTPUT"""

import sys

import SimpleITK  # type: ignore[import-not-found]

mask = SimpleITK.ReadImage(sys.argv[1])
largest = int((SimpleITK.GetArrayFromImage(mask) == 1).sum((1, 2)).argmax())
SimpleITK.WriteImage(mask[:, :, largest : largest + 1], sys.argv[2])
