"""What each model command does, as plain library calls: from a store or table, through a method, to results."""
