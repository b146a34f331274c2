"""What the seabed commands say, draw and write."""
