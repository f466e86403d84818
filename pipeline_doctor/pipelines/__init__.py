"""The pipeline model, its manifest, loader, validation and source readers, and the built-in pipelines."""
