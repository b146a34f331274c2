"""What the surveys say when they are set side by side."""
