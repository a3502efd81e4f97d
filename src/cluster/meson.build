sources += files(
  'cluster.cpp',
  'device_search.cpp',
  'devices.cpp',
  'hami_cards.cpp',
  'learning.cpp',
  'offers.cpp',
  'pools.cpp',
  'read_dra.cpp',
  'snapshot.cpp',
  'stock.cpp',
  'usage.cpp',
)
