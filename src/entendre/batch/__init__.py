"""Running a model over many inputs."""
