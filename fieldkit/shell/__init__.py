"""What every command shares: its options, Tab completion, and printing. Nothing here is slow to import."""
