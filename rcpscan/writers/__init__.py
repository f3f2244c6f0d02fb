"""One writer a format. They lay out and escape; they never calculate."""
