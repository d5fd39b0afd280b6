"""`N.sql` leads from format N - 1 to N. Where SQL is not enough, `to_N.py` goes on from there."""
