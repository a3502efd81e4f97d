foreach target : ['cel', 'config', 'document', 'edit', 'launch', 'profile', 'quantity', 'snapshot']
  executable('fuzz-' + target, 'entry.cpp', 'no_files.cpp', target + '.cpp',
    dependencies: gpuspec_dep,
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=open64'],
    build_by_default: false)
endforeach
