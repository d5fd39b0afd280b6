"""Chat messages in the forms of many libraries, from a log or from an agent."""
