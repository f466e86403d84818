"""Runs stage code on tables in kernel-confined workers. This is the owner's side; `worker` runs inside them."""
