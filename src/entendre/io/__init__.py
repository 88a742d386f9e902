"""Reading files, and writing them atomically."""
