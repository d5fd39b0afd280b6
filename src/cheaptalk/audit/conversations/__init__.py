"""The audit of an agent that chats, in a study's conversations."""
