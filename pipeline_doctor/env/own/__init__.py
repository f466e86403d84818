"""The template for a new pipeline directory."""
