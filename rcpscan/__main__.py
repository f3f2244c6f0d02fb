"""`python -m rcpscan`."""

from rcpscan.cli import main

main()
