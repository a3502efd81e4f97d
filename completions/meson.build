install_data('gpuspec.bash', rename: 'gpuspec', install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('_gpuspec', install_dir: get_option('datadir') / 'zsh/site-functions')
install_data('gpuspec.fish', install_dir: get_option('datadir') / 'fish/vendor_completions.d')
