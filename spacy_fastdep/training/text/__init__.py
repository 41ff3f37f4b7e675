"""What plain text shows without any labels."""
