"""What a set of logs proves: its score, its RCP verdict, and the reasons against it."""
