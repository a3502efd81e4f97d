foreach target : ['quantity', 'profile', 'cel']
  executable('fuzz-' + target, 'entry.cpp', target + '.cpp',
    dependencies: gpuspec_dep,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false)
endforeach
