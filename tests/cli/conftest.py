from commands import cave, ferry, in_empty_folder, lost, refused, run, write  # noqa: F401
