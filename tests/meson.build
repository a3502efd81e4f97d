doctest_dep = dependency('doctest', include_type: 'system', required: get_option('tests'))
if doctest_dep.found()
  subdir('unit')
endif
