"""`check`: gathers the findings of a project, applies its silencers, and explains each code."""
