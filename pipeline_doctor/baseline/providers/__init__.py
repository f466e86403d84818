"""The wire formats and error conventions of model providers."""
