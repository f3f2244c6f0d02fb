"""Format-neutral blocks, charts as data, and number formats."""
