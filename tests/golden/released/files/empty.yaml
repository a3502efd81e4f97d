# No object.
