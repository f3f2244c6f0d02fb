"""What the user asks: options, quantities and price lists."""
