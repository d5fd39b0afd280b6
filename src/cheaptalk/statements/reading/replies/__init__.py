"""Reading the value that an answer in prose gives. The words are in `replies.yaml`."""
