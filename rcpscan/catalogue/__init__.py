"""What rcpscan computed from the published rounds. scripts/catalogue.py writes its files."""
