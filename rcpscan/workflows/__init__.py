"""The stages joined into the jobs that the commands and the Python API offer."""
