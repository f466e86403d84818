"""Code that runs in the fork server and in workers, beside submitted code."""
