"""Studies and their runs, to and from `.foldwise` files. See docs/project-files.md."""
