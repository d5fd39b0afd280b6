"""The one result in which every command ends: what it holds, and how each kind is made."""
