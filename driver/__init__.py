"""How people use the passes: the pipeline, the checker, the toolchain and the commands."""
