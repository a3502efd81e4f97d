sources += files(
  'kubectl.cpp',
  'listing.cpp',
  'process.cpp',
)
