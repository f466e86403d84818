"""Task packs: files of generated tasks that were built ahead of time."""
