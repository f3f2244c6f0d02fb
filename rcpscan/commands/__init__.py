"""One function a command, which the command line and the Python API both call."""
