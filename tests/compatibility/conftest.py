from commands import in_empty_folder, refused, run, write  # noqa: F401
