# pyradiomics's defaults, names and conventions: 107 features, bins of 25
imageType:
  Original: {}
