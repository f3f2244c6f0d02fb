"""From price lists to offers, with every row and column accounted for."""
