"""What others recorded, read into our record: a file for each format."""
