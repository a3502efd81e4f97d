project('doctest', 'cpp', version: '2.4.9', license: 'MIT')

# Upstream's build file offers <doctest.h>, whereas installed copies are <doctest/doctest.h>.
doctest_dep = declare_dependency(include_directories: '.')
