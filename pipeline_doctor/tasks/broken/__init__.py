"""The repair of a pipeline that is broken now: its evidence, its task, and the verification of a patch."""
