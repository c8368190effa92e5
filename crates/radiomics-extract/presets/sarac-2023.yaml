# Sarac and Guvenis 2023: 1,130 pyradiomics features of the original, wavelet and LoG images at 1 mm
setting:
  binWidth: 10
  resampledPixelSpacing: [1, 1, 1]
  additionalInfo: false
imageType:
  Original: {}
  LoG: { sigma: [1.0, 2.0, 3.0] }
  Wavelet: {}
