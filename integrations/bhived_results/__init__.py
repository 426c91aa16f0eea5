"""What the client's calls return, and its text for a model. Users import these classes from `bhived`.

This package is apart from `bhived` so that the generated methods can name their results without importing the client.
"""
