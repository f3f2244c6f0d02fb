"""Listing and downloading from GitHub."""
