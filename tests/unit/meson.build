unit_sources = files(
  'main.cpp',
  'core/quantity_test.cpp',
  'core/text_test.cpp',
  'document/editor_test.cpp',
  'document/hcl_test.cpp',
  'document/parts_test.cpp',
  'document/reader_test.cpp',
  'document/writer_test.cpp',
  'catalog/catalog_test.cpp',
  'catalog/machines_test.cpp',
  'kube/pod_test.cpp',
  'kube/value_set_test.cpp',
  'launch/launch_test.cpp',
  'cel/expression_test.cpp',
  'platform/karpenter_test.cpp',
  'verdict/devices_test.cpp',
  'verdict/hami_cards_test.cpp',
  'verdict/judge_test.cpp',
  'verdict/trial.cpp',
  'report/terminal_test.cpp',
  'commands/line_diff_test.cpp',
)

unit_tests = executable('unit-tests', unit_sources,
  cpp_args: ['-O0', '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS'],
  dependencies: [doctest_dep, gpuspec_dep],
  build_by_default: false)
test('unit', unit_tests, timeout: 600)
