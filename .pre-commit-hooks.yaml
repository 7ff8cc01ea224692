- id: texstat-assess
  name: texstat assess
  description: Fail if an image is not statistically uniform, or too small for its texture.
  entry: texstat assess --alpha-for batch
  language: python
  language_version: python3.14
  files: (?i)\.(tiff?|png|jpe?g|webp|gif|bmp|pgm|npy)$
  require_serial: true
- id: texstat-scan
  name: texstat scan
  description: Fail if an image has a region that differs from the rest.
  entry: texstat scan --alpha-for batch
  language: python
  language_version: python3.14
  files: (?i)\.(tiff?|png|jpe?g|webp|gif|bmp|pgm|npy)$
  require_serial: true
