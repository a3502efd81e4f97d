# Debian's doctest has no pkg-config file, and Meson would need CMake to find it.
if get_option('tests').allowed() and get_option('wrap_mode') != 'forcefallback' and cxx.has_header('doctest/doctest.h')
  doctest_dep = declare_dependency()
else
  doctest_dep = dependency('doctest', include_type: 'system', required: get_option('tests'))
endif
if doctest_dep.found()
  subdir('unit')
endif

if get_option('fuzz')
  subdir('fuzz')
endif
