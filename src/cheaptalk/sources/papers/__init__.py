"""Other programs' result files in, stored rows out."""
