sources += files(
  'accelerators.cpp',
  'keys.cpp',
  'machine_table.cpp',
  'machines.cpp',
  'mig.cpp',
  'mig_tables.cpp',
  'model_tables.cpp',
  'tpu.cpp',
)
